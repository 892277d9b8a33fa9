use kinora::import::{ImportOptions, Limit};
use kinora::sound::Subtitles;

use super::*;

const SRT: &str = "1\n00:00:00,500 --> 00:00:02,000\n<i>Déjà vu,</i> if a < b\nand b > c\n\n\
                   2\n00:00:02,500 --> 00:00:04,000\n{\\an8}Tom & Jerry\n";
const VTT: &str = "WEBVTT - a title\nKind: captions\n\nSTYLE\n::cue { color: red }\n\nNOTE two\nlines\n\n\
                   first\n00:00.500 --> 00:02.000 align:start\n<v Ann>Déjà vu, if a &lt; b\nand b &gt; c\n\n\
                   00:00:02.500 --> 00:00:04.000\nTom &amp; <00:00:03.700><c.loud>Jerry</c>\n";

fn lines(bytes: &[u8]) -> Vec<(f32, f32, String)> {
    let line =
        |cue: &Cue| (cue.start().as_seconds(), cue.end().as_seconds(), cue.text().to_owned());
    Cues::from_bytes(bytes).unwrap().all().iter().map(line).collect()
}

#[test]
fn files_as_people_save_them_give_the_same_cues() {
    let expected =
        [(0.5, 2.0, "Déjà vu, if a < b\nand b > c".into()), (2.5, 4.0, "Tom & Jerry".into())];
    for clean in [SRT, VTT] {
        let forms = [
            clean.to_owned(),
            format!("\u{feff}{clean}"),
            format!("\n\n{clean}\n\n \n"),
            clean.trim_end().to_owned(),
            clean.replace('\n', "\r\n"),
            clean.replace('\n', "\r"),
            clean.replace('\n', " \t\n"),
            clean.replace("c\n\n", "c\n"),
            clean.replace(" --> ", "-->").replace(",500", ".5"),
        ];
        for form in forms {
            assert_eq!(lines(form.as_bytes()), expected, "{form:?}");
        }
        let wide: Vec<u8> =
            format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(lines(&wide), expected);
        let cues = Cues::from_bytes(clean.as_bytes()).unwrap();
        assert_eq!(
            [cues.to_srt(), cues.to_vtt()].map(|text| lines(text.as_bytes())),
            [expected.clone(), expected.clone()]
        );
    }
    assert_eq!(
        Cues::from_bytes(VTT.as_bytes()).unwrap().time_of("jerry").unwrap(),
        Time::seconds(3.7)
    );
}

#[test]
fn a_bad_file_names_its_line() {
    let cases = [
        (String::new(), "the file is empty"),
        ("WEBVTT\n".into(), "the file has no cues"),
        ("Dear diary".into(), "line 1 is \"Dear diary\""),
        (SRT.replace("02,500 -->", "02,500 ->"), "line 7 is \"00:00:02,500 -> "),
        (SRT.replace("04,000", "0x,000"), "line 7 is"),
        (SRT.replace("04,000", "01,000"), "line 7 ends before it starts"),
        (SRT.replace("\nand b", "\n\nand b"), "line 5 is \"and b > c\""),
    ];
    for (text, expected) in cases {
        let error = Cues::from_bytes(text.as_bytes()).unwrap_err().to_string();
        assert!(error.starts_with(expected), "{error}");
    }
    let legacy = Cues::from_bytes(b"1\n00:00:00,500 --> 00:00:02,000\nD\xe9j\xe0 vu\n");
    assert!(legacy.unwrap_err().to_string().starts_with("the text's encoding is not supported"));
    for limit in [Limit::FileBytes, Limit::DecodedBytes] {
        let error = Cues::from_bytes_with(SRT.as_bytes(), &ImportOptions::new().limit(limit, 50));
        assert!(matches!(error, Err(kinora::Error::Limit { .. })));
    }
}

#[test]
fn mutated_files_never_panic_and_what_is_read_can_be_written() {
    let mut random = Random::new(7);
    for round in 0..4000 {
        let mut bytes = [SRT, VTT][round % 2].as_bytes().to_vec();
        for _ in 0..1 + round % 4 {
            let [to, from] =
                [(); 2].map(|()| random.between(0.0..bytes.len() as f32 - 1.0) as usize);
            bytes[to] = bytes[from];
        }
        if let Ok(cues) = Cues::from_bytes(&bytes) {
            _ = cues.time_of("jerry");
            assert_eq!(
                Cues::from_bytes(cues.to_vtt().as_bytes()).unwrap().all().len(),
                cues.all().len()
            );
        }
    }
}

fn narration() -> Sound {
    let lines = [(0.5, 1.0, "One."), (1.21, 2.0, "Two, again."), (3.0, 3.5, "Two.")];
    let cues = Cues::new(lines.map(|(start, end, text)| Cue::new(start, end, text))).unwrap();
    Sound::from_fn(4.0, |_| [0.0; 2]).unwrap().with_cues(cues)
}

#[test]
fn a_sequence_waits_for_words_however_long_it_took_to_get_there() {
    let frames = |speed: f64| {
        let stage = playing(narration(), |voice| {
            let after = |words| voice.wait_for(words).then(marker("now"));
            let script =
                sequence([after("one"), after("two"), wait(1.0), after("two"), after("one")]);
            voice.play().speed(speed).delay(1.0).with(script)
        });
        let mut engine = Engine::new(stage).unwrap();
        engine.advance(20.0).unwrap();
        engine
            .events()
            .filter(|event| event.name() == "now")
            .map(|event| event.frame())
            .collect::<Vec<_>>()
    };
    assert_eq!(frames(1.0), [45, 67, 120, 121]);
    assert_eq!(frames(0.5), [60, 103, 210, 211]);
    let error = Engine::new(playing(narration(), |voice| voice.wait_for("six"))).unwrap_err();
    assert_eq!(error.to_string(), "the phrase \"six\" is not in the cues");
}

#[test]
fn a_pieces_cues_are_at_the_times_at_which_it_plays_them() {
    let stage =
        playing(narration(), |voice| voice.play().trim(0.75, 1.75).speed(2.0).delay(1.0).repeat(2));
    let cues = Mixer::new(&stage, 48_000).unwrap().cues(Time::ZERO..Time::seconds(2.9)).unwrap();
    let (one, two) = (|| "One.".to_owned(), || "Two, again.".to_owned());
    let expected =
        [(1.0, 1.125, one()), (1.23, 1.5, two()), (2.5, 2.625, one()), (2.73, 2.9, two())];
    assert_eq!(lines(cues.to_srt().as_bytes()), expected);
}

#[test]
fn subtitles_show_what_is_spoken_whether_played_or_sought() {
    let mut stage = Stage::new();
    let voice = stage.add(narration());
    let caption = stage.add(Subtitles::of(voice));
    stage.play(voice.play().trim(0.75, 1.75).speed(2.0).delay(1.0).repeat(2));
    let mut engine = Engine::new(stage).unwrap();
    for (time, expected) in
        [(2.8, "Two, again."), (0.9, ""), (1.0, "One."), (1.2, ""), (1.5, ""), (2.6, "One.")]
    {
        for go in [Engine::seek, Engine::play_to] {
            engine.seek(1.3).and_then(|()| go(&mut engine, time)).unwrap();
            assert_eq!(engine.scene().get(caption).unwrap().text(), expected, "at {time} s");
        }
    }
    let mut stage = Stage::new();
    let mute = stage.add(click());
    stage.add(Subtitles::of(mute));
    assert!(Engine::new(stage).unwrap_err().to_string().contains("has no cues"));
}
