//! Follows an engine forward, and turns what its scene and its events say into voices.
//!
//! A look at the scene says where each playhead is. An event says exactly when one passed an end
//! of its playback, or when a signal started one. Those are the knots of the voices.

use std::collections::{BTreeMap, VecDeque};

use super::mixer::LOOK_EVERY;
use super::playback::Edge;
use super::soundtrack::{SharedSoundtrack, Soundtrack};
use super::voice::{Knot, Material, Voice};
use super::{Playback, Sound, Stereo, lock, sounds_of};
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::event::{Direction, Event};
use crate::math::IndirectSort;
use crate::scene::{GraphicObject, Handle, NodeId};
use crate::time::Time;

/// Times closer than this, about a sample, are one moment: composites round to whole ticks.
const MOMENT: Time = Time::from_ticks(Time::TICKS_PER_SECOND / 50_000);
/// A playhead that suddenly goes this many times as fast has jumped.
const JUMP: f64 = 8.0;

/// An event that concerns sound.
pub(super) struct Notice {
    time: Time,
    playback: Playback,
    /// The end of itself that the playback passed; `None` if it was sent as a signal.
    edge: Option<Time>,
}

impl Notice {
    pub fn of(event: &Event) -> Option<Self> {
        let (playback, edge) = match event.payload::<Edge>() {
            Some(edge) => (edge.playback.clone(), Some(edge.position)),
            None => (event.payload::<Playback>()?.clone(), None),
        };
        let time = event.time();
        (event.direction() == Direction::Forward).then_some(Self { time, playback, edge })
    }

    pub fn time(&self) -> Time {
        self.time
    }
}

/// The sounds as they were at one time.
struct Look {
    time: Time,
    /// In the order of their nodes.
    sounds: Vec<(NodeId, Sound)>,
}

impl Look {
    fn sound(&self, node: NodeId) -> Option<&Sound> {
        Some(&self.sounds[self.sounds.binary_search_by_key(&node, |one| one.0).ok()?].1)
    }
}

/// A sound's node, and a playback's serial.
type Key = (NodeId, u64);

fn key_of(playback: &Playback) -> Key {
    (playback.settings().sound.id(), playback.settings().serial)
}

fn material_of(playback: &Playback, sound: &Sound) -> Material {
    let (samples, cues) = (sound.samples().clone(), sound.cues.clone());
    Material { playback: playback.clone(), samples, cues }
}

#[derive(Default)]
pub(super) struct Recorder {
    pub soundtrack: SharedSoundtrack,
    /// The sounds of the scene, and the frame on which they were listed.
    listed: (Option<u64>, Vec<Handle<Sound>>),
    /// Looks wait here for the next whole frame, on which the events up to it fire.
    looks: VecDeque<Look>,
    notices: Vec<Notice>,
    playheads: BTreeMap<Key, Playhead>,
    /// Playbacks that signals started, each with its starting time.
    triggered: Vec<(Time, Playhead)>,
}

impl Recorder {
    /// Whether the scene had any sound at the last look.
    pub fn has_sounds(&self) -> bool {
        !self.listed.1.is_empty()
    }

    /// Takes the events since the last call, and a look at the scene.
    pub fn follow(&mut self, engine: &Engine, notices: Vec<Notice>) -> Result<()> {
        let (scene, frame) = (engine.scene(), engine.frame());
        if self.listed.0 != Some(frame) {
            self.listed = (Some(frame), sounds_of(scene).collect());
            self.listed.1.indirect_sort_by_key(|sound| sound.id());
        }
        let copy = |&sound: &Handle<Sound>| Some((sound.id(), scene.get(sound)?.clone()));
        let sounds = self.listed.1.iter().filter_map(copy).collect();
        self.looks.push_back(Look { time: engine.time(), sounds });
        self.notices.extend(notices);
        self.notices.indirect_sort_by_key(Notice::time);

        let (shared, whole) = (self.soundtrack.clone(), engine.frame_rate().time_of(frame));
        let mut soundtrack = lock(&shared.0);
        let ready = self.looks.partition_point(|look| look.time <= whole);
        let looks: Vec<Look> = self.looks.drain(..ready).collect();
        looks.iter().try_for_each(|look| self.take_look(look, &mut soundtrack))?;
        if engine.is_finished() {
            self.finish(&mut soundtrack);
        }
        Ok(())
    }

