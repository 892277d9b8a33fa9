//! Effects and properties, as the engine plays them.

use kinora::prelude::*;
use kinora::render::CpuRenderer;

use crate::{bare_stage, drawn, gallery, picture, record};

/// The area that is painted, in square units.
fn area(engine: &mut Engine, seconds: f64) -> f32 {
    engine.seek(seconds).unwrap();
    let image = CpuRenderer::new().image(&drawn(engine)).unwrap();
    let alpha: f32 =
        image.pixels().as_chunks::<4>().0.iter().map(|pixel| f32::from(pixel[3])).sum();
    alpha / 255.0 * (9.0 / image.height() as f32).powi(2)
}

fn error(build: impl FnOnce(&mut Stage)) -> String {
    let mut stage = Stage::new();
    build(&mut stage);
    Engine::new(stage).map(drop).unwrap_err().to_string()
}

#[test]
fn the_gallery_rewinds_and_seeks_to_the_frames_that_it_played() {
    let mut renderer = CpuRenderer::new();
    for (name, stage) in gallery::stages() {
        let mut engine = Engine::new(stage).unwrap();
        let mut show = |engine: &mut Engine| renderer.image(&drawn(engine)).unwrap();
        let mut played = vec![show(&mut engine)];
        for _ in 1..engine.frame_count().unwrap() {
            engine.step_forward().unwrap();
            played.push(show(&mut engine));
        }
        let scattered = (0..played.len()).map(|frame| frame * 11 % played.len());
        for frame in (0..played.len()).rev().chain(scattered) {
            engine.seek_frame(frame as u64).unwrap();
            assert!(show(&mut engine) == played[frame], "{name}, frame {frame}");
        }
    }
}

#[test]
fn a_line_is_drawn_on_at_a_steady_rate_and_is_absent_until_then() {
    let mut stage = bare_stage(320, 180);
    let pen = Stroke::new(1.0).cap(Cap::Butt);
    let line = stage.add(Line::new([-5.0, 0.0], [5.0, 0.0]).stroke(WHITE, pen));
    let (on, off) = (line.draw_on().over(1.0).ease(Ease::Linear), line.draw_off().over(1.0));
    stage.play(wait(1.0).then(on).then(off));
    let mut engine = Engine::new(stage).unwrap();
    for (seconds, expected) in [(0.5, 0.0), (1.3, 3.0), (2.0, 10.0), (2.5, 5.0), (3.0, 0.0)] {
        assert!((area(&mut engine, seconds) - expected).abs() < 0.02, "at {seconds} s");
    }
}

#[test]
fn entrances_start_with_nothing_and_end_with_the_object_as_built() {
    let logo = Svg::from_bytes(include_bytes!("../../examples/shared/logo.svg")).unwrap();
    let stage = |is_animated: bool| {
        let mut stage = bare_stage(160, 90);
        let logo = stage.add(logo.clone());
        let [a, b] = [3.0, -3.0].map(|y| stage.add(Text::new("two words").at(0.0, y, 0.0)));
        let dots = stage.add(Points::new([[5.0, 0.0, 0.0], [6.0, 0.0, 0.0]], 0.3));
        if is_animated {
            let all = logo.draw_on().then(a.draw_on()).then(b.reveal(Reveal::Words));
            stage.play(wait(1.0).then(all).then(dots.draw_on()));
        }
        stage
    };
    assert!(picture(stage(true), 0.9).pixels().iter().all(|&byte| byte == 0));
    assert!(picture(stage(true), 9.0) == picture(stage(false), 0.0));
}

#[test]
fn a_bar_grows_from_its_base_and_an_overshoot_below_zero_rests_there() {
    let mut stage = bare_stage(160, 90);
    let bar = stage.add(Rectangle::new(2.0, 4.0).anchored(Anchor::BOTTOM).at(0.0, -3.0, 0.0));
    stage.play(bar.height().from(0.0).then(bar.height().to(0.0).ease(Ease::BackOut)));
    let mut engine = Engine::new(stage).unwrap();
    engine.seek(0.5).unwrap();
    assert_eq!(engine.scene().bounds(bar), Some(Aabb::new([-1.0, -3.0, 0.0], [1.0, -1.0, 0.0])));
    assert_eq!(area(&mut engine, 1.7), 0.0);
    assert_eq!(drawn(&mut engine).warnings(), []);
}

// Half way from black to white in Oklab is 99 in sRGB.
#[test]
fn a_fill_blends_in_oklab() {
    let mut stage = bare_stage(16, 9);
    let disc = stage.add(Circle::new(4.0).fill(BLACK));
    stage.play(disc.fill().to(WHITE));
    assert_eq!(picture(stage, 0.5).pixel(8, 4), Some([99, 99, 99, 255]));
}

#[test]
fn a_missing_glyph_warns_and_a_fallback_font_supplies_it() {
    // Inter has this private-use character, and DejaVu Sans does not.
    let warnings = |font: Font| {
        let mut stage = Stage::new();
        stage.add(Text::new("a\u{e12c}").font(&font));
        record(stage, 0.0).unwrap().warnings().to_vec()
    };
    assert!(warnings(Font::default())[0].to_string().contains("U+E12C"));
    let inter = Font::from_bytes(ttf_inter::REGULAR).unwrap();
    assert_eq!(warnings(Font::bold().fallback(&inter)), []);
}

#[test]
fn axes_and_features_change_the_setting() {
    let inter = Font::from_bytes(ttf_inter::REGULAR).unwrap();
    let width = |text, font: &Font| Text::new(text).font(font).measure().size().x;
    let (heavy, even) = (inter.variation("wght", 900.0).unwrap(), inter.feature("tnum").unwrap());
    assert!(width("mmm", &heavy) > width("mmm", &inter) * 1.03);
    assert!(width("111", &inter) < width("000", &inter));
    assert_eq!(width("111", &even), width("000", &even));
    assert!(inter.variation("wdth", 1.0).unwrap_err().to_string().contains("choose from wght"));
}

#[test]
fn bad_values_are_errors_that_name_them() {
    assert!(error(|s| _ = s.add(Circle::new(f32::NAN))).contains("the radius is not finite"));
    assert!(error(|s| _ = s.add(Circle::new(1.0).stroke(RED, -1.0))).contains("stroke's width"));
    assert!(error(|s| _ = s.add(Text::new("a").size(-1.0))).contains("the text's size"));
    let morph = |s: &mut Stage| {
        let shape = s.add(Shape::new(Circle::new(1.0)));
        s.play(shape.morph_to(Rectangle::new(-1.0, 1.0)));
    };
    assert!(error(morph).contains("the rectangle's width is negative"));
    let count = |s: &mut Stage| {
        let text = s.add(Text::new(""));
        s.play(text.count(0.0, f64::NAN, |n| n.to_string()));
    };
    assert!(error(count).contains("not finite"));
    let stale = |s: &mut Stage| {
        let group = s.add(Composite.with(Circle::new(1.0)));
        s.play(group.draw_on());
        s.remove(group);
    };
    assert!(error(stale).contains("no longer exists"));
}
