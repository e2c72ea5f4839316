//! Verdicts from stored records. docs/methodology.md describes the rules.

mod chain;
mod comparison;
mod culprit;
mod decide;
mod difference;
mod drift;
mod explanation;
mod findings;
mod folder;
mod history;
mod paired;
mod pairs;
mod run_summary;
mod series;
mod settings;
mod shift;
mod sides;
mod stored;
#[cfg(test)]
pub mod tests;
mod trend;
mod unpaired;
mod warnings;

pub use comparison::{Comparison, ComparisonKind, Status};
pub use culprit::{Culprit, GateFailure};
pub use decide::{Causes, Change, Decision, Reason, Rules, decide};
pub use difference::Difference;
pub use explanation::{Explanation, FunctionCost};
pub use findings::Finding;
pub use folder::{expand_folders, history_of_folder, pinned_history, runs_in};
pub use history::{History, history, oldest_first};
pub use paired::paired;
pub use run_summary::RunSummary;
pub use series::{Series, Step};
pub use settings::{Pairing, Settings, parse_threshold};
pub use shift::Shift;
pub use stored::stored;
pub use warnings::{busy, incomplete};
