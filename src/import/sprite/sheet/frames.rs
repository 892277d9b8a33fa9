//! A sheet's frames, and where each goes on the sprite's canvas.

use std::collections::HashMap;

use glam::{IVec2, UVec2, Vec2};

use super::picture::picture;
use crate::draw::Image;
use crate::error::Result;
use crate::graphics::{Cel, Sprite};
use crate::import::source::{Json, Limit, Source};
use crate::math::IndirectSort;
use crate::time::Time;

#[derive(Default)]
pub(super) struct Frames<'a> {
    list: Vec<Frame>,
    /// The first frame of each name.
    pub names: HashMap<&'a str, usize>,
}

struct Frame {
    cel: Cel,
    /// Its size before trimming.
    whole: UVec2,
    /// In pixels from the top left of that.
    pivot: Option<Vec2>,
}

impl<'a> Frames<'a> {
    pub fn len(&self) -> usize {
        self.list.len()
    }

    pub fn read_sheet(&mut self, root: &Json<'a>, source: &mut Source) -> Result<()> {
        let meta = root.get("meta");
        match root.get("frames").exists() {
            true => self.read_page(&root.get("frames"), &meta, source)?,
            // A multi-pack for Phaser has several pictures, each with its own frames.
            false => (root.get("textures").items()?)
                .try_for_each(|page| self.read_page(&page.get("frames"), &page, source))?,
        }
        let layers = meta.value["layers"].as_array().into_iter().flatten().take(64);
        let marks = layers.filter_map(|layer| Some(format!("({})", layer["name"].as_str()?)));
        if marks.filter(|mark| self.names.keys().any(|name| name.contains(mark))).count() > 1 {
            source.warn(
                "the sheet's layers are split, so they play one after another; export them merged",
            );
        }
        Ok(())
    }

    /// `about` describes the picture.
    fn read_page(
        &mut self,
        frames: &Json<'a>,
        about: &Json<'a>,
        source: &mut Source,
    ) -> Result<()> {
        let frames = named_frames(frames)?;
        source.check(Limit::Frames, "the number of frames", self.len() + frames.len())?;
        let atlas = picture(about.get("image").optional(Json::text)?.unwrap_or(""), source)?;
        let found = UVec2::new(atlas.width(), atlas.height());
        if let Some(size) = pair(&about.get("size"), ["w", "h"]).ok().filter(|&size| size != found)
        {
            source.warn(format!(
                "the sheet is for a picture of {}x{}, and that is {}x{}; export the two together",
                size.x, size.y, found.x, found.y
            ));
        }
        if ["premultiplyAlpha", "premultipliedAlpha"].iter().any(|key| about.value[key] == true) {
            source.warn("the sheet's alpha is premultiplied, so its soft edges are drawn too dark");
        }
        for (name, frame) in frames {
            self.names.entry(name).or_insert(self.list.len());
            self.list.push(Frame::read(&frame, &atlas, source)?);
        }
        Ok(())
    }

    /// Frames that have pivots are moved until those meet, as an engine would draw them.
    pub fn into_sprite(mut self, source: &mut Source) -> Result<Sprite> {
        let common = self.list.iter().filter_map(|frame| frame.pivot).fold(Vec2::MIN, Vec2::max);
        let mut canvas = UVec2::ZERO;
        for frame in &mut self.list {
            let shift =
                frame.pivot.map_or(IVec2::ZERO, |pivot| (common - pivot).round().as_ivec2());
            frame.cel.offset = frame.cel.offset.saturating_add(shift);
            canvas = canvas.max(frame.whole.saturating_add_signed(shift));
        }
        source.spend_image("the canvas", canvas.x, canvas.y)?;
        Sprite::from_cels(canvas.x, canvas.y, self.list.into_iter().map(|frame| frame.cel))
    }
}

