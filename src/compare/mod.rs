//! Verdicts from stored records. docs/methodology.md gives the reasons for each rule.

mod chain;
mod comparison;
mod culprit;
mod difference;
mod drift;
mod exact;
mod explanation;
mod findings;
mod folder;
mod follow_up;
mod history;
mod paired;
mod pairs;
mod placement;
mod run_summary;
mod series;
mod settings;
mod sides;
mod stored;
#[cfg(test)]
mod tests;
mod trend;
mod warnings;

pub use comparison::{Comparison, ComparisonKind, Status};
pub use culprit::{Culprit, Failure};
pub use difference::{Change, Difference};
pub use explanation::{Explanation, FunctionCost};
pub use findings::Finding;
pub use folder::{find_pin, history_of_folder, runs_in};
pub use follow_up::{
    FollowUp, follow_up, near_their_limit, worth_counting, worth_counting_at_leisure,
};
pub use history::{History, history};
pub use paired::paired;
pub use run_summary::RunSummary;
pub use series::{Series, Step};
pub use settings::{Pairing, Settings, parse_threshold};
pub use stored::stored;
pub use warnings::{busy, incomplete};

/// The two-sided level of a whole comparison. Half of it, 1%, is the chance of a false alarm.
const LEVEL: f64 = 0.02;
