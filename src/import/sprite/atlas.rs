//! Packing a file's frames into few images, so that many sprites can be drawn in one batch.

use std::collections::HashMap;

use glam::UVec2;

use crate::draw::{Filter, Image};
use crate::error::{Error, Result};
use crate::graphics::{Cel, Sprite};
use crate::import::source::{Limit, Source};
use crate::math::IndirectSort;
use crate::time::Time;

/// The side of a full page, which every GPU can hold.
const PAGE: u32 = 2048;
/// A picture with a longer side gets an image to itself.
const LARGE: u32 = 512;

#[derive(PartialEq, Eq, Hash)]
struct Picture {
    size: UVec2,
    pixels: Vec<u8>,
}

/// Gathers whole frames, and keeps each distinct one once, without its transparent border.
pub(super) struct Atlas {
    canvas: UVec2,
    pictures: HashMap<Picture, usize>,
    /// Each frame's picture, its offset on the canvas and its duration.
    frames: Vec<(usize, UVec2, Time)>,
}

impl Atlas {
    pub fn new(canvas: UVec2) -> Result<Self> {
        if canvas.min_element() == 0 {
            return Err(Error::damaged("the canvas", format!("is {}x{}", canvas.x, canvas.y)));
        }
        Ok(Self { canvas, pictures: HashMap::new(), frames: Vec::new() })
    }

    /// Adds a frame: the whole canvas, as RGBA.
    pub fn push(&mut self, frame: &[u8], duration: Time, source: &mut Source) -> Result<()> {
        source.check(Limit::Frames, "the number of frames", self.frames.len() + 1)?;
        // An empty or repeated frame takes no memory, but it does take time.
        source.spend("the frames", frame.len() / 4, 1)?;
        let rows = || frame.as_chunks::<4>().0.chunks(self.canvas.x as usize);
        let (mut start, mut end) = (self.canvas, UVec2::ZERO);
        for (y, row) in (0..).zip(rows()) {
            if let Some(first) = row.iter().position(|pixel| pixel[3] != 0) {
                let last = row.iter().rposition(|pixel| pixel[3] != 0).unwrap_or(first);
                start = start.min(UVec2::new(first as u32, y));
                end = end.max(UVec2::new(last as u32 + 1, y + 1));
            }
        }
        let start = start.min(end);
        let size = end - start;
        let area = size.x as usize * size.y as usize;
        source.spend("the frames", area, 3)?;
        let mut pixels = Vec::with_capacity(area * 4);
        for row in rows().take(end.y as usize).skip(start.y as usize) {
            pixels.extend_from_slice(row[start.x as usize..end.x as usize].as_flattened());
        }
        let next = self.pictures.len();
        let picture = *self.pictures.entry(Picture { size, pixels }).or_insert(next);
        self.frames.push((picture, start, duration));
        Ok(())
    }

    /// The crisp sprite of these frames.
    pub fn finish(self) -> Result<Sprite> {
        let mut cels = vec![None; self.pictures.len()];
        let mut pictures: Vec<_> = self.pictures.into_iter().collect();
        // Shelves, tallest first; the index keeps the result the same on every run.
        pictures
            .indirect_sort_by_key(|(picture, index)| (std::cmp::Reverse(picture.size.y), *index));
        let mut page = Vec::new();
        let (mut cursor, mut shelf_end) = (UVec2::ZERO, 0);
        for (picture, index) in pictures {
            let size = picture.size;
            if size.max_element() > LARGE {
                cels[index] = Some(Cel::new(Image::new(size.x, size.y, picture.pixels)?));
                continue;
            }
            if cursor.x + size.x > PAGE {
                cursor = UVec2::new(0, shelf_end);
            }
            if cursor.y + size.y > PAGE {
                paste(std::mem::take(&mut page), &mut cels)?;
                (cursor, shelf_end) = (UVec2::ZERO, 0);
            }
            page.push((picture, index, cursor));
            cursor.x += size.x;
            shelf_end = shelf_end.max(cursor.y + size.y);
        }
        paste(page, &mut cels)?;
        let placed = self.frames.into_iter().filter_map(|(picture, offset, duration)| {
            Some(cels[picture].clone()?.offset(offset.x as i32, offset.y as i32).over(duration))
        });
        Ok(Sprite::from_cels(self.canvas.x, self.canvas.y, placed)?.filter(Filter::Nearest))
    }
}

/// Makes one image of pictures at their corners, and a cel for each at its index.
fn paste(page: Vec<(Picture, usize, UVec2)>, cels: &mut [Option<Cel>]) -> Result<()> {
    let ends = page.iter().map(|(picture, _, corner)| corner + picture.size);
    let size = ends.fold(UVec2::ONE, UVec2::max);
    let mut pixels = vec![0; size.element_product() as usize * 4];
    for (picture, _, corner) in &page {
        let rows = picture.pixels.chunks(picture.size.x.max(1) as usize * 4);
        for (y, row) in (corner.y..).zip(rows) {
            pixels[(y * size.x + corner.x) as usize * 4..][..row.len()].copy_from_slice(row);
        }
    }
    let image = Image::new(size.x, size.y, pixels)?;
    for (Picture { size, .. }, index, corner) in page {
        cels[index] = Some(Cel::new(image.clone()).region(corner.x, corner.y, size.x, size.y));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::import::ImportOptions;
    use crate::math::Random;

    #[test]
    fn frames_come_back_whole_from_several_pages() {
        let (side, mut random) = (520, Random::new(1));
        let mut source = Source::new(&ImportOptions::new());
        let mut atlas = Atlas::new(UVec2::splat(side as u32)).unwrap();
        let frames: Vec<Vec<u8>> = (0..40)
            .map(|number| {
                let margin = if number == 3 { side } else { random.below(40) };
                let inside = |index: usize| index % side >= margin && index / side >= margin / 2;
                let pixel =
                    |index| if inside(index) { [number, index as u8, 1, 9] } else { [0; 4] };
                (0..side * side).flat_map(pixel).collect()
            })
            .collect();
        for frame in frames.iter().chain(&frames[..2]) {
            atlas.push(frame, Time::ZERO, &mut source).unwrap();
        }
        assert_eq!(atlas.pictures.len(), 40);
        let sprite = atlas.finish().unwrap();
        for cel in 0..42 {
            assert!(sprite.cel_image(cel).unwrap().pixels() == frames[cel % 40], "cel {cel}");
        }
    }
}
