//! Music as a function of time: a plucked arpeggio over a bass and a soft drum.

use std::f64::consts::TAU;

use kinora::Result;
use kinora::prelude::*;

/// Seconds a beat.
pub const BEAT: f64 = 0.6;
/// A bar of four beats on each, in semitones from the A below middle C.
const CHORDS: [[f64; 4]; 4] =
    [[3.0, 7.0, 10.0, 14.0], [0.0, 3.0, 7.0, 10.0], [-4.0, 0.0, 3.0, 7.0], [-2.0, 2.0, 5.0, 12.0]];

/// A note that was struck `age` seconds ago, and is over after `length`.
pub fn note(semitones: f64, age: f64, length: f64) -> f64 {
    let (phase, left) = (TAU * 220.0 * (semitones / 12.0).exp2() * age, 1.0 - age / length);
    let level = (age / 0.004).clamp(0.0, 1.0) * left.max(0.0).powi(3);
    level * (phase + level * (2.0 * phase).sin()).sin()
}

pub fn music(length: impl Into<Time>) -> Result<Sound> {
    let chord_at = |seconds: f64| CHORDS[(seconds / (4.0 * BEAT) + 1e-6) as usize % 4];
    Sound::from_fn(length, move |seconds| {
        let since_beat = seconds % BEAT;
        let bass = note(chord_at(seconds - since_beat)[0] - 24.0, since_beat, BEAT);
        let drum = note(-24.0, since_beat.sqrt() * 0.3, 0.14);
        let mut sides = [0.28 * bass + 0.3 * drum; 2];
        // Each half beat has a note, to the left and right in turn, which rings for three.
        let latest = (seconds / BEAT * 2.0) as usize;
        for number in latest.saturating_sub(2)..=latest {
            let start = number as f64 * BEAT / 2.0;
            let pitch = chord_at(start)[[0, 2, 1, 3, 2, 1, 3, 2][number % 8]] + 12.0;
            let pluck = note(pitch, seconds - start, 1.5 * BEAT);
            sides[number % 2] += 0.16 * pluck;
            sides[1 - number % 2] += 0.08 * pluck;
        }
        sides.map(|side| side as f32)
    })
}
