//! What is known of one input's optimum, and the verdicts that follow from it. There is no voting:
//! a better valid answer refutes a claim, and an independent proof confirms it.

use crate::objective::Objective;
use crate::record::Verdict;
use crate::solver::Solver;

#[derive(Debug, Clone, PartialEq)]
pub struct Claim {
    /// Whose claim it is, as notes name it.
    pub source: String,
    /// The algorithm behind the claim. None for a source that may refute others but not confirm.
    pub method: Option<&'static str>,
    /// The objective of an answer that is known to exist.
    pub upper: Objective,
    /// The source claims that no answer is better than this.
    pub lower: Objective,
}

impl Claim {
    /// Without a `lower` bound, a solver claims that its answer is optimal.
    pub fn of(solver: &Solver, upper: Objective, lower: Option<Objective>) -> Self {
        Self {
            source: solver.label(),
            method: solver.method(),
            upper,
            lower: lower.unwrap_or(upper),
        }
    }
}

const PLANTED: &str = "the planted optimum";
const BOUND: &str = "the checker's bound";

#[derive(Debug, Clone)]
pub struct Evidence(Vec<Claim>);

impl Evidence {
    pub fn new(simple_bound: Objective, planted: Option<Objective>) -> Self {
        let claim = |source: &'static str, upper, lower| Claim {
            source: source.into(),
            method: Some(source),
            upper,
            lower,
        };
        let planted = planted.map(|optimum| claim(PLANTED, optimum, optimum));
        let bound = claim(BOUND, Objective::Impossible, simple_bound);
        Self(planted.into_iter().chain([bound]).collect())
    }

    /// Adds the claim of a solver whose answer the checker has found valid.
    pub fn add(&mut self, claim: Claim) {
        if !self.0.contains(&claim) {
            self.0.push(claim);
        }
    }

    /// The number of distinct claims, by which a caller can tell that there is new evidence.
    pub fn count(&self) -> usize {
        self.0.len()
    }

    fn best(&self) -> Option<&Claim> {
        self.0.iter().min_by_key(|claim| claim.upper)
    }

    /// The least and the most that the optimum can be.
    pub fn bounds(&self) -> (Objective, Objective) {
        let upper = self.best().map_or(Objective::Impossible, |best| best.upper);
        let standing = self.0.iter().filter(|claim| claim.method.is_some() && claim.lower <= upper);
        (standing.map(|claim| claim.lower).max().unwrap_or(Objective::Value(0)), upper)
    }

    /// A message if a valid answer beats the planted optimum or the checker's bound.
    pub fn self_contradiction(&self) -> Option<String> {
        let best = self.best()?;
        let beaten = |claim: &&Claim| {
            matches!(claim.method, Some(PLANTED | BOUND)) && claim.lower > best.upper
        };
        let wrong = self.0.iter().find(beaten)?;
        Some(format!("{} is {}, but {} has {}", wrong.source, wrong.lower, best.source, best.upper))
    }

    pub fn verdict(&self, claim: &Claim) -> (Verdict, String) {
        let Claim { upper, lower, .. } = *claim;
        if lower > upper {
            return (
                Verdict::Invalid,
                format!("its lower bound {lower} is above its own answer, {upper}"),
            );
        }
        if let Some(best) = self.best().filter(|best| best.upper < upper) {
            let better = match best.method {
                Some(PLANTED) => format!("{PLANTED} is {}", best.upper),
                _ => format!("{} has a valid answer of {}", best.source, best.upper),
            };
            return if lower == upper {
                (Verdict::Suboptimal, format!("answered {upper}, but {better}"))
            } else if lower > best.upper {
                (Verdict::Suboptimal, format!("claimed at least {lower}, but {better}"))
            } else {
                (Verdict::Unconfirmed, format!("valid, but {better}"))
            };
        }
        let is_outside = |other: &&Claim| other.method.is_some() && other.method != claim.method;
        match self.0.iter().filter(is_outside).find(|other| other.lower == upper) {
            Some(other) => (Verdict::Confirmed, format!("confirmed by {}", other.source)),
            None => (
                Verdict::Unconfirmed,
                "valid, but nothing outside this solver proves it optimal".into(),
            ),
        }
    }
}

#[cfg(test)]
mod tests {
    use Objective::{Impossible, Value};

    use super::*;

    fn claim(method: Option<&'static str>, lower: Objective, upper: Objective) -> Claim {
        Claim { source: method.unwrap_or("external").into(), method, lower, upper }
    }

    fn exact(method: &'static str, objective: Objective) -> Claim {
        claim(Some(method), objective, objective)
    }

    /// The verdict on the first claim, given all of them.
    fn first(planted: Option<Objective>, claims: &[Claim]) -> Verdict {
        let mut evidence = Evidence::new(Value(3), planted);
        claims.iter().for_each(|claim| evidence.add(claim.clone()));
        evidence.verdict(&claims[0]).0
    }

    #[test]
    fn confirmation_comes_only_from_outside() {
        let (ours, external) = (exact("a", Value(5)), claim(None, Value(5), Value(5)));
        assert_eq!(
            first(None, &[ours.clone(), ours.clone(), external.clone()]),
            Verdict::Unconfirmed
        );
        assert_eq!(first(None, &[external.clone(), external.clone()]), Verdict::Unconfirmed);
        assert_eq!(first(None, &[external, ours.clone()]), Verdict::Confirmed);
        assert_eq!(first(None, &[ours.clone(), exact("b", Value(5))]), Verdict::Confirmed);
        assert_eq!(first(Some(Value(5)), &[ours]), Verdict::Confirmed);
        assert_eq!(first(None, &[exact("a", Value(3))]), Verdict::Confirmed);
    }

    #[test]
    fn one_better_witness_outweighs_any_majority() {
        for claimed in [Value(6), Impossible] {
            let claims =
                [exact("a", claimed), exact("b", claimed), claim(None, Value(0), Value(5))];
            assert_eq!(first(None, &claims), Verdict::Suboptimal);
        }
    }

    #[test]
    fn a_solver_with_bounds_is_at_fault_only_for_a_false_bound() {
        let against_five = |lower, upper| {
            first(None, &[claim(Some("a"), Value(lower), Value(upper)), exact("b", Value(5))])
        };
        assert_eq!(against_five(5, 7), Verdict::Unconfirmed);
        assert_eq!(against_five(4, 5), Verdict::Confirmed);
        assert_eq!(against_five(6, 7), Verdict::Suboptimal);
        assert_eq!(against_five(6, 5), Verdict::Invalid);
    }

    #[test]
    fn a_beaten_planted_optimum_is_the_harness_fault() {
        let mut evidence = Evidence::new(Value(3), Some(Value(6)));
        assert_eq!(evidence.self_contradiction(), None);
        evidence.add(exact("a", Value(5)));
        assert_eq!(evidence.self_contradiction().unwrap(), "the planted optimum is 6, but a has 5");
    }
}
