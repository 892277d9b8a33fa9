//! The player in a real window, playing through real ALSA into its file plug-in.

use std::fs;
use std::process::Stdio;

use kinora::player::Player;

use super::*;
use crate::screen::{Running, Screen, eventually};

const LENGTH: f32 = 200.0;

/// The left side rises with the time, and the right is steady. The picture's red is its frame
/// modulo 250, and its green is how many times 250 have passed.
fn piece() -> Stage {
    let mut stage = Stage::new();
    stage.set_frame_rate(FrameRate::new(10.0).unwrap());
    let background = stage.add(Background::new(BLACK));
    let ramp = stage.add(Sound::from_fn(LENGTH, |seconds| [seconds as f32 / LENGTH, 0.5]).unwrap());
    stage.play(ramp.play().with(chapter("Late").delay(150.0)).with(motion(
        LENGTH,
        move |time, scene| {
            let frame = scene.frame_rate().frame_at(time);
            let color = Color::from_rgba8([(frame % 250) as u8, (frame / 250) as u8, 200, 255]);
            background.paint().write(scene, color.into());
        },
    )));
    stage
}

fn frame_on(screen: &Screen) -> Option<u32> {
    let pixel = screen.picture().pixel(600, 300).filter(|pixel| pixel[2] == 200)?;
    Some(u32::from(pixel[0]) + 250 * u32::from(pixel[1]))
}

/// Runs a test of this program again as the player, with this configuration of ALSA.
fn start_player(screen: &Screen, test: &str, alsa: &str) -> Running {
    fs::write(screen.folder.path().join("alsa.conf"), alsa).unwrap();
    let mut player = screen.command(std::env::current_exe().unwrap());
    player.args(["--ignored", "--nocapture", test]).env("AS_PLAYER", "1");
    player.env("ALSA_CONFIG_PATH", screen.folder.path().join("alsa.conf"));
    let player = Running(player.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap());
    screen.window();
    player
}

fn serve_as_player() {
    if std::env::var_os("AS_PLAYER").is_some() {
        Player::new(Engine::new(piece()).unwrap()).start_at("0:20").run().unwrap();
        std::process::exit(0);
    }
}

fn quit(screen: &Screen, mut player: Running) -> String {
    screen.xdotool("key q");
    assert!(player.exit_status().success());
    std::io::read_to_string(player.0.stderr.take().unwrap()).unwrap()
}

#[test]
#[ignore = "needs Xvfb, xdotool and ALSA"]
fn what_is_heard_follows_a_pause_and_a_seek() {
    serve_as_player();
    let (screen, test) = (Screen::new(&[]), "what_is_heard_follows_a_pause_and_a_seek");
    let alsa = "pcm.default { type file; file heard.raw; format raw; slave.pcm { type null } }";
    let player = start_player(&screen, test, alsa);
    let heard = || -> Vec<Stereo> {
        let bytes = fs::read(screen.folder.path().join("heard.raw")).unwrap_or_default();
        let value = |low, high| f32::from(i16::from_le_bytes([low, high])) / 32_768.0;
        bytes.as_chunks().0.iter().map(|&[a, b, c, d]| [value(a, b), value(c, d)]).collect()
    };
    let play_on =
        |frame: u32| _ = eventually("play", || frame_on(&screen).filter(|&now| now > frame + 8));
    let pause = || {
        screen.xdotool("key k");
        eventually("silence", || {
            heard().last_chunk::<4800>().filter(|last| **last == [[0.0; 2]; 4800]).map(drop)
        });
        // The picture has caught up with the pause once it has shown the help.
        screen.xdotool("key F1");
        eventually("the help", || frame_on(&screen).is_none().then_some(()));
        screen.xdotool("key F1");
        eventually("the picture", || frame_on(&screen))
    };
    play_on(200);
    let paused = pause();
    screen.xdotool("key space");
    play_on(paused);
    pause();
    screen.xdotool("key Next space");
    play_on(1500);
    screen.xdotool("key m");
    play_on(frame_on(&screen).unwrap() + 10);
    let muted_by = frame_on(&screen).unwrap();
    assert_eq!(quit(&screen, player), "");

    let heard = heard();
    let step = |pair: &[Stereo]| (Vec2::from(pair[1]) - Vec2::from(pair[0])).abs().max_element();
    assert!(heard.windows(2).map(step).all(|step| step < 0.005), "there is a click");
    // Each stretch at full volume, by the times in the piece at its ends.
    let stretches: Vec<_> =
        heard.split(|sample| sample[1] != 0.5).filter(|run| !run.is_empty()).collect();
    let ends: Vec<_> = stretches
        .iter()
        .map(|run| [run[0][0], run[run.len() - 1][0]].map(|left| left * LENGTH))
        .collect();
    assert_eq!(ends.len(), 3, "{ends:?}");
    for ((run, [from, to]), start) in
        stretches.iter().zip(&ends).zip([20.0, paused as f32 / 10.0, 150.0])
    {
        assert!((from - start - 0.005).abs() < 0.005, "{ends:?} does not start at {start}");
        assert!(
            (run.len() as f32 / RATE as f32 - (to - from)).abs() < 0.01,
            "{ends:?} skips or repeats"
        );
    }
    assert!(ends[0][1] >= paused as f32 / 10.0 && ends[2][1] < muted_by as f32 / 10.0, "{ends:?}");
}

#[test]
#[ignore = "needs Xvfb, xdotool and ALSA"]
fn with_no_device_it_warns_once_and_plays_on() {
    serve_as_player();
    let screen = Screen::new(&[]);
    let player = start_player(&screen, "with_no_device_it_warns_once_and_plays_on", "");
    eventually("play", || frame_on(&screen).filter(|&frame| frame > 210));
    screen.xdotool("key Next");
    eventually("more play", || frame_on(&screen).filter(|&frame| frame > 1505));
    let said = quit(&screen, player);
    assert!(
        said.starts_with("warning: playing without sound: ALSA") && said.lines().count() == 1,
        "{said}"
    );
}
