//! The moments of a piece that stand for its slides.
//!
//! Export passes over waits for a key, so slides that change at once would never show. For a page
//! or a PDF, each wait lasts one frame and leaves a marker.

use super::Frames;
use super::run::View;
use super::schedule::Schedule;
use crate::engine::Engine;
use crate::error::Result;
use crate::event::WAIT;
use crate::time::{FrameRate, Time};

/// Makes engines that pass over their waits for a key do so at once, or if `shown`, in one
/// frame at the output's `rate`, if that is not their own.
pub(super) fn set_waits(
    views: &mut [View<'_>],
    shown: bool,
    rate: Option<FrameRate>,
) -> Result<()> {
    views.iter_mut().try_for_each(|view| {
        let length = shown.then(|| rate.unwrap_or(view.engine.frame_rate()).time_of(1));
        match view.engine.stage().wait_length == length {
            true => Ok(()),
            false => view.engine.revise(|stage| stage.wait_length = length),
        }
    })
}

/// The frame, at `rate`, of each wait that an engine has found so far.
pub(super) fn waits(engine: &Engine, rate: FrameRate) -> impl Iterator<Item = u64> {
    let waits = engine.markers().iter().filter(|marker| marker.name() == WAIT);
    waits.map(move |wait| rate.frames_in(wait.time()))
}

/// Of a run of frames, each wait for a key, or if there is none the end of each chapter; and then
/// the last.
pub(super) fn among(frames: &Schedule, engine: &mut Engine) -> Result<Frames> {
    let (rate, first) = (frames.rate(), frames.rate().frames_in(frames.start()));
    let last = first + frames.count - 1;
    // What follows a stepper is known only once it has been reached.
    engine.seek(frames.furthest())?;
    let mut chosen: Vec<_> = waits(engine, rate).collect();
    if chosen.is_empty() {
        chosen.extend(
            engine.chapters().iter().filter_map(|next| rate.frames_in(next.time()).checked_sub(1)),
        );
    }
    chosen.retain(|frame| (first..last).contains(frame));
    chosen.dedup();
    let times = chosen.into_iter().chain([last]).map(|frame| rate.time_of(frame));
    Ok(Frames::Cels(times.map(|time| (time, Time::ZERO)).collect()))
}

/// For each frame of the views, the name of its chapter if the frame before has another.
pub(super) fn chapter_starts(schedules: &[Schedule], views: &[View<'_>]) -> Vec<Option<String>> {
    let mut starts = Vec::new();
    for (schedule, view) in schedules.iter().zip(views) {
        let (chapters, mut current) = (view.engine.chapters(), None);
        for index in 0..schedule.count {
            let time = schedule.within_piece(schedule.shot(index).at);
            let chapter = chapters.iter().rposition(|chapter| chapter.time() <= time);
            let is_new = std::mem::replace(&mut current, chapter) != chapter;
            let name = chapter.filter(|_| is_new).map(|chapter| chapters[chapter].name());
            starts.push(name.filter(|name| !name.is_empty()).map(String::from));
        }
    }
    starts
}
