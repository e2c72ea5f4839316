//! The faults of a run, with a picture of each wrong answer that has one.

use std::io::Read;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{Markup, html};

use super::name;
use crate::record::{FAILURE_PICTURE, Row, Run, failure_folder};
use crate::report::{results, words};
use crate::units;

const MOST_FAULTS: usize = 40;
/// The rest are folded away, so that the plots stay within reach.
const OPEN_FAULTS: usize = 3;
/// For all pictures together, before base64 adds a third.
const PICTURE_BYTES: usize = 1_800_000;

pub fn list(run: &Run, faults: &[&Row]) -> Markup {
    let mut room = PICTURE_BYTES;
    let cards = faults.iter().take(MOST_FAULTS).map(|row| card(row, &run.path, &mut room));
    let cards: Vec<Markup> = cards.collect();
    let (open, folded) = cards.split_at(cards.len().min(OPEN_FAULTS));
    html! {
        @for card in open { (card) }
        @if !folded.is_empty() {
            details {
                summary { (units::count(faults.len() - open.len(), "more fault")) }
                @for card in folded { (card) }
                @if faults.len() > cards.len() {
                    p.note { (faults.len() - cards.len()) " more are in the table of cases." }
                }
            }
        }
    }
}

fn card(row: &Row, run: &Path, room: &mut usize) -> Markup {
    let folder = failure_folder(row);
    let saved = row.is_wrong() && run.join(&folder).is_dir();
    let path = run.join(&folder).join(FAILURE_PICTURE);
    let drawn = saved && path.is_file();
    let picture = drawn.then(|| read_png(&path, room)).flatten();
    html! {
        div.card.bad.fault {
            div {
                h3 { (name(&results::label(&row.solver, row.build))) ": " (words::ending(row)) }
                p { (name(&row.puzzle)) ", case " b { (name(&row.case)) } ", size " (row.size) }
                @if !row.note.is_empty() { p { code { (words::shorten(&row.note, 1000)) } } }
                @if saved {
                    p.muted { "The input and the answers are in " code { (folder.display()) } }
                }
            }
            @if let Some(png) = picture {
                img.large[row.size > 16] alt="The wrong answer, drawn on its input"
                    src={ "data:image/png;base64," (BASE64_STANDARD.encode(png)) };
            } @else if drawn {
                p.muted { "The picture there is unreadable or does not fit into this page." }
            }
        }
    }
}

/// The file, if it is a PNG of at most `room` bytes. Its size is subtracted from `room`.
fn read_png(path: &Path, room: &mut usize) -> Option<Vec<u8>> {
    let mut png = Vec::new();
    std::fs::File::open(path).ok()?.take(*room as u64 + 1).read_to_end(&mut png).ok()?;
    *room = room.checked_sub(png.len()).filter(|_| png.starts_with(b"\x89PNG\r\n\x1a\n"))?;
    Some(png)
}
