//! The hash of a suite, by which `--resume` and `merge` tell that nothing has changed.
//!
//! Both also demand the same gridbench binary, so the hashed text may change between releases. It
//! is the `Debug` text of the settings, so that a new setting cannot be forgotten here.

use sha2::{Digest, Sha256};

use super::{Case, CaseSettings, Source};
use crate::files::sha256;
use crate::task::Commands;

/// The hash leaves out paths, which differ between the machines of a sharded run.
pub fn fingerprint(cases: &[Case], seed: u64) -> String {
    let mut hash = Sha256::new_with_prefix(seed.to_le_bytes());
    for Case { settings, family, name, size, source } in cases {
        let source = match source {
            Source::File { input, answer } => {
                format!("{} {:?}", input.sha256, answer.as_ref().map(|file| &file.sha256))
            }
            Source::Text(text) => sha256(text),
            Source::Generated { variant, seed } => format!("{variant:?} {seed}"),
        };
        let CaseSettings { task, solvers, rounds, limits, .. } = &**settings;
        // The task's own limits change no stored row, so they may be raised before a resume.
        let commands = task.definition().cloned().map(|commands| Commands {
            time_limit: Default::default(),
            min_size: 0,
            max_size: None,
            _workspace: None,
            ..commands
        });
        let case = (task.name(), family, name, size, source, rounds, limits);
        hash.update(format!("{case:?} {commands:?} {solvers:?}\n"));
    }
    hex::encode(hash.finalize())
}
