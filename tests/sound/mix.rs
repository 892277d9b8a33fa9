//! The mix against formulas for what should be heard.

use kinora::scene::Value;

use super::*;

/// A second of 400 Hz, at `rate` samples a second.
fn tone(rate: u32) -> Sound {
    let sample = |at| [sine(400.0, f64::from(at) / f64::from(rate)); 2];
    Sound::from_samples((0..rate).map(sample), rate).unwrap()
}

/// A second whose value is its own time, so that the mix shows where the playhead is.
fn ramp() -> Sound {
    Sound::from_fn(1.0, |seconds| [seconds as f32; 2]).unwrap()
}

/// Holds the left samples to `expected` of their time, but within 3 ms of the `cuts`.
#[track_caller]
fn assert_heard(samples: &[Stereo], cuts: &[f64], expected: impl Fn(f64) -> f64) {
    for (index, &[left, _]) in samples.iter().enumerate() {
        let time = index as f64 / RATE as f64;
        if cuts.iter().all(|cut| (time - cut).abs() > 0.003) {
            let error = (f64::from(left) - expected(time)).abs();
            assert!(error < 2e-4, "at {time} s, {left} is not {}", expected(time));
        }
    }
}

fn within(time: f64, start: f64, end: f64) -> f64 {
    f64::from((start..end).contains(&time))
}

#[test]
fn a_sound_at_the_mixs_rate_is_copied_to_the_sample() {
    let stage = playing(ramp(), |ramp| wait(0.123).then(ramp.play()));
    let expected = |at: usize| at.checked_sub(5904).filter(|&at| at < RATE).unwrap_or(0);
    for (at, [left, right]) in mix(&stage, 1.3).into_iter().enumerate() {
        assert_eq!([left, right], [(expected(at) as f64 / 48_000.0) as f32; 2], "sample {at}");
    }
}

#[test]
fn a_resampled_loop_has_no_seam() {
    let stage = playing(tone(44_100), |tone| tone.play().trim(0.0, 0.11).forever());
    assert_heard(&mix(&stage, 1.0), &[0.0], |time| sine(400.0, time).into());
}

#[test]
fn composites_reach_the_sound() {
    let heard = |play: fn(Handle<Sound>) -> Animation| mix(&playing(ramp(), play), 2.2);
    assert_heard(&heard(|it| it.play().reverse()), &[0.0], |t| (1.0 - t).max(0.0));
    assert_heard(&heard(|it| it.play().ping_pong()), &[1.0], |t| (1.0 - (t - 1.0).abs()).max(0.0));
    assert_heard(&heard(|it| it.play().repeat(2).speed(0.8)), &[1.25], |t| t * 0.8 % 1.0);
    let cut = heard(|it| it.play().lasting(0.304));
    assert_heard(&cut, &[0.304], |t| t * within(t, 0.0, 0.304));
    let looped_cut = heard(|it| it.play().lasting(0.704).forever());
    assert_heard(&looped_cut, &[0.704, 1.408, 2.112], |t| t % 0.704);
    let gapped = heard(|it| it.play().then(wait(0.005)).forever());
    assert_heard(&gapped, &[1.0, 2.005], |t| t % 1.005 * within(t % 1.005, 0.0, 1.0));
    let overlapped = heard(|it| stagger(0.51, [it.play(), it.play()]));
    let both = |t| t * within(t, 0.0, 1.0) + (t - 0.51) * within(t, 0.51, 1.51);
    assert_heard(&overlapped, &[1.0, 1.51], both);
}

#[test]
fn trim_speed_fades_volume_and_pan_shape_it() {
    let stage =
        playing(ramp(), |it| it.play().trim(0.25, 0.75).speed(0.5).fade_in(0.2).fade_out(0.5));
    let faded = |t: f64| (0.25 + t / 2.0) * (t / 0.2).min(1.0) * ((1.0 - t) / 0.5).clamp(0.0, 1.0);
    assert_heard(&mix(&stage, 1.1), &[], faded);

    let level = || Sound::from_fn(1.0, |_| [1.0; 2]).unwrap();
    let stage = playing(level(), |it| it.play().volume(0.5).with(it.volume().to(0.0).over(1.0)));
    assert_heard(&mix(&stage, 0.99), &[], |t| 0.5 * (1.0 - t));
    let panned =
        mix(&playing(level().pan(-1.0), |it| it.play().with(it.pan().to(1.0).over(1.0))), 1.0);
    for (at, expected) in [(0, [1.0, 0.0]), (24_000, [1.0, 1.0]), (36_000, [0.5, 1.0])] {
        assert!(Vec2::from(panned[at]).abs_diff_eq(expected.into(), 1e-4), "{:?}", panned[at]);
    }
}

#[test]
fn a_cut_does_not_click() {
    let samples = mix(&playing(ramp(), |it| it.play().lasting(0.804).then(wait(0.1))), 1.0);
    assert!(samples.windows(2).all(|pair| (pair[1][0] - pair[0][0]).abs() < 0.01));
}

#[test]
fn clicks_between_frames_fall_on_their_samples() {
    let mut stage = playing(click(), |click| click.play().delay(0.0123).lasting(0.021).repeat(5));
    stage.set_frame_rate(FrameRate::new(12.0).unwrap());
    assert_eq!(peaks(&mix(&stage, 0.2), 0.8), [590, 1598, 2606, 3614, 4622]);
}

