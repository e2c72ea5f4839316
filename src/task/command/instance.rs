//! One input of a command task: its right answer, and whether an answer to it is confirmed.

use std::borrow::Cow;
use std::sync::atomic::Ordering;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, bail, ensure};

use super::checker::{Checker, Ruling, TestFiles};
use super::{Comparison, Judging, Shared, StoredAnswers, failure};
use crate::exec::{Launcher, Scratch};
use crate::task::{Check, Instance, StoredTest};

/// An answer that no checker should accept.
const JUNK: &[u8] = b"?!junk!? -987654321 ?!junk!?\n";

pub struct CommandInstance {
    task: Arc<Shared>,
    size: usize,
    text: Vec<u8>,
    stored: StoredTest,
    reference_answer: OnceLock<Vec<u8>>,
    /// Set once the checker has accepted the right answer.
    accepts_right_answer: OnceLock<()>,
    /// Set once the checker has been shown worthless answers: the one that it accepted, if any.
    accepted_junk: OnceLock<Option<&'static str>>,
}

impl CommandInstance {
    pub(super) fn new(task: Arc<Shared>, size: usize, text: Vec<u8>, stored: StoredTest) -> Self {
        Self {
            task,
            size,
            text,
            stored,
            reference_answer: OnceLock::new(),
            accepts_right_answer: OnceLock::new(),
            accepted_junk: OnceLock::new(),
        }
    }

    /// The stored answer, or else the reference's, which is run on first use.
    fn right_answer(&self, launcher: &mut Launcher) -> Result<&[u8]> {
        if let Some(answer) = self.stored.answer.as_ref().or(self.reference_answer.get()) {
            return Ok(answer);
        }
        let commands = &self.task.commands;
        let reference = commands.reference.as_ref();
        let reference =
            reference.context("the input has no stored answer, and the task no reference")?;
        let input = Scratch::sealed(&self.text)?;
        let finished = launcher.run(reference.request(commands.limits()).reading(&input))?;
        ensure!(finished.succeeded(), "the reference failed: {}", failure(&finished));
        let has_printed = !finished.stdout.trim_ascii().is_empty();
        self.task.reference_prints.fetch_or(has_printed, Ordering::Relaxed);
        Ok(self.reference_answer.get_or_init(|| finished.stdout))
    }

    /// Who gave the right answer.
    fn authority(&self) -> &'static str {
        if self.stored.answer.is_some() { "the stored answer" } else { "the reference" }
    }

    /// Asks the checker. A score counts as full points if the right answer gets no more.
    fn ask(&self, checker: &Checker, answer: &[u8], launcher: &mut Launcher) -> Result<Ruling> {
        let right_answer = self.right_answer(launcher)?;
        let input_name = self.stored.file_name.as_deref().unwrap_or("input.in");
        let test = TestFiles { input_name, input: &self.text, right_answer };
        let limits = self.task.commands.limits();
        let ruling = checker.rule(test, answer, limits, launcher)?;
        let Ruling::Scored(score) = ruling else { return Ok(ruling) };
        Ok(match checker.rule(test, right_answer, limits, launcher)? {
            Ruling::Scored(full) if score >= full => Ruling::Accepted,
            Ruling::Scored(full) => {
                Ruling::Rejected(format!("the checker gives it {score} of {full} points"))
            }
            _ => Ruling::Failed("it gives a score, but none to the right answer".into()),
        })
    }

    /// A checker that is missing or dies on an import often exits as if the answer were wrong.
    /// It then rejects the right answer too.
    fn ensure_checker_works(&self, checker: &Checker, launcher: &mut Launcher) -> Result<()> {
        let may_be_hint = self.stored.answer.is_some()
            && self.task.commands.stored_answers == StoredAnswers::ForTheChecker;
        if may_be_hint || self.accepts_right_answer.get().is_some() {
            return Ok(());
        }
        if let Ruling::Rejected(cause) | Ruling::Failed(cause) =
            self.ask(checker, self.right_answer(launcher)?, launcher)?
        {
            let (text, authority) = (checker.command.text(), self.authority());
            bail!("the checker failed: `{text}` rejects what {authority} says is right: {cause}");
        }
        self.accepts_right_answer.get_or_init(|| ());
        Ok(())
    }

    /// Which worthless answer the checker accepts, if any.
    fn find_accepted_junk(
        &self,
        checker: &Checker,
        launcher: &mut Launcher,
    ) -> Result<Option<&'static str>> {
        if let Some(&known) = self.accepted_junk.get() {
            return Ok(known);
        }
        let may_be_empty = self.right_answer(launcher)?.trim_ascii().is_empty();
        let accepted = if !may_be_empty && self.ask(checker, b"", launcher)? == Ruling::Accepted {
            Some("an empty answer")
        } else if self.ask(checker, JUNK, launcher)? == Ruling::Accepted {
            Some("junk")
        } else {
            None
        };
        Ok(*self.accepted_junk.get_or_init(|| accepted))
    }

    fn check_by(&self, checker: &Checker, answer: &[u8], launcher: &mut Launcher) -> Result<Check> {
        match self.ask(checker, answer, launcher)? {
            Ruling::Failed(cause) => bail!("the checker failed: {cause}"),
            Ruling::Rejected(cause) => {
                self.ensure_checker_works(checker, launcher)?;
                return Ok(Check::Invalid(cause));
            }
            Ruling::Accepted | Ruling::Scored(_) => {}
        }
        let is_copy = Comparison::default().check(answer, self.right_answer(launcher)?).is_ok();
        // The right answer itself is right whatever the checker is like, so one trial is enough.
        if is_copy && self.task.checker_is_sound.load(Ordering::Relaxed) {
            return Ok(Check::Accepted("the checker"));
        }
        self.ensure_checker_works(checker, launcher)?;
        Ok(match self.find_accepted_junk(checker, launcher)? {
            None => {
                self.task.checker_is_sound.store(true, Ordering::Relaxed);
                Check::Accepted("the checker")
            }
            Some(_) if is_copy => Check::Accepted(self.authority()),
            Some(junk) => Check::Unconfirmed(format!("the checker also accepts {junk}")),
        })
    }
}

impl Instance for CommandInstance {
    fn size(&self) -> usize {
        self.size
    }

    fn text(&self) -> Cow<'_, [u8]> {
        Cow::Borrowed(&self.text)
    }

    fn check(&self, answer: &[u8], launcher: &mut Launcher) -> Result<Check> {
        let commands = &self.task.commands;
        match &commands.judging {
            Judging::Checker(checker) => self.check_by(checker, answer, launcher),
            Judging::Compare(comparison) => {
                let compared = comparison.check(answer, self.right_answer(launcher)?);
                Ok(compared.map_or_else(Check::Invalid, |()| Check::Accepted(self.authority())))
            }
        }
    }

    fn reference_answer(&self, launcher: &mut Launcher) -> Result<Option<&[u8]>> {
        self.right_answer(launcher).map(Some)
    }

    fn warning(&self) -> Option<String> {
        let Judging::Checker(checker) = &self.task.commands.judging else {
            let is_mute = self.reference_answer.get().is_some()
                && !self.task.reference_prints.load(Ordering::Relaxed);
            let slip = "the reference has printed nothing so far, so any program that prints nothing \
                        counts as right; answers go to stdout, not to a file";
            return is_mute.then(|| slip.into());
        };
        let junk = (*self.accepted_junk.get()?)?;
        Some(format!(
            "the checker `{}`, read in the {} style, accepts {junk}; where it does, only a copy \
             of the right answer is confirmed. A recipe's `checker-style` names another style",
            checker.command.text(),
            checker.style
        ))
    }
}
