//! `index.html`: one file that needs nothing else, and that never grows past 10 MB.
//!
//! The size is kept by giving each part a budget: plots here, rows in `tables`, pictures in
//! `failures`, and a limit to the length of every list and name.

mod failures;
mod settings;
mod tables;
mod verdict;

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use sha2::{Digest, Sha256};

use super::plots::{Figure, PlotKind, Plots};
use super::words;
use super::{ReportData, explanation};
use crate::compare::Comparison;
use crate::record::RunInfo;
use crate::text::printable;

const STYLE: &str = include_str!("style.css");
const SCRIPT: &str = include_str!("table.js");
const PLOT_BYTES: usize = 3_200_000;
const MOST_REMARKS: usize = 20;

/// Text from the results, of bounded length. `maud` does the escaping.
fn name(text: &str) -> String {
    words::shorten(text, 300)
}

/// As in `2026-03-01 02:00 UTC`.
fn started(info: &RunInfo) -> String {
    let minute = info.started.get(..16).filter(|_| info.started.ends_with('Z'));
    minute.map_or(info.started.clone(), |minute| format!("{} UTC", minute.replace('T', " ")))
}

pub fn render(report: &ReportData, sections: &[Plots]) -> String {
    let headline = verdict::headline(report);
    let run = match &report.run.info {
        Some(info) => format!("{} · {}", name(&info.suite.name), name(&started(info))),
        None => name(&report.run.path.to_string_lossy()),
    };
    // Whatever a name holds, the browser runs our script alone and fetches nothing.
    let policy = format!(
        "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{}'",
        BASE64_STANDARD.encode(Sha256::digest(SCRIPT))
    );
    let has_rows = !report.run.rows.is_empty();
    let mut room = PLOT_BYTES;
    let page = html! {
        (DOCTYPE)
        html lang="en" class=(crate::files::SIGNATURE) {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(policy);
                link rel="icon" href="data:,";
                title { (headline.text) " · gridbench · " (run) }
                style { (PreEscaped(STYLE)) }
            }
            body {
                header {
                    p.muted { b { "gridbench" } " · " (run) }
                    (verdict::banner(report, &headline))
                }
                main {
                    @if !report.faults.is_empty() {
                        section #failures {
                            h2 { "Failures" }
                            (failures::list(report.run, &report.faults))
                        }
                    }
                    @if let Some(worst) = explanation::of_worst_regression(report) {
                        (explanation::section(&worst))
                    }
                    @if has_rows {
                        section #solvers { h2 { "Solvers" } (tables::summaries(&report.puzzles)) }
                    }
                    @for plots in sections { (section(report, plots, &mut room)) }
                    @if has_rows {
                        section #results { h2 { "Cases" } (tables::cases(&report.puzzles)) }
                        script { (PreEscaped(SCRIPT)) }
                    }
                    section #settings { h2 { "Machine and settings" } (settings::list(report.run)) }
                }
            }
        }
    };
    page.into_string()
}

fn section(report: &ReportData, plots: &Plots, room: &mut usize) -> Markup {
    let has_remarks = plots.kind == PlotKind::Ratios && !report.comparisons.is_empty();
    if plots.figures.is_empty() && !has_remarks {
        return Markup::default();
    }
    html! { section id=(plots.kind) {
        h2 { (plots.heading) }
        @for one in &plots.figures { (figure(one, room)) }
        @for note in &plots.notes { p.note { (note) } }
        @match plots.kind {
            PlotKind::Ratios => @for comparison in &report.comparisons { (remarks(comparison)) },
            PlotKind::Trend => @if let Some(history) = report.history {
                (verdict::bullets(history.warnings.iter().cloned(), MOST_REMARKS))
            },
            _ => {}
        }
    } }
}

/// What a comparison found other than times.
fn remarks(comparison: &Comparison) -> Markup {
    let warnings = comparison.warnings.iter().map(|warning| format!("Warning: {warning}"));
    let warnings = [comparison.sensitivity()].into_iter().chain(warnings);
    let findings = comparison.findings.iter().map(|finding| {
        let subject = words::subject(&finding.puzzle, &finding.solver, Some(&finding.case));
        format!("{subject}: {} ({})", finding.kind, finding.detail)
    });
    html! { (verdict::bullets(warnings, MOST_REMARKS)) (verdict::bullets(findings, MOST_REMARKS)) }
}

fn figure(figure: &Figure, room: &mut usize) -> Markup {
    let svg = figure.drawing.to_svg();
    let left = room.checked_sub(svg.len());
    *room = left.unwrap_or(*room);
    let links = html! {
        a href={ (figure.stem) ".svg" } { "SVG" } " · " a href={ (figure.stem) ".png" } { "PNG" }
    };
    html! {
        @if left.is_some() {
            figure { div.sideways { (PreEscaped(svg)) } figcaption { (links) } }
        } @else {
            p.note { (printable(&figure.drawing.title)) " does not fit into this page: " (links) }
        }
    }
}

/// The plot files that a page written by [`render`] links to.
pub fn linked_files(page: &str) -> impl Iterator<Item = &str> {
    let links = page.split("<a href=\"").skip(1).filter_map(|rest| rest.split_once("\">"));
    let plots = links.filter(|(file, label)| {
        (file.ends_with(".svg") && label.starts_with("SVG</a>"))
            || (file.ends_with(".png") && label.starts_with("PNG</a>"))
    });
    let ours = page.contains(" · gridbench · ");
    plots.map(|(file, _)| file).filter(move |file| ours && !file.contains('/'))
}
