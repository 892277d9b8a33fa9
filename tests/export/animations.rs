//! GIF and APNG.

use std::collections::{HashMap, HashSet};

use super::*;

/// A GIF's frames as they are stored, and as they are seen.
fn read_gif(path: &Path) -> (Vec<gif::Frame<'static>>, Vec<Pixels>) {
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let decoder = options.read_info(fs::File::open(path).unwrap()).unwrap();
    let width = usize::from(decoder.width());
    let mut screen = vec![[0; 4]; width * usize::from(decoder.height())];
    let stored: Vec<_> = decoder.into_iter().map(Result::unwrap).collect();
    let show = |frame: &gif::Frame| {
        let [left, top, across] = [frame.left, frame.top, frame.width].map(usize::from);
        let pixels = frame.buffer.as_chunks::<4>().0.iter().enumerate();
        let pixels =
            pixels.map(|(n, pixel)| ((top + n / across) * width + left + n % across, *pixel));
        pixels
            .clone()
            .filter(|(_, pixel)| pixel[3] != 0)
            .for_each(|(at, pixel)| screen[at] = pixel);
        let seen = screen.clone();
        if frame.dispose == gif::DisposalMethod::Background {
            pixels.for_each(|(at, _)| screen[at] = [0; 4]);
        }
        seen
    };
    let seen = stored.iter().map(show).collect();
    (stored, seen)
}

/// Lit solids and a gradient: far more colours than a GIF holds, some of which come in late.
fn colorful() -> Engine {
    let mut stage = Stage::new();
    stage.set_size(160, 90);
    stage.add(Rectangle::new(20.0, 4.0).fill(Gradient::linear(
        [-8.0, 0.0],
        [8.0, 0.0],
        [(0.0, NAVY), (1.0, PINK)],
    )));
    stage.add(Solid::torus(2.0, 0.8).material(TEAL).at(4.0, 1.0, 1.0));
    let ball = stage.add(Solid::sphere(2.0).material(ORANGE).at(-13.0, 0.0, 2.0));
    stage.play(ball.x().to(0.0).over(0.5));
    Engine::new(stage).unwrap()
}

fn delays(engine: &mut Engine, frames: Frames) -> (Vec<u16>, usize) {
    let folder = Folder::new();
    let report = folder.export("x.gif").frames(frames).run(engine).unwrap();
    (
        read_gif(&folder.path("x.gif")).0.iter().map(|frame| frame.delay).collect(),
        report.warnings().len(),
    )
}

#[test]
fn a_gif_keeps_its_duration_at_any_rate() {
    for (fps, frames, count, total) in [
        (30.0, 30, 30, 100),
        (50.0, 50, 50, 100),
        (29.97, 300, 300, 1001),
        (60.0, 60, 50, 100),
        (240.0, 247, 51, 103),
    ] {
        let (delays, warnings) = delays(&mut looped(fps), Frames::Range(0..frames));
        assert_eq!((delays.len(), delays.iter().sum::<u16>()), (count, total), "{fps}");
        assert!(delays.iter().all(|&delay| delay >= 2));
        assert_eq!(warnings, usize::from(fps > 50.0));
    }
}

#[test]
fn cels_keep_their_own_durations() {
    let cels = |lengths: &[i64]| {
        Frames::Cels(lengths.iter().map(|&ms| (Time::ZERO, Time::millis(ms))).collect())
    };
    assert_eq!(delays(&mut once(), cels(&[100, 250, 30])).0, [10, 25, 3]);
    assert_eq!(delays(&mut once(), cels(&[700_000])).0, [60_000, 10_000]);
    assert_eq!(delays(&mut once(), Frames::Count(4)).0, [25; 4]);
}

#[test]
fn a_gif_of_few_colours_is_exact_and_stores_only_what_changes() {
    for background in [NAVY, TRANSPARENT] {
        let folder = Folder::new();
        folder.export("x.gif").background(background).run(&mut once()).unwrap();
        let (stored, seen) = read_gif(&folder.path("x.gif"));
        assert!(seen == raw(&mut once(), |export| export.background(background)).unwrap());
        assert!(stored[1..].iter().all(|frame| frame.width <= 9 && frame.height == 8));
    }
}

