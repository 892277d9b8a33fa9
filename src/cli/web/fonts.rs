//! Blanks what is never read of the embedded fonts: their hints, their glyphs' names and boxes, and
//! kerning that is there twice.
//!
//! Every table keeps its place and length, so nothing in the program moves, and the zeros compress
//! to nearly nothing.

use std::ops::Range;

pub(super) fn slim(wasm: &mut [u8]) {
    for font in [dejavu::sans::regular(), dejavu::sans::bold()] {
        if let Some(slim) = slimmed(font) {
            super::overwrite(wasm, font, &slim);
        }
    }
}

/// `font` is one of ours: sound TrueType, with offsets of four bytes in `loca`.
fn slimmed(font: &[u8]) -> Option<Vec<u8>> {
    let number = |bytes: &[u8]| bytes.iter().fold(0, |sum, &byte| sum << 8 | usize::from(byte));
    let table = |tag: &[u8]| -> Option<Range<usize>> {
        let mut records = font[12..].chunks(16).take(number(&font[4..6]));
        let record = records.find(|record| record.starts_with(tag))?;
        Some(number(&record[8..12])..number(&record[8..12]) + number(&record[12..]))
    };
    let (glyf, loca, post) = (table(b"glyf")?, table(b"loca")?, table(b"post")?);
    let ends: Vec<_> = font[loca.clone()].chunks(4).map(number).collect();
    let (metrics, advances) = (table(b"hmtx")?.start, number(&font[table(b"hhea")?][34..36]));
    let (mut slim, mut glyphs, mut offsets) = (font.to_vec(), Vec::new(), vec![0; 4]);
    for (index, span) in ends.windows(2).enumerate() {
        let mut glyph = font[glyf.clone()][span[0]..span[1]].to_vec();
        // All that is used of a box is how far its left side is from the bearing. Each glyph has a
        // bearing, and the first so many have an advance before it.
        let bearing = &mut slim[metrics + 2 * (index + advances.min(index + 1))..][..2];
        if let Some(sides) = glyph.get_mut(2..10) {
            let shift = number(bearing).wrapping_sub(number(&sides[..2]));
            bearing.copy_from_slice(&(shift as u16).to_be_bytes());
            sides.fill(0);
        }
        // A glyph that is made of others counts its contours as -1.
        if glyph.first().is_some_and(|&high| high < 0x80) {
            let (head, rest) = glyph.split_at(10 + 2 * number(&glyph[..2]));
            glyphs.extend([head, &[0, 0], &rest[2 + number(&rest[..2])..]].concat());
        } else if !glyph.is_empty() {
            glyphs.extend(without_hints(glyph));
        }
        offsets.extend((glyphs.len() as u32).to_be_bytes());
    }
    glyphs.resize(glyf.len(), 0);

    for hints in [b"cvt ", b"fpgm", b"prep"] {
        slim[table(hints)?].fill(0);
    }
    // `kern` is read only for a script that `GPOS` does not kern, and only the bold font has one.
    if font == dejavu::sans::regular() {
        slim[table(b"kern")?].fill(0);
    }
    slim[glyf].copy_from_slice(&glyphs);
    slim[loca].copy_from_slice(&offsets);
    // Version 3 of `post` has only the header.
    slim[post.clone()][..4].copy_from_slice(&[0, 3, 0, 0]);
    slim[post][32..].fill(0);
    Some(slim)
}

/// A glyph that is made of others, up to the end of its last component.
fn without_hints(mut glyph: Vec<u8>) -> Vec<u8> {
    const HAS_MORE: u8 = 0x20;
    /// The flags for wide offsets and for each kind of scaling, with the bytes that they add.
    const EXTRAS: [(u8, usize); 4] = [(0x01, 2), (0x08, 2), (0x40, 4), (0x80, 8)];
    let (mut end, mut flags) = (10, HAS_MORE);
    while flags & HAS_MORE != 0 {
        // The lowest bit of the high byte says that hints follow.
        glyph[end] &= !1;
        flags = glyph[end + 1];
        end += 6 + EXTRAS.iter().filter(|one| flags & one.0 != 0).map(|one| one.1).sum::<usize>();
    }
    glyph.truncate(end);
    glyph
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::draw::{Command, DrawList};
    use crate::prelude::*;

    fn drawn(line: &str, font: &Font) -> Vec<(Path, Affine3A)> {
        let (mut stage, mut list) = (Stage::new(), DrawList::new(1600, 900));
        stage.add(Text::new(line).font(font).size(0.1));
        stage.draw(&mut list, &View::default());
        let outline = |command: &Command| match command {
            Command::Path(draw) => Some((draw.path.clone(), draw.transform)),
            _ => None,
        };
        list.commands.iter().filter_map(outline).collect()
    }

    #[test]
    fn every_letter_keeps_its_outline_and_place() {
        for font in [dejavu::sans::regular(), dejavu::sans::bold()] {
            let mut program = [b"before", font, b"after"].concat();
            slim(&mut program);
            let slim = program.strip_prefix(b"before").unwrap().strip_suffix(b"after").unwrap();
            let zeros = |bytes: &[u8]| bytes.iter().filter(|&&byte| byte == 0).count();
            assert!(zeros(slim) > zeros(font) + 80_000);
            let letters: Vec<_> = ('!'..'\u{2c00}').filter(|letter| !letter.is_control()).collect();
            let fonts = [font, slim].map(|bytes| Font::from_bytes(bytes).unwrap());
            let kerned_or_marked =
                ["AVATAR To. Wy, ТАУ", "q\u{323}\u{307} Z\u{30a}", "שָׁלוֹם", "مُحَمَّد", "ນ້ຳ"];
            let lines = letters.chunks(64).map(String::from_iter);
            for line in lines.chain(kerned_or_marked.map(String::from)) {
                let [whole, slim] = fonts.each_ref().map(|font| drawn(&line, font));
                assert!(!whole.is_empty() && whole == slim, "{line}");
            }
        }
    }
}
