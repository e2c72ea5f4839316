//! Who wins where: the ratio to the fastest, by family and solver.

use super::chart::{ALARM, LABEL, MARGIN, WIDTH};
use super::{MOST_ROWS, PlotData, Plotted, keep_first};
use crate::drawing::{Anchor, Colour, Pen, Shape};
use crate::report::results::{self, CaseResult};
use crate::report::words;
use crate::units;

/// The upper end of each class of ratios. One hue from dark to light reads the same to all eyes.
const CLASSES: [(f64, Colour, &str); 5] = [
    (1.1, Colour::hex(0x14655f), "within 10%"),
    (2.0, Colour::hex(0x69b8ac), "to 2×"),
    (10.0, Colour::hex(0xaedcd2), "to 10×"),
    (100.0, Colour::hex(0xd9efe8), "to 100×"),
    (f64::INFINITY, Colour::hex(0xf3faf6), "more"),
];
const FAILED: Colour = Colour::hex(0xfbe9e6);

pub fn plot(data: &PlotData) -> Plotted {
    const ROW: f32 = 26.0;
    const NAMES: f32 = 200.0;
    data.solvers.get(1).ok_or("it takes two solvers")?;
    let mut families = Vec::from_iter(data.puzzle.families());
    let mut drawing = data.canvas.start(&format!(
        "{}, at each family's largest size, over the least of any solver that finished it.{}",
        data.measured(),
        keep_first(&mut families, data.canvas.most(MOST_ROWS), "families")
    ));
    let swatch = |fill| vec![Shape::rectangle((-9.0, -6.0), (9.0, 6.0), fill)];
    drawing.legend(CLASSES.map(|(_, fill, name)| (swatch(fill), name.into())));
    let width = ((WIDTH - 2.0 * MARGIN - NAMES) / data.solvers.len() as f32).floor();
    let heads = data.solvers.iter().map(|it| (it.label.clone(), Colour::WHITE, Colour::INK));
    let rows = families.iter().map(|family| (&*family[0].row().family, cells(data, family)));
    for (name, cells) in [("", heads.collect())].into_iter().chain(rows) {
        let (top, middle) = (drawing.height, drawing.height + ROW / 2.0);
        drawing.text((MARGIN, middle), LABEL.fit(name, NAMES - 8.0), LABEL);
        for (column, (text, fill, colour)) in cells.into_iter().enumerate() {
            let left = MARGIN + NAMES + width * column as f32;
            let (from, to) = ((left + 1.0, top + 1.0), (left + width - 1.0, top + ROW - 1.0));
            drawing.shapes.push(Shape::rectangle(from, to, fill));
            let pen = Pen { colour, ..LABEL.anchored(Anchor::Middle) };
            drawing.text((left + width / 2.0, middle), pen.fit(&text, width - 4.0), pen);
        }
        drawing.height += ROW;
    }
    drawing.height += MARGIN;
    Ok(drawing)
}

/// The text, the fill and the ink of each solver. One that failed anywhere in the family has no
/// ratio and sets none, however quick it was on the other cases.
fn cells(data: &PlotData, family: &[CaseResult]) -> Vec<(String, Colour, Colour)> {
    let (puzzle, all) = (data.puzzle, data.puzzle.by_solver(family));
    let is_generated = results::is_generated(family[0].row());
    let largest = results::by_size(family).pop().filter(|_| is_generated);
    let largest = puzzle.by_solver(largest.unwrap_or_else(|| family.iter().collect()));
    let is_sound = |at: usize| !results::any_failed(&all[at]) && !puzzle.solvers[at].disqualified;
    let values = (0..all.len()).map(|at| results::typical(&largest[at]).filter(|_| is_sound(at)));
    let values = Vec::from_iter(values);
    let cell = |solver: usize| {
        let Some(value) = values[solver] else {
            return match results::worst(&all[solver]).filter(|it| it.failure().is_some()) {
                Some(failed) => (words::typical(puzzle.metric, &[failed]), FAILED, ALARM),
                None if largest[solver].is_empty() => {
                    ("not run".into(), Colour::WHITE, Colour::MUTED)
                }
                None => ("no ratio".into(), Colour::WHITE, Colour::MUTED),
            };
        };
        let rivals = puzzle.solvers.iter().zip(&values);
        let rivals = rivals.filter(|(rival, _)| rival.scope == puzzle.solvers[solver].scope);
        let ratio = value / rivals.filter_map(|(_, value)| *value).fold(value, f64::min);
        let class = CLASSES.partition_point(|class| class.0 < ratio);
        let ink = if class == 0 { Colour::WHITE } else { Colour::INK };
        (units::ratio(ratio), CLASSES[class].1, ink)
    };
    data.solvers.iter().map(|solver| cell(solver.index)).collect()
}