#[test]
fn frames_of_256_colours_each_are_exact() {
    let engine = || {
        let mut stage = stage(256, 1);
        let ramp = Gradient::linear(
            [-127.5, 0.0],
            [127.5, 0.0],
            [(0.0, RED.with_alpha(0.6)), (1.0, LIME.with_alpha(0.6))],
        );
        let shade = Gradient::linear([-127.5, 0.0], [127.5, 0.0], [(0.0, BLACK), (1.0, BLUE)]);
        stage.add(Rectangle::new(256.0, 1.0).fill(shade).at(128.0, 0.5, 0.0));
        let tint = stage.add(Rectangle::new(256.0, 1.0).fill(ramp).at(128.0, 0.5, 0.0));
        stage.play(tint.fade_in().over(0.2));
        Engine::new(stage).unwrap()
    };
    let folder = Folder::new();
    folder.export("x.gif").run(&mut engine()).unwrap();
    assert!(read_gif(&folder.path("x.gif")).1 == raw(&mut engine(), |export| export).unwrap());
}

#[test]
fn a_gif_of_many_colours_is_close_and_does_not_flicker() {
    let folder = Folder::new();
    folder.export("x.gif").background(SILVER).run(&mut colorful()).unwrap();
    let truth = raw(&mut colorful(), |export| export.background(SILVER)).unwrap().concat();
    let (mut shown_as, mut squared) = (HashMap::new(), 0.0);
    for (n, (wanted, shown)) in
        truth.iter().zip(read_gif(&folder.path("x.gif")).1.concat()).enumerate()
    {
        assert_eq!(*shown_as.entry((*wanted, n % (160 * 90))).or_insert(shown), shown);
        squared +=
            (0..3).map(|part| f64::from(wanted[part].abs_diff(shown[part])).powi(2)).sum::<f64>();
    }
    assert!(truth.iter().collect::<HashSet<_>>().len() > 1500);
    assert_eq!(shown_as[&(SILVER.to_rgba8(), 0)], SILVER.to_rgba8());
    let decibels = 10.0 * (255.0 * 255.0 * 3.0 * truth.len() as f64 / squared).log10();
    assert!(decibels > 40.0, "{decibels}");
}

#[test]
fn only_a_looping_animation_repeats() {
    let folder = Folder::new();
    for looping in [true, false] {
        folder.export("x.gif").looping(looping).run(&mut once()).unwrap();
        let bytes = fs::read(folder.path("x.gif")).unwrap();
        assert_eq!(bytes.windows(16).any(|part| part == b"NETSCAPE2.0\x03\x01\0\0\0"), looping);
        folder.export("x.apng").looping(looping).run(&mut once()).unwrap();
        let file = std::io::BufReader::new(fs::File::open(folder.path("x.apng")).unwrap());
        let control =
            png::Decoder::new(file).read_info().unwrap().info().animation_control.unwrap();
        assert_eq!((control.num_frames, control.num_plays), (31, u32::from(!looping)));
    }
}

fn packet_seconds(path: &Path) -> Vec<f64> {
    let packets = ffprobe(path)["packets"].as_array().unwrap().clone();
    packets
        .iter()
        .map(|packet| packet["duration_time"].as_str().unwrap().parse().unwrap())
        .collect()
}

#[test]
#[ignore = "needs ffmpeg"]
fn ffmpeg_reads_an_apng_back_exactly() {
    let folder = Folder::new();
    folder.export("x.apng").run(&mut colorful()).unwrap();
    assert!(
        ffmpeg_frames(&folder.path("x.apng"), "apng", 160 * 90)
            == raw(&mut colorful(), |export| export).unwrap()
    );
    let seconds = packet_seconds(&folder.path("x.apng"));
    assert!(seconds.len() == 16 && seconds.iter().all(|length| (length - 1.0 / 30.0).abs() < 2e-5));
}

#[test]
#[ignore = "needs ffmpeg and ImageMagick"]
fn ffmpeg_and_imagemagick_see_the_same_gif() {
    let folder = Folder::new();
    let path = &folder.path("x.gif");
    for background in [TRANSPARENT, WHITE] {
        folder.export("x.gif").background(background).run(&mut colorful()).unwrap();
        let seen = read_gif(path).1;
        let truth = raw(&mut colorful(), |export| export.background(background)).unwrap().concat();
        assert!(
            seen.concat()
                .iter()
                .zip(truth)
                .all(|(seen, wanted)| (seen[3] == 255) == (wanted[3] >= 128))
        );
        assert!(cleaned(ffmpeg_frames(path, "gif", 160 * 90)) == seen);
        assert!(
            cleaned(split(&output_of("convert", "@ -coalesce -depth 8 rgba:-", path), 160 * 90))
                == seen
        );
        assert!((packet_seconds(path).iter().sum::<f64>() - 0.53).abs() < 1e-6);
    }
}
