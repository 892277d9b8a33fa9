//! What an Aseprite file holds, checked so that every index in it is in range.

use std::collections::BTreeMap;
use std::rc::Rc;

use glam::{IVec2, UVec2};

use super::blend::Blend;
use crate::graphics::Slice;
use crate::import::sprite::tags::Tags;
use crate::time::Time;

pub(super) struct Document {
    pub size: UVec2,
    pub depth: Depth,
    /// Whether a group is flattened by itself, and then blended as one layer.
    pub isolates_groups: bool,
    pub layers: Vec<Layer>,
    pub tilesets: BTreeMap<u32, Rc<Tileset>>,
    pub frames: Vec<Frame>,
    pub tags: Tags,
    pub slices: Vec<Slice>,
}

#[derive(Clone, Copy)]
pub(super) enum Depth {
    Rgba,
    Grey,
    Indexed { transparent: u8 },
}

impl Depth {
    pub fn bytes(self) -> usize {
        match self {
            Self::Rgba => 4,
            Self::Grey => 2,
            Self::Indexed { .. } => 1,
        }
    }
}

pub(super) struct Layer {
    /// An earlier layer.
    pub parent: Option<usize>,
    /// Its place among its siblings, from the back.
    pub rank: usize,
    pub children: usize,
    /// Whether it and every group around it are visible.
    pub is_shown: bool,
    pub is_background: bool,
    pub blend: Blend,
    pub opacity: u8,
    pub tileset: Option<u32>,
}

pub(super) struct Tileset {
    pub tile: UVec2,
    pub count: u32,
    /// Whether tile 0 stands for no tile. In early files an index of all ones does.
    pub zero_is_empty: bool,
    /// The tiles, one below another.
    pub pixels: Vec<u8>,
}

pub(super) struct Frame {
    pub duration: Time,
    /// By layer.
    pub cels: BTreeMap<usize, Cel>,
    /// Changes to the palette, which last from this frame on.
    pub colors: Vec<(u8, [u8; 4])>,
}

#[derive(Clone)]
pub(super) struct Cel {
    pub position: IVec2,
    pub opacity: u8,
    /// How many layers forward it is moved on this frame.
    pub z_index: i16,
    /// In pixels.
    pub size: UVec2,
    pub content: Rc<Content>,
}

pub(super) enum Content {
    Pixels(Vec<u8>),
    Tiles { tileset: Rc<Tileset>, columns: u32, tiles: Vec<Option<Tile>> },
}

#[derive(Clone, Copy)]
pub(super) struct Tile {
    pub index: u32,
    /// Across, down and diagonally, applied in that order to a position within the tile.
    pub flips: [bool; 3],
}

impl Cel {
    /// The stored pixel of `bytes` bytes at a position within the cel, unless no tile is there.
    #[inline]
    pub fn pixel(&self, at: UVec2, bytes: usize) -> Option<&[u8]> {
        let (pixels, row, width, x) = match &*self.content {
            Content::Pixels(pixels) => (pixels, at.y as usize, self.size.x, at.x),
            Content::Tiles { tileset, columns, tiles } => {
                let (size, cell) = (tileset.tile, at / tileset.tile);
                let tile = tiles[cell.y as usize * *columns as usize + cell.x as usize]?;
                let [across, down, diagonal] = tile.flips;
                let at = UVec2::select([across, down].into(), size - 1 - at % size, at % size);
                let at = if diagonal { UVec2::new(at.y, at.x) } else { at };
                if at.cmpge(size).any() {
                    return None;
                }
                (
                    &tileset.pixels,
                    tile.index as usize * size.y as usize + at.y as usize,
                    size.x,
                    at.x,
                )
            }
        };
        Some(&pixels[(row * width as usize + x as usize) * bytes..][..bytes])
    }
}
