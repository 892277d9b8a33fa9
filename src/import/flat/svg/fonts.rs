//! The fonts of `<text>`: always the embedded ones, so that a drawing looks the same everywhere.

use usvg::{FontData, FontFamily, FontKey, FontResolver};

use crate::import::source::Source;

pub(super) struct Embedded;

const REGULAR: FontKey = FontKey(0);
const BOLD: FontKey = FontKey(1);

impl FontResolver for Embedded {
    fn select_font(&self, font: &usvg::Font) -> Option<FontKey> {
        Some(if font.weight() >= 600 { BOLD } else { REGULAR })
    }

    fn select_fallback(&self, _: char, _: &usvg::Font, _: &[FontKey]) -> Option<FontKey> {
        Some(REGULAR)
    }

    fn load(&self, key: FontKey) -> Option<FontData> {
        let bytes = if key == BOLD { dejavu::sans::bold() } else { dejavu::sans::regular() };
        Some(FontData::new(bytes, 0))
    }
}

/// Warns of each way in which `text` will not look as it asks to.
pub(super) fn warn_of_substitutes(text: &usvg::Text, source: &mut Source) {
    for font in text.chunks().iter().flat_map(|chunk| chunk.spans()).map(|span| span.font()) {
        let is_ours = |family: &FontFamily| match family {
            FontFamily::Named(name) => ["DejaVu Sans", "sans-serif"].contains(&name.as_str()),
            other => *other == FontFamily::SansSerif,
        };
        if !font.families().iter().any(is_ours) || font.style() != usvg::FontStyle::Normal {
            source.warn("the SVG's text is set in upright DejaVu Sans; convert it to paths to keep its font");
        }
    }
    for glyph in text.layouted().iter().flat_map(|span| &span.positioned_glyphs) {
        if glyph.id.0 == 0 {
            source.warn(format!("no font has a glyph for \"{}\" in the SVG", glyph.text));
        }
    }
}
