//! Plots with a row for each family: which is hardest, and which solver wins on it.

use super::axis::Unit;
use super::chart::{self, ALARM, Caption, LABEL, MARGIN, WIDTH};
use super::marks::{Mark, Scale};
use super::{PlotData, Plots};
use crate::record::group;
use crate::report::drawing::{Anchor, Colour, Pen, Shape};
use crate::report::results::{self, CaseResult};
use crate::report::words;
use crate::units;

const MOST_ROWS: usize = 40;

pub fn hardest_first(data: &PlotData, plots: &mut Plots) -> Result<(), String> {
    let largest = data.puzzle.on_largest_inputs();
    let size = data
        .puzzle
        .largest_size()
        .map(|size| format!(" at n = {size}, {}", words::meaning_of_size(largest[0].row())));
    let kinds = group(largest, |result| results::kind_of_input(result.row()));
    let rows = kinds.into_iter().map(|results| {
        let by_solver = data.puzzle.by_solver(results.iter().copied());
        let marks = data.solvers.iter().filter_map(|it| Mark::of(data, it, &by_solver[it.index]));
        (results::kind_of_input(results[0].row()), Vec::from_iter(marks))
    });
    let mut rows = Vec::from_iter(rows);
    if rows.len() < 2 && !plots.options.alone {
        return Err("there is only one kind of input".into());
    }

    // A solver that ran on only some rows would lift those to the top, so it has no say.
    let mut rows_of = vec![0; data.puzzle.solvers.len()];
    rows.iter().flat_map(|(_, marks)| marks).for_each(|mark| rows_of[mark.solver] += 1);
    let most = rows_of.iter().copied().max();
    let hardness = |marks: &[Mark]| {
        let deciding = || marks.iter().filter(|mark| Some(rows_of[mark.solver]) == most);
        let failures = deciding().filter(|mark| mark.failure.is_some()).count();
        (failures, deciding().filter_map(|mark| mark.value).map(f64::ln).sum::<f64>())
    };
    rows.sort_by(|(_, a), (_, b)| {
        let (a, b) = (hardness(a), hardness(b));
        b.0.cmp(&a.0).then(b.1.total_cmp(&a.1))
    });

    let about = format!(
        "{}{}. Points are medians; bars show the range over seeds and rounds. Rows are ordered by \
         failures, then by the geometric mean, of the solvers that ran on all of them.",
        data.measured(),
        size.unwrap_or_default()
    );
    plots.figure(data.puzzle.name, &rows, (MOST_ROWS, "inputs"), |rows, title| {
        let (mut drawing, metric) = (chart::sheet(title, &about), data.puzzle.metric);
        let marks = Vec::from_iter(rows.iter().flat_map(|(_, marks)| marks).copied());
        let scale = Scale::with_legend(&mut drawing, data, Unit::of(metric), &marks);
        let caption = |name: &str| Caption { name: name.into(), figure: String::new(), pen: LABEL };
        let captions = Vec::from_iter(rows.iter().map(|(name, _)| caption(name)));
        chart::rows(&mut drawing, (scale.axis, words::noun(metric)), &captions, |chart| {
            for (limit, dashes) in scale.limits {
                chart.path([(limit, -1.0), (limit, rows.len() as f64)], dashes);
            }
            for (row, (_, marks)) in rows.iter().enumerate() {
                marks.iter().for_each(|mark| mark.draw(chart, |value| (value, row as f64)));
            }
        });
        drawing
    });
    Ok(())
}

/// The upper end of each class of ratios. One hue from dark to light reads the same to all eyes.
const CLASSES: [(f64, Colour, &str); 5] = [
    (1.1, Colour::hex(0x14655f), "within 10%"),
    (2.0, Colour::hex(0x69b8ac), "to 2×"),
    (10.0, Colour::hex(0xaedcd2), "to 10×"),
    (100.0, Colour::hex(0xd9efe8), "to 100×"),
    (f64::INFINITY, Colour::hex(0xf3faf6), "more"),
];
const FAILED: Colour = Colour::hex(0xfbe9e6);

