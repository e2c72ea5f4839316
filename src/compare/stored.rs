//! The comparison of two stored runs.

use anyhow::{Result, ensure};

use super::comparison::Parts;
use super::settings::Subject;
use super::{Comparison, ComparisonKind, Settings, sides, unpaired, warnings};
use crate::record::Run;

/// Compares two runs, matching their cases by input hash.
pub fn stored(old: &Run, new: &Run, settings: &Settings) -> Result<Comparison> {
    let has_rows = sides::current(old).next().is_some();
    ensure!(has_rows, "{} holds no executions to compare with", old.path.display());
    let all = sides::across(old, new);
    let (differences, drift) = if settings.metric.is_time() {
        unpaired::judge_times(&all, [old, new], settings)
    } else {
        (unpaired::judge_amounts(&all, new, settings.metric, settings.threshold), None)
    };
    let parts = Parts {
        kind: ComparisonKind::Stored,
        old: old.path.display().to_string(),
        new: new.path.display().to_string(),
        sides: &all,
        runs: &[old, new],
        differences,
        findings: Vec::new(),
    };
    let mut comparison = Comparison { drift, ..Comparison::new(parts, settings)? };
    if let (Some(old), Some(new)) = (&old.info, &new.info) {
        let [old, new] = [old, new].map(warnings::conditions);
        comparison.warnings.extend(warnings::differences(&old, &new));
    }
    if settings.metric.is_time() {
        comparison.threshold = settings.threshold_for(Subject::StoredSolver);
        let widest = comparison.cases.iter().map(|case| case.threshold).reduce(f64::max);
        comparison.case_threshold = widest.unwrap_or(comparison.threshold);
        let uncalibrated = "the runs share no calibration, so the machine's drift is not removed";
        comparison.warnings.extend(drift.is_none().then(|| uncalibrated.into()));
    }
    Ok(comparison)
}
