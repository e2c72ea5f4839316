//! What a built-in puzzle provides.

use std::io::Read;
use std::time::Duration;

use rand::{RngExt, SeedableRng};
use sha2::{Digest, Sha256};

use super::picture::Picture;
use super::{Control, Family, Generated, Rng, SolverInfo, Variant, find_or_list};
use crate::objective::Objective;
use crate::text::ParseError;

/// A minimisation puzzle whose answers hold a solution, such as a path, that can be checked.
pub trait Puzzle: Sized + 'static {
    type Input: Send + Sync;
    type Answer: Send + Sync;

    const NAME: &'static str;
    const ABOUT: &'static str;
    /// What the objective counts, in the plural.
    const UNIT: &'static str;
    /// The largest size in the puzzle's original statement; `stress` goes this far.
    const STATED_SIZE: usize;
    /// The largest size that `read` accepts.
    const MAX_SIZE: usize;
    /// How many forms `symmetry` can give an input.
    const SYMMETRIES: usize;

    const SOLVERS: &'static [SolverEntry<Self>];
    const FAMILIES: &'static [Family<Self::Input>];
    /// The solvers that judge others, strongest first, of at least two methods. The first is the
    /// default of `solve`.
    const REFERENCES: &'static [&'static str];
    /// The least time that a reference is given to judge a case.
    const MIN_REFERENCE_TIME: Duration;
    /// The time limit of `solve` and `check` when the user gives none.
    const DEFAULT_LIMIT: Option<Duration>;

    /// Reads an input in bounded memory, however long the stream is.
    fn read(source: &mut dyn Read) -> Result<Self::Input, ParseError>;
    /// The input's canonical text, which its hash is taken of.
    fn write(input: &Self::Input) -> Vec<u8>;
    fn size(input: &Self::Input) -> usize;

    fn read_answer(text: &[u8]) -> Result<Self::Answer, ParseError>;
    fn write_answer(answer: &Self::Answer) -> Vec<u8>;
    /// The objective that the answer claims, without checking it.
    fn objective(answer: &Self::Answer) -> Objective;

    /// Checks the answer and returns its objective, or why it is invalid. Says nothing of
    /// optimality, and shares no search code with a solver.
    fn check(input: &Self::Input, answer: &Self::Answer) -> Result<Objective, String>;
    /// A lower bound simple enough to trust without a second opinion.
    fn simple_bound(input: &Self::Input) -> Objective;

    /// Form number `which` of the input; all forms have the same optimum, and 0 changes nothing.
    fn symmetry(input: Self::Input, which: usize) -> Self::Input;
    /// Strictly simpler inputs, so that shrinking ends. The largest cuts come first.
    fn shrink(input: &Self::Input) -> Box<dyn Iterator<Item = Self::Input> + Send + '_>;
    /// A random neighbour of the same size, for `worst` to climb by.
    fn mutate(input: &Self::Input, rng: &mut Rng) -> Self::Input;
    /// The input with the answer drawn on it, as far as the answer makes sense.
    fn picture(input: &Self::Input, answer: Option<&Self::Answer>) -> Picture;

    /// A formula in the DIMACS format that is unsatisfiable exactly if no answer is better.
    fn proof(_input: &Self::Input, _answer: &Self::Answer) -> Result<String, String> {
        Err(format!("--proof is not available for {}", Self::NAME))
    }

    /// Builds an input from one of [`Self::FAMILIES`].
    fn generate(
        variant: &Variant,
        size: usize,
        seed: u64,
    ) -> Result<Generated<Self::Input>, String> {
        let family = find_or_list("family", &variant.family, Self::FAMILIES, |it| it.name)?;
        let (name, least, most) = (family.name, family.min_size, Self::MAX_SIZE);
        if !(least..=most).contains(&size) {
            return Err(format!("the size is {size}; `{name}` takes sizes from {least} to {most}"));
        }
        // Each case has a stream of its own, so neither order nor thread count can change it.
        let key = format!("{}/{name}/{size}/{seed}", Self::NAME);
        let mut rng = Rng::from_seed(Sha256::digest(key).into());
        let drawn = rng.random_range(0..Self::SYMMETRIES as u32) as usize;
        let Generated { input, optimum } = (family.generate)(size, &variant.params, &mut rng)?;
        Ok(Generated { input: Self::symmetry(input, variant.symmetry.unwrap_or(drawn)), optimum })
    }
}

/// One row in a puzzle's table of solvers.
pub struct SolverEntry<P: Puzzle> {
    pub info: SolverInfo,
    pub solve: fn(&P::Input, &Control) -> Solution<P::Answer>,
}

/// What a solver returns.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Solution<A> {
    /// The best answer found.
    pub answer: A,
    /// No answer is better than this. It equals the answer's objective once that is proved optimal.
    pub lower_bound: Objective,
    /// Steps taken, in the solver's own unit. The same on every single-threaded run that is not
    /// cut short.
    pub work: u64,
}
