//! Sine waves add up to a square one, and the axes close in on its overshoot.

use std::f32::consts::PI;

use kinora::Result;
use kinora::explain::*;
use kinora::prelude::*;

use super::Chapter;
use super::look::*;

/// The first `terms` of a square wave's Fourier series. A fraction of a term counts for that much.
fn square_wave(x: f32, terms: f32) -> f32 {
    let term = |k: f32| (terms - k).min(1.0) * ((2.0 * k + 1.0) * x).sin() / (2.0 * k + 1.0);
    (0..terms.ceil() as u16).map(|k| term(k.into())).sum::<f32>() * 4.0 / PI
}

pub fn build(chapter: &mut Chapter) -> Result<Animation> {
    let fonts = chapter.fonts;
    chapter.add(Background::new(PAPER));
    let axes = Axes::new(0.0..13.0, -1.5..1.5).size(13.4, 4.3).grid().stroke(INK, 0.03);
    let axes = chapter.add(axes.at(0.4, 0.2, 0.0));
    let terms = chapter.stage.value_in(axes, 1.0_f32);
    let wave = axes.graph_with(move |scene, x| square_wave(x, terms.get(scene)));
    let area = chapter.add(wave.area(0.0, 13.0).fill(IRIS.with_alpha(0.14)));
    let curve = chapter.add(wave.stroke(IRIS, 0.07));

    // The first peak lies half a period of the next term from the jump.
    let peak = chapter.add(wave.dot(Input::new(move |s| PI / 2.0 / terms.get(s))).fill(FLAME));
    let note = fonts.body("The overshoot never goes.", 0.52).fill(FLAME);
    let note = chapter.add(note.at(-0.6, -0.6, 0.0));
    let arrow = chapter.add(Connector::arrow(note, peak).bent(degrees(25.0)).stroke(FLAME, 0.05));
    let count = fonts.figures(0.6)?.fill(IRIS).align(Align::Right);
    let count = chapter.write(count.pinned(Side::BOTTOM_RIGHT, 0.65));
    let words = move |scene: &Scene| format!("n = {:.0}", terms.get(scene).floor());
    chapter.stage.derive(count.content(), words);

    let (seconds, ease) = (1.4, Ease::CubicInOut);
    let zoom = (axes.x_range().to(0.0..1.0).over(seconds).ease(ease))
        .with(axes.y_range().to(0.0..1.5).over(seconds).ease(ease));
    let point = (note.reveal(Reveal::Words).over(0.5))
        .with(arrow.draw_on().over(0.6))
        .with(peak.grow_in().ease(Ease::BackOut));
    Ok((axes.draw_on().over(0.9))
        .with(curve.draw_on().over(1.0).delay(0.2))
        .with(area.fade_in().with(count.fade_in()).delay(0.7))
        .with(terms.to(24.0).over(3.9).ease(Ease::SineIn).delay(1.1))
        .with(zoom.then_early(0.2, point).delay(2.6))
        .with(chapter.headline("Plots that zoom.", Side::TOP_LEFT, INK, IRIS))
        .with(chapter.caption("axes.x_range().to(0.0..1.0)", Side::BOTTOM_LEFT)))
}
