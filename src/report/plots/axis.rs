//! Axes whose ticks are round in human units and never crowd each other.

use crate::drawing::{Colour, Pen};
use crate::record::Metric;
use crate::units;

pub const TICK: Pen = Pen::new(11.0, Colour::MUTED);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    Nanoseconds,
    Bytes,
    /// The size of an input, or a count that spans many powers of ten.
    Size,
    /// Shown as in `100×`.
    Factor,
    /// Shown as a change, such as `+5%`, or as a factor if it is large.
    Ratio,
    /// This and `Percent` get a linear axis, and the others a logarithmic one.
    Count,
    Percent,
}

impl Unit {
    pub fn of(metric: Metric) -> Self {
        match metric {
            Metric::Wall | Metric::Cpu => Self::Nanoseconds,
            Metric::Memory => Self::Bytes,
            Metric::Instructions | Metric::Work => Self::Size,
        }
    }

    fn is_ratio(self) -> bool {
        matches!(self, Self::Factor | Self::Ratio)
    }

    fn is_logarithmic(self) -> bool {
        !matches!(self, Self::Count | Self::Percent)
    }

    fn label(self, value: f64) -> String {
        match self {
            Self::Nanoseconds => trim(units::time(value)),
            Self::Bytes => trim(units::bytes(value)),
            Self::Size | Self::Count if value >= 1e12 => format!("{value:e}"),
            Self::Size | Self::Count if value >= 1e9 => format!("{}G", value / 1e9),
            Self::Size | Self::Count if value >= 1e6 => format!("{}M", value / 1e6),
            Self::Size | Self::Count if value >= 1e4 => format!("{}k", value / 1e3),
            Self::Size | Self::Count => format!("{value:.0}"),
            Self::Percent => units::percent(value / 100.0),
            Self::Factor => trim(units::ratio(value)),
            Self::Ratio if value == 1.0 => "0".into(),
            Self::Ratio => trim(Metric::Wall.show_change(value)),
        }
    }

    /// Sets of round values to choose from, the finest first.
    fn candidates(self, low: f64, high: f64) -> Vec<Vec<f64>> {
        let powers = |base: f64, digits: &[f64], stride: i32| -> Vec<f64> {
            // Only a ratio has round values below 1.
            let exponents =
                (if self.is_ratio() { -12 } else { 0 }..70).filter(|it| it % stride == 0);
            exponents.flat_map(|it| digits.iter().map(move |digit| digit * base.powi(it))).collect()
        };
        let round = powers(10.0, &[1.0, 2.0, 5.0], 1);
        let mut sets: Vec<Vec<f64>> = if self == Self::Bytes {
            [1, 2, 5, 10, 20].map(|stride| powers(2.0, &[1.0], stride)).into()
        } else if self.is_logarithmic() && high / low >= 5.0 {
            [round].into_iter().chain([1, 2, 3, 6, 12].map(|it| powers(10.0, &[1.0], it))).collect()
        } else {
            let multiples = |step: f64| {
                let multiples =
                    (0..13).map(|index| ((low / step).ceil() + f64::from(index)) * step);
                multiples.map(|value| (value * 1e6).round() / 1e6).collect()
            };
            round
                .into_iter()
                .filter(|step| (high - low) / step < 12.0)
                .take(4)
                .map(multiples)
                .collect()
        };
        sets.iter_mut().for_each(|set| set.retain(|value| (low..=high).contains(value)));
        sets
    }
}

/// A figure without the zeros that end its decimals: `1.50 ms` becomes `1.5 ms`.
fn trim(figure: String) -> String {
    let Some((whole, rest)) = figure.split_once('.') else { return figure };
    let unit = rest.trim_start_matches(|letter: char| letter.is_ascii_digit());
    match rest[..rest.len() - unit.len()].trim_end_matches('0') {
        "" => format!("{whole}{unit}"),
        decimals => format!("{whole}.{decimals}{unit}"),
    }
}

/// A value and its label.
type Tick = (f64, String);

#[derive(Debug, Clone)]
pub struct Axis {
    /// At the left or bottom.
    from: f64,
    to: f64,
    /// None for an axis of categories, whose ticks are given.
    unit: Option<Unit>,
    pub ticks: Vec<Tick>,
}

