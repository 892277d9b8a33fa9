//! A quadratic is solved, and each symbol moves to its place in the next line.

use kinora::Result;
use kinora::explain::*;
use kinora::prelude::*;

use super::Chapter;
use super::look::*;

pub fn build(chapter: &mut Chapter) -> Result<Animation> {
    chapter.add(Background::new(INK));
    let letters = [("a", MINT), ("b", AMBER), ("c", FLAME)].into_iter();
    let formula = Math::new("ax^2 + bx + c = 0").size(1.3).fill(PAPER);
    let formula = letters.fold(formula, |math, (letter, color)| math.highlight(letter, color));
    let formula = chapter.add(formula.at(0.0, -0.3, 0.0));
    let name = chapter.fonts.body("how many roots", 0.42).fill(PAPER);
    let brace = Brace::new(formula.part("b^2 - 4ac"), Side::TOP).gap(0.4).stroke(PAPER, 0.05);
    let brace = chapter.add(brace.label(name));

    let steps = [
        r"x^2 + \frac{b}{a}x = -\frac{c}{a}",
        r"\left(x + \frac{b}{2a}\right)^2 = \frac{b^2 - 4ac}{4a^2}",
        r"x = \frac{-b \pm \sqrt{b^2 - 4ac}}{2a}",
    ];
    let steps = sequence(steps.map(|latex| formula.transform_to(latex).over(0.8).lasting(1.15)));
    let solve = formula.draw_on().over(1.1).then(wait(0.2)).then(steps);
    Ok(solve
        .then_early(0.3, brace.draw_on().over(0.7))
        .with(chapter.headline("Formulas that flow.", Side::TOP, PAPER, AMBER))
        .with(chapter.caption("formula.transform_to(latex)", Side::BOTTOM)))
}
