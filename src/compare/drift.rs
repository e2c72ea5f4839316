//! How fast the machine was during a run, going by the calibration workload.

use std::collections::{BTreeMap, HashMap};

use crate::record::{Calibration, Row, group};
use crate::stats;

/// The median log time of each workload.
#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct MachineSpeed(BTreeMap<String, f64>);

impl MachineSpeed {
    pub fn of<'a>(samples: impl IntoIterator<Item = &'a Calibration>) -> Self {
        let median = |samples: Vec<&Calibration>| {
            let logs: Vec<f64> =
                samples.iter().map(|one| (one.wall_ns.max(1) as f64).ln()).collect();
            Some((samples[0].workload.clone(), stats::median(&logs)?))
        };
        Self(group(samples, |sample| &sample.workload).into_iter().filter_map(median).collect())
    }

    /// How much slower the machine has become; None if the two share no workload.
    pub fn since(&self, old: &Self) -> Option<Drift> {
        let logs = || self.0.iter().filter_map(|(name, now)| Some(now - old.0.get(name)?));
        let spread = logs().reduce(f64::max)? - logs().reduce(f64::min)?;
        Some(Drift { log: stats::mean(logs())?, spread })
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Drift {
    /// The log ratio, averaged over the workloads.
    pub log: f64,
    /// How far the workloads disagree. A change of clock rate slows them alike. Other load on the
    /// machine does not, and may slow a solver far more than either workload.
    pub spread: f64,
}

/// The machine's speed over a whole run, and while each of its cases ran.
pub(super) struct MachineSpeeds<'a> {
    pub overall: MachineSpeed,
    cases: HashMap<(&'a str, &'a str), MachineSpeed>,
}

impl<'a> MachineSpeeds<'a> {
    pub fn of(calibration: &'a [Calibration]) -> Self {
        let key = |sample: &&'a Calibration| (&*sample.puzzle, &*sample.case);
        let cases = group(calibration, key).into_iter();
        let cases = cases.map(|samples| (key(&samples[0]), MachineSpeed::of(samples))).collect();
        Self { overall: MachineSpeed::of(calibration), cases }
    }

    pub fn beside(&self, row: &'a Row) -> &MachineSpeed {
        self.cases.get(&(&*row.puzzle, &*row.case)).unwrap_or(&self.overall)
    }
}
