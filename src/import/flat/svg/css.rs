//! Just enough of CSS's syntax to see what a style sheet asks for. usvg applies it.

use roxmltree::Node;

/// Splits at each `separator` that is outside brackets and quotes.
pub(super) fn split(text: &str, separator: char) -> impl Iterator<Item = &str> {
    let (mut depth, mut quote) = (0_u32, None);
    text.split(move |letter| {
        match (letter, quote) {
            (_, Some(open)) => quote = (letter != open).then_some(open),
            ('"' | '\'', None) => quote = Some(letter),
            ('(' | '[' | '{', None) => depth += 1,
            (')' | ']' | '}', None) => depth = depth.saturating_sub(1),
            _ => {}
        }
        letter == separator && depth == 0 && quote.is_none()
    })
}

pub(super) fn without_comments(text: &str) -> String {
    let mut parts = text.split("/*");
    let first = parts.next().into_iter();
    first.chain(parts.filter_map(|part| Some(part.split_once("*/")?.1))).collect()
}

/// The text of a `<style>`, without its comments.
pub(super) fn style_sheet(style: Node<'_, '_>) -> String {
    without_comments(
        &style.children().filter(Node::is_text).filter_map(|n| n.text()).collect::<String>(),
    )
}

/// What comes before each block, such as its selectors, and what is in it.
pub(super) fn rules(sheet: &str) -> impl Iterator<Item = (&str, &str)> {
    split(sheet, '}').flat_map(|rule| {
        let (before, block) = rule.split_once('{').unwrap_or((rule, ""));
        // A statement such as @import ends in a semicolon, and has no block.
        let mut heads: Vec<_> = split(before, ';').map(|head| (head.trim(), "")).collect();
        heads.last_mut().into_iter().for_each(|last| last.1 = block);
        heads.into_iter().filter(|(head, _)| !head.is_empty())
    })
}

/// Each property's name and value.
pub(super) fn declarations(block: &str) -> impl Iterator<Item = (&str, &str)> {
    let pairs = split(block, ';').filter_map(|declaration| declaration.split_once(':'));
    pairs.map(|(name, value)| (name.trim(), value.trim()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn brackets_and_quotes_hide_separators() {
        let sheet = without_comments("@import 'a;b'; a,b{x:url(;);y:'}'}/* } */@media x{c{z:1}}");
        let found: Vec<_> = rules(&sheet).collect();
        assert_eq!(
            found,
            [("@import 'a;b'", ""), ("a,b", "x:url(;);y:'}'"), ("@media x", "c{z:1}")]
        );
        assert_eq!(declarations(found[1].1).collect::<Vec<_>>(), [("x", "url(;)"), ("y", "'}'")]);
    }
}
