//! Spans, parts, colour glyphs, and painting text and shapes as one thing.

use kinora::explain::Span;
use kinora::prelude::*;

use crate::{bare_stage, picture, record};

fn shown(object: impl Spawn) -> Image {
    let mut stage = bare_stage(320, 180);
    stage.add(object);
    picture(stage, 0.0)
}

fn count(image: &Image, is: impl Fn(&[u8]) -> bool) -> usize {
    image.pixels().chunks(4).filter(|pixel| is(pixel)).count()
}

#[test]
fn see_through_glyphs_are_no_darker_where_they_overlap() {
    let tight = Text::new("HHH").size(5.0).letter_spacing(-0.3);
    let half = WHITE.with_alpha(0.5);
    for text in [tight.clone().fill(half), tight.stroke(half, 0.5)] {
        let image = shown(text);
        assert!(count(&image, |pixel| pixel[3] == 128) > 1000);
        assert_eq!(count(&image, |pixel| pixel[3] > 129), 0);
    }
}

#[test]
fn glyphs_that_meet_have_no_seam_and_one_outline() {
    let blocks = || Text::new("████").size(2.13);
    let (filled, stroked) = (shown(blocks()), shown(blocks().stroke(WHITE, 0.1)));
    assert!((110..210).all(|x| filled.pixel(x, 90).unwrap()[3] == 255));
    assert!((110..210).all(|x| stroked.pixel(x, 90).unwrap()[3] == 0));
}

#[test]
fn the_stroke_of_a_variable_font_does_not_show_its_overlapping_contours() {
    let heavy = Font::sans().variation("wght", 900.0).unwrap();
    for letter in ["+", "#", "t", "H"] {
        let text = || Text::new(letter).font(&heavy).size(9.0);
        let (filled, stroked) = (shown(text()), shown(text().stroke(WHITE, 0.05)));
        let is_deep_inside = |x: u32, y: u32| {
            (0..25).all(|at| filled.pixel(x + at % 5 - 2, y + at / 5 - 2).unwrap()[3] == 255)
        };
        let inside = (2..318).flat_map(|x| (2..178).map(move |y| (x, y)));
        let inside: Vec<_> = inside.filter(|&(x, y)| is_deep_inside(x, y)).collect();
        assert!(inside.len() > 500);
        assert!(inside.iter().all(|&(x, y)| stroked.pixel(x, y).unwrap()[3] == 0), "{letter}");
    }
}

#[test]
fn an_animated_letter_leaves_its_ligature_and_looks_as_a_highlight_does() {
    let mut stage = bare_stage(320, 180);
    let text = stage.add(Text::new("fi").size(6.0));
    stage.play(text.part("i").fill().to(RED));
    assert!(picture(stage.clone(), 0.0) == shown(Text::new("fi").size(6.0)));
    let highlighted = shown(Text::new("fi").size(6.0).highlight("i", RED));
    assert!(count(&highlighted, |pixel| pixel == RED.to_rgba8()) > 100);
    assert!(count(&highlighted, |pixel| pixel == [255; 4]) > 100);
    assert!(picture(stage, 1.0) == highlighted);
}

#[test]
fn a_part_that_was_never_there_warns() {
    let mut stage = Stage::new();
    let text = stage.add(Text::new("print"));
    stage.play(text.part(Span::word("in")).fade_out());
    let list = record(stage, 0.3).unwrap();
    assert!(list.warnings()[0].to_string().starts_with("the span \"in\" as a word is not part"));
}

#[test]
fn a_morph_keeps_the_hole_of_an_even_odd_shape_in_either_direction() {
    let square = |side: f32| Path::rectangle(Rect::centered([side; 2]));
    let mut frame = Shape::new([square(6.0), square(4.0)].into_iter().collect::<Path>());
    frame.style_mut().fill_rule = FillRule::EvenOdd;
    let letter = Shape::new(Text::new("O").size(8.0));
    for (from, to) in [(frame.clone(), letter.clone()), (letter, frame)] {
        let mut stage = bare_stage(96, 54);
        let shape = stage.add(from);
        stage.play(shape.morph_to(to).over(1.0));
        for tenth in 0..=10 {
            let image = picture(stage.clone(), f64::from(tenth) / 10.0);
            assert!(image.pixel(48, 27).unwrap()[3] == 0 && count(&image, |p| p[3] == 255) > 100);
        }
    }
}