/// The frames of a hash or of an array, in the file's order. A hash has no order that a tool must keep,
/// so one whose names differ only in a number goes by that.
fn named_frames<'a>(frames: &Json<'a>) -> Result<Vec<(&'a str, Json<'a>)>> {
    let name = |frame: Json<'a>| (frame.get("filename").text().unwrap_or(""), frame);
    let list: Vec<_> = match frames.value.is_object() {
        true => by_number(frames.members()?.collect()),
        false => frames.items()?.map(name).collect(),
    };
    if list.is_empty() { Err(frames.damaged("is empty")) } else { Ok(list) }
}

fn by_number<T>(mut frames: Vec<(&str, T)>) -> Vec<(&str, T)> {
    fn parts(name: &str) -> Option<([&str; 2], u64)> {
        let end = name.rfind(|c: char| c.is_ascii_digit())? + 1;
        let before = name[..end].trim_end_matches(|c: char| c.is_ascii_digit());
        Some(([before, &name[end..]], name[before.len()..end].parse().ok()?))
    }
    let around = |frame: &(&'_ str, T)| parts(frame.0).map(|(around, _)| around.map(String::from));
    if frames.iter().all(|frame| around(frame).is_some() && around(frame) == around(&frames[0])) {
        frames.indirect_sort_by_key(|frame| parts(frame.0).map(|(_, number)| number));
    }
    frames
}

fn pair(json: &Json, [first, second]: [&str; 2]) -> Result<UVec2> {
    Ok(UVec2::new(json.get(first).integer()?, json.get(second).integer()?))
}

impl Frame {
    fn read(frame: &Json, atlas: &Image, source: &mut Source) -> Result<Self> {
        let (region, placed) = (frame.get("frame"), frame.get("spriteSourceSize"));
        let (mut corner, mut size) = (pair(&region, ["x", "y"])?, pair(&region, ["w", "h"])?);
        let trimmed = pair(&placed, ["w", "h"]).unwrap_or(size);
        // Aseprite counts its inner padding in the region, and not in the trimmed size.
        let padding = size.saturating_sub(trimmed).min_element() / 2;
        if trimmed.saturating_add(UVec2::splat(2 * padding)) == size {
            (corner, size) = (corner.saturating_add(UVec2::splat(padding)), trimmed);
        }
        let mut cel = Cel::new(atlas.clone()).region(corner.x, corner.y, size.x, size.y);
        cel.turned = frame.get("rotated").optional(Json::flag)?.unwrap_or(false);
        if placed.exists() {
            // TexturePacker writes fractions for a sheet that it has scaled.
            let [x, y] =
                ["x", "y"].map(|axis| placed.get(axis).number().map(|at| at.round() as i32));
            cel = cel.offset(x?, y?);
        }
        cel.duration = frame.get("duration").optional(duration)?.unwrap_or(cel.duration);
        cel.check(region.place())?;
        let end = size.saturating_add_signed(cel.offset);
        let whole =
            frame.get("sourceSize").optional(|whole| pair(whole, ["w", "h"]))?.unwrap_or(end);
        if end.cmpgt(whole).any() || cel.offset.min_element() < 0 {
            source.warn("a frame of the sheet is larger than its sourceSize, and may be cut off");
        }
        if frame.get("triangles").exists() {
            source.warn("the sheet's polygons are drawn as rectangles, so neighbours may show; pack it as rectangles");
        }
        let pivot = ["anchor", "pivot"].map(|key| frame.get(key)).into_iter().find(Json::exists);
        let share = pivot.map(|at| Ok(Vec2::new(at.get("x").number()?, at.get("y").number()?)));
        Ok(Self { cel, whole, pivot: share.transpose()?.map(|share| share * whole.as_vec2()) })
    }
}

fn duration(json: &Json) -> Result<Time> {
    match json.number()? {
        millis if !(0.0..=1e9).contains(&millis) => {
            Err(json.damaged(format!("is {millis} ms, which is out of range")))
        }
        millis if millis.fract() == 0.0 => Ok(Time::millis(millis as i64)),
        millis => Ok(Time::seconds(f64::from(millis) / 1000.0)),
    }
}