    fn take_look(&mut self, look: &Look, soundtrack: &mut Soundtrack) -> Result<()> {
        let (voices, time) = (&mut soundtrack.voices, look.time);
        soundtrack.known = time;
        let due = self.notices.partition_point(|notice| notice.time < time + MOMENT);
        for notice in self.notices.drain(..due).collect::<Vec<_>>() {
            self.take_notice(notice, look, voices)?;
        }
        for (_, sound) in &look.sounds {
            let gains = sound.gains();
            if !gains.iter().all(|gain| gain.is_finite()) {
                return sound.check().and(Err(Error::invalid("a sound's gain", "is not finite")));
            }
            for (playback, position) in &sound.playheads {
                let knot = Knot { time, position: *position, gains };
                let new = || Playhead::new(material_of(playback, sound), knot, false);
                self.playheads.entry(key_of(playback)).or_insert_with(new).seen_at(knot, voices);
            }
        }
        self.playheads.retain(|_, playhead| time - playhead.last.time < MOMENT);
        self.triggered.retain_mut(|(start, playhead)| {
            let sound = look.sound(key_of(&playhead.material.playback).0);
            sound.is_some_and(|sound| playhead.run_on(time - *start, sound.gains(), voices))
        });
        Ok(())
    }

    /// `look` is the first at or after the notice.
    fn take_notice(&mut self, notice: Notice, look: &Look, voices: &mut Vec<Voice>) -> Result<()> {
        let Notice { time, playback, edge } = notice;
        let knot = |gains| Knot { time, position: edge.unwrap_or_default(), gains };
        let (key, sound) = (key_of(&playback), look.sound(key_of(&playback).0));
        match (edge, self.playheads.get_mut(&key), sound) {
            (Some(_), Some(playhead), _) => {
                let gains = sound.map_or(playhead.last.gains, Sound::gains);
                playhead.passed_edge(knot(gains), voices);
            }
            (Some(_), None, Some(sound)) => {
                let material = material_of(&playback, sound);
                self.playheads.insert(key, Playhead::new(material, knot(sound.gains()), false));
            }
            (None, _, Some(sound)) => {
                let material = material_of(&playback.fitted(sound)?, sound);
                self.triggered.push((time, Playhead::new(material, knot(sound.gains()), true)));
            }
            // Like any animation, it may outlive its node.
            (_, _, None) => {}
        }
        Ok(())
    }

    /// The piece has ended. What signals have started plays on to its own end.
    fn finish(&mut self, soundtrack: &mut Soundtrack) {
        for (_, mut playhead) in self.triggered.drain(..) {
            playhead.run_on(Time::MAX, playhead.last.gains, &mut soundtrack.voices);
        }
        soundtrack.known = Time::MAX;
    }

    /// Forgets what came after `time`, so that another future can be recorded from there.
    pub fn go_back_to(&mut self, time: Time) {
        *self = Self { soundtrack: self.soundtrack.clone(), ..Self::default() };
        let mut soundtrack = lock(&self.soundtrack.0);
        let time = time.min(soundtrack.known);
        soundtrack.known = time;
        for voice in soundtrack.voices.extract_if(.., |voice| voice.first().time >= time) {
            // Its signal is behind the engine, and will not be sent again.
            if voice.is_triggered && voice.first().time == time {
                self.triggered
                    .push((time, Playhead::new(voice.material.clone(), voice.first(), true)));
            }
        }
        for (index, voice) in soundtrack.voices.iter_mut().enumerate() {
            let next = voice.knots.partition_point(|knot| knot.time < time);
            let Some(after) = voice.knots.get(next) else { continue };
            let last = voice.knots[next - 1].towards(after, time);
            voice.knots.splice(next.., [last]);
            let mut playhead = Playhead::new(voice.material.clone(), last, voice.is_triggered);
            (playhead.phase, playhead.pace) =
                (Phase::Sounding(index), voice.knots[next - 1].pace_to(&last));
            match voice.is_triggered {
                true => self.triggered.push((time - last.position, playhead)),
                false => _ = self.playheads.insert(key_of(&voice.material.playback), playhead),
            }
        }
    }

    /// Lets what signals have started end where it is.
    pub fn drop_triggered(&mut self) {
        self.triggered.clear();
    }

