//! Measures an SVG before usvg expands it, so that a hostile one is an error and not a crash.

use std::collections::{HashMap, HashSet};

use roxmltree::{Attribute, Document, Node, ParsingOptions};

use crate::draw::{arc_curves, magnitudes};
use crate::error::{Error, Escaped, Result};
use crate::import::Limit;
use crate::import::source::{Format, Source};

/// The most text that entities may stand for. Editors use them for a few namespaces and styles.
const MOST_ENTITY_BYTES: u64 = 64 << 20;
/// The greatest radius, width or height.
const MOST_LENGTH: f64 = 1e9;
/// About what an element takes in memory, by the time it is a node.
const ELEMENT_BYTES: usize = 1024;

pub(super) fn parse<'a>(text: &'a str, source: &mut Source) -> Result<Document<'a>> {
    check_entities(text)?;
    source.spend("the SVG's markup", text.bytes().filter(|&byte| byte == b'<').count(), 128)?;
    let options = ParsingOptions { allow_dtd: true, ..Default::default() };
    let document =
        Document::parse_with_options(text, options).map_err(|error| {
            match Format::of(text.as_bytes()) {
                Format::Svg | Format::Unknown => Error::damaged(
                    "the SVG",
                    format!("is not XML: {}", Escaped(&error.to_string())),
                ),
                other => other.is_not("an SVG"),
            }
        })?;
    let root = document.root_element();
    if root.tag_name().name() != "svg" {
        let found = Escaped(root.tag_name().name());
        return Err(Error::damaged("the document", format!("is <{found}>, not <svg>")));
    }
    Ok(document)
}

/// Charges for all that the document expands to, and gives a bound on how deep that goes.
pub(super) fn measure(document: &Document<'_>, source: &mut Source) -> Result<u64> {
    let root = document.root_element();
    let mut graph = Graph { ids: Ids::of(document), costs: HashMap::new() };
    let mut styled = HashSet::new();
    for node in document.descendants().filter(Node::is_element) {
        check_radii(node)?;
        if node.has_tag_name("style") {
            styled.extend(node.children().filter_map(|n| n.text()).flat_map(urls));
        }
    }
    let mut cost = graph.cost(root)?;
    // A style sheet can attach these to any element, so in the worst case they form one chain.
    let attached = styled.into_iter().filter_map(|id| graph.ids.0.get(id)).flatten();
    let (mut chain, mut markers) = (0, 0);
    for target in attached.filter(|node| !node.tag_name().name().ends_with("Gradient")) {
        chain += graph.costs.get(&target.id()).copied().flatten().map_or(0, |cost| cost.depth);
        markers += u32::from(target.has_tag_name("marker") && has_class(*target));
    }
    cost.depth = cost.depth.saturating_add(chain);
    cost.elements = cost.elements.saturating_mul(1 << markers.min(63));
    source.check(Limit::Depth, "the depth of the SVG's elements", cost.depth)?;
    source.check(Limit::Nodes, "the number of the SVG's elements", cost.elements)?;
    source.spend("the SVG's elements", cost.elements, ELEMENT_BYTES)?;
    source.spend("the SVG's paths", cost.bytes, 32)?;
    Ok(cost.depth)
}

/// Whether a marker holds a path that a style sheet could single out for markers of its own.
fn has_class(marker: Node) -> bool {
    marker.descendants().skip(1).any(|node| node.has_attribute("class"))
}

/// usvg cuts a curve into more pieces the larger it is, so nothing that a radius can be measured
/// against may be absurd.
fn check_radii(node: Node) -> Result<()> {
    for attribute in node.attributes() {
        let (name, value) = (attribute.name(), attribute.value());
        let matters =
            matches!(name, "r" | "rx" | "ry" | "viewBox" | "width" | "height" | "font-size");
        let place = || format!("the SVG's {name}=\"{}\"", Escaped(value));
        if matters && magnitudes(value).any(|size| size > MOST_LENGTH) {
            return Err(Error::damaged(place(), "is absurdly large"));
        }
    }
    Ok(())
}

fn check_entities(text: &str) -> Result<()> {
    let values = text.split("<!ENTITY").skip(1).filter_map(|declaration| {
        let value = &declaration[declaration.find(['"', '\''])?..];
        value[1..].split(&value[..1]).next()
    });
    let (longest, nested) = values.fold((0, false), |(longest, nested), value| {
        (value.len().max(longest), nested || value.contains('&'))
    });
    // The parser lets one reference stand for at most 255 more.
    let each = longest as u64 * if nested { 256 } else { 1 };
    match each.saturating_mul(text.matches('&').count() as u64) > MOST_ENTITY_BYTES {
        true => Err(Error::unsupported("an SVG whose entities expand this far", "write them out")),
        false => Ok(()),
    }
}

