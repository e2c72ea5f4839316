// A wrong Bomberman solver to try `stress` on: it sets the bomb on P and never walks through
// what the blast has cleared.
#include <algorithm>
#include <iostream>
#include <string>
#include <vector>

int main() {
    int n;
    std::cin >> n;
    const int width = n + 2;
    std::string board(width * width, 'X'), row;
    for (int r = 1; r <= n && std::cin >> row; r++) board.replace(r * width + 1, n, row);
    const int start = board.find('P'), goal = board.find('K'), step[] = {-1, 1, -width, width};

    std::vector<int> came_by(board.size(), -1), queue{start};
    for (size_t head = 0; head < queue.size(); head++)
        for (int way = 0; way < 4; way++) {
            const int next = queue[head] + step[way];
            if (came_by[next] >= 0 || (board[next] != '.' && next != goal)) continue;
            came_by[next] = way;
            queue.push_back(next);
        }
    if (came_by[goal] < 0) return std::cout << "NIE\n", 0;

    std::string path;
    for (int at = goal; at != start; at -= step[came_by[at]]) path += "LPGD"[came_by[at]];
    std::reverse(path.begin(), path.end());
    std::cout << path.size() << '\n' << start / width << ' ' << start % width << '\n' << path << '\n';
}