    /// Forgets what was over before `time`, so that an endless game does not fill the memory.
    pub fn forget_before(&mut self, time: Time) {
        let voices = &mut lock(&self.soundtrack.0).voices;
        let kept: Vec<usize> =
            (0..voices.len()).filter(|&at| voices[at].last().time >= time).collect();
        let triggered = self.triggered.iter_mut().map(|(_, playhead)| playhead);
        for playhead in self.playheads.values_mut().chain(triggered) {
            if let Phase::Sounding(index) = playhead.phase {
                playhead.phase = kept.binary_search(&index).map_or(Phase::Resting, Phase::Sounding);
            }
        }
        voices.retain(|voice| voice.last().time >= time);
        for voice in voices {
            let old = voice.knots.partition_point(|knot| knot.time < time).saturating_sub(1);
            voice.knots.drain(..old);
        }
    }
}

/// One playback's playhead, as far as it has been followed.
struct Playhead {
    material: Material,
    last: Knot,
    /// Its pace up to the last knot; zero if that is not known.
    pace: f64,
    phase: Phase,
    is_triggered: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    /// It has one knot, and the next will begin a voice.
    Starting,
    /// It is adding to the voice with this index.
    Sounding(usize),
    /// It is held, or has arrived at an end. It may move on from there, as in a ping-pong.
    Resting,
}

impl Playhead {
    fn new(material: Material, last: Knot, is_triggered: bool) -> Self {
        Self { material, last, pace: 0.0, phase: Phase::Starting, is_triggered }
    }

    /// Draws a line to `knot`, which is later than the last.
    fn move_to(&mut self, knot: Knot, voices: &mut Vec<Voice>) {
        match self.phase {
            Phase::Sounding(index) => voices[index].push(knot),
            _ => {
                self.phase = Phase::Sounding(voices.len());
                let (material, is_triggered) = (self.material.clone(), self.is_triggered);
                voices.push(Voice { material, knots: vec![self.last, knot], is_triggered });
            }
        }
        (self.pace, self.last) = (self.last.pace_to(&knot), knot);
    }

    fn jumps_to(&self, knot: &Knot) -> bool {
        self.pace != 0.0 && self.last.pace_to(knot).abs() > JUMP * self.pace.abs().max(1.0)
    }

    /// The scene shows it at `knot`.
    fn seen_at(&mut self, knot: Knot, voices: &mut Vec<Voice>) {
        if knot.time - self.last.time < MOMENT {
            return;
        }
        if knot.position == self.last.position {
            if let Phase::Sounding(index) = self.phase {
                stop_in_stride(&mut voices[index]);
            }
            (self.phase, self.last) = (Phase::Resting, knot);
        } else if self.jumps_to(&knot) {
            (self.phase, self.last, self.pace) = (Phase::Starting, knot, 0.0);
        } else {
            self.move_to(knot, voices);
        }
    }

    /// An event says that it was at an end of its playback.
    fn passed_edge(&mut self, knot: Knot, voices: &mut Vec<Voice>) {
        let Knot { time, position, gains } = self.last;
        let is_ahead = knot.position != position && (knot.position > position) == (self.pace > 0.0);
        let arrives = match self.phase {
            Phase::Starting => knot.position != position,
            Phase::Sounding(_) => is_ahead && !self.jumps_to(&knot),
            Phase::Resting => false,
        };
        if knot.time > time && arrives {
            self.move_to(Knot { gains, ..knot }, voices);
            self.phase = Phase::Resting;
            return;
        }
        if knot.time > time && matches!(self.phase, Phase::Sounding(_)) {
            // It went on until it was sent back, as in a loop of something that is cut short.
            let position = position + (knot.time - time).scaled(self.pace);
            self.move_to(Knot { time: knot.time, position, gains }, voices);
        }
        (self.phase, self.last) = (Phase::Starting, knot);
    }

    /// Takes one that a signal started on to `position`, and says whether it has further to go.
    fn run_on(&mut self, position: Time, gains: Stereo, voices: &mut Vec<Voice>) -> bool {
        let end = self.material.playback.settings().duration;
        let position = position.min(end);
        if position > self.last.position {
            let time = self.last.time + (position - self.last.position);
            self.move_to(Knot { time, position, gains }, voices);
        }
        position < end
    }
}

/// A voice was cut off somewhere between its last two knots. Left so, its last line would be slow
/// and drop in pitch, so it keeps the pace that it had and ends that much sooner.
fn stop_in_stride(voice: &mut Voice) {
    if let [.., earlier, before, last] = &mut voice.knots[..] {
        let needed = (last.position - before.position).scaled(1.0 / earlier.pace_to(before));
        let taken = last.time - before.time;
        if Time::ZERO < needed && needed < taken && taken <= LOOK_EVERY * 2 {
            last.time = before.time + needed;
        }
    }
}
