//! The player against a sound device that the test controls.

use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread::sleep;

use super::slides::script;
use super::*;
use crate::player::audio::device::Device;

/// A device of 8,000 samples a second that holds 50 ms, and takes a block only when it is asked.
struct Listener {
    user: User,
    blocks: Receiver<Vec<f32>>,
    heard: Vec<f32>,
}

impl Listener {
    const HELD: usize = 400;

    fn new(player: Player) -> Self {
        struct Slow(SyncSender<Vec<f32>>);
        impl Device for Slow {
            fn rate(&self) -> u32 {
                8000
            }

            fn write(&mut self, samples: &[[f32; 2]]) -> Result<usize, String> {
                let left = samples.iter().map(|sample| sample[0]).collect();
                self.0.send(left).map(|()| Listener::HELD).map_err(|error| error.to_string())
            }
        }
        let (sender, blocks) = sync_channel(0);
        let session = Session::new(player, Box::new(|| Ok(Box::new(Slow(sender)))));
        Self { user: User { session, lists: Lists::default() }, blocks, heard: Vec::new() }
    }

    /// Lets so many blocks of 10 ms be played, while the wall's clock stands still.
    fn hear(&mut self, blocks: usize) -> f32 {
        for _ in 0..blocks {
            self.user.session.tick(Duration::ZERO);
            sleep(Duration::from_millis(1));
            self.heard.extend(self.blocks.recv_timeout(Duration::from_secs(60)).unwrap());
        }
        self.heard[self.heard.len().saturating_sub(Self::HELD + 1)]
    }

    /// Lets the copy of the piece get ahead, however busy the machine is.
    fn wait_for_waveform(&mut self) {
        let is_drawn = |outline: &Path| outline.bounds().max.x > 0.09;
        while !self.user.session.readout.waveform.as_ref().is_some_and(is_drawn) {
            self.user.session.tick(Duration::ZERO);
            sleep(Duration::from_millis(1));
        }
    }
}

#[test]
fn the_picture_keeps_to_what_the_device_has_played() {
    let mut stage = Stage::new();
    let ramp = stage.add(Sound::from_fn(3.0, |seconds| [seconds as f32; 2]).unwrap());
    stage.play(ramp.play());
    let mut listener = Listener::new(Player::new(Engine::new(stage).unwrap()));
    listener.wait_for_waveform();
    let presses: [(&[KeyCode], usize); 7] = [
        (&[], 40),
        (&[Right], 30),
        (&[A], 50),
        (&[A], 30),
        (&[A, LeftBracket], 30),
        (&[J], 30),
        (&[Left, Backspace], 30),
    ];
    for (keys, blocks) in presses {
        keys.iter().for_each(|&key| listener.user.session.input(Input::KeyDown(key)));
        let heard = listener.hear(blocks);
        let (shown, speed) =
            (listener.user.session.engine().time().as_seconds(), listener.user.speed());
        // The device plays in fits and starts, so the picture may be anywhere in what it holds.
        let ahead = (shown - heard) / speed as f32;
        assert!((-0.034..0.051).contains(&ahead), "{shown} s is shown at {heard} s after {keys:?}");
    }
    let step = |pair: &[f32]| (pair[1] - pair[0]).abs();
    assert!(listener.heard.windows(2).map(step).all(|step| step < 3.0 / 39.0), "there is a click");

    listener.user.session.input(Input::KeyDown(K));
    listener.hear(10);
    listener.user.session.input(Input::KeyDown(Period));
    let (from, frame) = (listener.heard.len(), listener.user.session.engine().time().as_seconds());
    assert_eq!(listener.hear(15), 0.0);
    let taste = listener.heard[from..].iter().copied().fold(0.0, f32::max);
    assert!((taste - frame - 0.04).abs() < 0.002, "a step to {frame} s plays up to {taste} s");
}

#[test]
fn the_sound_of_each_slide_is_heard_whole() {
    let mut stage = Stage::new();
    let click = stage.add(Sound::from_fn(0.1, |_| [0.5; 2]).unwrap());
    stage.play(script(click.play()));
    let mut listener = Listener::new(Player::new(Engine::new(stage).unwrap()));
    listener.wait_for_waveform();
    for (key, sounds) in [(Right, 1), (Left, 1), (Right, 2), (Right, 3)] {
        while !listener.user.session.engine().stage().is_waiting() {
            listener.hear(1);
        }
        listener.user.session.input(Input::KeyDown(key));
        listener.user.session.tick(Duration::ZERO);
        sleep(Duration::from_millis(300));
        listener.hear(40);
        assert_eq!(
            listener.heard.iter().filter(|&&sample| sample > 0.25).count().div_euclid(790),
            sounds
        );
    }
}
