//! Timing changes in a run that holds both sides. Each pair of executions gives log(new / old).

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use itertools::Itertools;

use super::difference::{self, Difference, EstimatedCase, Sampling};
use super::sides::{Sides, log, values};
use super::{Causes, Reason, Settings, Shift};
use crate::record::{Build, Metric, Row, RunInfo};
use crate::stats::{self, Estimate};

/// The most that code layout is taken to move a time. docs/methodology.md has the measurements.
const LAYOUT_ALLOWANCE: f64 = 0.06;
/// The allowance for a small input that is solved repeatedly in a batch. The branch predictor then
/// learns the input, and how well it does depends strongly on the layout.
const SMALL_BATCH_ALLOWANCE: f64 = 0.18;
const SMALL_SIZES: Range<u64> = 0..1000;
/// Pairs in fewer layouts than this keep the allowance.
const FEWEST_LAYOUTS: usize = 4;
/// Fewer pairs on a shared core than this do not replace the ordinary ones.
const FEWEST_SHARED: usize = 4;

/// The weight of the typical case's noise in each case's own estimate, in degrees of freedom.
const BORROWED_FREEDOM: f64 = 4.0;
/// In a run with too few pairs to estimate noise, a pair is assumed to vary by at least 20%.
const ASSUMED_NOISE: Estimate = Estimate { value: 0.0, variance: 0.2 * 0.2, freedom: 8.0 };

/// Judges the times of all cases that have a pair.
pub(super) fn judge(all: &[Sides], info: Option<&RunInfo>, settings: &Settings) -> Vec<Difference> {
    let (metric, threshold) = (settings.metric, settings.threshold);
    let cases = Vec::from_iter(all.iter().filter_map(|sides| PairedCase::of(sides, info, metric)));
    let ordinary_noise = Noise::of(cases.iter().map(|case| &case.ordinary));
    let shared_noise = Noise::of(cases.iter().filter_map(|case| case.shared.as_ref()));

    let (mut measured, mut used) = (Vec::new(), Vec::new());
    for case in &cases {
        let ordinary = (&case.ordinary, ordinary_noise.shift(&case.ordinary));
        let shared = case.shared.as_ref().map(|sample| (sample, shared_noise.shift(sample)));
        // A shared core is more precise, but it can hide a change in the use of the caches.
        let sharing_misleads = shared.is_some_and(|(sample, shift)| {
            let gap = Estimate::sum(&[ordinary.1.log, shift.log.times(-1.0)]);
            let gap = Shift::sequential(gap, case.ordinary.pairs).interval();
            let margin = if sample.spans_layouts() { case.allowance(&case.ordinary) } else { 0.0 };
            gap.low.max(1.0 / gap.high) > 1.0 + margin
        });
        let (sample, shift) = shared.filter(|_| !sharing_misleads).unwrap_or(ordinary);
        measured.push(EstimatedCase {
            sides: case.sides,
            shift,
            causes: Causes { allowance: case.allowance(sample), reason: Reason::Layout },
            threshold,
            samples: sample.pairs,
            sampling: Sampling { sharing_misleads, ..case.sampling },
        });
        used.push(sample);
    }
    difference::judge(&measured, metric, threshold, |own| {
        let mut mean = difference::average(&measured[own.clone()]);
        mean.variance = mean.variance.max(variance_over_layouts(&used[own.clone()]));
        let pairs: usize = used[own.clone()].iter().map(|sample| sample.pairs).sum();
        Shift::sequential(mean, pairs / own.len())
    })
}

struct PairedCase<'a> {
    sides: &'a Sides<'a>,
    /// The pairs that ran one after the other.
    ordinary: LogRatios,
    /// The pairs that ran at once on one core.
    shared: Option<LogRatios>,
    /// The allowance that applies while each side has been timed in only one layout.
    layout_allowance: f64,
    sampling: Sampling,
}

impl<'a> PairedCase<'a> {
    fn of(sides: &'a Sides<'a>, info: Option<&RunInfo>, metric: Metric) -> Option<Self> {
        if !sides.is_comparable() {
            return None;
        }
        let round = |row: &Row| (row.stage, row.round);
        let old: HashMap<_, _> = sides.old.iter().map(|&row| (round(row), row)).collect();
        let pair = |&new: &&'a Row| {
            let [old, new_value] = [old.get(&round(new))?, new].map(|row| metric.compared(row));
            Some((new, log(new_value? as f64) - log(old? as f64)))
        };
        let (shared, ordinary): (Vec<_>, Vec<_>) =
            sides.new.iter().filter_map(pair).partition(|(row, _)| row.shared_core == Some(true));
        let layouts = info.and_then(|info| info.setup_of(sides.label()));
        let layouts = layouts.map_or(0, |setup| setup.layouts as u32);
        let ran = |row: &Row| Some(row.wall_ns.max(row.cpu_ns)? as f64 * row.iterations? as f64);
        let planned = Vec::from_iter(sides.rows().filter(|row| row.stage == 0).filter_map(ran));
        let pair_ns = 2.0 * stats::median(&planned).unwrap_or(0.0);
        Some(Self {
            sides,
            ordinary: LogRatios::of(&ordinary, layouts)?,
            shared: LogRatios::of(&shared, layouts).filter(|it| it.pairs >= FEWEST_SHARED),
            layout_allowance: layout_allowance(sides, info),
            sampling: Sampling { pair_ns, has_layouts: layouts > 0, sharing_misleads: false },
        })
    }

    /// A sample that spans several layouts needs no allowance: its interval includes their effect.
    fn allowance(&self, sample: &LogRatios) -> f64 {
        if sample.spans_layouts() { 0.0 } else { self.layout_allowance }
    }
}

