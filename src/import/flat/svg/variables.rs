//! CSS's custom properties, which usvg does not know: each `var()` is written out beforehand.

use std::collections::HashMap;
use std::ops::Range;

use roxmltree::{Document, Node};

use super::css;
use super::edits::{edited, escaped};
use crate::error::Result;
use crate::import::source::Source;

/// How deep one variable may refer to another.
const DEEPEST: u32 = 8;

/// The document's text with its variables written out, if it has any. A variable has one value
/// throughout, so a file that gives it several is warned of.
pub(super) fn written_out(document: &Document<'_>, source: &mut Source) -> Result<Option<String>> {
    let is_variable = |node: &Node<'_, '_>| {
        let in_attribute = |one: roxmltree::Attribute<'_, '_>| {
            one.value().contains("var(") || one.name() == "style" && one.value().contains("--")
        };
        node.attributes().any(in_attribute)
            || node.has_tag_name("style") && css::style_sheet(*node).contains("--")
    };
    let nodes: Vec<_> = document.descendants().filter(is_variable).collect();
    if nodes.is_empty() {
        return Ok(None);
    }
    let mut variables = Variables { values: HashMap::new(), source };
    for &node in &nodes {
        variables.define(node.attribute("style").unwrap_or(""));
        if node.has_tag_name("style") {
            let sheet = css::style_sheet(node);
            let rules = css::rules(&sheet).filter(|(head, _)| !head.starts_with('@'));
            rules.for_each(|(_, block)| variables.define(block));
        }
    }
    let mut edits: Vec<(Range<usize>, String)> = Vec::new();
    for node in nodes {
        for attribute in node.attributes() {
            let value = match attribute.name() {
                "style" => variables.block(attribute.value())?,
                _ if attribute.value().contains("var(") => variables.value(attribute.value(), 0)?,
                _ => continue,
            };
            edits.push((attribute.range_value(), escaped(&value)));
        }
        if let Some(inside) = inside(node).filter(|_| node.has_tag_name("style")) {
            let (old, mut sheet) = (css::style_sheet(node), String::new());
            for (head, block) in css::rules(&old) {
                sheet += &match head.starts_with('@') {
                    true => format!("{head}{{}}"),
                    false => format!("{head}{{{}}}", variables.block(block)?),
                };
            }
            edits.push((inside, escaped(&sheet)));
        }
    }
    Ok(Some(edited(document.input_text(), edits)))
}

/// Where an element's content lies in the text.
fn inside(node: Node<'_, '_>) -> Option<Range<usize>> {
    let text = node.document().input_text();
    let tag_end = node.attributes().map(|one| one.range().end).max().unwrap_or(node.range().start);
    let start = tag_end + text[tag_end..].find('>')? + 1;
    Some(start..start + text.get(start..node.range().end)?.rfind("</")?)
}

struct Variables<'a> {
    values: HashMap<String, String>,
    source: &'a mut Source,
}

impl Variables<'_> {
    fn define(&mut self, block: &str) {
        for (name, value) in css::declarations(block).filter(|(name, _)| name.starts_with("--")) {
            if self.values.entry(name.into()).or_insert_with(|| value.into()) != value {
                self.source
                    .warn(format!("the SVG gives {name} several values, and the first is used"));
            }
        }
    }

    /// The declarations that are not variables themselves, with those written out.
    fn block(&mut self, block: &str) -> Result<String> {
        let block = css::without_comments(block);
        let plain = css::declarations(&block).filter(|(name, _)| !name.starts_with("--"));
        plain.map(|(name, value)| Ok(format!("{name}:{};", self.value(value, 0)?))).collect()
    }

    /// A variable that has no value is left as it is, for the audit to report.
    fn value(&mut self, mut rest: &str, depth: u32) -> Result<String> {
        // Each level may multiply the text, and a little is charged for every step.
        self.source.spend("the SVG's variables", rest.len() + 256, 4)?;
        let mut result = String::new();
        while let Some((before, call)) = rest.split_once("var(").filter(|_| depth < DEEPEST) {
            // The call's own bracket is counted, so that an inner one does not end it.
            let whole = css::split(&rest[before.len()..], ')').next().unwrap_or("");
            let arguments = whole.strip_prefix("var(").unwrap_or("");
            let (name, fallback) =
                arguments.split_once(',').map_or((arguments, None), |(a, b)| (a, Some(b)));
            result += before;
            result += &match self.values.get(name.trim()).map(String::as_str).or(fallback) {
                Some(value) => {
                    let value = value.trim().to_owned();
                    self.value(&value, depth + 1)?
                }
                None => format!("var({arguments})"),
            };
            rest = call.get(arguments.len() + 1..).unwrap_or("");
        }
        Ok(result + rest)
    }
}
