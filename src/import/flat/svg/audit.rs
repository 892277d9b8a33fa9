//! Names whatever a browser would draw and usvg passes over: elements, properties, values and rules.

use std::collections::HashSet;
use std::str::FromStr;

use roxmltree::{Document, Node};

use super::css;
use super::markers::has_corner_of_no_direction;
use super::vet::urls;
use crate::import::source::Source;

const SVG: &str = "http://www.w3.org/2000/svg";

/// Properties and attributes that usvg does not read. A final dash stands for any ending.
const UNREAD: &[&str] = &[
    "-webkit-mask",
    "-webkit-mask-",
    "-webkit-transform",
    "all",
    "animation",
    "animation-name",
    "backdrop-filter",
    "background",
    "background-image",
    "border",
    "border-radius",
    "box-shadow",
    "clip",
    "mask-border",
    "mask-border-",
    "mask-image",
    "mask-mode",
    "offset-path",
    "outline",
    "padding",
    "pathLength",
    "perspective",
    "transform-box",
    "vector-effect",
    "zoom",
];
/// The same, of those that change only text.
const UNREAD_OF_TEXT: &[&str] = &[
    "direction",
    "font-feature-settings",
    "font-size-adjust",
    "font-variant-",
    "inline-size",
    "shape-inside",
    "side",
    "text-decoration-",
    "text-orientation",
    "text-shadow",
    "text-transform",
    "unicode-bidi",
    "white-space",
];
/// Those that it reads only as attributes, or not at all as properties.
const UNREAD_IN_CSS: &[&str] = &[
    "cx",
    "cy",
    "d",
    "height",
    "r",
    "rotate",
    "rx",
    "ry",
    "scale",
    "translate",
    "width",
    "x",
    "y",
];
/// Values that ask for nothing. Editors write them for every property that they know.
const NEUTRAL: &[&str] = &[
    "",
    "#000000",
    "0",
    "0px",
    "auto",
    "inherit",
    "initial",
    "left",
    "ltr",
    "mixed",
    "new",
    "none",
    "normal",
    "solid",
    "transparent",
    "unset",
    "view-box",
];
const PAINTS: &[&str] = &["fill", "stroke"];
const COLORS: &[&str] = &["background-color", "color", "flood-color", "stop-color"];
const LENGTHS: &[&str] = &[
    "cx",
    "cy",
    "fill-opacity",
    "fx",
    "fy",
    "height",
    "offset",
    "opacity",
    "r",
    "rx",
    "ry",
    "stop-opacity",
    "stroke-dasharray",
    "stroke-dashoffset",
    "stroke-opacity",
    "stroke-width",
    "width",
    "x",
    "x1",
    "x2",
    "y",
    "y1",
    "y2",
];
const LINKS: &[&str] = &["clip-path", "marker", "marker-end", "marker-mid", "marker-start", "mask"];

pub(super) fn audit(document: &Document<'_>, source: &mut Source) {
    let has_text = document.descendants().any(|node| node.has_tag_name("text"));
    let has_dashes = document.input_text().contains("stroke-dasharray");
    let ids = document.descendants().filter_map(|node| node.attribute("id")).collect();
    let turns = |node: Node| node.attribute("orient").is_some_and(|to| to.starts_with("auto"));
    let has_turning_marker = document.descendants().any(turns);
    let mut audit = Audit { source, ids, has_text, has_dashes };
    audit.size(document.root_element());
    if has_turning_marker {
        audit.markers(document);
    }
    for node in document.descendants() {
        if node.pi().is_some_and(|instruction| instruction.target == "xml-stylesheet") {
            audit.source.warn("the SVG's linked style sheet is not read; paste it into a <style>");
        }
        if node.is_element() && matches!(node.tag_name().namespace(), None | Some(SVG)) {
            audit.element(node);
        }
    }
}

struct Audit<'a> {
    source: &'a mut Source,
    ids: HashSet<&'a str>,
    has_text: bool,
    has_dashes: bool,
}

