//! Textures that small flat images share, so that one draw call can show hundreds of them.

use super::gl::{Gl, Texture};

const SMALLEST_CELL: u32 = 64;
const LARGEST_CELL: u32 = 512;
/// Every driver allows this much.
const LARGEST_PAGE: u32 = 2048;

/// A grid of square cells. Their side is a power of two, so no mipmap mixes two of them.
struct Page {
    texture: Texture,
    cell: u32,
    free: Vec<[u32; 2]>,
    capacity: usize,
}

#[derive(Default)]
pub(super) struct Pages(Vec<Page>);

/// The side of the cell that holds an image of this size, unless it needs a texture to itself.
pub(super) fn cell_for(size: [u32; 2]) -> Option<u32> {
    let side = size[0].max(size[1]);
    (side <= LARGEST_CELL).then(|| side.next_power_of_two().max(SMALLEST_CELL))
}

impl Pages {
    /// Puts `cell × cell` pixels on a page, and gives the page and their corner on it.
    pub fn insert(&mut self, gl: Gl, cell: u32, mut pixels: Vec<u8>) -> (Texture, [u32; 2]) {
        let mut pages = self.0.iter_mut().filter(|page| page.cell == cell);
        let found = pages.find_map(|page| Some((page.texture, page.free.pop()?)));
        let (texture, corner) = found.unwrap_or_else(|| {
            let across = (LARGEST_PAGE / cell).min(8);
            let texture = gl.blank_picture(across * cell);
            let free = (1..across * across).map(|at| [at % across * cell, at / across * cell]);
            self.0.push(Page {
                texture,
                cell,
                free: free.collect(),
                capacity: across.pow(2) as usize,
            });
            (texture, [0, 0])
        });
        for level in 0..=cell.ilog2() {
            gl.write_picture(
                texture,
                level,
                corner.map(|at| at >> level),
                [cell >> level; 2],
                &pixels,
            );
            pixels = halved(&pixels, (cell >> level) as usize);
        }
        (texture, corner)
    }

    /// Gives up a cell, and its page with the last one. A texture that is no page is deleted.
    pub fn remove(&mut self, gl: Gl, texture: Texture, corner: [u32; 2]) {
        if let Some(index) = self.0.iter().position(|page| page.texture == texture) {
            let page = &mut self.0[index];
            page.free.push(corner);
            if page.free.len() < page.capacity {
                return;
            }
            self.0.swap_remove(index);
        }
        gl.delete_texture(texture);
    }
}

/// The next mipmap of a square of premultiplied pixels.
fn halved(pixels: &[u8], side: usize) -> Vec<u8> {
    let half = side / 2;
    let mean = |index: usize| {
        let (x, y) = (index / 4 % half, index / 4 / half);
        let first = (2 * y * side + 2 * x) * 4 + index % 4;
        let four = [0, 4, 4 * side, 4 * side + 4].map(|offset| u32::from(pixels[first + offset]));
        ((four.iter().sum::<u32>() + 2) / 4) as u8
    };
    (0..half * half * 4).map(mean).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn four_pixels_become_their_mean() {
        let pixels = [[0, 10, 0, 255], [100, 10, 0, 255], [0, 10, 0, 255], [100, 10, 8, 255]];
        assert_eq!(halved(pixels.as_flattened(), 2), [50, 10, 2, 255]);
    }

    #[test]
    fn only_small_images_share() {
        assert_eq!([[1, 1], [65, 3], [3, 513]].map(cell_for), [Some(64), Some(128), None]);
    }
}
