//! Seeded damage to SVG files and fonts. Whatever still loads must also draw.

use kinora::prelude::*;

use crate::drawings::{FEATURES, document};
use crate::{bare_stage, record};

const NUMBERS: [&str; 10] = ["0", "-1", "1e-30", "1e9", "-3e38", "1e39", "NaN", "50%", "", "1e-4"];

fn draw(object: impl Spawn) {
    let mut stage = bare_stage(48, 48);
    stage.add(object);
    if let Ok(list) = record(stage, 0.0) {
        kinora::render::CpuRenderer::new().render(&list).unwrap();
    }
}

#[test]
fn damaged_drawings_never_panic() {
    let (mut random, mut loaded) = (Random::new(4), 0);
    for round in 0..1500 {
        let mut body = FEATURES[round % FEATURES.len()].1.to_owned();
        for _ in 0..=random.below(3) {
            let digits: Vec<_> = body.match_indices(char::is_numeric).map(|(at, _)| at).collect();
            let (at, other) = (digits[random.below(digits.len())], random.below(body.len()));
            match random.below(6) {
                0 => body.replace_range(other..=other, ""),
                1 => body = body.replace("#a", "#b"),
                _ => body.replace_range(at..=at, NUMBERS[random.below(NUMBERS.len())]),
            }
        }
        if let Ok(svg) = Svg::from_bytes(document(&body).as_bytes()) {
            loaded += 1;
            draw(svg);
        }
    }
    assert!((750..1500).contains(&loaded), "{loaded} loaded");
}

#[test]
fn damaged_fonts_never_panic() {
    let (mut random, mut loaded) = (Random::new(5), 0);
    for round in 0..300 {
        let mut bytes = [dejavu::sans::regular(), ttf_inter::REGULAR][round % 2].to_vec();
        let word =
            |bytes: &[u8], at: usize| u32::from_be_bytes(bytes[at..][..4].try_into().unwrap());
        let tables = usize::from(bytes[5]);
        let starts: Vec<_> =
            (0..tables).map(|table| word(&bytes, 20 + 16 * table) as usize).collect();
        // The directory and the head of each table are where damage tells.
        for _ in 0..24 {
            let start = starts.get(random.below(tables + 1)).unwrap_or(&0);
            let reach = [32, 512, 8192][random.below(3)];
            let at = (start + random.below(reach)) % bytes.len();
            bytes[at] = [0, 0x7f, 0xff, random.bits() as u8][random.below(4)];
        }
        if let Ok(font) = Font::from_bytes(&bytes) {
            loaded += 1;
            let font = font.variation("wght", 700.0).unwrap_or(font);
            draw(Text::new("Office 1/2 é̃ AV سلام").font(&font).wrap(5.0).stroke(RED, 0.02));
        }
    }
    assert!((150..300).contains(&loaded), "{loaded} loaded");
}
