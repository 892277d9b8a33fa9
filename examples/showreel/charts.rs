//! Bars that grow from their bases under numbers that count.

use kinora::Result;
use kinora::prelude::*;

use super::Chapter;
use super::look::*;

const RATES: [(f32, Color); 5] =
    [(12.0, INK), (24.0, IRIS), (30.0, MINT), (48.0, AMBER), (60.0, FLAME)];
const FLOOR: f32 = -2.6;

pub fn build(chapter: &mut Chapter) -> Result<Animation> {
    let fonts = chapter.fonts;
    chapter.add(Background::new(PAPER));
    let height = |rate: f32| rate / 60.0 * 5.2;

    let rules = [20.0, 40.0, 60.0].map(|rate| {
        let (y, dots) = (FLOOR + height(rate), Stroke::new(0.035).dashes([0.0, 0.14]));
        chapter
            .add(Line::new([-0.4, y], [7.0, y]).stroke(INK.with_alpha(0.28), dots))
            .draw_on()
            .over(0.8)
    });
    let mut bars = Vec::new();
    for (index, (rate, color)) in RATES.into_iter().enumerate() {
        let x = 0.3 + 1.5 * index as f32;
        let bar = Rectangle::new(1.2, height(rate)).rounded(0.14).fill(color);
        let bar = chapter.add(bar.anchored(Anchor::BOTTOM).at(x, FLOOR, 0.0));
        let total =
            chapter.add(fonts.figures(0.44)?.fill(INK).at(x, FLOOR + height(rate) + 0.35, 0.0));
        let name = fonts.body(&format!("{rate} fps"), 0.26).fill(INK.with_alpha(0.7));
        let name = chapter.add(name.at(x, FLOOR - 0.38, 0.0));

        let (seconds, ease) = (1.4, Ease::QuintOut);
        let count = total.count(0.0, f64::from(rate) * 60.0, |frames| format!("{frames:.0}"));
        bars.push(
            (bar.height().from(0.0).over(seconds).ease(ease))
                .with(total.slide_in(Vec3::NEG_Y * height(rate)).over(seconds).ease(ease))
                .with(count.over(seconds).ease(ease))
                .with(total.fade_in().over(0.2))
                .with(name.fade_in().over(0.3)),
        );
    }

    let title = fonts.body("FRAMES IN A MINUTE", 0.25).letter_spacing(0.14).align(Align::Left);
    let title = chapter.add(title.fill(INK.with_alpha(0.7)).at(-0.4, 3.6, 0.0));
    let arrow = Arrow::new([0.3, -0.7], [5.4, 3.0]).bent(degrees(32.0)).stroke(INK, 0.06);
    let arrow = chapter.add(arrow);
    let badge =
        Composite.with(Circle::new(0.55).fill(INK)).with(fonts.display("×5", 0.5).fill(PAPER));
    let badge = chapter.add(badge.at(2.33, 1.87, 0.0));
    let point = arrow.draw_on().over(0.9).ease(Ease::CubicInOut);

    Ok(chapter
        .frame(INK, "total.count(0.0, 3600.0, format)")
        .with(chapter.headline("Numbers\nthat\ncount.", INK, FLAME))
        .with(stagger(0.08, rules))
        .with(title.reveal(Reveal::Letters).over(0.6).delay(0.3))
        .with(stagger(0.12, bars).delay(0.45))
        .with(point.then_early(0.45, badge.grow_in().spring(Spring::bouncy(0.5, 0.45))).delay(1.7)))
}
