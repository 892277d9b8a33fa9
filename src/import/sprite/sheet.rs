//! Sprite sheets in the JSON of Aseprite and TexturePacker.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use glam::{UVec2, Vec2};

use super::tags::Tags;
use crate::draw::{Filter, Image};
use crate::error::{Error, Result};
use crate::graphics::{Cel, Slice, SliceKey, Sprite, Tag, TagDirection};
use crate::import::source::{Json, Limit, Reference, Source};
use crate::math::Rect;
use crate::time::Time;

pub(super) fn read(bytes: &[u8], source: &mut Source) -> Result<Sprite> {
    let document = Json::parse(bytes, source)?;
    let root = Json::root(&document);
    if !root.get("frames").exists() && !root.get("textures").value[0]["frames"].is_array() {
        return Err(Error::damaged("the JSON", "is not a sprite sheet: it has no \"frames\""));
    }
    let meta = root.get("meta");
    // TexturePacker's multi-pack has several pictures, each with its own frames.
    let pages = match root.get("frames").exists() {
        true => vec![(root.get("frames"), meta.get("image"))],
        false => {
            let textures = root.get("textures").items()?;
            textures.map(|page| (page.get("frames"), page.get("image"))).collect()
        }
    };
    let (mut cels, mut canvas, mut names) = (Vec::new(), UVec2::ZERO, HashMap::new());
    for (frames, image) in pages {
        let frames = named_frames(&frames)?;
        source.check(Limit::Frames, "the number of frames", cels.len() + frames.len())?;
        let atlas = picture(image.optional(Json::text)?.unwrap_or(""), source)?;
        for (name, frame) in frames {
            let (cel, source_size) = cel(&frame, &atlas)?;
            canvas = canvas.max(source_size);
            names.entry(name).or_insert(cels.len());
            cels.push(cel);
        }
    }
    source.spend_image("the canvas", canvas.x, canvas.y)?;
    let tags = tags(&root, &names, cels.len(), source)?;
    let slices = meta.get("slices").items()?.map(|slice| self::slice(&slice));
    Ok(Sprite::from_cels(canvas.x, canvas.y, cels)?
        .with_tags(tags.0)?
        .with_slices(slices.collect::<Result<_>>()?)
        .filter(Filter::Nearest))
}

/// The frames of a hash or of an array, in the file's order.
fn named_frames<'a>(frames: &Json<'a>) -> Result<Vec<(&'a str, Json<'a>)>> {
    let name = |frame: Json<'a>| (frame.get("filename").text().unwrap_or(""), frame);
    let list: Vec<_> = match frames.value.is_object() {
        true => frames.members()?.collect(),
        false => frames.items()?.map(name).collect(),
    };
    if list.is_empty() { Err(frames.damaged("is empty")) } else { Ok(list) }
}

/// Where a sheet's picture may be: the file `named`, else that file's name beside the JSON, else the
/// PNG of the JSON's name.
pub(in crate::import) fn picture_names(named: &str, source: &Source) -> Vec<String> {
    let mut candidates = Vec::new();
    match Reference::parse(named) {
        Reference::Data(_) => return candidates,
        // Exporters write a plain path, so that comes before its reading as a URI.
        Reference::Relative(decoded) => candidates.extend([named.replace('\\', "/"), decoded]),
        Reference::Refused(_) => {}
    }
    candidates.extend(named.rsplit(['/', '\\']).next().map(String::from));
    if let Some(stem) = source.path.as_ref().and_then(|path| path.file_stem()) {
        let stem = stem.to_string_lossy();
        // Both man.json and man.aseprite.json go with man.png.
        let short = stem.rsplit_once('.').map_or(&*stem, |(short, _)| short);
        candidates.extend([format!("{stem}.png"), format!("{stem}.PNG"), format!("{short}.png")]);
    }
    candidates.retain(|name| {
        !name.is_empty() && matches!(Reference::parse(name), Reference::Relative(_))
    });
    candidates
}

