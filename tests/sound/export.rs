//! The mix, chapters and subtitles in exported files.

use std::fs;
use std::ops::Range;
use std::path::PathBuf;

use kinora::export::{Export, Report};
use serde_json::Value;
use tempfile::TempDir;

use super::*;

struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(
        &self,
        name: &str,
        stage: &Stage,
        set_up: impl FnOnce(Export) -> Export,
    ) -> kinora::Result<Report> {
        let mut stage = stage.clone();
        stage.set_size(64, 36);
        let mut engine = Engine::new(stage)?;
        engine.set_looping(true);
        set_up(Export::new(self.path(name))?).run(&mut engine)
    }

    /// The samples of a WAV that is written now.
    fn wav(&self, stage: &Stage, set_up: impl FnOnce(Export) -> Export) -> Vec<i16> {
        self.write("x.wav", stage, set_up).unwrap();
        let bytes = fs::read(self.path("x.wav")).unwrap();
        bytes[44..].as_chunks().0.iter().copied().map(i16::from_le_bytes).collect()
    }

    fn probe(&self, name: &str) -> Value {
        let json = run("ffprobe", "-of json -show_streams -show_chapters @", &[&self.path(name)]);
        serde_json::from_slice(&json).unwrap()
    }
}

/// Two seconds at `fps`, with a click on each of these frames.
fn clicks(fps: f64, frames: &[u64]) -> Stage {
    let burst = Sound::from_fn(0.1, |seconds| [(0.9 * (-seconds * 8000.0).exp()) as f32; 2]);
    let mut stage = playing(burst.unwrap(), |click| {
        frames.iter().fold(wait(2.0), |piece, &frame| piece.action(frame, click.play()))
    });
    stage.set_frame_rate(FrameRate::new(fps).unwrap());
    stage
}

#[track_caller]
fn assert_clicks(path: &Path, seconds: &[f64]) {
    let found = peaks(&decoded(path), 0.3);
    // Where the file's sound starts, against its picture.
    let starts =
        run("ffprobe", "-of csv=p=0 -select_streams v -show_entries stream=start_time @", &[path]);
    let picture: f64 =
        String::from_utf8(starts).unwrap().trim().trim_matches(',').parse().unwrap_or(0.0);
    let is_near =
        |(at, time): (&usize, &f64)| (*at as f64 / RATE as f64 - picture - time).abs() < 0.001;
    let all_near = found.len() == seconds.len() && found.iter().zip(seconds).all(is_near);
    assert!(
        all_near,
        "{path:?}: samples {found:?} and a picture from {picture} s, for {seconds:?}"
    );
}

#[test]
#[ignore = "needs ffmpeg"]
fn clicks_are_within_a_millisecond_of_their_frames() {
    let folder = Folder::new();
    for (fps, frame) in [(30.0, 1.0 / 30.0), (29.97, 1001.0 / 30_000.0)] {
        let stage = clicks(fps, &[1, 17, 31, 58]);
        for name in ["x.mp4", "x.webm", "x.mov", "x.wav"] {
            folder.write(name, &stage, |export| export).unwrap();
            assert_clicks(
                &folder.path(name),
                &[1.0, 17.0, 31.0, 58.0].map(|number| number * frame),
            );
            folder.write(name, &stage, |export| export.frames(13..40)).unwrap();
            assert_clicks(&folder.path(name), &[4.0 * frame, 18.0 * frame]);
        }
    }
}

#[test]
fn ranges_join_exactly_and_follow_loops_and_reversal() {
    let (folder, tone) =
        (Folder::new(), (0..44_100).map(|at| [sine(300.0, f64::from(at) / 44_100.0), 0.25]));
    let mut stage =
        playing(Sound::from_samples(tone, 44_100).unwrap(), |it| it.play().fade_in(0.5));
    stage.set_frame_rate(FrameRate::new(29.97).unwrap());
    let range = |frames: Range<u64>| folder.wav(&stage, |export| export.frames(frames));
    let whole = range(0..70);
    assert_eq!(whole.len(), 2 * 112_112);
    assert!([range(0..1), range(1..29), range(29..33), range(33..70)].concat() == whole);
    assert!(whole[..2 * RATE] == whole[2 * RATE..4 * RATE]);
    assert_eq!(whole[2 * 36_040..][..2], [16_384, 8192]);

    let reversed = folder.wav(&stage, |export| export.frames(0..70).reverse(true));
    assert!(reversed.chunks(2).rev().eq(whole.chunks(2)));
}

