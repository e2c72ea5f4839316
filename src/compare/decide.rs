//! The rule that turns a shift into a verdict. Every verdict on a metric comes from here.

use serde::Serialize;

use super::Shift;
use crate::stats::Interval;

/// The chance that noise alone shows a change anywhere in a comparison. Half of it is false alarms.
pub(super) const LEVEL: f64 = 0.02;

/// Worst first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum Change {
    Slower,
    Unsettled,
    #[strum(to_string = "no change")]
    #[serde(rename = "no change")]
    Same,
    Faster,
}

impl Change {
    /// Whether a change was shown, either way.
    pub fn is_shown(self) -> bool {
        matches!(self, Self::Slower | Self::Faster)
    }
}

/// Why a verdict is unsettled.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    #[default]
    #[strum(to_string = "too noisy")]
    Noise,
    #[strum(to_string = "may be code layout")]
    Layout,
    #[strum(to_string = "may be a busy machine")]
    BusyMachine,
}

/// How far something other than the program and random noise may have moved a measurement.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Causes {
    /// The largest change that this cause can explain, as a fraction.
    pub allowance: f64,
    pub reason: Reason,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rules {
    /// The least change that counts, as a fraction.
    pub threshold: f64,
    /// How many shifts the comparison judges. They share the chance of a false alarm.
    pub tests: usize,
}

/// The slowdown that "no change" must rule out. One within the allowance cannot fail the gate, so
/// the limit rises to the allowance, but at most to twice the threshold.
pub(super) fn limit(threshold: f64, allowance: f64) -> f64 {
    allowance.clamp(threshold, 2.0 * threshold)
}

/// A shift's ratio with its verdict, and the reason if that is unsettled.
#[derive(Clone, Copy)]
pub struct Decision {
    pub ratio: f64,
    pub change: Change,
    pub reason: Option<Reason>,
}

pub fn decide(shift: &Shift, causes: &Causes, rules: &Rules) -> Decision {
    let (ratio, Interval { low, high }) = (shift.ratio(), shift.interval());
    let is_significant = shift.p_value() * rules.tests as f64 <= LEVEL;
    let (least, allowed) = (1.0 + rules.threshold, 1.0 + causes.allowance);
    let limit = 1.0 + limit(rules.threshold, causes.allowance);
    let (change, reason) = if is_significant && ratio > least && low > allowed {
        (Change::Slower, None)
    } else if is_significant && ratio < 1.0 / least && high < 1.0 / allowed {
        (Change::Faster, None)
    } else if high <= limit && (1.0 / limit..=least).contains(&ratio) {
        (Change::Same, None)
    } else if is_significant && ratio.max(1.0 / ratio) > least {
        (Change::Unsettled, Some(causes.reason))
    } else {
        (Change::Unsettled, Some(Reason::Noise))
    };
    Decision { ratio, change, reason }
}

/// A slowdown, as a fraction, that [`decide`] would call slower at least four times in five, given
/// samples like those behind `shift`.
pub(super) fn detectable(shift: &Shift, causes: &Causes, rules: &Rules) -> f64 {
    let significant = shift.clears(1.0, Some(LEVEL / rules.tests as f64));
    let beyond_threshold = shift.clears(1.0 + rules.threshold, Some(0.5));
    significant.max(beyond_threshold).max(shift.clears(1.0 + causes.allowance, None)) - 1.0
}
