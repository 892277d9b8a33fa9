//! Code is edited twice, and the row of cards beside it does what the code says.

use kinora::Result;
use kinora::explain::*;
use kinora::prelude::*;

use super::Chapter;
use super::look::*;

const VERSIONS: [&str; 3] = [
    "let a = vec![3, 2, 1];",
    "let mut a = vec![3, 2, 1];\na.swap(0, 2);",
    "let mut a = vec![3, 2, 1];\na.swap(0, 2);\na.insert(1, 7);",
];

pub fn build(chapter: &mut Chapter) -> Result<Animation> {
    let fonts = chapter.fonts;
    chapter.add(Background::new(MINT));
    let code = Code::new(VERSIONS[0]).language("rust").line_numbers().size(0.5);
    let code = chapter.add(code.width(9.7).rows(3).pinned(Side::TOP_LEFT, 0.65));

    let shadow = Effects::new().drop_shadow([0.0, -0.12], 0.16, INK.with_alpha(0.35));
    let card = |number: &str, color| {
        let face = fonts.display(number, 1.1).fill(INK);
        Layout::card(face).width(1.7).height(2.1).rounded(0.25).fill(color).with_effects(shadow)
    };
    let row = chapter.add(Layout::row().gap(0.3).at(-2.5, -2.1, 0.0));
    let cards = ["3", "2", "1"].map(|number| chapter.add(row.item(card(number, PAPER))));
    let seven = chapter.add(row.spare(card("7", AMBER)));
    let arrow = Connector::arrow(code.part("7"), seven).gap(0.15).stroke(AMBER, 0.08);
    let arrow = chapter.add(arrow);

    let deal = stagger(0.12, cards.map(|card| card.grow_in().ease(Ease::BackOut)));
    let edit = |line: usize| {
        let edit = code.transform_to(VERSIONS[line - 1]).over(0.7);
        edit.then_early(0.3, code.focus(Span::line(line)))
    };
    Ok((code.reveal(Reveal::Typed).over(0.9).delay(0.2).with(deal.delay(0.5)))
        .then(edit(2).then(row.swap(0, 2).over(0.8)))
        .then(edit(3).then(row.insert(1, seven).with(arrow.draw_on().over(0.7))))
        .with(chapter.headline("Code\nthat\nmoves.", Side::RIGHT, INK, PAPER)))
}
