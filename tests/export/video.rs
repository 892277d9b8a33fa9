use serde_json::Value;

use super::*;

fn seconds(value: &Value) -> f64 {
    value["duration"].as_str().unwrap().parse().unwrap()
}

#[track_caller]
fn assert_near(found: [u8; 4], expected: Color, tolerance: u8) {
    let near = found.iter().zip(expected.to_rgba8()).all(|(a, b)| a.abs_diff(b) <= tolerance);
    assert!(near, "{found:?} is not within {tolerance} of {:?}", expected.to_rgba8());
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_video_has_its_frames_rate_tags_and_colours() {
    let folder = Folder::new();
    // The colon would make it a protocol, were it not given as a file.
    for (name, codec) in [("a:b é.mp4", "h264"), ("x.webm", "vp9")] {
        let path = &folder.path(name);
        folder.export(name).background(TEAL).frames(0..60).run(&mut looped(29.97)).unwrap();
        let probe = ffprobe(path);
        let keys = [
            "codec_name",
            "nb_read_frames",
            "r_frame_rate",
            "pix_fmt",
            "color_range",
            "color_space",
            "color_primaries",
            "color_transfer",
        ];
        let expected =
            [codec, "60", "30000/1001", "yuv420p", "tv", "bt709", "bt709", "iec61966-2-1"];
        assert_eq!(keys.map(|key| probe["streams"][0][key].as_str().unwrap_or(key)), expected);
        assert!((seconds(&probe["format"]) - 2.002).abs() < 0.002);
        let frames = ffmpeg_frames(path, codec, WIDTH * HEIGHT);
        assert_near(frames[0][8 * WIDTH + 40], TEAL, 4);
        assert_near(frames[20][8 * WIDTH + 24], GOLD, 8);
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn an_odd_mp4_is_padded_with_a_warning_and_is_white_behind() {
    let folder = Folder::new();
    let report = folder
        .export("x.mp4")
        .frames(0..2)
        .run(&mut Engine::new(stage(853, 480)).unwrap())
        .unwrap();
    assert!(matches!(report.warnings(), [warning] if warning.to_string().contains("854x480")));
    let frames = ffmpeg_frames(&folder.path("x.mp4"), "h264", 854 * 480);
    assert_eq!(
        (frames.len(), &ffprobe(&folder.path("x.mp4"))["streams"][0]["width"]),
        (2, &854.into())
    );
    assert_near(frames[1][853], WHITE, 3);
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_video_follows_small_changes_as_the_picture_turns_opaque_and_clear_again() {
    let (folder, mut stage) = (Folder::new(), stage(200, 48));
    let backdrop = stage.add(Background::new(TEAL));
    stage.play(backdrop.fade_in().over(0.1).then(wait(0.4)).then(backdrop.fade_out().over(0.1)));
    let square = stage.add(Rectangle::new(12.0, 12.0).fill(GOLD).at(10.0, 16.0, 0.0));
    stage.play(square.x().to(190.0).over(0.7).ease(Ease::Linear).then(wait(0.3)));
    let export = folder.export("x.mp4").also(folder.path("x.rgba")).unwrap();
    export.threads(2).run(&mut Engine::new(stage).unwrap()).unwrap();

    let exact = split(&fs::read(folder.path("x.rgba")).unwrap(), 200 * 48);
    let decoded = ffmpeg_frames(&folder.path("x.mp4"), "h264", 200 * 48);
    assert_eq!((decoded.len(), [0, 8, 29].map(|at| exact[at][0][3])), (exact.len(), [0, 255, 0]));
    for (number, (exact, decoded)) in exact.iter().zip(&decoded).enumerate() {
        let is_wrong = |(&[.., blue, alpha], found): (&[u8; 4], &[u8; 4])| {
            let on_white = 255 - (255 - u32::from(blue)) * u32::from(alpha) / 255;
            on_white.abs_diff(found[2].into()) > 90
        };
        // Halved chroma blurs the square's sides; a square left behind would be 144 pixels.
        let wrong = exact.iter().zip(decoded).filter(|&pair| is_wrong(pair)).count();
        assert!(wrong < 40, "{wrong} in frame {number}");
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_webm_keeps_alpha_without_a_dark_fringe() {
    let folder = Folder::new();
    folder.export("x.webm").run(&mut once()).unwrap();
    let row = &ffmpeg_frames(&folder.path("x.webm"), "libvpx-vp9", WIDTH * HEIGHT)[11][8 * WIDTH..];
    assert!(row[3][3] < 8);
    assert_near(row[11], GOLD, 20);
}

#[test]
#[ignore = "needs ffmpeg"]
fn sound_is_cut_or_filled_out_to_the_frames() {
    let folder = Folder::new();
    let tone = &folder.path("tone.wav");
    output_of("ffmpeg", "-v error -f lavfi -i sine=duration=1.5 @", tone);
    for name in ["x.mp4", "x.webm"] {
        for (frames, length, sounding) in [(0..30, 1.0, 1.0), (30..90, 2.0, 0.5)] {
            folder.export(name).audio(tone).frames(frames).run(&mut looped(30.0)).unwrap();
            let bytes =
                output_of("ffmpeg", "-v error -i @ -vn -ac 1 -ar 8000 -f s8 -", &folder.path(name));
            let last_loud =
                bytes.iter().rposition(|&sample| (sample as i8).unsigned_abs() > 6).unwrap();
            assert!((bytes.len() as f64 / 8000.0 - length).abs() < 0.05, "{name}");
            assert!((last_loud as f64 / 8000.0 - sounding).abs() < 0.05, "{name}");
        }
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_sound_that_is_not_one_is_named() {
    let folder = Folder::new();
    fs::write(folder.path("noise.wav"), "text").unwrap();
    for name in ["noise.wav", "missing.wav"] {
        let error = folder.export("x.mp4").audio(folder.path(name)).run(&mut once()).unwrap_err();
        assert!(error.to_string().contains(name), "{error}");
    }
    assert_eq!(folder.names(), ["noise.wav"]);
}
