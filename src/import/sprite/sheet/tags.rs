//! A sheet's animations: Aseprite's `frameTags`, then PixiJS's `animations`.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use super::frames::Frames;
use crate::error::Result;
use crate::graphics::{Tag, TagDirection};
use crate::import::source::{Json, Source};
use crate::import::sprite::tags::Tags;

pub(super) fn read(root: &Json, frames: &Frames, source: &mut Source) -> Result<Tags> {
    let (mut tags, count) = (Tags::default(), frames.len());
    let span = |tag: Json<'_>| Ok(tag.get("from").integer()?..=tag.get("to").integer()?);
    let listed = || root.get("meta").get("frameTags").items();
    let spans: Vec<RangeInclusive<usize>> = listed()?.map(span).collect::<Result<_>>()?;
    // A sheet of one tag's frames still lists every tag, by the frame numbers of the whole sprite.
    let mut fitting =
        spans.iter().filter(|span| span.end().checked_sub(*span.start()) == Some(count - 1));
    let only = fitting.next().filter(|span| *span.start() > 0 && fitting.next().is_none());
    for (tag, span) in listed()?.zip(&spans) {
        let name = tag.get("name").optional(Json::text)?.unwrap_or("");
        let span = match only {
            None => span.clone(),
            Some(only) if only != span => continue,
            Some(_) => {
                source.warn(format!(
                    "the sheet seems to hold only the tag \"{name}\", so any other is left out"
                ));
                0..=count - 1
            }
        };
        let direction =
            source.without(direction(&tag.get("direction")), "the tag plays forward")?;
        // Aseprite writes the count as a string.
        let repeat = tag.get("repeat").optional(|repeat| match repeat.text() {
            Ok(text) => text.trim().parse().map_err(|_| repeat.damaged("is not a count")),
            Err(_) => repeat.integer(),
        })?;
        tags.push_span(
            name,
            (span, count),
            (direction.unwrap_or_default(), repeat.unwrap_or(0)),
            source,
        )?;
    }
    let known: HashSet<_> =
        tags.0.iter().map(|tag| (tag.name().to_owned(), tag.cels().collect())).collect();
    for (name, animation) in root.get("animations").members()? {
        let mut cels = Vec::new();
        for item in animation.items()? {
            let name = item.text()?;
            let unknown = || item.damaged(format!("is {name:?}, which is not one of the frames"));
            cels.extend(
                source.without(frames.names.get(name).ok_or_else(unknown), "it is left out")?,
            );
        }
        // A sheet that serves several engines lists a tag in each one's way.
        if !cels.is_empty() && !known.contains(&(name.to_owned(), cels.clone())) {
            tags.push(Tag::new(name, cels), source)?;
        }
    }
    Ok(tags)
}

fn direction(json: &Json) -> Result<TagDirection> {
    Ok(match json.optional(Json::text)?.unwrap_or("forward") {
        "forward" => TagDirection::Forward,
        "reverse" => TagDirection::Reverse,
        "pingpong" => TagDirection::PingPong,
        "pingpong_reverse" => TagDirection::PingPongReverse,
        _ => return Err(json.damaged("is not forward, reverse, pingpong or pingpong_reverse")),
    })
}
