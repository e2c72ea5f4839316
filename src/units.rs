//! Times, sizes, ratios and counts as people write and read them.

use std::time::Duration;

/// Reads a time such as `2s` or `1.5ms`.
pub fn parse_time(text: &str) -> Result<Duration, String> {
    const YEAR: Duration = Duration::from_secs(365 * 24 * 3600);
    match humantime::parse_duration(text.trim()) {
        Ok(time) if !time.is_zero() && time <= YEAR => Ok(time),
        Ok(_) => {
            Err(format!("the time `{text}` is out of range; expected above zero and up to a year"))
        }
        Err(_) => {
            Err(format!("`{text}` is no time; expected a number and a unit, such as 2s or 500ms"))
        }
    }
}

/// Reads a size such as `512MiB`. A bare number could mean bytes or megabytes, and is refused.
pub fn parse_bytes(text: &str) -> Result<u64, String> {
    let size = text.trim().parse::<bytesize::ByteSize>().ok().map(|size| size.as_u64());
    size.filter(|&size| size > 0 && text.contains(char::is_alphabetic)).ok_or_else(|| {
        format!("`{text}` is no size; expected a positive number and a unit, such as 512MiB")
    })
}

fn three_digits(value: f64, step: f64, units: &[&str]) -> String {
    let (mut value, mut unit) = (value, 0);
    while value.abs() >= 999.5 && unit + 1 < units.len() {
        value /= step;
        unit += 1;
    }
    let decimals = match value.abs() {
        size if size >= 99.95 || (unit == 0 && value.fract() == 0.0) => 0,
        size if size >= 9.995 => 1,
        _ => 2,
    };
    format!("{value:.decimals$} {}", units[unit])
}

/// Nanoseconds to three digits, as in `12.3 ms`.
pub fn time(nanoseconds: f64) -> String {
    three_digits(nanoseconds, 1000.0, &["ns", "µs", "ms", "s"])
}

/// Bytes to three digits, as in `4.50 MiB`.
pub fn bytes(bytes: f64) -> String {
    three_digits(bytes, 1024.0, &["B", "KiB", "MiB", "GiB", "TiB"])
}

/// A ratio to about three digits, as in `1.25×` and `600×`.
pub fn ratio(ratio: f64) -> String {
    match ratio {
        0.0095..9.995 => format!("{ratio:.2}×"),
        9.995..99.95 => format!("{ratio:.1}×"),
        99.95..9_999_999.5 => format!("{ratio:.0}×"),
        _ => format!("{ratio:.1e}×"),
    }
}

/// A factor as a change, such as `+5.2%`. From a factor of two, it is `3.10× {up}` or `{down}`.
pub fn change(factor: f64, [up, down]: [&str; 2]) -> String {
    // The bounds take in what would round to +100.0% and to −50.0%.
    if factor >= 1.9995 {
        format!("{} {up}", ratio(factor))
    } else if factor <= 0.5005 && factor > 0.0 {
        format!("{} {down}", ratio(1.0 / factor))
    } else {
        // Adding zero turns a negative zero into a positive one.
        let percent = (1000.0 * (factor - 1.0)).round() / 10.0 + 0.0;
        format!("{percent:+.1}%").replace('-', "−")
    }
}

/// A fraction, as in `3%` and `4.5%`.
pub fn percent(fraction: f64) -> String {
    format!("{}%", (fraction * 1000.0).round() / 10.0)
}

/// As in `1 case` and `2 cases`.
pub fn count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_changes_are_percentages_and_large_ones_are_factors() {
        let change = |factor| change(factor, ["slower", "faster"]);
        let shown = [1.052, 0.9999, 0.88, 3.1, 1.0 / 230.0].map(change);
        assert_eq!(shown, ["+5.2%", "+0.0%", "−12.0%", "3.10× slower", "230× faster"]);
        assert_eq!(change(1.999_999), "2.00× slower");
    }

    #[test]
    fn limits_need_a_unit_and_a_sane_value() {
        assert_eq!(parse_time("1.5s"), Ok(Duration::from_millis(1500)));
        assert_eq!(parse_bytes("512MiB"), Ok(512 << 20));
        for bad in ["", "2", "0s", "-1s", "9999999999999999999999s", "400years"] {
            assert!(parse_time(bad).is_err(), "{bad}");
        }
        for bad in ["", "512", "0MiB", "-1MiB", "lots"] {
            assert!(parse_bytes(bad).is_err(), "{bad}");
        }
    }

    #[test]
    fn rounding_carries_into_the_next_unit() {
        let shown = [7.0, 999.6, 12_345_678.0, 9_996.0, 5e12].map(time);
        assert_eq!(shown, ["7 ns", "1.00 µs", "12.3 ms", "10.0 µs", "5000 s"]);
        assert_eq!(bytes(4.5 * 1024.0 * 1024.0), "4.50 MiB");
    }
}