#[test]
fn silence_and_clipping_are_warned_of_and_no_source_is_overwritten() {
    let folder = Folder::new();
    let warning =
        |stage: &Stage| folder.write("x.wav", stage, |it| it).unwrap().warnings()[0].to_string();
    assert!(warning(&Stage::new()).contains("no sound"));
    let loud = playing(Sound::from_fn(0.1, |_| [0.75; 2]).unwrap(), |it| it.play().with(it.play()));
    assert!(warning(&loud).contains("1.50 times full scale"));
    assert_eq!(folder.wav(&loud, |it| it)[99], i16::MAX);

    fs::write(folder.path("x.srt"), "00:00:00,000 --> 00:00:01,000\nHi\n").unwrap();
    let cues = Cues::open(folder.path("x.srt")).unwrap();
    let stage = playing(Sound::open(folder.path("x.wav")).unwrap().with_cues(cues), |it| it.play());
    for name in ["x.wav", "x.srt"] {
        let error = folder.write(name, &stage, |it| it).unwrap_err().to_string();
        assert!(error.contains("would overwrite one of the inputs"), "{error}");
    }
}

#[test]
fn subtitles_are_written_in_the_outputs_time() {
    let (folder, cues) = (Folder::new(), Cues::new([Cue::new(0.25, 0.75, "a < b")]).unwrap());
    let stage = playing(Sound::from_fn(1.0, |_| [0.0; 2]).unwrap().with_cues(cues), |it| {
        it.play().delay(1.0)
    });
    let also = folder.path("x.vtt");
    folder.write("x.srt", &stage, |export| export.frames(45..120).also(&also).unwrap()).unwrap();
    let expected =
        "1\n00:00:00,000 --> 00:00:00,250\na < b\n\n2\n00:00:01,750 --> 00:00:02,250\na < b\n\n";
    assert_eq!(fs::read_to_string(folder.path("x.srt")).unwrap(), expected);
    assert!(fs::read_to_string(also).unwrap().ends_with("00:00:02.250\na &lt; b\n\n"));
}

