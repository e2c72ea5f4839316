//! Times and sizes for people to read.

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_carries_into_the_next_unit() {
        let shown = [7.0, 999.6, 12_345_678.0, 9_996.0, 5e12].map(time);
        assert_eq!(shown, ["7 ns", "1.00 µs", "12.3 ms", "10.0 µs", "5000 s"]);
        assert_eq!(bytes(4.5 * 1024.0 * 1024.0), "4.50 MiB");
    }
}
