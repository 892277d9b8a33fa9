//! Sprite sheets in the JSON of Aseprite and TexturePacker.

mod frames;
mod picture;
mod tags;

use glam::Vec2;
use serde_json::Value;

use crate::draw::Filter;
use crate::error::{Error, Result};
use crate::graphics::{Slice, SliceKey, Sprite};
use crate::import::source::{Json, Source};
use crate::math::Rect;
use frames::Frames;
pub(in crate::import) use picture::picture_names;

pub(super) fn read(bytes: &[u8], source: &mut Source) -> Result<Sprite> {
    let document = Json::parse(bytes, source)?;
    let root = Json::root(&document);
    if !root.get("frames").exists() && !root.get("textures").value[0]["frames"].is_array() {
        return Err(Error::damaged("the JSON", "is not a sprite sheet: it has no \"frames\""));
    }
    let related = related_sheets(&root, source)?;
    let mut frames = Frames::default();
    frames.read_sheet(&root, source)?;
    if described_frames(&source.text(bytes)?) > frames.len() {
        source.warn(
            "frames of the sheet share a name, so all but the last are lost; export it as an array",
        );
    }
    for sheet in &related {
        frames.read_sheet(&Json::root(sheet), source)?;
    }
    let tags = tags::read(&root, &frames, source)?;
    let slices = root.get("meta").get("slices").items()?.map(|slice| self::slice(&slice));
    Ok(frames
        .into_sprite(source)?
        .with_tags(tags.0)?
        .with_slices(slices.collect::<Result<_>>()?)
        .filter(Filter::Nearest))
}

/// The other sheets of a multi-pack for PixiJS, whose frames this one's animations may use.
fn related_sheets(root: &Json, source: &mut Source) -> Result<Vec<Value>> {
    let mut sheets = Vec::new();
    for name in root.get("meta").get("related_multi_packs").items()? {
        match source.follow(name.text()?) {
            Ok(bytes) => sheets.push(Json::parse(&bytes, source)?),
            Err(error @ Error::Limit { .. }) => return Err(error),
            Err(error) => source.warn(format!("a related sheet is left out: {error}")),
        }
    }
    Ok(sheets)
}

/// How many frames the text has, which parsing hides by merging members that share a name.
fn described_frames(text: &str) -> usize {
    let is_region = |rest: &&str| {
        rest.trim_start().strip_prefix(':').is_some_and(|value| {
            let members =
                value.trim_start().strip_prefix('{').and_then(|all| all.split(['{', '}']).next());
            members.is_some_and(|members| members.contains("\"w\""))
        })
    };
    text.split("\"frame\"").skip(1).filter(is_region).count()
}

fn slice(slice: &Json) -> Result<Slice> {
    let point = |json: &Json| Ok(Vec2::new(json.get("x").number()?, json.get("y").number()?));
    let rect = |json: &Json| {
        let corner = point(json)?;
        Ok(Rect::new(corner, corner + Vec2::new(json.get("w").number()?, json.get("h").number()?)))
    };
    let keys = slice.get("keys").items()?.map(|key| {
        Ok(SliceKey {
            cel: key.get("frame").optional(Json::integer)?.unwrap_or(0),
            bounds: rect(&key.get("bounds"))?,
            center: key.get("center").optional(rect)?,
            pivot: key.get("pivot").optional(point)?,
        })
    });
    let name = slice.get("name").optional(Json::text)?.unwrap_or("").into();
    Ok(Slice { name, keys: keys.collect::<Result<_>>()? })
}