impl Audit<'_> {
    /// A browser gives such a drawing the size of its window, or 300 by 150 pixels.
    fn size(&mut self, root: Node<'_, '_>) {
        let is_fixed = |side| {
            let length =
                root.attribute(side).and_then(|side| svgtypes::Length::from_str(side.trim()).ok());
            length.is_some_and(|length| length.unit != svgtypes::LengthUnit::Percent)
        };
        if !(root.has_attribute("viewBox") || is_fixed("width") && is_fixed("height")) {
            self.source
                .warn("the SVG has no size, and is fitted to what it draws; give it a viewBox");
        }
    }

    fn markers(&mut self, document: &Document<'_>) {
        let in_sheet =
            |node: Node| node.has_tag_name("style") && css::style_sheet(node).contains("marker");
        let in_attribute = |node: Node| {
            node.attributes().any(|one| {
                one.name().starts_with("marker")
                    || one.name() == "style" && one.value().contains("marker")
            })
        };
        // Children inherit markers, and come after their parents.
        let (is_any_marked, mut marked) = (document.descendants().any(in_sheet), HashSet::new());
        for node in document.descendants() {
            let inherits = node.parent().is_some_and(|parent| marked.contains(&parent.id()));
            if is_any_marked || inherits || !node.has_tag_name("marker") && in_attribute(node) {
                marked.insert(node.id());
                if has_corner_of_no_direction(node) {
                    return self.source.warn(
                        "a marker of the SVG is on a corner that has no direction, and may point another way in a browser",
                    );
                }
            }
        }
    }

    fn element(&mut self, node: Node<'_, '_>) {
        let (name, is_root) = (node.tag_name().name(), node.parent_element().is_none());
        let link = node.attributes().find(|one| one.name() == "href").map(|one| one.value().trim());
        match name {
            "style" => self.sheet(&css::style_sheet(node)),
            "animate" | "animateTransform" | "animateMotion" | "animateColor" | "set" => {
                self.source.warn("the SVG's own animations are not played");
            }
            // Illustrator keeps its own data in one that no viewer chooses.
            "foreignObject" if node.has_attribute("requiredExtensions") => {}
            "foreignObject" | "flowRoot" | "hatch" | "meshgradient" | "meshGradient"
            | "solidcolor" | "solidColor" | "textArea" | "video" => {
                self.source.warn(format!("the SVG's <{name}> is not drawn"));
            }
            "script" => self.source.warn("the SVG's scripts are not run"),
            "text" if cfg!(not(feature = "text")) => {
                self.source
                    .warn("the SVG's text is not drawn: build Kinora with its `text` feature");
            }
            "filter" if link.is_some() => {
                self.source.warn("the SVG's <filter> has an href, which Chromium does not follow");
            }
            "a" | "feImage" | "image" => {}
            _ if link.is_some_and(|link| !link.starts_with('#')) => {
                self.source
                    .warn(format!("the SVG's <{name}> refers to another file, which is not read"));
            }
            _ => link.into_iter().for_each(|link| self.reference(&link[1..])),
        }
        for attribute in node.attributes().filter(|one| one.namespace().is_none()) {
            match attribute.name() {
                "style" => self.block(&css::without_comments(attribute.value()), is_root),
                // It is a property only in CSS.
                "font" if self.has_text => self.ignored("font", attribute.value()),
                name => self.property(name, attribute.value().trim()),
            }
        }
    }

    fn sheet(&mut self, sheet: &str) {
        for (head, block) in css::rules(sheet) {
            match head
                .strip_prefix('@')
                .map(|rule| rule.split([' ', '(', '"', '\'']).next().unwrap_or(""))
            {
                Some("charset" | "namespace") => {}
                Some("keyframes" | "-webkit-keyframes") => {
                    self.source.warn("the SVG's own animations are not played")
                }
                Some(rule) => self.source.warn(format!("the SVG's @{rule} rules are ignored")),
                None if block.trim().is_empty() => {}
                None => {
                    let unread = css::split(head, ',')
                        .map(str::trim)
                        .find(|one| simplecss::Selector::parse(one).is_none());
                    if let Some(selector) = unread {
                        self.source
                            .warn(format!("the SVG's selector {} is ignored", short(selector)));
                    }
                    self.block(block, head == "svg");
                }
            }
        }
    }

    /// `is_root` says that it styles the outermost element, whose size is the viewer's to choose.
    fn block(&mut self, block: &str, is_root: bool) {
        let read = simplecss::DeclarationTokenizer::from(block).count();
        for (index, (name, value)) in css::declarations(block).enumerate() {
            let value = value.trim_end_matches("!important").trim();
            let lower = name.to_ascii_lowercase();
            let is_drawn =
                [PAINTS, COLORS, LENGTHS, LINKS].iter().any(|list| list.contains(&&*lower));
            // usvg reads nothing after a declaration that it cannot parse.
            let is_missed = is_drawn && (index >= read || lower != name);
            match name {
                "width" | "height" if is_root => {}
                _ if is_missed || UNREAD_IN_CSS.contains(&name) && !NEUTRAL.contains(&value) => {
                    self.ignored(name, value)
                }
                _ => self.property(name, value),
            }
        }
    }

    /// Viewers differ in what they draw of an element whose reference leads nowhere.
    fn reference(&mut self, id: &str) {
        if !self.ids.contains(id) {
            self.source.warn(format!("the SVG refers to #{}, which it lacks", short(id)));
        }
    }

    fn property(&mut self, name: &str, value: &str) {
        urls(value).for_each(|id| self.reference(id));
        let is_among = |list: &[&str]| {
            list.iter()
                .any(|known| *known == name || known.ends_with('-') && name.starts_with(known))
        };
        let is_unread = is_among(UNREAD) && (name != "pathLength" || self.has_dashes)
            || self.has_text && is_among(UNREAD_OF_TEXT);
        if if is_unread { !NEUTRAL.contains(&value) } else { !is_understood(name, value) } {
            self.ignored(name, value);
        }
    }

    fn ignored(&mut self, name: &str, value: &str) {
        self.source.warn(format!("the SVG's {}: {} is ignored", short(name), short(value)));
    }
}