fn picture(named: &str, source: &mut Source) -> Result<Image> {
    if let Reference::Data(_) = Reference::parse(named) {
        return Image::read(&source.follow(named)?, source);
    }
    let (mut refusal, mut tried) = (None, Vec::<PathBuf>::new());
    for candidate in picture_names(named, source) {
        match source.locate(&candidate) {
            Ok(path) if path.is_file() => {
                let bytes = source.read_file(&path)?;
                return Image::read(&bytes, source).map_err(|error| error.in_file(path));
            }
            Ok(path) if !tried.contains(&path) && !candidate.ends_with(".PNG") => tried.push(path),
            Ok(_) => {}
            Err(error) => refusal = refusal.or(Some(error)),
        }
    }
    tried.iter().for_each(|path| source.remember(path));
    let tried: Vec<_> = tried.iter().map(|path| format!("{path:?}")).collect();
    let problem = match tried.is_empty() {
        true => "is missing: meta.image does not name it".into(),
        false => format!("is missing; put it at {}", tried.join(" or ")),
    };
    Err(refusal.unwrap_or_else(|| Error::damaged("the sheet's picture", problem)))
}

fn pair(json: &Json, [first, second]: [&str; 2]) -> Result<UVec2> {
    Ok(UVec2::new(json.get(first).integer()?, json.get(second).integer()?))
}

/// A frame's cel, and its size before trimming.
fn cel(frame: &Json, atlas: &Image) -> Result<(Cel, UVec2)> {
    let region = frame.get("frame");
    let (corner, size) = (pair(&region, ["x", "y"])?, pair(&region, ["w", "h"])?);
    let mut cel = Cel::new(atlas.clone()).region(corner.x, corner.y, size.x, size.y);
    cel.turned = frame.get("rotated").optional(Json::flag)?.unwrap_or(false);
    let placed = frame.get("spriteSourceSize");
    if placed.exists() {
        cel = cel.offset(placed.get("x").integer()?, placed.get("y").integer()?);
    }
    let duration = frame.get("duration");
    if let Some(millis) = duration.optional(Json::number)? {
        if !(0.0..=1e9).contains(&millis) {
            return Err(duration.damaged(format!("is {millis} ms, which is out of range")));
        }
        cel.duration = match millis.fract() == 0.0 {
            true => Time::millis(millis as i64),
            false => Time::seconds(f64::from(millis) / 1000.0),
        };
    }
    cel.check(region.place())?;
    let whole = frame.get("sourceSize").optional(|whole| pair(whole, ["w", "h"]))?;
    let whole = whole.unwrap_or(size.saturating_add_signed(cel.offset));
    Ok((cel, whole))
}

fn tags(
    root: &Json,
    names: &HashMap<&str, usize>,
    count: usize,
    source: &mut Source,
) -> Result<Tags> {
    let mut tags = Tags::default();
    for tag in root.get("meta").get("frameTags").items()? {
        let direction = tag.get("direction");
        let direction = match direction.optional(Json::text)?.unwrap_or("forward") {
            "forward" => TagDirection::Forward,
            "reverse" => TagDirection::Reverse,
            "pingpong" => TagDirection::PingPong,
            "pingpong_reverse" => TagDirection::PingPongReverse,
            _ => {
                let problem = "is not forward, reverse, pingpong or pingpong_reverse";
                return Err(direction.damaged(problem));
            }
        };
        // Aseprite writes the count as a string.
        let repeat = tag.get("repeat").optional(|repeat| match repeat.text() {
            Ok(text) => text.trim().parse().map_err(|_| repeat.damaged("is not a count")),
            Err(_) => repeat.integer(),
        })?;
        let span = tag.get("from").index(count)?..=tag.get("to").index(count)?;
        let name = tag.get("name").optional(Json::text)?.unwrap_or("");
        tags.push_span(name, span, (direction, repeat.unwrap_or(0)), source)?;
    }
    let spans = tags.0.clone();
    let spans: HashSet<_> =
        spans.iter().map(|tag| (tag.name(), Vec::from_iter(tag.cels()))).collect();
    for (name, animation) in root.get("animations").members()? {
        let cels = animation.items()?.map(|item| {
            let name = item.text()?;
            let unknown = || item.damaged(format!("is {name:?}, which is not one of the frames"));
            names.get(name).copied().ok_or_else(unknown)
        });
        let cels = cels.collect::<Result<Vec<_>>>()?;
        // A sheet that serves several engines lists a tag in each one's way.
        if !spans.contains(&(name, cels.clone())) {
            tags.push(Tag::new(name, cels), source)?;
        }
    }
    Ok(tags)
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
