//! A piece with music, effects and subtitles, all made by its own code.
//!
//! Its narrator only chirps. For a real one, use `Sound::open("voice.mp3")?` and
//! `Cues::open("voice.vtt")?`.

#[path = "shared/look.rs"]
mod look;
#[path = "shared/music.rs"]
mod music;

use kinora::Result;
use kinora::prelude::*;
use kinora::sound::Subtitles;
use look::*;
use music::{BEAT, music, note};

const LENGTH: f64 = 24.0 * BEAT;
const SCRIPT: &str = "WEBVTT

00:00.600 --> 00:03.400
This disc moves to the music.

00:04.000 --> 00:07.600
When I say <00:04.800>drop, <00:05.400>a ball falls, with a knock at each bounce.

00:08.400 --> 00:10.800
Sound is only one more animation,

00:10.800 --> 00:13.200
so it can run <00:11.700>backward <00:12.300>too.
";

/// A chirp for every three letters of each cue.
fn narrator() -> Result<Sound> {
    let cues = Cues::from_bytes(SCRIPT.as_bytes())?;
    let lines = cues.clone();
    let sound = Sound::from_fn(cues.duration(), move |seconds| {
        let chirp = lines.at(seconds).next().map_or(0.0, |cue| {
            let (letters, start) = (cue.text().as_bytes(), cue.start().as_seconds_f64());
            let each = (cue.end().as_seconds_f64() - start) / (letters.len() / 3) as f64;
            let letter = letters[((seconds - start) / each) as usize * 3 % letters.len()];
            note(
                [3.0, 5.0, 7.0, 10.0, 12.0][usize::from(letter) % 5],
                (seconds - start) % each,
                each,
            )
        });
        [0.25 * chirp as f32; 2]
    })?;
    Ok(sound.with_cues(cues))
}

fn main() -> Result<()> {
    let (mut stage, fonts) = (Stage::new(), Type::load()?);
    stage.add(Background::new(INK));
    let (music, voice) = (stage.add(music(LENGTH)?.volume(0.7)), stage.add(narrator()?));
    let knock = stage.add(Sound::from_fn(0.2, |age| [0.35 * note(-5.0, age, 0.2) as f32; 2])?);

    let title = fonts.display("Hear the piece.", 1.0).highlight("Hear", AMBER);
    let title = stage.add(title.fill(PAPER).align(Align::Left).at(MARGIN, 3.2, 0.0));
    for (radius, swell, color) in
        [(1.5, 3.2, IRIS.with_alpha(0.3)), (1.3, 1.9, IRIS), (0.5, 0.8, PAPER)]
    {
        let disc = stage.add(Circle::new(radius).fill(color).at(-4.4, -0.2, 0.0));
        stage.derive(disc.scale(), move |scene| Vec3::splat(1.0 + swell * music.loudness(scene)));
    }
    let floor = stage.add(Line::new([-0.6, -2.2], [7.0, -2.2]).stroke(PAPER, 0.05));
    let ball = stage.add(Circle::new(0.4).fill(FLAME).at(0.0, 1.8, 0.0));
    stage.derive(knock.pan(), move |scene| ball.x().get(scene) / 8.0);
    stage.add(Subtitles::of(voice).font(&fonts.inter).colors(INK, PAPER));

    // Each bounce is lower, shorter and quieter than the last.
    let bounces = sequence([2.4, 1.4, 0.8, 0.4, 0.15_f32].map(|height| {
        let rise = ball.y().to(height - 1.8).over(0.25 * height.sqrt()).ease(Ease::QuadOut);
        rise.ping_pong().with(knock.play().volume(height.sqrt()))
    }));
    let fall = ball.y().between(1.8, -1.8).over(0.5).ease(Ease::QuadIn).then(bounces);
    let throw = fall.with(ball.x().between(0.0, 6.4).over(3.2).ease(Ease::QuadOut));

    stage.play(music.play().fade_out(1.5).with(voice.play()));
    stage.play(sequence([
        chapter("Music")
            .then(title.reveal(Reveal::Words))
            .then(floor.draw_on().with(ball.grow_in())),
        voice.wait_for("drop").then(chapter("Effects")).then(throw.clone()),
        voice.wait_for("backward").then(chapter("Backward")).then(throw.reverse().speed(1.4)),
    ]));
    kinora::run(stage)
}
