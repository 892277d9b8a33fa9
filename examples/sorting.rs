//! Bubble sort: the code is typed, improved and stepped through, while a row of cards obeys it.
//!
//! With `--size 1080x1920` it fits itself to a phone.

use kinora::explain::*;
use kinora::prelude::*;

const INK: Color = Color::hex(0x14142b);
const MINT: Color = Color::hex(0x2fd0b0);
const IRIS: Color = Color::hex(0x5b5bf0);
const SOURCE: &str = "
    for pass in 1..a.len() {
        for i in 0..a.len() - 1 {
            if a[i] > a[i + 1] {
                a.swap(i, i + 1);
            }
        }
    }";

fn main() -> kinora::Result<()> {
    let mut stage = Stage::new();
    stage.add(Background::new(Color::hex(0xf0eadc)));
    let is_tall = kinora::cli::requested_size().is_some_and(|[width, height]| height > width);
    let (gap, scale) = if is_tall { (1.6, 0.46) } else { (0.7, 1.0) };
    let page = stage.add(Layout::column().gap(gap).at(0.0, 0.45, 0.0).scaled(scale));
    let code = Code::new(SOURCE).language("rust").line_numbers().size(0.34).width(9.9).rows(8);
    let code = stage.add(page.item(code));

    let row = stage.add(page.item(Layout::row().gap(0.35)));
    let i = stage.value(0.0_f32);
    let pair = Region::within(row, move |scene| {
        let left = i.get(scene) * 2.05 - 4.95;
        Some(Rect::new([left, -0.85], [left + 3.75, 0.85]))
    });
    let label = Text::new("").font(&Font::mono()).size(0.38).fill(IRIS).named("question");
    let brace = Brace::new(pair, Side::BOTTOM).gap(0.2).stroke(IRIS, 0.05).label(label);
    let brace = stage.add_to(row, brace);
    let question = stage.downcast::<Text>(stage.find(brace, "question")?).expect("it is a text");

    let bold = Font::sans().variation("wght", 750.0)?;
    let shadow = Effects::new().drop_shadow([0.0, -0.1], 0.14, INK.with_alpha(0.28));
    let mut cards = [4, 1, 5, 3, 2].map(|number| {
        let face = Text::new(number.to_string()).font(&bold).size(1.0).fill(INK);
        let card = Layout::card(face).width(1.7).height(1.7).fill(WHITE);
        (number, stage.add(row.item(card.with_effects(shadow))))
    });

    let deal = stagger(0.1, cards.map(|(_, card)| card.grow_in().ease(Ease::BackOut)));
    let mut story = code.reveal(Reveal::Typed).over(2.0).with(deal).then(wait(0.3));
    for pass in 1..cards.len() {
        if pass == 2 {
            // The largest card is in place now, so there is no need to look at it again.
            let shorter = "let last = a.len() - pass;\n        for i in 0..last";
            let edit = code.transform_to(SOURCE.replace("for i in 0..a.len() - 1", shorter));
            story = story.then(code.focus(Span::line(2)).then(edit).then(wait(0.9)));
        }
        let test_line = if pass == 1 { 3 } else { 4 };
        for at in 0..cards.len() - pass {
            let (a, b) = (cards[at].0, cards[at + 1].0);
            let look = i.to(at as f32).over(0.35).ease(Ease::CubicInOut);
            let look = look.with(question.content().set(format!("{a} > {b}?")));
            let look =
                if (pass, at) == (1, 0) { look.with(brace.draw_on().over(0.5)) } else { look };
            story = story.then(look.with(code.focus(Span::line(test_line))).lasting(0.65));
            if a > b {
                cards.swap(at, at + 1);
                let step = code.focus(Span::line(test_line + 1)).over(0.25);
                story = story.then(row.swap(at, at + 1).with(step));
            }
        }
        story = story.then(cards[cards.len() - pass].1.fill().to(MINT).over(0.3));
    }
    let cheer = stagger(0.08, cards.map(|(_, card)| card.indicate()));
    let finish = cards[0].1.fill().to(MINT).over(0.3).with(brace.fade_out()).with(code.unfocus());
    stage.play(story.then(finish).then(cheer).then(wait(0.8)));
    kinora::run(stage)
}
