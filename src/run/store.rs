//! The folder of a run in progress. It is locked, and stays readable if the run is killed.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Result, bail, ensure};

use super::calibration::Sample;
use super::journal::Journal;
use crate::exec::lock;
use crate::files;
use crate::progress;
use crate::record::{self, AMENDMENTS, CALIBRATION, RUN_FILES, RUN_JSON, Row, RunInfo, TIMINGS};
use crate::record::{csv_line, read_rows, write_calibration, write_rows};
use crate::suite::Case;

/// Locks the folder of a run. Files named like a run's are refused, unless it holds a run.
pub fn lock_folder(folder: &Path) -> Result<File> {
    if !folder.join(RUN_JSON).exists() {
        files::ensure_unused(folder, RUN_FILES)?;
    }
    files::lock_folder(folder, ".lock", "another run")
}

pub struct Store {
    pub folder: PathBuf,
    pub info: RunInfo,
    timings: Mutex<Timings>,
    calibration: Mutex<Journal>,
    broken: AtomicBool,
    _lock: File,
}

/// The rows, in memory and on disk. A row that changes goes to a second file, which is folded into
/// the first at the end. Rewriting the first each time would cost the square of its length.
struct Timings {
    rows: Vec<Row>,
    journal: Journal,
    amendments: Vec<Row>,
    amendment_journal: Option<Journal>,
}

impl Timings {
    /// Writes `rows` as all that `folder` holds.
    fn rewrite(folder: &Path, rows: Vec<Row>) -> Result<Self> {
        let journal = Journal::create(folder.join(TIMINGS), |file| write_rows(file, &rows))?;
        files::remove(&folder.join(AMENDMENTS))?;
        Ok(Self { rows, journal, amendments: Vec::new(), amendment_journal: None })
    }

    fn latest(&self) -> Vec<Row> {
        record::amended(self.rows.clone(), &self.amendments)
    }
}

impl Store {
    /// Starts a run in `folder`, or with `resume` goes on with the one that is there.
    pub fn open(folder: &Path, mut info: RunInfo, resume: bool) -> Result<Self> {
        let folder_lock = lock_folder(folder)?;
        let (run_json, timings) = (folder.join(RUN_JSON), folder.join(TIMINGS));
        let mut rows = Vec::new();
        if run_json.exists() {
            let shown = folder.display();
            ensure!(
                resume,
                "{shown} already holds a run; choose another --out, or add --resume to finish that one"
            );
            let stored = RunInfo::read(&run_json)?;
            let (name, seed, cases) = (&stored.suite.name, stored.suite.seed, stored.suite.cases);
            ensure!(
                stored.suite.sha256 == info.suite.sha256 && stored.shard == info.shard,
                "cannot resume {shown}: it holds a different suite (`{name}`, seed {seed}, {cases} \
                 cases); repeat the first command exactly, or start a new run if the recipe, an \
                 input or an answer has changed"
            );
            if let Some(program) = stored.differing_program(&info) {
                bail!(
                    "cannot resume {shown}: the {program} has changed, and a different {program} needs a new run"
                );
            }
            if timings.exists() {
                rows = record::amended(read_rows(&timings)?, &record::read_amendments(folder)?);
            }
            info = resumed(stored, info);
        }
        info.write(&run_json)?;
        let samples = record::read_calibration(folder, true)?;
        let calibration =
            Journal::create(folder.join(CALIBRATION), |file| write_calibration(file, &samples))?;
        Ok(Self {
            timings: Mutex::new(Timings::rewrite(folder, rows)?),
            calibration: Mutex::new(calibration),
            folder: folder.into(),
            info,
            broken: AtomicBool::new(false),
            _lock: folder_lock,
        })
    }

    /// Whether a write has failed, so that going on would only lose work.
    pub fn is_broken(&self) -> bool {
        self.broken.load(Ordering::SeqCst)
    }

    fn write<T>(&self, part: &Mutex<T>, change: impl FnOnce(&mut T) -> Result<()>) -> Result<()> {
        change(&mut lock(part)).inspect_err(|_| self.broken.store(true, Ordering::SeqCst))
    }

    pub fn append(&self, row: &Row) -> Result<()> {
        let line = row.to_csv()?;
        self.write(&self.timings, |timings| {
            timings.journal.append(&line)?;
            timings.rows.push(row.clone());
            Ok(())
        })
    }

    pub fn append_calibration(&self, case: &Case, sample: &Sample) -> Result<()> {
        let mut lines = Vec::new();
        for (workload, wall_ns) in sample {
            lines.extend(csv_line([*workload, case.puzzle(), &case.name, &wall_ns.to_string()])?);
        }
        self.write(&self.calibration, |journal| journal.append(&lines))
    }

    pub fn rows(&self) -> Vec<Row> {
        lock(&self.timings).latest()
    }

    /// Replaces stored rows by these later versions of them.
    pub fn amend(&self, later: &[Row]) -> Result<()> {
        if later.is_empty() {
            return Ok(());
        }
        let path = self.folder.join(AMENDMENTS);
        let lines = later.iter().map(Row::to_csv).collect::<Result<Vec<_>>>()?.concat();
        self.write(&self.timings, |timings| {
            let journal = match &mut timings.amendment_journal {
                Some(journal) => journal,
                none => none.insert(Journal::create(path, |file| write_rows(file, []))?),
            };
            journal.append(&lines)?;
            timings.amendments.extend_from_slice(later);
            Ok(())
        })
    }

    /// Folds the amendments in, puts everything on the disk, and hands over the rows.
    pub fn close(&self) -> Result<Vec<Row>> {
        let mut timings = lock(&self.timings);
        if !timings.amendments.is_empty() {
            *timings = Timings::rewrite(&self.folder, timings.latest())?;
        }
        timings.journal.sync()?;
        lock(&self.calibration).sync()?;
        Ok(std::mem::take(&mut timings.rows))
    }
}

/// The `run.json` of a run that is being resumed on this machine.
fn resumed(stored: RunInfo, now: RunInfo) -> RunInfo {
    let mut info = RunInfo { complete: false, gate: now.gate, ..stored };
    info.pinned &= now.pinned;
    if info.machines().all(|machine| *machine != now.machine) {
        progress::warn(format!(
            "the run began on another machine, {} ({}), so its times are of both",
            info.machine.host, info.machine.cpu
        ));
        info.resumed_on.push(now.machine);
    }
    info
}