/// The change that code layout alone could explain. It affects every round alike.
fn layout_allowance(sides: &Sides, info: Option<&RunInfo>) -> f64 {
    let setup = info.and_then(|info| info.setup_of(sides.label()));
    let is_one_binary = info.is_some_and(|info| {
        info.baseline.as_ref().is_some_and(|old| old.binary_sha256 == info.build.binary_sha256)
    });
    let is_same_code = match setup {
        Some(setup) if setup.command.is_some() => setup.interpreted,
        _ => is_one_binary,
    };
    // Another layout executes the same instructions, so it cannot explain more of them.
    let [old, new] = [&sides.old, &sides.new].map(|rows| values(rows, Metric::Instructions));
    let least = 1.0 + Metric::Instructions.threshold();
    let has_more_instructions = old.last().zip(new.first()).is_some_and(|(a, b)| *b > a * least);
    // `--compare` judges two programs as they are, so their layout is part of the difference.
    if sides.old[0].build != Build::Baseline || is_same_code || has_more_instructions {
        return 0.0;
    }
    let is_small_batch = |row: &Row| row.iterations > Some(1) && SMALL_SIZES.contains(&row.size);
    if sides.rows().any(is_small_batch) { SMALL_BATCH_ALLOWANCE } else { LAYOUT_ALLOWANCE }
}

/// Independent log ratios: one for each pair, or one for each layout.
struct LogRatios {
    pairs: usize,
    values: usize,
    /// The trimmed mean. Its `variance` is that of a single value, not of the mean.
    centre: Estimate,
    /// The median log ratio in each layout, if there are several. The ordinary build's key is None.
    layouts: BTreeMap<Option<u32>, f64>,
}

impl LogRatios {
    /// From the new side's row and the log ratio of each pair. None for no pairs.
    fn of(pairs: &[(&Row, f64)], layouts: u32) -> Option<Self> {
        let layout = |row: &Row| row.round.checked_rem(layouts).filter(|_| row.stage > 0);
        let by_layout = pairs.iter().map(|&(row, shift)| (layout(row), shift)).into_group_map();
        let medians = by_layout.iter().filter_map(|(&key, own)| Some((key, stats::median(own)?)));
        let layouts = BTreeMap::from_iter(medians.filter(|_| by_layout.len() >= FEWEST_LAYOUTS));
        let values = match layouts.is_empty() {
            true => Vec::from_iter(pairs.iter().map(|(_, shift)| *shift)),
            false => Vec::from_iter(layouts.values().copied()),
        };
        let lone = Estimate { value: *values.first()?, variance: 0.0, freedom: 0.0 };
        let mut centre = Estimate::trimmed_mean(&values).unwrap_or(lone);
        centre.variance *= values.len() as f64;
        Some(Self { pairs: pairs.len(), values: values.len(), centre, layouts })
    }

    fn spans_layouts(&self) -> bool {
        !self.layouts.is_empty()
    }
}

/// The noise of one value in a typical case of the run.
struct Noise {
    variance: f64,
    /// The degrees of freedom of all the cases together.
    freedom: f64,
}

impl Noise {
    fn of<'a>(samples: impl Iterator<Item = &'a LogRatios>) -> Self {
        let known = Vec::from_iter(samples.map(|it| it.centre).filter(|it| it.freedom > 0.0));
        let variances = Vec::from_iter(known.iter().map(|it| it.variance));
        let freedom = known.iter().map(|it| it.freedom).sum();
        Self { variance: stats::median(&variances).unwrap_or(0.0), freedom }
    }

    /// The sample's shift. A few pairs estimate noise badly, so the typical case's is pooled in.
    fn shift(&self, sample: &LogRatios) -> Shift {
        let own = sample.centre;
        let borrowed = (self.freedom - own.freedom).min(BORROWED_FREEDOM);
        let (variance, freedom) = if self.freedom < BORROWED_FREEDOM {
            (own.variance.max(ASSUMED_NOISE.variance), ASSUMED_NOISE.freedom)
        } else {
            let freedom = own.freedom + borrowed;
            ((own.freedom * own.variance + borrowed * self.variance) / freedom, freedom)
        };
        let log = Estimate { value: own.value, variance: variance / sample.values as f64, freedom };
        Shift::sequential(log, sample.pairs)
    }
}

/// A floor for the variance of a solver's mean, since one layout may favour all its cases at once.
fn variance_over_layouts(cases: &[&LogRatios]) -> f64 {
    let effects = cases.iter().flat_map(|case| {
        case.layouts
            .iter()
            .map(|(key, value)| (key, (value - case.centre.value) / cases.len() as f64))
    });
    let effects = Vec::from_iter(effects.into_grouping_map().sum().into_values());
    Estimate::trimmed_mean(&effects).map_or(0.0, |mean| mean.variance)
}
