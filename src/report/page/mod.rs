//! `index.html`: one file that needs nothing else, and that never grows past 10 MB.
//!
//! The size is kept by giving each part a budget: plots here, rows in `cases`, pictures in
//! `failures`, and a limit to the length of every list and name.

mod banner;
mod cases;
mod failures;
mod settings;

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use sha2::{Digest, Sha256};

use super::document::Document;
use super::plots::Figure;
use super::{MOST_PUZZLES, ReportData, results, summary};
use crate::compare::Change::Slower;
use crate::compare::{Comparison, ComparisonKind, Explanation, Pairing, Status};
use crate::record::Run;
use crate::text::shorten;

const STYLE: &str = include_str!("style.css");
const SCRIPT: &str = include_str!("table.js");
const PLOT_BYTES: usize = 3_200_000;

/// Text from the results, of bounded length. `maud` does the escaping.
fn name(text: &str) -> String {
    shorten(text, 300)
}

pub fn render(report: &ReportData, figures: &[Figure]) -> String {
    let (run, faults) = (report.run, results::faults(&report.run.rows));
    let (tone, headline) = banner::headline(report, &faults);
    let label = name(&match &run.info {
        Some(info) => format!("{} · {:.16} UTC", info.suite.name, info.started.replace('T', " ")),
        None => run.path.display().to_string(),
    });
    // Whatever a name holds, the browser runs our script alone and fetches nothing.
    let policy = format!(
        "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{}'",
        BASE64_STANDARD.encode(Sha256::digest(SCRIPT))
    );
    let mut room = PLOT_BYTES;
    let page = html! {
        (DOCTYPE)
        html lang="en" class=(crate::files::SIGNATURE) {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(policy);
                link rel="icon" href="data:,";
                title { (headline) " · gridbench · " (label) }
                style { (PreEscaped(STYLE)) }
            }
            body {
                header {
                    p.muted { b { "gridbench" } " · " (label) }
                    div #verdict class=(tone) { h1 { (headline) } (banner::details(run)) }
                }
                main {
                    @if !faults.is_empty() {
                        section #failures { h2 { "Failures" } (failures::list(run, &faults)) }
                    }
                    (verdicts(report))
                    @if !run.rows.is_empty() {
                        section #solvers { h2 { "Solvers" } div.card { (solvers(report)) } }
                    }
                    @for figures in figures.chunk_by(|a, b| a.kind == b.kind) {
                        section id=(figures[0].kind) {
                            h2 { (figures[0].kind.heading(report.metric)) }
                            @for one in figures { (figure(one, &mut room)) }
                        }
                    }
                    @if !run.rows.is_empty() {
                        section #results { h2 { "Cases" } (cases::table(&report.puzzles)) }
                        script { (PreEscaped(SCRIPT)) }
                    }
                    section #settings { h2 { "Machine and settings" } (settings::list(run)) }
                }
            }
        }
    };
    page.into_string()
}

/// What `history`, `compare` and `explain` would print.
fn verdicts(report: &ReportData) -> Markup {
    let tone = |status, settled| match status {
        Status::Pass if settled => "good",
        Status::Pass | Status::Unsettled => "warning",
        Status::Regression | Status::Fault => "bad",
    };
    html! {
        @if let Some(history) = report.history { section {
            h2 { "History" }
            div.card.(tone(history.status, history.settled)) { (history.document(false).to_html()) }
        } }
        @for one in &report.comparisons {
            section {
                h2 { "Comparison" }
                div.card.(tone(one.status, one.settled)) { (one.document(false).to_html()) }
            }
            @if let Some(worst) = worst_regression(report.run, one) { section {
                h2 { "Instructions by function" }
                div.card { (worst.document().to_html()) }
            } }
        }
    }
}

/// The worst regression inside the run that has counts of both sides.
fn worst_regression(run: &Run, comparison: &Comparison) -> Option<Explanation> {
    let [old, new] = [&comparison.old, &comparison.new].map(|name| name[..].into());
    let pairing = match comparison.kind {
        ComparisonKind::Builds => Pairing::Builds,
        ComparisonKind::Solvers => Pairing::Solvers { old, new },
        ComparisonKind::Stored => return None,
    };
    comparison.cases.iter().find_map(|case| {
        // A solver can also be slower as a whole, with no single case that shows it.
        [Some(case), comparison.total_of(case)].iter().flatten().find(|it| it.change == Slower)?;
        let found = Explanation::of(run, &pairing, &case.puzzle, case.case.as_ref()?, &case.solver);
        found.ok()?.filter(|explanation| explanation.old.is_some())
    })
}

fn solvers(report: &ReportData) -> Markup {
    let mut document = Document::new(String::new(), Some("report without --out"));
    let all = report.puzzles.len();
    summary::add_solvers(&mut document, &report.puzzles[..all.min(MOST_PUZZLES)]);
    if all > MOST_PUZZLES {
        document.say(format!("These tables and the plots show {MOST_PUZZLES} of {all} puzzles."));
    }
    document.to_html()
}

/// The plot is embedded if it fits into `room`, which then shrinks by its size.
fn figure(Figure { stem, drawing, .. }: &Figure, room: &mut usize) -> Markup {
    let svg = Some(drawing.to_svg()).filter(|svg| svg.len() <= *room);
    *room -= svg.as_ref().map_or(0, String::len);
    html! { figure {
        @match svg {
            Some(svg) => div.sideways { (PreEscaped(svg)) },
            None => p { (name(&drawing.title)) " does not fit into this page." },
        }
        figcaption { a href={ (stem) ".svg" } { "SVG" } " · " a href={ (stem) ".png" } { "PNG" } }
    } }
}

/// The plot files that a page written by [`render`] links to.
pub fn linked_files(page: &str) -> impl Iterator<Item = &str> {
    let links = page.split("<a href=\"").skip(1).filter_map(|rest| rest.split_once("\">"));
    let plots = links.filter(|(file, label)| {
        (file.ends_with(".svg") && label.starts_with("SVG</a>"))
            || (file.ends_with(".png") && label.starts_with("PNG</a>"))
    });
    plots.map(|(file, _)| file).filter(|file| !file.contains('/'))
}
