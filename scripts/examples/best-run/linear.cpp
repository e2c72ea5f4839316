// Extends the current run, or starts a new one when its sum is negative.
// With -DBUG it forgets that the best sum may itself be negative.
#include <climits>
#include <cstdio>

int main() {
#ifdef BUG
    long long best = 0;
#else
    long long best = LLONG_MIN;
#endif
    long long sum = 0, number;
    int n, start = 1, first = 1, last = 1;
    if (scanf("%d", &n) != 1) return 1;
    for (int at = 1; at <= n && scanf("%lld", &number) == 1; at++) {
        if (sum < 0) sum = 0, start = at;
        sum += number;
        if (sum > best) best = sum, first = start, last = at;
    }
    printf("%d %d\n", first, last);
}
