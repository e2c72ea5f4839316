//! What a run found, in a few plain lines. They end the terminal's summary and open the page.

use std::cmp::Reverse;

use super::growth;
use super::ranking::{HeadToHead, Place, Ranking};
use super::results::{CaseResult, SolverResults, by_size, least_measurable};
use super::words::{self, shorten};
use crate::record::{Build, Outcome, Row, Scope, State, Verdict};
use crate::units::{self, count};

pub const MOST_PUZZLES: usize = 6;
/// Of each puzzle. The table of solvers has the rest.
const MOST_SOLVERS: usize = 5;
/// Two times that are closer than this factor are called about the same.
const ABOUT_THE_SAME: f64 = 1.1;

/// Whether all answers were verified, and how many.
pub fn answers(rows: &[Row]) -> String {
    let (mut all, mut confirmed, mut wrong, mut expected) = (0, 0, 0, 0);
    for row in rows.iter().filter(|row| row.outcome == Outcome::Finished) {
        all += 1;
        confirmed += usize::from(row.verdict == Some(Verdict::Confirmed));
        wrong += usize::from(row.is_wrong());
        expected += usize::from(row.is_wrong() && !row.is_fault());
    }
    match all {
        0 => return "No execution gave an answer.".into(),
        1 if confirmed == 1 => return "The one answer was verified.".into(),
        _ if confirmed == all => return format!("All {all} answers were verified."),
        _ => {}
    }
    let others = [
        (wrong - expected, "wrong"),
        (expected, "wrong, from solvers that may fail"),
        (all - confirmed - wrong, "unconfirmed"),
    ];
    let others = others.iter().filter(|(number, _)| *number > 0);
    let others: String = others.map(|(number, what)| format!("; {number} {what}")).collect();
    format!("Verified {confirmed} of {}{others}.", count(all, "answer"))
}

/// How the solvers of one puzzle compare, how each grows, and who is not ranked.
pub fn lines(ranking: &Ranking) -> Vec<String> {
    let ranked = Vec::from_iter((0..ranking.places.len()).filter(|&at| ranking.places[at].ranked));
    let shown = &ranked[..ranked.len().min(MOST_SOLVERS)];
    let mut lines = Vec::new();
    for &at in shown {
        let place = &ranking.places[at];
        let Some((next, pair)) = ranking.next_slower(at) else { continue };
        lines.extend(comparison(ranking, place, next, &pair).map(|(line, case)| {
            match limit(&next.own, case) {
                Some(limit) => format!("{line}; {} {limit}", name(ranking, next)),
                None => line,
            }
        }));
        if let Some((slowest, pair)) =
            ranking.slowest(at).filter(|(last, _)| last.solver != next.solver)
        {
            lines.extend(comparison(ranking, place, slowest, &pair).map(|(line, _)| line));
        }
    }
    lines.extend(shown.iter().filter_map(|&at| profile(ranking, &ranking.places[at])));
    if let left @ 1.. = ranked.len() - shown.len() {
        lines.push(format!("The table of solvers ranks {left} more"));
    }
    lines.extend(unranked(ranking));
    lines
}

fn name(ranking: &Ranking, place: &Place) -> String {
    shorten(&ranking.puzzle.solvers[place.solver].label, 40)
}

/// As in `segments is 600× faster than naive on maze, n = 160`, and that case.
fn comparison<'a>(
    ranking: &Ranking,
    first: &Place,
    second: &Place,
    pair: &HeadToHead<'a>,
) -> Option<(String, &'a Row)> {
    let (case, mean) = (pair.largest()?, pair.speedup?);
    let mut relation = relation(case.speedup);
    relation += if relation.ends_with("fast") { " as" } else { " than" };
    let (first, second, row) = (name(ranking, first), name(ranking, second), case.first.row());
    let mut line = format!("{first} is {relation} {second} on {}", words::case(row));
    if case.is_unconfirmed() {
        line += " (unconfirmed)";
    }
    if case.is_too_small() {
        line += ", which is too small to time well";
    } else if case.speedup < ABOUT_THE_SAME && mean >= ABOUT_THE_SAME {
        line += &format!(", but {} on average", self::relation(mean));
    }
    Some((line, row))
}

fn relation(speedup: f64) -> String {
    if speedup >= ABOUT_THE_SAME {
        format!("{} faster", units::ratio(speedup))
    } else if speedup <= 1.0 / ABOUT_THE_SAME {
        format!("{} slower", units::ratio(1.0 / speedup))
    } else {
        "about as fast".into()
    }
}

fn passed_a_limit(result: &CaseResult) -> bool {
    matches!(result.summary.state, State::Timeout | State::Memory)
}