#[test]
#[ignore = "needs ffmpeg"]
fn given_sounds_are_mixed_in_and_only_the_pieces_chapters_are_kept() {
    let folder = Folder::new();
    // The first has chapters of its own, and only ffmpeg reads the second.
    let list = ";FFMETADATA1\n[CHAPTER]\nTIMEBASE=1/10\nSTART=0\nEND=9\ntitle=Theirs\n";
    fs::write(folder.path("list"), list).unwrap();
    folder.write("a.wav", &clicks(30.0, &[15]), |it| it).unwrap();
    folder.write("b.wav", &clicks(30.0, &[45]), |it| it).unwrap();
    run(
        "ffmpeg",
        "-i @ -f ffmetadata -i @ @",
        &["a.wav", "list", "a.m4a"].map(|name| folder.path(name)).each_ref().map(|path| &**path),
    );
    run("ffmpeg", "-i @ @", &[&folder.path("b.wav"), &folder.path("b.opus")]);
    assert_eq!(folder.probe("a.m4a")["chapters"][0]["tags"]["title"], "Theirs");

    let odd = "a=b; #c \\ é\n[CHAPTER]";
    let mut stage = clicks(30.0, &[30]);
    stage.play(chapter("One").then(wait(1.25)).then(chapter(odd)));
    for name in ["x.mp4", "x.webm", "x.mov"] {
        let [a, b] = ["a.m4a", "b.opus"].map(|name| folder.path(name));
        folder.write(name, &stage, |export| export.audio(&a).audio(&b).frames(6..60)).unwrap();
        assert_clicks(&folder.path(name), &[0.3, 0.8, 1.3]);
        let chapter = |chapter: &Value| {
            let start: f64 = chapter["start_time"].as_str().unwrap().parse().unwrap();
            (start, chapter["tags"]["title"].as_str().unwrap().to_owned())
        };
        let chapters: Vec<_> =
            folder.probe(name)["chapters"].as_array().unwrap().iter().map(chapter).collect();
        assert_eq!(chapters, [(0.0, "One".into()), (1.05, odd.replace('\n', " "))], "{name}");

        folder.write(name, &clicks(30.0, &[]), |export| export.audio(&a)).unwrap();
        assert_eq!(folder.probe(name)["chapters"], Value::Array(Vec::new()));
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_mov_is_prores_4444_with_alpha() {
    let (folder, mut stage) = (Folder::new(), Stage::new());
    stage.add(Rectangle::new(8.0, 9.0).fill(GOLD.with_alpha(0.5)).at(4.0, 0.0, 0.0));
    folder.write("x.mov", &stage, |export| export.frames(0..2)).unwrap();
    let streams = &folder.probe("x.mov")["streams"];
    assert_eq!([&streams[0]["codec_name"], &streams[0]["profile"]], ["prores", "4444"]);
    assert_eq!(streams[1], Value::Null, "a silent piece has no sound track");
    let pixels =
        run("ffmpeg", "-i @ -frames 1 -pix_fmt rgba -f rawvideo -", &[&folder.path("x.mov")]);
    let (clear, gold) = (&pixels[(18 * 64 + 8) * 4..][..4], &pixels[(18 * 64 + 50) * 4..][..4]);
    assert!(
        clear[3] == 0 && gold.iter().zip([255, 215, 0, 128]).all(|(a, b)| a.abs_diff(b) <= 2),
        "{gold:?}"
    );
}

#[cfg(unix)]
#[test]
#[ignore = "needs ffmpeg"]
fn an_ffmpeg_that_lacks_our_encoders_uses_others_or_says_what_to_install() {
    let folder = Folder::new();
    folder.write("a.wav", &clicks(30.0, &[3]), |it| it).unwrap();
    Image::new(16, 16, vec![200; 1024]).unwrap().save_png(folder.path("a.png")).unwrap();
    // The real ffmpeg, with some encoders left out of its list.
    let script = r#"real=$(command -v ffmpeg)
        printf '#!/bin/sh\ncase "$*" in *-encoders*) %s "$@" | grep -vE "$LACKS";; *) exec %s "$@";; esac\n' "$real" "$real" >ffmpeg
        chmod +x ffmpeg; PATH=$PWD:$PATH "$0" render a.png --hold 0.3 --audio a.wav -o "$1"; status=$?; rm ffmpeg; exit $status"#;
    let render = |lacks: &str, name: &str| {
        let mut shell = Command::new("sh");
        shell.args(["-c", script, env!("CARGO_BIN_EXE_kinora"), name]).env("LACKS", lacks);
        let output = shell.current_dir(folder.0.path()).output().unwrap();
        (output.status.success(), String::from_utf8(output.stderr).unwrap())
    };
    let cases = [
        ("264", "x.mp4", ["mpeg4", "aac"]),
        ("libvpx-vp9|libopus", "x.webm", ["vp8", "vorbis"]),
        ("libvpx|libopus|libvorbis", "y.webm", ["av1", "opus"]),
        ("prores_ks", "x.mov", ["prores", "pcm_s16le"]),
    ];
    for (lacks, name, codecs) in cases {
        let (is_done, said) = render(lacks, name);
        assert!(is_done && said.contains("this ffmpeg lacks"), "{said}");
        assert_eq!(
            [0, 1].map(|index| folder.probe(name)["streams"][index]["codec_name"].clone()),
            codecs
        );
    }
    let (is_done, said) = render("264|mpeg4", "none.mp4");
    assert!(!is_done && said.contains("install a build that has libx264"), "{said}");
}
