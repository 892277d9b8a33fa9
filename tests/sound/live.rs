//! A host that drives the engine and pulls the samples.

use kinora::sound::{LiveMixer, LiveOutput};

use super::*;

struct Host {
    engine: Engine,
    mixer: LiveMixer,
    output: LiveOutput,
    heard: Vec<Stereo>,
    /// How many samples the audio device takes at a time.
    block: usize,
    frames: usize,
}

impl Host {
    fn new(stage: Stage, block: usize) -> Self {
        let mut engine = Engine::new(stage).unwrap();
        let (mixer, output) = LiveMixer::new(&mut engine, 48_000).unwrap();
        Self { engine, mixer, output, heard: Vec::new(), block, frames: 0 }
    }

    /// Runs so many frames of a sixtieth of a second, and gives the last sample.
    fn run(&mut self, frames: usize) -> f32 {
        for _ in 0..frames {
            self.engine.advance(1.0 / 60.0).unwrap();
            self.mixer.update(&self.engine).unwrap();
            self.frames += 1;
            while self.heard.len() < self.frames * 800 {
                let start = self.heard.len();
                self.heard.resize(start + self.block, [0.0; 2]);
                self.output.pull(&mut self.heard[start..]);
            }
        }
        self.heard[self.frames * 800 - 1][0]
    }
}

#[test]
fn sounds_that_a_game_starts_are_each_heard_once_and_soon() {
    for (block, is_endless) in [(256, true), (2048, true), (512, false)] {
        let mut stage = Stage::new();
        let click = stage.add(click());
        if is_endless {
            stage.play(wait(1.0).forever());
        }
        let mut host = Host::new(stage, block);
        for shot in 0..6 {
            host.run(30);
            let playback = click.play();
            let shot = if shot % 2 == 0 { marker(playback) } else { Animation::new(playback) };
            host.engine.start(shot).unwrap();
        }
        host.run(30);
        let found = peaks(&host.heard, 0.1);
        assert_eq!(found.len(), 6, "{found:?} with blocks of {block}");
        for (shot, at) in found.into_iter().enumerate() {
            let late = at - (shot + 1) * 24_000;
            assert!(late < 6000 + 2 * block, "{late} samples late with blocks of {block}");
        }
    }
}

#[test]
fn the_sound_obeys_the_transport_without_clicks() {
    let ramp = Sound::from_fn(10.0, |seconds| [seconds as f32 / 10.0; 2]).unwrap();
    let mut host = Host::new(playing(ramp, |ramp| ramp.play()), 480);
    #[track_caller]
    fn assert_follows(host: &mut Host, frames: usize) {
        let heard = host.run(frames) * 10.0;
        let behind =
            (host.engine.time().as_seconds() - heard) / host.engine.transport().speed() as f32;
        assert!((0.0..0.15).contains(&behind), "{heard} s is {behind} s behind");
    }
    assert_follows(&mut host, 120);
    host.engine.pause().unwrap();
    assert_eq!(host.run(3), 0.0);
    host.engine.rewind();
    assert_follows(&mut host, 40);
    host.engine.set_speed(2.0).unwrap();
    assert_follows(&mut host, 40);
    host.engine.play();
    for time in [7.0, 1.0] {
        host.engine.seek(time).unwrap();
        assert_follows(&mut host, 30);
    }
    host.mixer.set_muted(true);
    assert_eq!(host.run(3), 0.0);
    let steepest =
        host.heard.windows(2).map(|pair| (pair[1][0] - pair[0][0]).abs()).fold(0.0, f32::max);
    assert!(steepest < 0.01, "a step of {steepest}");
}
