//! A piece as a web page and as a PDF.

use kinora::sound::{Cue, Cues, Sound};
use serde_json::{Value, json};

use super::*;

const NAME: &str = "</script><b>Two & \"é\"";
const COLORS: [Color; 3] = [RED, LIME, BLUE];

/// Three slides, each one colour. The first two come at once, and the last after half a second.
fn talk() -> Engine {
    let mut stage = stage(64, 48);
    stage.set_frame_rate(FrameRate::new(10.0).unwrap());
    let back = stage.add(Background::new(BLACK));
    stage.add(Rectangle::new(8.0, 8.0).fill(WHITE).at(4.0, 4.0, 0.0));
    let show = |index: usize| back.paint().set(Paint::from(COLORS[index]));
    let cues = Cues::new([Cue::new(0.0, 1.0, "<i>1 < 2</i>")]).unwrap();
    let voice = stage.add(Sound::from_samples([[0.1; 2]; 8000], 8000).unwrap().with_cues(cues));
    stage.play(voice.play());
    stage.play(sequence([
        chapter("One").then(wait(0.25)).then(show(0)).then(wait_for_key()),
        show(1).then(wait_for_key()),
        chapter(NAME).then(wait(0.5)).then(show(2)).then(wait_for_key()).then(wait(4.0)),
    ]));
    Engine::new(stage).unwrap()
}

#[test]
#[ignore = "needs Poppler"]
fn a_pdf_has_a_page_for_each_wait_and_a_bookmark_for_each_chapter() {
    let folder = Folder::new();
    // At a rate below the stage's own, each wait must still have a frame.
    folder.export("talk.pdf").frame_rate(FrameRate::new(3.0).unwrap()).run(&mut talk()).unwrap();
    let line = format!("-png -r 4.8 @ {}", folder.path("p").display());
    output_of("pdftoppm", &line, &folder.path("talk.pdf"));
    assert_eq!(folder.names(), ["p-1.png", "p-2.png", "p-3.png", "talk.pdf"]);
    for (number, color) in (1..).zip(COLORS) {
        let (width, pixels) = read_png(&folder.path(&format!("p-{number}.png")));
        assert_eq!((width, pixels[0], pixels[46 * width + 2]), (64, color.to_rgba8(), [255; 4]));
    }
    let outline =
        String::from_utf8(output_of("pdftohtml", "-xml -stdout -i @", &folder.path("talk.pdf")))
            .unwrap();
    assert!(
        outline.contains(r#"page="1">One<"#)
            && outline.contains(r#"page="3">&lt;/script&gt;&lt;b&gt;Two &amp; "#),
        "{outline}"
    );
}

#[test]
fn a_pdf_of_a_piece_with_no_waits_has_the_end_of_each_chapter_and_other_outputs_have_no_pause() {
    let folder = Folder::new();
    let pages = |engine: &mut Engine| {
        folder.export("a.pdf").run(engine).unwrap();
        String::from_utf8_lossy(&fs::read(folder.path("a.pdf")).unwrap())
            .matches("/Type /Page\n")
            .count()
    };
    let mut chapters = slider(stage(48, 16));
    chapters.play(sequence(["a", "b", "c"].map(|name| chapter(name).then(wait(0.3)))));
    assert_eq!([pages(&mut once()), pages(&mut Engine::new(chapters).unwrap())], [1, 3]);

    folder.export("b.pdf").also(folder.path("b.rgba")).unwrap().run(&mut talk()).unwrap();
    let alone = raw(&mut talk(), |export| export).unwrap();
    assert!(split(&fs::read(folder.path("b.rgba")).unwrap(), 64 * 48) == alone);
}

#[test]
#[ignore = "needs ffmpeg, Chromium, and `npm install` in tests/browser"]
fn the_page_plays_in_a_browser_with_real_keys() {
    let folder = Folder::new();
    let page = folder.path("<t>&.html");
    Export::new(&page).unwrap().run(&mut talk()).unwrap();
    assert_eq!(folder.names().len(), 1);
    let steps = [
        // The key to press, the state to wait for, and the frame and the colour that then show.
        ("Space", "waiting", 3, RED),
        ("ArrowRight", "waiting", 4, LIME),
        ("Enter", "waiting", 10, BLUE),
        ("PageUp", "waiting", 4, LIME),
        ("Comma", "paused", 3, RED),
        ("PageDown", "paused", 5, LIME),
        ("KeyL", "waiting", 10, BLUE),
        ("End", "paused", 51, BLUE),
        ("KeyJ", "paused", 0, BLACK),
    ];
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/browser/page.js");
    let presses = steps.map(|(key, state, frame, _)| format!("{key}:{state}:{frame}"));
    let output = Command::new("node").arg(script).arg(&page).args(presses).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let seen: Value = serde_json::from_slice(&output.stdout).unwrap();
    for (step, (key, _, _, color)) in seen["steps"].as_array().unwrap().iter().zip(steps) {
        let shown = |at: usize| step["color"][at].as_u64().unwrap() as u8;
        assert!((0..3).all(|at| shown(at).abs_diff(color.to_rgba8()[at]) < 20), "{key}: {step}");
    }
    assert_eq!(
        [&seen["steps"][0]["subtitle"], &seen["steps"][2]["chapter"]],
        ["<i>1 < 2</i>", NAME]
    );
    assert_eq!(
        [&seen["title"], &seen["problems"], &seen["hasSound"]],
        [&json!("<t>&"), &json!([]), &json!(true)]
    );
}
