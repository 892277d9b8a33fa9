//! Rewrites parts of an SVG's text before usvg reads it.

use std::ops::Range;

use crate::math::IndirectSort;

/// The text with each range replaced.
pub(super) fn edited(text: &str, mut edits: Vec<(Range<usize>, String)>) -> String {
    // An element within an entity comes once for each use, and out of order.
    edits.indirect_sort_by_key(|(range, _)| range.start);
    let (mut result, mut end) = (String::new(), 0);
    for (range, new) in edits {
        if let Some(kept) = text.get(end..range.start) {
            result += kept;
            result += &new;
            end = range.end;
        }
    }
    result + text.get(end..).unwrap_or("")
}

pub(super) fn escaped(text: &str) -> String {
    let pairs = [("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("\"", "&quot;"), ("'", "&apos;")];
    pairs.into_iter().fold(text.to_owned(), |text, (plain, entity)| text.replace(plain, entity))
}