/// The ids in each `url(#id)` of a value.
pub(super) fn urls(value: &str) -> impl Iterator<Item = &str> {
    value.split("url(").skip(1).filter_map(|rest| {
        let id = rest.trim_start_matches([' ', '\t', '\n', '"', '\'']).strip_prefix('#')?;
        id.split([')', '"', '\'']).next().map(str::trim_end)
    })
}

/// The ids that one attribute of `node` refers to. A hyperlink draws nothing, and does not count.
pub(super) fn named_by<'a>(
    node: Node<'a, '_>,
    attribute: Attribute<'a, '_>,
) -> impl Iterator<Item = &'a str> + use<'a> {
    let is_link = attribute.name() == "href" && !node.has_tag_name("a");
    urls(attribute.value()).chain(attribute.value().trim().strip_prefix('#').filter(|_| is_link))
}

/// The elements that have each id.
pub(super) struct Ids<'a, 'input>(HashMap<&'a str, Vec<Node<'a, 'input>>>);

impl<'a, 'input> Ids<'a, 'input> {
    pub fn of(document: &'a Document<'input>) -> Self {
        let mut ids = HashMap::<_, Vec<_>>::new();
        for node in document.descendants() {
            if let Some(id) = node.attribute("id") {
                ids.entry(id).or_default().push(node);
            }
        }
        Self(ids)
    }

    /// Of the elements that share an id, usvg takes the first or the last, depending on the kind
    /// of reference.
    pub fn find(&self, id: &str) -> impl Iterator<Item = Node<'a, 'input>> + use<'a, 'input> {
        self.0.get(id).map(|all| [all[0], all[all.len() - 1]]).into_iter().flatten()
    }
}

/// What an element comes to once its references are expanded.
#[derive(Clone, Copy, Default)]
struct Cost {
    depth: u64,
    elements: u64,
    /// Of path data.
    bytes: u64,
    uses_markers: bool,
}

struct Graph<'a, 'input> {
    ids: Ids<'a, 'input>,
    /// `None` while an element's own cost is being worked out.
    costs: HashMap<roxmltree::NodeId, Option<Cost>>,
}

impl<'a, 'input> Graph<'a, 'input> {
    fn references(&self, node: Node<'a, 'input>) -> Vec<Node<'a, 'input>> {
        let ids = node.attributes().flat_map(|attribute| named_by(node, attribute));
        let mut found: Vec<_> = ids.flat_map(|id| self.ids.find(id)).collect();
        found.dedup();
        found
    }

    fn cost(&mut self, root: Node<'a, 'input>) -> Result<Cost> {
        let children = |node: Node<'a, 'input>| node.children().filter(Node::is_element);
        let mut pending = vec![(root, false)];
        let mut cost = Cost::default();
        while let Some((node, is_ready)) = pending.pop() {
            if !is_ready {
                match self.costs.get(&node.id()) {
                    Some(Some(_)) => {}
                    Some(None) => {
                        let id = Escaped(node.attribute("id").unwrap_or(node.tag_name().name()));
                        let place = format!("the SVG's element \"{id}\"");
                        return Err(Error::damaged(place, "refers to itself"));
                    }
                    None => {
                        self.costs.insert(node.id(), None);
                        pending.push((node, true));
                        let needed = children(node).chain(self.references(node));
                        pending.extend(needed.map(|node| (node, false)));
                    }
                }
                continue;
            }
            let known = |node: Node| self.costs[&node.id()].unwrap_or_default();
            let data = node.attribute("d").or(node.attribute("points"));
            let bytes =
                data.map_or(Ok(0), |data| arc_curves(data).map(|n| n + data.len() as u64))?;
            cost = Cost { depth: 1, elements: 1, bytes, uses_markers: false };
            children(node).for_each(|child| cost.add(known(child), 1, 1));
            // Children can inherit a reference, so it starts at the deepest of them.
            let Cost { depth, bytes, .. } = cost;
            for target in self.references(node) {
                let (is_marker, other) = (target.has_tag_name("marker"), known(target));
                if target.tag_name().name().ends_with("Gradient") {
                    cost.add(Cost { depth: other.depth, ..Cost::default() }, depth, 1);
                    continue;
                }
                // A marker repeats at each vertex. That grows fast only if it has markers itself.
                let repeats = if is_marker && other.uses_markers { bytes / 2 + 4 } else { 1 };
                cost.add(other, depth, repeats);
                cost.uses_markers |= is_marker;
            }
            self.costs.insert(node.id(), Some(cost));
        }
        Ok(cost)
    }
}

impl Cost {
    /// Adds `repeats` of `other`, which start `below` levels down.
    fn add(&mut self, other: Self, below: u64, repeats: u64) {
        self.depth = self.depth.max(below.saturating_add(other.depth));
        self.elements = self.elements.saturating_add(other.elements.saturating_mul(repeats));
        self.bytes = self.bytes.saturating_add(other.bytes.saturating_mul(repeats));
        self.uses_markers |= other.uses_markers;
    }
}