#[test]
fn actions_markers_and_steppers_play_sounds_at_their_exact_times() {
    let mut stage = Stage::new();
    let click = stage.add(click());
    stage.play(wait(0.5).action(3, click.play()).repeat(2).speed(1.25));
    stage.play(wait(0.3).mark(0.2511, Signal::from("step").carrying(click.play())));
    stage.play(step(move |frame| {
        if frame.number() == 21 {
            frame.emit(click.play());
        }
        FrameState::Next
    }));
    assert_eq!(peaks(&mix(&stage, 1.0), 0.8), [3840, 12_053, 23_040, 33_600]);
}

#[test]
fn what_a_signal_starts_follows_the_volume_and_outlasts_the_piece() {
    let stage = playing(ramp(), |it| marker(it.play()).then(it.volume().to(0.5).over(0.5)));
    assert_heard(&mix(&stage, 1.2), &[1.0], |t| t * (1.0 - t.min(0.5)) * within(t, 0.0, 1.0));
}

#[test]
fn a_layers_span_places_and_cuts_its_sound() {
    let mut stage = Stage::new();
    let (layer, ramp) = (stage.add_layer("music"), stage.add(ramp()));
    stage.play_on(layer, ramp.play());
    stage.set_span(layer, 0.25, 0.85);
    assert_heard(&mix(&stage, 1.2), &[0.85], |t| (t - 0.25) * within(t, 0.25, 0.85));
}

#[test]
fn a_layers_time_scale_bends_its_sound_as_it_would_a_tape() {
    let heard = |change: fn(Value<f32>) -> Animation| {
        let mut stage = Stage::new();
        let (layer, ramp) = (stage.add_layer("music"), stage.add(ramp()));
        stage.play_on(layer, ramp.play().repeat(2));
        let scale = stage.time_scale(layer);
        stage.play(change(scale));
        mix(&stage, 1.6)
    };
    let halved = heard(|scale| wait(0.8).then(scale.set(0.5)));
    let held = heard(|scale| wait(0.4).then(scale.set(0.0)).then(wait(0.4)).then(scale.set(1.0)));
    assert_heard(&halved, &[0.8, 1.2], |t| t.min(0.4 + t / 2.0) % 1.0);
    let resumed = |t| t * within(t, 0.0, 0.4) + (t - 0.4) % 1.0 * within(t, 0.8, 2.0);
    assert_heard(&held, &[0.4, 0.8, 1.4], resumed);
}

#[test]
fn any_range_gives_the_same_samples() {
    for seed in 0..6 {
        let (mut random, mut stage) = (Random::new(seed), Stage::new());
        stage.set_frame_rate(FrameRate::new([29.97, 24.0, 11.0][seed as usize % 3]).unwrap());
        for rate in [48_000, 44_100, 8000] {
            let it = stage.add(tone(rate));
            let mut pick = |low, high| f64::from(random.between(low..high));
            let part = it.play().trim(pick(0.0, 0.2), pick(0.3, 0.6)).fade_in(0.05);
            let warped = part.clone().ping_pong().speed(pick(0.7, 1.9)).lasting(pick(0.2, 0.9));
            stage.play(warped.mark(0.1, part).delay(pick(0.0, 0.3)).repeat(2));
            stage.play(it.pan().to(0.7).over(pick(0.5, 1.0)).ease(Ease::QuadOut));
        }
        let whole = mix(&stage, 1.5);
        assert!(whole.iter().filter(|sample| sample[0] != 0.0).count() > RATE / 2);
        let mut shared = Mixer::new(&stage, 48_000).unwrap();
        for _ in 0..8 {
            let first = random.between(0.0..68_000.0) as usize;
            let mut part = vec![[0.0; 2]; random.between(1.0..4000.0) as usize];
            for mixer in [&mut Mixer::new(&stage, 48_000).unwrap(), &mut shared] {
                mixer.read(first as u64, &mut part).unwrap();
                assert!(part == whole[first..][..part.len()], "seed {seed}, from {first}");
            }
        }
    }
}

#[test]
fn loudness_is_the_same_played_or_sought() {
    let mut stage = Stage::new();
    let tone = stage.add(tone(44_100).volume(0.5));
    stage.play(wait(0.5).then(tone.play().fade_out(0.5)).repeat(2));
    let mut engine = Engine::new(stage).unwrap();
    let full = 0.5 * 0.5 * 0.5_f32.sqrt();
    for (time, expected) in [(2.25, full), (0.2, 0.0), (1.25, full / 2.0), (1.7, 0.0), (3.0, 0.0)] {
        for go in [Engine::seek, Engine::play_to] {
            engine.seek(0.9).and_then(|()| go(&mut engine, time)).unwrap();
            assert!((tone.loudness(engine.scene()) - expected).abs() < 1e-3, "at {time} s");
        }
    }
}

#[test]
fn mistakes_are_errors() {
    let error = |stage: Stage| {
        let read = |mut mixer: Mixer| mixer.read(0, &mut [[0.0; 2]; 4800]);
        Mixer::new(&stage, 48_000).and_then(read).unwrap_err().to_string()
    };
    let broken = Sound::from_fn(1.0, |seconds| [(0.05 - seconds).sqrt() as f32; 2]).unwrap();
    assert_eq!(error(playing(broken, |it| it.play())), "sample 2401 of the sound is not finite");
    assert!(error(playing(ramp(), |it| marker(it.play().trim(2.0, 3.0)))).contains("trim"));
    assert!(Mixer::new(&Stage::new(), 47_999).is_err() && Mixer::new(&Stage::new(), 0).is_err());
}
