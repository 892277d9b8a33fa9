//! From bytes to a [`Document`].

use std::collections::BTreeMap;

use glam::{IVec2, UVec2, Vec2};
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};

use super::blend::Blend;
use super::cursor::{Cursor, Place};
use super::document::{Cel, Content, Depth, Document, Frame, Layer, Tile, Tileset};
use crate::error::{Error, Result};
use crate::graphics::{Slice, SliceKey, TagDirection};
use crate::import::source::{Limit, Source};
use crate::import::sprite::tags::Tags;
use crate::math::Rect;
use crate::time::Time;

struct Parser<'a> {
    source: &'a mut Source,
    document: Document,
    frame_count: usize,
    has_layer_opacity: bool,
    has_new_palette: bool,
    /// The last layer at each level, down to the last layer of all.
    lineage: Vec<usize>,
    top_layers: usize,
}

pub(super) fn parse(bytes: &[u8], source: &mut Source) -> Result<Document> {
    let mut file = Cursor::new(bytes, Place("header", 0));
    let mut header = Cursor::new(file.take(128)?, file.place);
    header.take(6)?;
    let frame_count = usize::from(header.u16()?);
    let size = UVec2::new(header.u16()?.into(), header.u16()?.into());
    let (bits, flags, default_millis) = (header.u16()?, header.u32()?, header.u16()?);
    header.take(8)?;
    let transparent = header.u8()?;
    header.take(5)?;
    if let [across @ 1..=255, down @ 1..=255] = header.array()?
        && across != down
    {
        source.warn(format!("the sprite's pixels are {across}:{down}, and are drawn square"));
    }
    let depth = match bits {
        32 => Depth::Rgba,
        16 => Depth::Grey,
        8 => Depth::Indexed { transparent },
        _ => return Err(header.damaged(format!("gives {bits} bits a pixel, not 8, 16 or 32"))),
    };
    source.check(Limit::Frames, "the number of frames", frame_count)?;
    source.check(Limit::ImageSide, "the side of the canvas", size.max_element())?;
    let document = Document {
        size,
        depth,
        isolates_groups: flags & 2 != 0,
        layers: Vec::new(),
        tilesets: BTreeMap::new(),
        frames: Vec::new(),
        tags: Tags::default(),
        slices: Vec::new(),
    };
    let mut parser = Parser {
        source,
        document,
        frame_count,
        has_layer_opacity: flags & 1 != 0,
        has_new_palette: false,
        lineage: Vec::new(),
        top_layers: 0,
    };
    for _ in 0..frame_count {
        file.place = Place("frame", bytes.len() - file.rest().len());
        let frame = sized(&mut file)?;
        parser.frame(frame, bytes.len() - file.rest().len(), default_millis)?;
    }
    Ok(parser.document)
}

/// The body of a frame or a chunk, whose first four bytes give its size with those included.
fn sized<'a>(outer: &mut Cursor<'a>) -> Result<Cursor<'a>> {
    let size = outer.u32()? as usize;
    Ok(Cursor::new(outer.take(size.saturating_sub(4))?, outer.place))
}

