//! Follows what a decoder shows, so that each frame holds only what changes.

use std::sync::Arc;

use super::palette::Palette;
use crate::export::region::Region;

/// A pixel is an index into a palette, or one of these.
pub(super) const EMPTY: u16 = 256;
/// A colour from an earlier palette that this one lacks.
const FOREIGN: u16 = 257;

/// A whole frame.
pub(super) struct Picture {
    pub pixels: Vec<u16>,
    pub palette: Arc<Palette>,
    /// In hundredths of a second.
    pub delay: u16,
}

/// What a frame draws: a region, in which `EMPTY` leaves the screen as it is.
pub(super) struct Patch {
    pub region: Region,
    pub indices: Vec<u8>,
    pub palette: Arc<Palette>,
    pub transparent: Option<u8>,
    /// Whether the region is cleared afterwards, which is a GIF's only way to erase.
    pub erase: bool,
    pub delay: u16,
}

pub(super) struct Screen {
    width: usize,
    pixels: Vec<u16>,
    palette: Option<Arc<Palette>>,
}

impl Screen {
    pub fn new([width, height]: [usize; 2]) -> Self {
        Self { width, pixels: vec![EMPTY; width * height], palette: None }
    }

    /// Shows a picture, and makes ready for `next` if that has empty pixels. Also returns a buffer
    /// that is free again.
    pub fn show(&mut self, picture: Picture, next: Option<&[u16]>) -> (Patch, Vec<u16>) {
        let Picture { mut pixels, palette, delay } = picture;
        let width = self.width;
        let changed = match self.palette.replace(Arc::clone(&palette)) {
            // Some decoders fill what the first frame leaves out with a solid colour.
            None => Some(Region { columns: 0..width, rows: 0..pixels.len() / width }),
            Some(old) => {
                self.translate(&old, &palette);
                Region::around(&self.pixels, &pixels, width, u16::ne)
            }
        };
        let vanishes = |now: &u16, next: &u16| (*now != EMPTY) & (*next == EMPTY);
        let vanishing = next.and_then(|next| Region::around(&pixels, next, width, vanishes));
        let erase = vanishing.is_some();
        let region = match changed {
            Some(changed) => changed.union(vanishing),
            None => vanishing.unwrap_or(Region::DOT),
        };
        // A full palette has no index to spare, and is used only for a picture with no empty pixel.
        let transparent = u8::try_from(palette.colors().len()).ok();
        let mut indices = Vec::with_capacity(region.columns.len() * region.rows.len());
        for line in region.lines(width) {
            let pairs = self.pixels[line.clone()].iter().zip(&pixels[line.clone()]);
            match transparent {
                Some(skip) => indices
                    .extend(pairs.map(|(&old, &new)| if old == new { skip } else { new as u8 })),
                None => indices.extend(pairs.map(|(_, &new)| new as u8)),
            }
            if erase {
                pixels[line].fill(EMPTY);
            }
        }
        let spare = std::mem::replace(&mut self.pixels, pixels);
        (Patch { region, indices, palette, transparent, erase, delay }, spare)
    }

    fn translate(&mut self, old: &Palette, new: &Palette) {
        if old == new {
            return;
        }
        let mut table = [FOREIGN; FOREIGN as usize + 1];
        table[usize::from(EMPTY)] = EMPTY;
        for (entry, color) in table.iter_mut().zip(old.colors()) {
            if let (index, 0) = new.nearest(color) {
                *entry = index as u16;
            }
        }
        self.pixels.iter_mut().for_each(|pixel| *pixel = table[usize::from(*pixel)]);
    }
}
