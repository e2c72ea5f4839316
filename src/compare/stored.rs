//! The comparison of two stored runs.

use anyhow::{Result, ensure};

use super::{Comparison, ComparisonKind, Settings, sides, unpaired, warnings};
use crate::record::Run;

/// The default threshold for the times of a solver.
const THRESHOLD: f64 = 0.25;

/// Compares two runs, matching their cases by input hash.
pub fn stored(old: &Run, new: &Run, settings: &Settings) -> Result<Comparison> {
    let has_rows = sides::current(old).next().is_some();
    ensure!(has_rows, "{} holds no executions to compare with", old.path.display());
    let (all, runs) = (sides::across(old, new), [old, new]);
    let (metric, threshold) = (settings.metric, settings.unpaired_threshold(THRESHOLD));
    let (differences, drift) = if metric.is_time() {
        unpaired::judge_times(&all, runs, metric, threshold)
    } else {
        (unpaired::judge_amounts(&all, new, metric, threshold), None)
    };
    let names = runs.map(|run| run.path.display().to_string());
    let mut comparison =
        Comparison::new(ComparisonKind::Stored, names, &runs, &all, differences, settings)?;
    let [old, new] = runs.map(warnings::conditions);
    comparison.warnings.extend(warnings::changes(&old, &new).map(|(_, warning)| warning));
    if metric.is_time() {
        let widest = comparison.cases.iter().map(|case| case.threshold).fold(threshold, f64::max);
        (comparison.threshold, comparison.case_threshold) = (threshold, widest);
        let uncalibrated = "the runs share no calibration, so the machine's drift is not removed";
        comparison.warnings.extend(drift.is_none().then(|| uncalibrated.into()));
    }
    Ok(Comparison { drift, ..comparison })
}