impl Parser<'_> {
    /// `end` is where the frame ends in the file.
    fn frame(&mut self, mut data: Cursor, end: usize, default_millis: u16) -> Result<()> {
        if data.u16()? != 0xF1FA {
            return Err(data.damaged("does not begin as a frame does"));
        }
        let (short_count, millis, _, count) = (data.u16()?, data.u16()?, data.u16()?, data.u32()?);
        let millis = [millis, default_millis].into_iter().find(|&millis| millis > 0);
        let duration = Time::millis(millis.unwrap_or(100).into());
        let mut frame = Frame { duration, cels: BTreeMap::new(), colors: Vec::new() };
        for _ in 0..if count == 0 { short_count.into() } else { count } {
            data.place = Place("chunk", end - data.rest().len());
            let mut chunk = sized(&mut data)?;
            let kind = chunk.u16()?;
            let mut named = |name| {
                chunk.place.0 = name;
                Cursor::new(chunk.rest(), chunk.place)
            };
            match kind {
                0x0004 | 0x0011 if !self.has_new_palette => {
                    old_palette(named("palette"), kind == 0x0011, &mut frame)?;
                }
                0x2004 => self.layer(named("layer"))?,
                // Aseprite passes over a cel that it cannot read.
                0x2005 => {
                    let cel = self.cel(named("cel"), &mut frame);
                    self.source.without(cel, "it is left out")?;
                }
                0x2007 => self.color_profile(named("colour profile"))?,
                0x2018 => self.tags(named("tags"))?,
                0x2019 => self.palette(named("palette"), &mut frame)?,
                0x2022 => self.document.slices.push(slice(named("slice"))?),
                0x2023 => self.tileset(named("tileset"))?,
                _ => {}
            }
        }
        self.document.frames.push(frame);
        Ok(())
    }

    fn layer(&mut self, mut data: Cursor) -> Result<()> {
        let layers = &mut self.document.layers;
        let (flags, kind, level) = (data.u16()?, data.u16()?, usize::from(data.u16()?));
        data.take(4)?;
        let (blend, opacity) = (data.u16()?, data.u8()?);
        data.take(3)?;
        data.text()?;
        self.source.check(Limit::Nodes, "the number of layers", layers.len() + 1)?;
        self.source.check(Limit::Depth, "the depth of the layers", level + 1)?;
        data.index("the level", level as u64, self.lineage.len() + 1)?;
        let blend = data.index("the blend mode", blend, Blend::ALL.len());
        let blend = Blend::ALL[self.source.without(blend, "it is normal")?.unwrap_or(0)];
        self.lineage.truncate(level);
        let parent = self.lineage.last().copied();
        self.lineage.push(layers.len());
        let siblings = parent.map_or(&mut self.top_layers, |parent| &mut layers[parent].children);
        let rank = std::mem::replace(siblings, *siblings + 1);
        let (is_visible, is_background, is_reference) =
            (flags & 1 != 0, flags & 8 != 0, flags & 64 != 0);
        layers.push(Layer {
            parent,
            rank,
            children: 0,
            is_shown: is_visible && !is_reference && parent.is_none_or(|at| layers[at].is_shown),
            is_background,
            blend: if is_background { Blend::Normal } else { blend },
            opacity: if self.has_layer_opacity && !is_background { opacity } else { 255 },
            tileset: (kind == 2).then(|| data.u32()).transpose()?,
        });
        Ok(())
    }

    fn cel(&mut self, mut data: Cursor, frame: &mut Frame) -> Result<()> {
        let layer = data.u16()?;
        let layer = data.index("the layer", layer, self.document.layers.len())?;
        if !self.document.layers[layer].is_shown {
            return Ok(());
        }
        let position = IVec2::new(data.i16()?.into(), data.i16()?.into());
        let (opacity, kind, z_index) = (data.u8()?, data.u16()?, data.i16()?);
        data.take(5)?;
        self.source.spend("the cels", 2, size_of::<Cel>())?;
        if kind == 1 {
            let link = data.u16()?;
            let link = data.index("the linked frame", link, self.document.frames.len())?;
            if let Some(cel) = self.document.frames[link].cels.get(&layer) {
                frame.cels.insert(layer, Cel { position, opacity, z_index, ..cel.clone() });
            }
            return Ok(());
        }
        let mut size = UVec2::new(data.u16()?.into(), data.u16()?.into());
        self.source.check(Limit::ImageSide, "the side of a cel", size.max_element())?;
        let bytes = u64::from(size.element_product()) * self.document.depth.bytes() as u64;
        let content = match kind {
            0 => {
                let pixels = data.take(bytes.try_into().unwrap_or(usize::MAX))?;
                self.source.spend("the cels", bytes, 1)?;
                Content::Pixels(pixels.to_vec())
            }
            2 => Content::Pixels(self.inflate(&data, bytes)?),
            3 => {
                let tileset = self.document.layers[layer].tileset;
                let tileset = tileset.and_then(|id| self.document.tilesets.get(&id).cloned());
                let tileset = tileset.ok_or_else(|| data.damaged("has tiles but no tileset"))?;
                let (columns, tiles) = (size.x, self.tiles(&mut data, size, &tileset)?);
                size *= tileset.tile;
                Content::Tiles { tileset, columns, tiles }
            }
            _ => return Err(data.damaged(format!("is of the unknown type {kind}"))),
        };
        frame.cels.insert(layer, Cel { position, opacity, z_index, size, content: content.into() });
        Ok(())
    }

    fn tiles(
        &mut self,
        data: &mut Cursor,
        size: UVec2,
        set: &Tileset,
    ) -> Result<Vec<Option<Tile>>> {
        let bytes = match data.u16()? {
            bits @ (8 | 16 | 32) => usize::from(bits / 8),
            bits => return Err(data.damaged(format!("has {bits} bits a tile, not 8, 16 or 32"))),
        };
        let (index_mask, flip_masks) = (data.u32()?, [data.u32()?, data.u32()?, data.u32()?]);
        data.take(10)?;
        let stored = self.inflate(data, u64::from(size.element_product()) * bytes as u64)?;
        self.source.spend("the tiles", size.element_product(), size_of::<Tile>())?;
        let tile = |stored: &[u8]| {
            let value = stored.iter().rev().fold(0, |value, &byte| value << 8 | u32::from(byte));
            let index = (value & index_mask).wrapping_shr(index_mask.trailing_zeros());
            if if set.zero_is_empty { index == 0 } else { value == u32::MAX } {
                return Ok(None);
            }
            let known = data.index("a tile", index, set.count as usize);
            let known = self.source.without(known, "its place is empty")?;
            Ok(known.map(|_| Tile { index, flips: flip_masks.map(|mask| value & mask != 0) }))
        };
        stored.chunks(bytes).map(tile).collect()
    }

    fn tileset(&mut self, mut data: Cursor) -> Result<()> {
        let (id, flags, count) = (data.u32()?, data.u32()?, data.u32()?);
        let tile = UVec2::new(data.u16()?.into(), data.u16()?.into());
        data.take(16)?;
        let name = data.text()?;
        if flags & 2 == 0 {
            let what = format!("the tileset {name:?}, whose tiles are in another file,");
            return Err(Error::unsupported(what, "save the sprite with its tiles embedded"));
        }
        data.take(if flags & 1 != 0 { 12 } else { 4 })?;
        let pixels = u64::from(tile.element_product()) * u64::from(count);
        let pixels =
            self.inflate(&data, pixels.saturating_mul(self.document.depth.bytes() as u64))?;
        let tileset = Tileset { tile, count, zero_is_empty: flags & 4 != 0, pixels };
        self.document.tilesets.insert(id, tileset.into());
        Ok(())
    }

    /// The first `size` bytes of the zlib stream that is the rest of a chunk.
    fn inflate(&mut self, data: &Cursor, size: u64) -> Result<Vec<u8>> {
        if size == 0 {
            return Ok(Vec::new());
        }
        self.source.spend(&data.place.to_string(), size, 1)?;
        let size = size.try_into().unwrap_or(usize::MAX);
        match decompress_to_vec_zlib_with_limit(data.rest(), size) {
            Ok(bytes) if bytes.len() == size => Ok(bytes),
            Err(error) if error.status == TINFLStatus::HasMoreOutput => Ok(error.output),
            Ok(_) => Err(data.damaged("has fewer pixels than its size needs")),
            Err(_) => Err(data.damaged("has damaged pixels")),
        }
    }

    fn tags(&mut self, mut data: Cursor) -> Result<()> {
        use TagDirection::*;
        let count = data.u16()?;
        data.take(8)?;
        for _ in 0..count {
            let (from, to, direction, repeat) = (data.u16()?, data.u16()?, data.u8()?, data.u16()?);
            data.take(10)?;
            let name = data.text()?;
            let direction = data.index("the direction of one", direction, 4);
            let direction = self.source.without(direction, "it plays forward")?.unwrap_or(0);
            let order = ([Forward, Reverse, PingPong, PingPongReverse][direction], repeat.into());
            self.document.tags.push_span(
                &name,
                (from.into()..=to.into(), self.frame_count),
                order,
                self.source,
            )?;
        }
        Ok(())
    }

    fn color_profile(&mut self, mut data: Cursor) -> Result<()> {
        let (is_icc, has_gamma) = (data.u16()? == 2, data.u16()? & 1 != 0);
        // A profile's name is in ASCII or in UTF-16.
        let letters: Vec<_> = data.rest().iter().copied().filter(|&byte| byte != 0).collect();
        if has_gamma || is_icc && !letters.windows(4).any(|name| name == b"sRGB") {
            self.source.warn("the sprite's colour profile is not applied; convert it to sRGB");
        }
        Ok(())
    }

    fn palette(&mut self, mut data: Cursor, frame: &mut Frame) -> Result<()> {
        self.has_new_palette = true;
        let (_size, first, last) = (data.u32()?, data.u32()?, data.u32()?);
        data.take(8)?;
        // No pixel can refer to a later entry.
        for index in first..=last.min(255) {
            let has_name = data.u16()? & 1 != 0;
            frame.colors.push((index as u8, data.array()?));
            if has_name {
                data.text()?;
            }
        }
        Ok(())
    }
}

