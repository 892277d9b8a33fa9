//! Several outputs of one export.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use super::*;

/// Counts how often it is drawn.
#[derive(Clone)]
struct Counter(Arc<AtomicU32>);

impl GraphicObject for Counter {
    fn draw(&self, _: &mut Canvas) {
        self.0.fetch_add(1, Ordering::Relaxed);
    }
}

#[test]
fn each_output_has_the_bytes_that_it_has_alone_and_frames_are_drawn_once() {
    let names =
        ["a.gif", "a.apng", "a.webp", "s.json", "a.rgba", "j%d.jpg", "p%d.png", "a.png", "a.jpg"];
    for background in [TRANSPARENT, NAVY] {
        let (alone, together, draws) = (Folder::new(), Folder::new(), Arc::new(AtomicU32::new(0)));
        for name in names {
            let frames = if name.ends_with("a.png") || name == "a.jpg" { 3..4 } else { 3..8 };
            alone.export(name).frames(frames).background(background).run(&mut once()).unwrap();
        }
        let mut stage = stage(WIDTH as u32, HEIGHT as u32);
        stage.add(Counter(draws.clone()));
        let export = names[1..].iter().fold(together.export(names[0]), |export, name| {
            export.also(together.path(name)).unwrap()
        });
        let report = export
            .frames(3..8)
            .background(background)
            .run(&mut Engine::new(slider(stage)).unwrap());
        assert_eq!(report.unwrap().files().len(), alone.names().len());
        assert_eq!(draws.load(Ordering::Relaxed), 5 + 1, "five frames, and one for the stills");
        for name in alone.names() {
            assert!(
                fs::read(alone.path(&name)).unwrap() == fs::read(together.path(&name)).unwrap(),
                "{name}"
            );
        }
    }
}

#[test]
fn outputs_appear_together_or_not_at_all() {
    let folder = Folder::new();
    for second in ["absent/a.png", "s.png", "s.json"] {
        assert!(
            folder.export("s.json").also(folder.path(second)).unwrap().run(&mut once()).is_err()
        );
        assert!(folder.names().is_empty(), "{second}");
    }
}

#[test]
fn views_of_different_lengths_are_tagged_one_after_another() {
    let folder = Folder::new();
    let view =
        |index: usize| Ok(if index == 0 { looped(30.0) } else { Engine::new(stage(48, 16))? });
    folder.export("x.json").pivot(0.5, 0.75).run_views(&["go", "stay"], view).unwrap();
    let sheet: serde_json::Value =
        serde_json::from_slice(&fs::read(folder.path("x.json")).unwrap()).unwrap();
    assert_eq!(sheet["animations"]["stay"], serde_json::json!(["30"]));
    assert_eq!(sheet["frames"][30]["anchor"], serde_json::json!({"x": 0.5, "y": 0.75}));
    let sprite = Sprite::open(folder.path("x.json")).unwrap();
    assert_eq!(sprite.tags(), [Tag::new("go", 0..30), Tag::new("stay", 30..31)]);
}

#[test]
fn pictures_that_need_too_much_memory_are_refused_before_any_file_is_made() {
    let folder = Folder::new();
    for name in ["a.gif", "a.apng", "a.webp", "a.json", "a.png", "a.rgba"] {
        let error = folder.export(name).max_bytes(3000).run(&mut once()).unwrap_err();
        assert!(matches!(error, Error::Limit { flag: "--max-draw-bytes", .. }), "{error}");
    }
    assert!(folder.names().is_empty());
}
