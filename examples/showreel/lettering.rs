//! Shaped text in five scripts, and a letter that gains weight.

use kinora::Result;
use kinora::explain::Side;
use kinora::prelude::*;

use super::Chapter;
use super::look::*;

const MOTION: [&str; 5] = ["motion.", "κίνηση", "движение", "حركة", "תנועה"];

pub fn build(chapter: &mut Chapter) -> Result<Animation> {
    let fonts = chapter.fonts;
    chapter.add(Background::new(PAPER));

    let line = |words| fonts.display(words, 1.3).align(Align::Left);
    let first = chapter.write(line("Type in").fill(INK).at(MARGIN - 0.05, 0.86, 0.0));
    // The second line is a drum that turns behind a slot.
    let slot = Path::rectangle(Rect::new([-0.5, -0.95], [8.0, 0.72]));
    let slot = chapter.write(Composite.clipped(slot).at(MARGIN - 0.05, -0.5, 0.0));
    let rows = MOTION.into_iter().chain([MOTION[0]]).zip([FLAME, IRIS].into_iter().cycle());
    let rows = rows.enumerate().map(|(row, (word, color))| {
        line(word).fill(if word == MOTION[0] { FLAME } else { color }).at(
            0.0,
            -1.8 * (row + 1) as f32,
            0.0,
        )
    });
    let drum = chapter.stage.add_to(slot, Composite::of(rows.collect::<Vec<_>>()));
    let click = || drum.move_by(Vec3::Y * 1.8).over(0.32).ease(Ease::QuartOut);
    let roll = click().then(wait(0.45)).then(sequence((0..5).map(|_| click().lasting(0.48))));

    // A specimen: one glyph of a variable font, between its guides.
    let size = 7.6;
    let glyph = |weight| -> Result<Path> {
        Ok(Text::new("a").font(&fonts.inter.variation("wght", weight)?).size(size).into())
    };
    let (x, baseline) = (4.7, -1.9);
    let guides =
        [("baseline", 0.0), ("x-height", 0.546), ("cap height", 0.727)].map(|(name, ems)| {
            let y = baseline + ems * size - 0.3;
            let rule =
                chapter.add(Line::new([0.6, y], [7.0, y]).stroke(INK.with_alpha(0.3), 0.015));
            let name = fonts.code(name, 0.28).fill(INK.with_alpha(0.6));
            let name = chapter.add(name.at(0.6, y + 0.22, 0.0));
            rule.draw_on().over(0.7).ease(Ease::QuartOut).with(name.reveal(Reveal::Typed).over(0.4))
        });
    let letter =
        Shape::new(glyph(100.0)?).fill(INK).at(x, baseline - 0.3 + 0.727 * size / 2.0, 0.0);
    let letter = chapter.add(letter);
    let weight = fonts.code("", 0.28).align(Align::Right).fill(INK.with_alpha(0.6));
    let weight = chapter.add(weight.at(7.0, baseline - 0.08 + 0.727 * size, 0.0));
    let (seconds, ease) = (1.7, Ease::CubicInOut);
    let count = weight.count(100.0, 900.0, |n| format!("wght {n:.0}"));
    let grow = (letter.morph_to(glyph(900.0)?).over(seconds).ease(ease))
        .with(letter.fill().to(IRIS).over(seconds).ease(ease))
        .with(count.over(seconds).ease(ease));

    Ok(chapter
        .caption("title.reveal(Reveal::Letters)", Side::BOTTOM_LEFT)
        .with(first.reveal(Reveal::Letters).over(0.6))
        .with(roll.delay(0.3))
        .with(stagger(0.1, guides))
        .with(weight.fade_in().delay(0.6))
        .with(letter.draw_on().over(1.3).delay(0.1).then(grow)))
}