/// A font whose one glyph, for 😀, is a red square under a smaller one in the text's colour.
fn layered_font() -> Font {
    let words =
        |words: &[u32]| words.iter().flat_map(|&word| (word as u16).to_be_bytes()).collect();
    let square = |side| {
        [1, 0, 0, side, side, 3, 0, 0x0101, 0x0101, 0, 0, side, 0, 0, side, 0, 0x10000 - side]
    };
    let mut head = [0; 27];
    (head[0], head[6], head[7], head[9]) = (1, 0x5f0f, 0x3cf5, 1000);
    let mut hhea = [0; 18];
    (hhea[0], hhea[17]) = (1, 1);
    let tables: [(&[u8; 4], Vec<u8>); 9] = [
        (b"COLR", words(&[0, 1, 0, 14, 0, 20, 2, 1, 0, 2, 1, 0, 2, 0xffff])),
        (b"CPAL", words(&[0, 1, 1, 1, 0, 14, 0, 0x0000, 0xffff])),
        (
            b"cmap",
            words(&[0, 1, 3, 10, 0, 12, 12, 0, 0, 28, 0, 0, 0, 1, 1, 0xf600, 1, 0xf600, 0, 1]),
        ),
        (b"glyf", words(&[square(1000), square(500)].concat())),
        (b"head", words(&head)),
        (b"hhea", words(&hhea)),
        (b"hmtx", words(&[1000, 0, 0, 0])),
        (b"loca", words(&[0, 0, 17, 34])),
        (b"maxp", words(&[1, 0, 3, 4, 1, 0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0])),
    ];
    let (mut file, mut data): (Vec<u8>, Vec<u8>) = (words(&[1, 0, 9, 0, 0, 0]), Vec::new());
    for (tag, table) in tables {
        file.extend(tag);
        file.extend(words(&[0, 0, 0, 12 + 9 * 16 + data.len() as u32, 0, table.len() as u32]));
        data.extend(table);
    }
    Font::from_bytes(&[file, data].concat()).unwrap()
}

#[test]
fn an_emoji_takes_its_layers_from_a_colour_font_unless_it_asks_for_text() {
    let font = Font::default().fallback(&layered_font());
    let reds_and_whites = |text| {
        let image = shown(Text::new(text).font(&font).size(4.0));
        [[255, 0, 0, 255], [255; 4]].map(|color| count(&image, |pixel| pixel == color))
    };
    // The em is 80 pixels, and a row along the top and the bottom may be partly covered.
    let [reds, whites] = reds_and_whites("😀");
    assert!(
        reds.abs_diff(80 * 80 - 40 * 40) <= 160 && whites.abs_diff(40 * 40) <= 80,
        "{reds} {whites}"
    );
    assert_eq!(reds_and_whites("😀\u{fe0e}")[0], 0);
}

#[test]
#[ignore = "needs the package fonts-noto-color-emoji"]
fn bitmap_emoji_are_drawn_and_their_sequences_are_joined() {
    let noto = Font::open("/usr/share/fonts/truetype/noto/NotoColorEmoji.ttf").unwrap();
    let text = |emoji| Text::new(emoji).font(&Font::sans().fallback(&noto)).size(4.0);
    for joined in ["👍🏽", "👨‍👩‍👧", "🇫🇷", "❤️"] {
        assert_eq!(text(joined).measure(), text("😀").measure(), "{joined}");
    }
    let is_yellow = |pixel: &[u8]| pixel[0] > 220 && pixel[1] > 170 && pixel[2] < 100;
    assert!(count(&shown(text("😀")), is_yellow) > 2000);
}
