//! An [`Animation`] that another object holds, and calls instead of describing it.
//!
//! The engine sees only the holder, so the animation plays on a small stage of its own. That is why
//! this lies here: it runs the frame loop.

use super::frame_loop::FrameLoop;
use crate::animation::score::{AnyStepper, BEFORE, Kind};
use crate::animation::{
    Animation, AnimationObject, Frame, FrameState, Held, Host, Moment, Part, Position,
    ScoreBuilder, TimeMap, TimeSpan,
};
use crate::error::{Error, Result};
use crate::event::{AnimationId, Cue, EventKind};
use crate::scene::Scene;
use crate::stage::playback::{EventBuffer, Playback};
use crate::time::{Length, Time};

impl AnimationObject for Animation {
    fn bind(&mut self, scene: &Scene) -> Result<()> {
        self.held = Some(Box::new(Held { part: Part::bind(&*self.object, scene)?, player: None }));
        Ok(())
    }

    fn describe(&self, score: &mut ScoreBuilder<'_>) -> Result<Moment> {
        let again = self.held.as_ref().and_then(|held| score.adopt_again(&held.part));
        again.map_or_else(|| self.object.bind_and_describe(score), Ok)
    }

    fn repeated(&self, passes: Option<u32>) -> Option<Animation> {
        self.object.own_repeat(passes)
    }

    fn length(&self) -> Length {
        self.held.as_ref().map_or(Length::Unknown, |held| held.part.length())
    }

    fn is_seekable(&self) -> bool {
        self.held.as_ref().is_some_and(|held| held.part.is_seekable())
    }

    fn is_reversible(&self) -> bool {
        self.is_seekable()
    }

    fn begin(&mut self, scene: &Scene) {
        if self.is_seekable() {
            self.player(&mut scene.clone());
        }
    }

    fn next_frame(&mut self, frame: &mut Frame<'_>) -> FrameState {
        match self.player(frame.scene) {
            Some(player) => player.next_frame(frame),
            None => frame.fail(Error::invalid("an animation", "was run without being bound")),
        }
    }

    fn between_frames(&self, frame: &mut Frame<'_>, since: Time) {
        let players = self.held.iter().flat_map(|held| &held.player);
        players.for_each(|player| player.between_frames(frame, since));
    }

    fn rewind(&mut self, scene: &mut Scene) {
        self.held
            .iter_mut()
            .flat_map(|held| &mut held.player)
            .for_each(|player| player.rewind(scene));
    }

    fn resume(&mut self, scene: &mut Scene) {
        self.held
            .iter_mut()
            .flat_map(|held| &mut held.player)
            .for_each(|player| player.resume(scene));
    }

    fn heap_bytes(&self) -> usize {
        self.held.iter().flat_map(|held| &held.player).map(|player| player.bytes()).sum()
    }
}

impl Animation {
    /// What plays it, which is made in the scene as it is at its start.
    fn player(&mut self, scene: &mut Scene) -> Option<&mut Box<dyn AnyStepper>> {
        let Held { part, player } = self.held.as_deref_mut()?;
        if player.is_none() {
            *player = Some(match part.clone().retimed(Unchanged(part.length())) {
                Ok(mut part) => {
                    part.motions.iter_mut().for_each(|motion| motion.begin(scene));
                    <dyn AnyStepper>::of(Sought(part))
                }
                Err(_) => {
                    let (playback, id) = Playback::held(part.clone(), scene);
                    <dyn AnyStepper>::of(Stepped { playback, id })
                }
            });
        }
        player.as_mut()
    }
}

/// Whether the holder passes a cue on. Its own passes and ends are the holder's to report.
fn is_passed_on(cue: &Cue) -> bool {
    matches!(cue.kind, EventKind::Signal | EventKind::Chapter)
        || (cue.kind == EventKind::Finished && !cue.is_unnamed_end())
}

struct Unchanged(Length);

impl TimeMap for Unchanged {
    fn length(&self) -> Time {
        self.0.finite().unwrap_or(Time::MAX)
    }

    fn inner_time(&self, time: Time) -> Time {
        time.min(self.length())
    }
}

/// Shows a seekable animation at any time.
#[derive(Clone)]
struct Sought(Part);

impl AnimationObject for Sought {
    fn between_frames(&self, frame: &mut Frame<'_>, _: Time) {
        self.clone().next_frame(frame);
    }

    fn next_frame(&mut self, frame: &mut Frame<'_>) -> FrameState {
        let end = self.0.length().finite().unwrap_or(Time::MAX);
        let (time, is_before) = (frame.time().min(end), frame.position == Position::Before);
        for motion in &mut self.0.motions {
            motion.show(
                if is_before { BEFORE } else { time },
                frame.scene,
                frame.signals.as_deref_mut(),
            );
        }
        let span = TimeSpan::forward(frame.time() - frame.step() + Time::TICK, time)
            .within(Time::ZERO, time);
        for (item, span) in self.0.items.iter().filter_map(|item| Some((item, span?))) {
            if let Kind::Cues { sheet, .. } = &item.kind {
                sheet.cues(span, &mut |_, marker| {
                    if is_passed_on(&marker.cue)
                        && marker.node.is_none_or(|node| frame.scene.contains(node))
                    {
                        frame.pass_on(marker.cue.clone());
                    }
                });
            }
        }
        if time == end { FrameState::Stop } else { FrameState::Next }
    }
}

/// Plays any other animation, by one frame for each call.
#[derive(Clone)]
struct Stepped {
    playback: Playback,
    id: AnimationId,
}

impl AnimationObject for Stepped {
    fn next_frame(&mut self, frame: &mut Frame<'_>) -> FrameState {
        let (playback, mut out) = (&mut self.playback, EventBuffer::default());
        let (number, proceeds) = (
            playback.next_frame(frame.scene),
            playback.is_waiting_for_key() && frame.wait_for_key(),
        );
        playback.open_frame(number, frame.scene, &mut out);
        if proceeds {
            playback.proceed(None, frame.scene, &mut out);
        }
        let outer = frame.host.as_mut().map(|host| &mut **host as &mut dyn Host);
        FrameLoop { playback, scene: frame.scene, out: &mut out, outer }.finish_frame();
        playback.show(false, frame.scene);
        if playback.is_waiting_for_key() {
            frame.wait_for_key();
        }
        for mut occurrence in out.drain().filter(|one| is_passed_on(&one.cue)) {
            occurrence.cue.part = occurrence.cue.kind == EventKind::Finished;
            frame.pass_on(occurrence.cue);
        }
        if playback.finished_at().is_some() { FrameState::Stop } else { FrameState::Next }
    }

    fn between_frames(&self, frame: &mut Frame<'_>, since: Time) {
        self.playback.show_between_frames(self.playback.now() + since, frame.scene);
    }

    fn rewind(&mut self, scene: &mut Scene) {
        let start = scene.frame_rate().time_of(self.playback.next_frame(scene));
        self.playback.rewind(self.id.into(), start, scene, &mut EventBuffer::default());
    }

    fn resume(&mut self, scene: &mut Scene) {
        self.playback.wake_steppers(self.id.into(), scene, &mut EventBuffer::default());
    }

    fn heap_bytes(&self) -> usize {
        self.playback.bytes_beyond(&Playback::default())
    }
}