fn old_palette(mut data: Cursor, six_bits: bool, frame: &mut Frame) -> Result<()> {
    let mut index = 0;
    for _ in 0..data.u16()? {
        index += usize::from(data.u8()?);
        // A count of zero means 256.
        for _ in 0..=data.u8()?.wrapping_sub(1) {
            let widen = |value: u8| if six_bits { value << 2 | value >> 4 } else { value };
            let [red, green, blue] = data.array()?.map(widen);
            frame.colors.extend(u8::try_from(index).map(|index| (index, [red, green, blue, 255])));
            index += 1;
        }
    }
    Ok(())
}

fn slice(mut data: Cursor) -> Result<Slice> {
    let point = |data: &mut Cursor| Ok(Vec2::new(data.i32()? as f32, data.i32()? as f32));
    let rect = |data: &mut Cursor| -> Result<Rect> {
        let corner = point(data)?;
        Ok(Rect::new(corner, corner + point(data)?))
    };
    let (count, flags, _) = (data.u32()?, data.u32()?, data.u32()?);
    let name = data.text()?.into();
    let keys = (0..count).map(|_| {
        Ok(SliceKey {
            cel: data.u32()? as usize,
            bounds: rect(&mut data)?,
            center: (flags & 1 != 0).then(|| rect(&mut data)).transpose()?,
            pivot: (flags & 2 != 0).then(|| point(&mut data)).transpose()?,
        })
    });
    Ok(Slice { name, keys: keys.collect::<Result<_>>()? })
}
