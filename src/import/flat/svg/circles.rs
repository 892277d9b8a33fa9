//! Opens circles of references, as browsers do, so that what remains can be measured and drawn.

use std::collections::HashSet;

use roxmltree::{Attribute, Document, Node};

use super::audit::short;
use super::edits::{edited, escaped};
use super::vet::{Ids, named_by, urls};
use crate::import::source::Source;
use crate::math::IndirectSort;

/// One element's reference to another.
struct Link<'a, 'input> {
    from: Node<'a, 'input>,
    attribute: Attribute<'a, 'input>,
    id: &'a str,
    to: Node<'a, 'input>,
}

impl Link<'_, '_> {
    fn is_href(&self) -> bool {
        self.attribute.name() == "href"
    }
}

/// The document's text without the references that close a circle, if it has any.
pub(super) fn opened(document: &Document<'_>, source: &mut Source) -> Option<String> {
    let ids = Ids::of(document);
    let mut links = Vec::new();
    for from in document.descendants() {
        for attribute in from.attributes() {
            for id in named_by(from, attribute) {
                links.extend(ids.find(id).map(|to| Link { from, attribute, id, to }));
            }
        }
    }
    // Children come after their parents, so a circle of `href`s has one that points backward.
    // A browser draws no `<use>` of a circle, and follows templates until one comes again.
    let groups = components(document, links.iter().filter(|link| link.is_href()));
    let (mut cut, links): (Vec<_>, Vec<_>) = links.into_iter().partition(|link| {
        let closes = link.from.has_tag_name("use") || index(link.to) <= index(link.from);
        link.is_href() && closes && groups[index(link.from)] == groups[index(link.to)]
    });
    // Any other circle goes through a `url()`. An element is drawn without such a clip or paint.
    let groups = components(document, links.iter());
    let is_circular = |link: &Link| groups[index(link.from)] == groups[index(link.to)];
    cut.extend(links.into_iter().filter(|link| !link.is_href() && is_circular(link)));

    cut.indirect_sort_by_key(|link| link.attribute.range().start);
    let mut edits = Vec::new();
    for links in cut.chunk_by(|a, b| a.attribute.range() == b.attribute.range()) {
        let Link { attribute, id, .. } = links[0];
        source.warn(format!("the SVG's #{} refers to itself, and is not repeated", short(id)));
        let ids = links.iter().map(|link| link.id).collect();
        edits.push(match links[0].is_href() {
            true => (attribute.range(), String::new()),
            false => (attribute.range_value(), escaped(&without(attribute.value(), &ids))),
        });
    }
    (!edits.is_empty()).then(|| edited(document.input_text(), edits))
}

/// A value with `none` in place of each `url()` that names one of `ids`.
fn without(value: &str, ids: &HashSet<&str>) -> String {
    let mut parts = value.split("url(");
    let mut result = parts.next().unwrap_or("").to_owned();
    for part in parts {
        let call = format!("url({part}");
        match urls(&call).any(|id| ids.contains(id)) {
            true => result.extend(["none", part.split_once(')').map_or("", |(_, rest)| rest)]),
            false => result += &call,
        }
    }
    result
}

fn index(node: Node<'_, '_>) -> usize {
    node.id().get_usize()
}

/// A number for each node, which two share if each leads to the other through children and links.
/// This is Kosaraju's algorithm, with no recursion, since the document is not yet measured.
fn components<'a, 'input: 'a>(
    document: &Document<'_>,
    links: impl Iterator<Item = &'a Link<'a, 'input>>,
) -> Vec<usize> {
    let count = document.descendants().count();
    let children = document.descendants().filter(Node::is_element);
    let children = children.filter_map(|node| Some((index(node.parent()?), index(node))));
    let (mut forward, mut backward) = (vec![Vec::new(); count], vec![Vec::new(); count]);
    for (from, to) in children.chain(links.map(|link| (index(link.from), index(link.to)))) {
        forward[from].push(to);
        backward[to].push(from);
    }
    // The document's own node comes first, and leads to every element.
    let (mut path, mut finished, mut is_seen) = (vec![0], Vec::new(), vec![false; count]);
    while let Some(&node) = path.last() {
        is_seen[node] = true;
        match forward[node].pop() {
            Some(next) if is_seen[next] => {}
            Some(next) => path.push(next),
            None => finished.extend(path.pop()),
        }
    }
    let mut groups = vec![usize::MAX; count];
    for first in finished.into_iter().rev() {
        let mut pending = vec![first];
        while let Some(node) = pending.pop() {
            if groups[node] == usize::MAX {
                groups[node] = first;
                pending.append(&mut backward[node]);
            }
        }
    }
    groups
}
