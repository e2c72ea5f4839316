//! A gridbench binary whose built-in solvers are run: this one, or a baseline.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::protocol::{HELLO, Hello, VERB, VERSION};
use super::{Program, Solver, worker};
use crate::exec::{Limits, Request, SELF};
use crate::record::{BuildInfo, hash_files};
use crate::task::Registry;

const HELLO_LIMITS: Limits =
    Limits { time: Duration::from_secs(10), memory: 1 << 30, output: 1 << 20 };

const ADVICE: &str = "for a revision of your repository use --against REV, and for two programs \
    use --compare OLD,NEW";

pub struct Binary {
    path: PathBuf,
    hello: Hello,
    layouts: Vec<PathBuf>,
}

impl Binary {
    pub fn current(registry: &Registry) -> Self {
        Self { path: SELF.into(), hello: worker::hello(registry), layouts: Vec::new() }
    }

    /// Asks another binary what it is and which solvers it has.
    pub fn handshake(given: &Path) -> Result<Self> {
        let shown = given.display();
        let path = given
            .canonicalize()
            .with_context(|| format!("cannot find the baseline {shown}; {ADVICE}"))?;
        let words = vec![path.clone().into(), VERB.into(), HELLO.into()];
        let finished = Request::new(words, HELLO_LIMITS).run()?;
        let Ok(hello) = serde_json::from_slice::<Hello>(&finished.stdout) else {
            bail!(
                "the baseline {shown} is no gridbench binary: it does not answer `{VERB} {HELLO}` ({}); {ADVICE}",
                finished.describe()
            );
        };
        let protocols = &hello.protocols;
        if !protocols.contains(&VERSION) {
            bail!("the baseline {shown} speaks worker protocols {protocols:?}; expected {VERSION}");
        }
        Ok(Self { path, hello, layouts: Vec::new() })
    }

    /// `layouts` hold the same code, linked in other orders.
    pub fn with_layouts(self, layouts: Vec<PathBuf>) -> Self {
        Self { layouts, ..self }
    }

    /// This binary's build of a built-in solver, if it has one.
    pub fn solver(&self, puzzle: &str, like: &Solver) -> Option<Solver> {
        let Program::Builtin { info, budget, .. } = like.program else { return None };
        self.hello.solvers.get(puzzle)?.iter().find(|name| *name == info.name)?;
        let program = |binary: &PathBuf| Program::Builtin { info, binary: binary.clone(), budget };
        let solver = Solver { program: program(&self.path), ..like.clone() };
        Some(solver.with_layouts(self.layouts.iter().map(program)))
    }

    pub fn info(&self) -> Result<BuildInfo> {
        let Hello { version, commit, compiler, .. } = self.hello.clone();
        Ok(BuildInfo {
            version,
            commit,
            compiler,
            binary_sha256: hash_files([&self.path])?,
            ..BuildInfo::default()
        })
    }
}