/// As in `times out there from n = 300`, in the family of the case `near` if it does so there.
fn limit(own: &SolverResults, near: &Row) -> Option<String> {
    let failed = Vec::from_iter(own.results.iter().filter(|result| passed_a_limit(result)));
    let nearest = |row: &Row| (row.family != near.family, row.size);
    let first = failed.iter().min_by_key(|result| nearest(result.row()))?;
    let row = first.row();
    let fails =
        if first.summary.state == State::Memory { "runs out of memory" } else { "times out" };
    let finishes_a_larger = own.results.iter().any(|result| {
        result.row().family == row.family && result.row().size > row.size && result.time().is_some()
    });
    Some(if !words::is_generated(row) || finishes_a_larger {
        format!("{fails} on {}", count(failed.len(), "case"))
    } else if row.family == near.family {
        format!("{fails} there from n = {}", row.size)
    } else {
        format!("{fails} on {} from n = {}", shorten(&row.family, 40), row.size)
    })
}

/// As in `naive grows as n^4.0 on maze; hardest: maze, n = 300 (timeout)`.
fn profile(ranking: &Ranking, place: &Place) -> Option<String> {
    let (name, hardest) = (name(ranking, place), hardest(&place.own)?);
    // A solver that was spared the hard cases must not look better for it.
    let own = place.own.results.len();
    let among = if own < ranking.cases { format!(" of its {own}") } else { String::new() };
    Some(match steepest_growth(ranking, &place.own) {
        Some(growth) => format!("{name} {growth}; hardest{among}: {hardest}"),
        None => format!("For {name}, the hardest input{among} is {hardest}"),
    })
}

/// The smallest input that the solver did not finish, or else the one that took it longest.
/// None if there was nothing to choose from, or only times that are too small to tell apart.
fn hardest(own: &SolverResults) -> Option<String> {
    let difficulty = |result: &&&CaseResult| {
        let failed_at = (result.summary.state > State::Timed).then_some(Reverse(result.row().size));
        (failed_at, result.time().map(f64::to_bits), Reverse(result.case))
    };
    let hardest = own.results.iter().max_by_key(difficulty);
    let hardest = hardest.filter(|hardest| own.results.len() > 1 && !hardest.too_small)?;
    let summary = &hardest.summary;
    let cost = match summary.median {
        Some(time) if summary.is_unconfirmed() => format!("{}, unconfirmed", units::time(time)),
        Some(time) => units::time(time),
        None => summary.state.to_string(),
    };
    Some(format!("{} ({cost})", words::case(hardest.row())))
}

/// The growth in the family where it is steepest: an easy family says little about a solver.
fn steepest_growth(ranking: &Ranking, own: &SolverResults) -> Option<String> {
    let metric = ranking.puzzle.metric;
    let families = own.results.chunk_by(|a, b| a.row().family == b.row().family);
    let exponents = families.filter_map(|family| {
        let points = by_size(family.iter().copied()).into_iter().filter_map(|results| {
            let (size, cases) = (results[0].row().size.max(1) as f64, results.len());
            Some((size, SolverResults { results }.median(metric, cases)?))
        });
        let row = family[0].row();
        let points = Vec::from_iter(points);
        let exponent = growth::exponent(&points, least_measurable(metric, row.scope))?;
        // Starting the process may still be most of the time at the second largest size.
        let is_understated =
            row.scope == Scope::Process && points[points.len() - 2].1 < 2.0 * points[0].1;
        Some((exponent, is_understated, row))
    });
    let (exponent, is_understated, row) = exponents.max_by(|a, b| a.0.total_cmp(&b.0))?;
    let generated = words::is_generated(row);
    let grows = if is_understated { "grows at least" } else { "grows" };
    let mut growth = match exponent {
        ..0.05 => "hardly grows with size".into(),
        _ => format!("{grows} as {}^{exponent:.1}", if generated { "n" } else { "size" }),
    };
    if generated || own.results.iter().any(|result| result.row().family != row.family) {
        growth += &format!(" on {}", shorten(&row.family, 40));
    }
    Some(growth)
}

/// As in `Not ranked: greedy (invalid), brute (timeout)`. Baselines are left to the gate.
fn unranked(ranking: &Ranking) -> Option<String> {
    let is_current = |place: &&Place| ranking.puzzle.solvers[place.solver].build == Build::Current;
    let all =
        Vec::from_iter(ranking.places.iter().filter(is_current).filter(|place| !place.ranked));
    let named = all.iter().take(MOST_SOLVERS).map(|place| {
        let gravest = place.own.results.iter().map(|result| result.summary.state).max();
        let reason = match gravest {
            Some(State::Invalid | State::Suboptimal) => "wrong answer".into(),
            other => other.unwrap_or(State::Skipped).to_string(),
        };
        format!("{} ({reason})", name(ranking, place))
    });
    let mut named: Vec<String> = named.collect();
    if let left @ 1.. = all.len() - named.len() {
        named.push(format!("and {left} more"));
    }
    (!named.is_empty()).then(|| format!("Not ranked: {}", named.join(", ")))
}
