//! The programs that make a run. Each is hashed at the start and watched for changes after that.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::exec::SELF;
use crate::record::{Build, Name, hash_files};
use crate::solver::{Program, Solver};
use crate::suite::Suite;

#[derive(Clone, PartialEq)]
pub enum Role {
    Solver(Name, Build),
    /// One of the task's own commands, such as `checker`.
    Task(&'static str),
}

pub struct Watched {
    pub puzzle: String,
    pub role: Role,
    /// As the user wrote it.
    pub command: String,
    pub sha256: String,
    files: Vec<PathBuf>,
    /// The stamp that each file had when it was hashed.
    stamps: Vec<Option<Stamp>>,
}

/// A file's inode, length and time of last change.
type Stamp = (u64, u64, i64, i64);

fn stamps(files: &[PathBuf]) -> Vec<Option<Stamp>> {
    let stamp = |file: fs::Metadata| (file.ino(), file.len(), file.ctime(), file.ctime_nsec());
    files.iter().map(|path| fs::metadata(path).ok().map(stamp)).collect()
}

pub struct Programs(pub Vec<Watched>);

impl Programs {
    pub fn of(suite: &Suite) -> Result<Self> {
        let mut programs = Self(Vec::new());
        for settings in &suite.settings {
            let puzzle = settings.task.name();
            for (role, command) in settings.task.commands() {
                programs.add(puzzle, Role::Task(role), command.text(), command.files()?)?;
            }
            for solver in &settings.solvers {
                let role = Role::Solver(solver.name.clone(), solver.build);
                match &solver.program {
                    Program::External { command, .. } => {
                        let mut files = command.files()?;
                        let prepare = solver.handling.prepare.iter();
                        // A missing `prepare` command is reported when it is run.
                        let found = prepare.flat_map(|it| it.in_folder(command.folder()).files());
                        files.extend(found.flatten());
                        programs.add(puzzle, role, command.text(), files)?;
                    }
                    // The running binary cannot change, even if its file is replaced.
                    Program::Builtin { binary, .. } if binary.as_os_str() == SELF => {}
                    Program::Builtin { binary, .. } => {
                        programs.add(puzzle, role, "", vec![binary.clone()])?
                    }
                }
            }
        }
        Ok(programs)
    }

    fn add(&mut self, puzzle: &str, role: Role, command: &str, files: Vec<PathBuf>) -> Result<()> {
        let key = (puzzle, &role, command);
        if self.0.iter().any(|known| (&*known.puzzle, &known.role, &*known.command) == key) {
            return Ok(());
        }
        let stamps = stamps(&files);
        let twin = self.0.iter().find(|known| known.files == files);
        let sha256 = twin.map_or_else(|| hash_files(&files), |twin| Ok(twin.sha256.clone()))?;
        let (puzzle, command) = (puzzle.into(), command.into());
        self.0.push(Watched { puzzle, role, command, sha256, files, stamps });
        Ok(())
    }

    /// The hash of one build of a solver, unless it is part of this binary.
    pub fn hash_of(&self, puzzle: &str, solver: &Name, build: Build) -> Option<String> {
        let role = Role::Solver(solver.clone(), build);
        let found = self.0.iter().find(|known| known.puzzle == puzzle && known.role == role);
        found.map(|program| program.sha256.clone())
    }

    /// An error if `solver`, or a command of its task, is no longer the program that was hashed.
    pub fn ensure_unchanged(&self, puzzle: &str, solver: &Solver) -> Result<()> {
        for program in self.0.iter().filter(|program| program.puzzle == puzzle) {
            let name = match &program.role {
                Role::Task(role) => format!("the {role}"),
                Role::Solver(name, build) if *name == solver.name && *build == solver.build => {
                    format!("the program of {}", solver.label())
                }
                Role::Solver(..) => continue,
            };
            // A rebuild that gives the same bytes is no change.
            let is_same = stamps(&program.files) == program.stamps
                || hash_files(&program.files).is_ok_and(|now| now == program.sha256);
            ensure!(is_same, "{name} changed during the run; restore it, or start a new run");
        }
        Ok(())
    }
}