pub fn heatmap(data: &PlotData, plots: &mut Plots) -> Result<(), String> {
    const ROW: f32 = 26.0;
    const NAMES: f32 = 200.0;
    if data.solvers.len() < 2 {
        return Err("it takes two solvers".into());
    }
    let families = Vec::from_iter(data.puzzle.families());
    let about = format!(
        "{}, at each family's largest size, over the least of any solver that finished the family.",
        data.measured()
    );
    plots.figure(data.puzzle.name, &families, (MOST_ROWS, "families"), |families, title| {
        let mut drawing = chart::sheet(title, &about);
        drawing.legend(
            CLASSES.map(|(_, fill, name)| (fill, name.into())),
            MARGIN,
            |fill, (x, y)| vec![Shape::Rectangle((x - 9.0, y - 6.0), (x + 9.0, y + 6.0), fill)],
        );
        let width = ((WIDTH - 2.0 * MARGIN - NAMES) / data.solvers.len() as f32).floor();
        let heads = data.solvers.iter().map(|it| (it.label.clone(), Colour::WHITE, Colour::INK));
        let rows = families.iter().map(|family| (&*family[0].row().family, cells(data, family)));
        for (name, cells) in [("", heads.collect())].into_iter().chain(rows) {
            let (top, middle) = (drawing.height, drawing.height + ROW / 2.0);
            drawing.shapes.push(Shape::Text((MARGIN, middle), LABEL.fit(name, NAMES - 8.0), LABEL));
            for (column, (text, fill, colour)) in cells.into_iter().enumerate() {
                let left = MARGIN + NAMES + width * column as f32;
                let (from, to) = ((left + 1.0, top + 1.0), (left + width - 1.0, top + ROW - 1.0));
                drawing.shapes.push(Shape::Rectangle(from, to, fill));
                let pen = Pen { colour, ..LABEL.anchored(Anchor::Middle) };
                let text = pen.fit(&text, width - 4.0);
                drawing.shapes.push(Shape::Text((left + width / 2.0, middle), text, pen));
            }
            drawing.height += ROW;
        }
        drawing.height += MARGIN;
        drawing
    });
    Ok(())
}

/// The text, the fill and the ink of each solver. One that failed anywhere in the family has no
/// ratio and sets none, however quick it was on the other cases.
fn cells(data: &PlotData, family: &[CaseResult]) -> Vec<(String, Colour, Colour)> {
    let (puzzle, all) = (data.puzzle, data.puzzle.by_solver(family));
    let is_generated = results::is_generated(family[0].row());
    let largest = results::by_size(family).pop().filter(|_| is_generated);
    let largest = puzzle.by_solver(largest.unwrap_or_else(|| family.iter().collect()));
    let value = |solver: usize| {
        let is_sound =
            results::gravest(&all[solver]).is_none() && !puzzle.solvers[solver].disqualified;
        results::typical(&largest[solver]).filter(|_| is_sound)
    };
    let values = Vec::from_iter((0..all.len()).map(value));
    let cell = |solver: usize| {
        if let Some(failed) = results::gravest(&all[solver]) {
            return (words::failure(failed), FAILED, ALARM);
        }
        let Some(value) = values[solver] else {
            return ("no ratio".into(), Colour::WHITE, Colour::MUTED);
        };
        let rivals = puzzle.solvers.iter().zip(&values);
        let rivals = rivals.filter(|(rival, _)| rival.scope == puzzle.solvers[solver].scope);
        let ratio = value / rivals.filter_map(|(_, value)| *value).fold(value, f64::min);
        let class = CLASSES.partition_point(|class| class.0 < ratio);
        (
            units::ratio(ratio),
            CLASSES[class].1,
            if class == 0 { Colour::WHITE } else { Colour::INK },
        )
    };
    data.solvers.iter().map(|solver| cell(solver.index)).collect()
}
