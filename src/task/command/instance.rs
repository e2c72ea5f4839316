//! One input of a command task: its right answer, and whether an answer to it is confirmed.

use std::borrow::Cow;
use std::sync::atomic::Ordering;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::{Result, bail, ensure};

use super::checker::{Checker, Ruling, TestFiles};
use super::{Comparison, Judging, Shared, failure};
use crate::exec::{CommandLine, End};
use crate::progress;
use crate::task::{Check, Instance, Refused, StoredTest, UNNAMED_INPUT};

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
    /// Set once the checker has been tested on worthless answers. It names any that was accepted.
    accepted_junk: OnceLock<Option<&'static str>>,
}

impl CommandInstance {
    pub(super) fn new(task: Arc<Shared>, size: usize, text: Vec<u8>, stored: StoredTest) -> Self {
        let (reference_answer, accepts_right_answer, accepted_junk) = Default::default();
        Self { task, size, text, stored, reference_answer, accepts_right_answer, accepted_junk }
    }

    /// Who gave the right answer.
    fn authority(&self) -> &'static str {
        if self.stored.answer.is_some() { "the stored answer" } else { "the reference" }
    }

    /// Judges `answer` by the checker, or else by `comparison` with `right`.
    fn check_against(
        &self,
        answer: &[u8],
        right: &[u8],
        comparison: Option<Comparison>,
    ) -> Result<Check> {
        let commands = &self.task.commands;
        let (answer, right) = (commands.without_ignored(answer), commands.without_ignored(right));
        let check = match &commands.judging {
            Judging::Checker(checker) => self.check_by(checker, &answer, &right)?,
            Judging::Compare(own) => match comparison.unwrap_or(*own).check(&answer, &right) {
                Ok(()) => Check::Accepted(self.authority()),
                Err(difference) => Check::Invalid(difference),
            },
        };
        // Two programs that both do nothing print the same, so that is no evidence.
        let is_silent = answer.trim_ascii().is_empty() && self.stored.answer.is_none();
        Ok(match check {
            Check::Accepted(_) if is_silent => Check::Unconfirmed("the output is empty".into()),
            check => check,
        })
    }

    /// Asks the checker. A score counts as full points if the right answer gets no more.
    fn ask(&self, checker: &Checker, answer: &[u8], right_answer: &[u8]) -> Result<Ruling> {
        let test = TestFiles { input_name: self.file_name(), input: &self.text, right_answer };
        let limits = self.task.commands.limits();
        let ruling = checker.rule(test, answer, limits)?;
        let Ruling::Scored(score) = ruling else { return Ok(ruling) };
        Ok(match checker.rule(test, right_answer, limits)? {
            Ruling::Scored(full) if score >= full => Ruling::Accepted,
            Ruling::Scored(full) => {
                Ruling::Rejected(format!("the checker gives it {score} of {full} points"))
            }
            _ => Ruling::Failed("it gives a score, but none to the right answer".into()),
        })
    }

    /// An error if the checker rejects the right answer, since a crash can look like a rejection.
    fn ensure_checker_works(&self, checker: &Checker, right: &[u8]) -> Result<()> {
        let may_be_hint = self.stored.answer.is_some() && self.task.commands.is_contest;
        if may_be_hint || right.is_empty() || self.accepts_right_answer.get().is_some() {
            return Ok(());
        }
        if let Ruling::Rejected(cause) | Ruling::Failed(cause) = self.ask(checker, right, right)? {
            let (text, authority) = (checker.command.text(), self.authority());
            bail!("the checker failed: `{text}` rejects what {authority} says is right: {cause}");
        }
        self.accepts_right_answer.get_or_init(|| ());
        Ok(())
    }

    /// Which worthless answer the checker accepts, if any.
    fn find_accepted_junk(&self, checker: &Checker, right: &[u8]) -> Result<Option<&'static str>> {
        if let Some(&known) = self.accepted_junk.get() {
            return Ok(known);
        }
        let accepts = |junk| anyhow::Ok(self.ask(checker, junk, right)? == Ruling::Accepted);
        let accepted = if !right.trim_ascii().is_empty() && accepts(b"")? {
            Some("an empty answer")
        } else {
            accepts(JUNK)?.then_some("junk")
        };
        if let Some(junk) = accepted {
            progress::warn(format!(
                "the checker `{}`, read in the {} style, accepts {junk}; where it does, only a copy \
                 of the right answer is confirmed. A recipe's `checker-style` names another style",
                checker.command.text(),
                checker.style
            ));
        }
        Ok(*self.accepted_junk.get_or_init(|| accepted))
    }

    fn check_by(&self, checker: &Checker, answer: &[u8], right: &[u8]) -> Result<Check> {
        match self.ask(checker, answer, right)? {
            Ruling::Failed(cause) => bail!("the checker failed: {cause}"),
            Ruling::Rejected(cause) => {
                self.ensure_checker_works(checker, right)?;
                return Ok(Check::Invalid(cause));
            }
            Ruling::Accepted | Ruling::Scored(_) => {}
        }
        let is_copy = Comparison::default().check(answer, right).is_ok();
        // A copy of the right answer is right anyway, so the checker need not be tested again.
        if is_copy && self.task.checker_is_sound.load(Ordering::Relaxed) {
            return Ok(Check::Accepted("the checker"));
        }
        self.ensure_checker_works(checker, right)?;
        Ok(match self.find_accepted_junk(checker, right)? {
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

    fn file_name(&self) -> &str {
        self.stored.file_name.as_deref().unwrap_or(UNNAMED_INPUT)
    }

    fn check(&self, answer: &[u8]) -> Result<Check> {
        if self.task.commands.unchecked {
            return Ok(Check::Unconfirmed("not checked, because of --unchecked".into()));
        } else if self.needs_peers(None) {
            return Ok(Check::Unconfirmed(
                "there is no reference, checker or stored answer".into(),
            ));
        }
        self.check_against(answer, self.right_answer(None)?.unwrap_or_default(), None)
    }

    fn needs_peers(&self, revised: Option<&CommandLine>) -> bool {
        let commands = &self.task.commands;
        let has_judge = match &commands.reference {
            Some(reference) => !revised.is_some_and(|command| command.is_same_program(reference)),
            None => matches!(commands.judging, Judging::Checker(_)),
        };
        !has_judge && self.stored.answer.is_none() && !commands.unchecked
    }

    fn compare(&self, answer: &[u8], other: &[u8]) -> Result<Check> {
        let commands = &self.task.commands;
        let comparison = commands.reference.is_none().then_some(commands.between_solvers);
        self.check_against(answer, other, comparison)
    }

    fn right_answer(&self, time_limit: Option<Duration>) -> Result<Option<&[u8]>> {
        if let Some(answer) = self.stored.answer.as_ref().or(self.reference_answer.get()) {
            return Ok(Some(answer));
        }
        let commands = &self.task.commands;
        let Some(reference) = &commands.reference else { return Ok(None) };
        let mut request = reference.request(commands.limits()).reading(&self.text)?;
        request.limits.time = request.limits.time.min(time_limit.unwrap_or(Duration::MAX));
        let finished = request.run()?;
        ensure!(finished.succeeded(), "the reference failed: {}", failure(&finished));
        Ok(Some(self.reference_answer.get_or_init(|| finished.stdout)))
    }

    fn validate(&self) -> Result<()> {
        let commands = &self.task.commands;
        let Some(validator) = &commands.validator else { return Ok(()) };
        let finished = validator.request(commands.limits()).reading(&self.text)?.run()?;
        match finished.usage.end {
            End::Exited(0) => Ok(()),
            // A failed `assert` is how many validators refuse.
            End::Exited(_) | End::Signalled(_) => bail!(Refused(finished.describe())),
            _ => bail!("the validator failed: {}", failure(&finished)),
        }
    }
}
