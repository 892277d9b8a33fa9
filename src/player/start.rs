//! Opening the player somewhere other than at the start.

use super::remote;
use super::slides::Steps;
use crate::engine::{Engine, Mark};
use crate::error::{Error, Escaped, Result};
use crate::time::{Length, Time};

/// How far a piece with no known end is searched for a chapter.
const SEARCHED: Time = Time::millis(3_600_000);

/// The frame for `90`, `90s` or `1:30`, which are times, or for `2700f`.
fn frame_of(place: &str, engine: &Engine) -> Option<u64> {
    if let Some(frame) = place.strip_suffix('f') {
        return frame.parse().ok();
    }
    let mut parts = place.strip_suffix('s').unwrap_or(place).split(':');
    let add = |sum: f64, part: &str| Some(sum * 60.0 + decimal(part)?);
    let seconds = parts.try_fold(0.0, add).filter(|seconds| (0.0..1e9).contains(seconds))?;
    Some(engine.frame_rate().frame_at(seconds.into()))
}

/// A number such as `1.5`. `std`'s reader of floats would add 13 kB to each download for the web.
fn decimal(text: &str) -> Option<f64> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let digits: u128 = [whole, fraction].concat().parse().ok()?;
    Some(digits as f64 / 10_u128.checked_pow(fraction.len() as u32)? as f64)
}

/// Takes a new engine to a chapter, a time or a frame, going on from each wait as it is reached.
pub(super) fn go_to(engine: &mut Engine, place: &str) -> Result<Steps> {
    let chapter = |engine: &Engine| {
        let is_named = |chapter: &&Mark| chapter.name().to_lowercase() == place.to_lowercase();
        engine.chapters().iter().find(is_named).map(Mark::frame)
    };
    let (mut steps, numbered) = (Steps::default(), frame_of(place, engine));
    let limit = numbered.unwrap_or(engine.frame_rate().frames_in(SEARCHED));
    let goal = |engine: &Engine| chapter(engine).or(numbered);
    // A piece of known length has no waits ahead, and all its chapters are known.
    while !matches!(engine.length(), Length::Finite(_))
        && engine.frame() < goal(engine).unwrap_or(limit)
        && !engine.is_finished()
    {
        steps.take(engine)?;
        engine.seek_frame(engine.frame() + 1)?;
    }
    let Some(frame) = goal(engine) else {
        let names = engine.chapters().iter().map(Mark::name).filter(|name| !name.is_empty());
        return Err(Error::unknown_name("chapter", place, names));
    };
    match engine.length().finite().filter(|&length| frame > engine.frame_rate().frames_in(length)) {
        Some(length) => {
            let what = format!("the start {}", Escaped(place));
            Err(Error::invalid(what, format!("is beyond the end of the piece, at {length}")))
        }
        None => remote::go_to(engine, frame).map(|()| steps),
    }
}