/// Whether usvg's own parser for this property takes the value.
fn is_understood(name: &str, value: &str) -> bool {
    let is_local = |value: &str| svgtypes::FuncIRI::from_str(value).is_ok();
    match name {
        _ if value == "inherit" || value.is_empty() => true,
        _ if PAINTS.contains(&name) => svgtypes::Paint::from_str(value).is_ok(),
        _ if COLORS.contains(&name) => {
            value == "currentColor" || svgtypes::Color::from_str(value).is_ok()
        }
        _ if matches!(value, "none" | "auto") => true,
        _ if LENGTHS.contains(&name) => {
            svgtypes::LengthListParser::from(value).all(|one| one.is_ok())
        }
        _ if LINKS.contains(&name) => is_local(value),
        "transform" | "gradientTransform" | "patternTransform" => {
            svgtypes::Transform::from_str(value).is_ok()
        }
        "transform-origin" => svgtypes::TransformOrigin::from_str(value).is_ok(),
        "filter" => svgtypes::FilterValueListParser::from(value).all(|one| one.is_ok()),
        "font-size" => {
            value.chars().all(|c| c.is_alphabetic() || c == '-')
                || svgtypes::Length::from_str(value).is_ok()
        }
        "stroke-linejoin" => matches!(value, "miter" | "round" | "bevel"),
        "mix-blend-mode" => !value.starts_with("plus-"),
        _ => !value.contains("var(--"),
    }
}

pub(super) fn short(text: &str) -> String {
    let kept: String = text.chars().take(40).collect();
    if kept.len() < text.len() { kept + "…" } else { kept }
}
