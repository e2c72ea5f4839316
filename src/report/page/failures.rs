//! The faults of a run, with a picture of each wrong answer that has one.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{Markup, html};

use crate::record::{FAILURE_PICTURE, Row, Run, failure_folder};
use crate::report::words;

const MOST_FAULTS: usize = 40;
/// The rest are folded up, so that the plots stay within reach.
const OPEN_FAULTS: usize = 3;
/// For all pictures together, before base64 adds a third.
const PICTURE_BYTES: usize = 1_800_000;

pub fn list(run: &Run, faults: &[&Row]) -> Markup {
    let mut room = PICTURE_BYTES;
    html! {
        @for (index, row) in faults.iter().take(MOST_FAULTS).enumerate() {
            details.card.bad open[index < OPEN_FAULTS] {
                summary { (words::fault(row)) }
                @let folder = failure_folder(row);
                @let picture = run.path.join(&folder).join(FAILURE_PICTURE);
                @if run.path.join(&folder).is_dir() {
                    p.muted { "The input and the answers are in " code { (folder.display()) } }
                }
                @if let Some(png) = read_png(&picture, &mut room) {
                    img.large[row.size > 16] alt="The wrong answer, drawn on its input"
                        src={ "data:image/png;base64," (BASE64_STANDARD.encode(png)) };
                } @else if picture.is_file() {
                    p.muted { "The picture there is unreadable or does not fit into this page." }
                }
            }
        }
        @if faults.len() > MOST_FAULTS {
            p.note { (faults.len() - MOST_FAULTS) " more are in the table of cases." }
        }
    }
}

/// The file, if it is a PNG of at most `room` bytes. Its size is subtracted from `room`.
fn read_png(path: &Path, room: &mut usize) -> Option<Vec<u8>> {
    path.metadata().ok().filter(|file| file.is_file() && file.len() <= *room as u64)?;
    let png = std::fs::read(path).ok()?;
    *room = room.checked_sub(png.len()).filter(|_| png.starts_with(b"\x89PNG\r\n\x1a\n"))?;
    Some(png)
}
