//! Aseprite's own files, flattened as its editor shows them.

mod blend;
mod cursor;
mod document;
mod flatten;
mod parse;

use super::atlas::Atlas;
use crate::error::Result;
use crate::graphics::Sprite;
use crate::import::source::Source;

pub(super) fn read(bytes: &[u8], source: &mut Source) -> Result<Sprite> {
    let document = parse::parse(bytes, source)?;
    let mut atlas = Atlas::new(document.size)?;
    let mut flattener = flatten::Flattener::new(&document, source)?;
    for frame in &document.frames {
        atlas.push(flattener.flatten(frame, source)?, frame.duration, source)?;
    }
    Ok(atlas.finish()?.with_tags(document.tags.0)?.with_slices(document.slices))
}