impl Axis {
    /// Covers `values`, with a little room at the ends. A linear axis starts at 0.
    pub fn over(unit: Unit, values: impl IntoIterator<Item = f64>) -> Self {
        let values = values.into_iter().filter(|value| value.is_finite());
        let extend = |(low, high): (f64, f64), value: f64| (low.min(value), high.max(value));
        let (low, high) = values.fold((f64::MAX, 0.0), extend);
        let (from, to) = if unit.is_logarithmic() {
            let least = if unit.is_ratio() { 1e-9 } else { 1.0 };
            let (low, high) = (low.min(high).max(least), high.max(least));
            let least_span: f64 = match unit {
                Unit::Ratio => 1.02,
                Unit::Bytes => 4.0,
                Unit::Nanoseconds => 1.25,
                _ => 2.0,
            };
            let room = (high / low).powf(0.05).max((least_span * low / high).sqrt());
            (low / room, high * room)
        } else {
            (-0.025 * high.max(1.0), 1.06 * high.max(1.0))
        };
        Self { from, to, unit: Some(unit), ticks: Vec::new() }
    }

    /// A place for each label, from 0 on, half a step in from the ends.
    pub fn places(labels: impl Iterator<Item = String>) -> Self {
        let ticks = Vec::from_iter((0..).map(f64::from).zip(labels));
        Self { from: -0.5, to: ticks.len() as f64 - 0.5, unit: None, ticks }
    }

    pub fn reversed(self) -> Self {
        Self { from: self.to, to: self.from, ..self }
    }

    /// Where `value` lies, from 0 to 1. What is beyond an end lies at that end.
    pub fn share(&self, value: f64) -> f64 {
        let logarithmic = self.unit.is_some_and(Unit::is_logarithmic);
        let scale =
            |value: f64| if logarithmic { value.max(f64::MIN_POSITIVE).ln() } else { value };
        ((scale(value) - scale(self.from)) / (scale(self.to) - scale(self.from))).clamp(0.0, 1.0)
    }

    /// With the finest ticks that leave each label its `room` along `length` pixels.
    pub fn ticked(mut self, length: f32, room: impl Fn(&str) -> f32) -> Self {
        let apart = |(a, of_a): &Tick, (b, of_b): &Tick| {
            let distance = (self.share(*b) - self.share(*a)) as f32 * length;
            distance >= (room(of_a) + room(of_b)) / 2.0
        };
        let fits = |ticks: &Vec<Tick>| ticks.is_sorted_by(&apart);
        let ticks = if let Some(unit) = self.unit {
            let label = |set: Vec<f64>| set.into_iter().map(|it| (it, unit.label(it))).collect();
            unit.candidates(self.from.max(0.0), self.to).into_iter().map(label).find(fits)
        } else {
            // Each label sits in the middle of its stride, so none hangs over an end.
            let every =
                |n| self.ticks.chunks_exact(n).map(|stride| stride[n / 2].clone()).collect();
            (1..=self.ticks.len()).map(every).find(fits)
        };
        self.ticks = ticks.unwrap_or_default();
        self
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn labels(unit: Unit, low: f64, high: f64) -> Vec<String> {
        let axis = Axis::over(unit, [low, high]).ticked(300.0, |_| 40.0);
        axis.ticks.into_iter().map(|(_, label)| label).collect()
    }

    #[test]
    fn ticks_are_round_in_human_units() {
        assert_eq!(labels(Unit::Nanoseconds, 9e4, 2e7), ["100 µs", "1 ms", "10 ms"]);
        assert_eq!(labels(Unit::Bytes, 2e6, 9e6), ["2 MiB", "4 MiB", "8 MiB"]);
        assert_eq!(labels(Unit::Ratio, 0.95, 1.1), ["−5%", "0", "+5%", "+10%"]);
        assert_eq!(labels(Unit::Size, 1e3, 1e6), ["1000", "10k", "100k", "1M"]);
        assert_eq!(labels(Unit::Factor, 0.1, 100.0), ["0.1×", "1×", "10×", "100×"]);
        assert_eq!(labels(Unit::Count, 0.0, 3.0), ["0", "1", "2", "3"]);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]

        #[test]
        fn every_range_gets_a_tick(low in 0.0..14.0_f64, span in 0.0..5.0_f64, unit in 0..7_usize) {
            use Unit::*;
            let unit = [Nanoseconds, Bytes, Size, Factor, Ratio, Count, Percent][unit];
            let low = if unit.is_ratio() { -span / 3.0 } else { low };
            prop_assert!(!labels(unit, 10_f64.powf(low), 10_f64.powf(low + span)).is_empty());
        }
    }
}
