//! What a formula is made of, in a notation that ignores how it was spelled and spaced.
//!
//! Each node is written as its name and its arguments, between brackets that no name has. So one
//! formula is a part of another just where its notation occurs in the other's.

use std::ops::Range;
use std::slice::from_mut;

use ratex_parser::ParseNode;
use ratex_types::color::Color;

#[derive(Default)]
pub(super) struct Structure {
    pub notation: String,
    /// Where each tagged node lies in the notation.
    ranges: Vec<Range<usize>>,
    /// Whether it only mends fractions, and tags nothing.
    is_mending: bool,
}

const OPEN: char = '\u{1}';
const CLOSE: char = '\u{2}';
const ARGUMENT: char = '\u{3}';

/// Describes `nodes`, and wraps each that may draw in a colour that stands for it.
pub(super) fn tag(nodes: &mut [ParseNode]) -> Structure {
    let mut structure = Structure::default();
    structure.list(nodes);
    structure
}

/// Puts each fraction in braces, as LaTeX does. RaTeX would set a thin space on either side of it.
pub(super) fn brace_fractions(nodes: &mut [ParseNode]) {
    Structure { is_mending: true, ..Structure::default() }.list(nodes);
}

impl Structure {
    /// The node that this colour stands for.
    pub fn source_of(&self, color: Color) -> Option<&Range<usize>> {
        let [r, g, b, a] = [color.r, color.g, color.b, color.a].map(|x| (x * 255.0).round() as u8);
        self.ranges.get(u32::from_be_bytes([0, r, g, b]) as usize).filter(|_| a == 1)
    }

    fn list(&mut self, nodes: &mut [ParseNode]) {
        for node in nodes {
            let Some(range) = self.node(node) else { continue };
            if self.is_mending && !matches!(node, ParseNode::GenFrac { .. }) {
                continue;
            }
            let (mode, color) = (node.mode(), format!("#{:06x}01", self.ranges.len()));
            let body = vec![std::mem::replace(node, ParseNode::Internal { mode, loc: None })];
            *node = match self.is_mending {
                true => ParseNode::OrdGroup { mode, body, semisimple: None, loc: None },
                false => ParseNode::Color { mode, color, body, loc: None },
            };
            self.ranges.push(range);
        }
    }

    /// Writes a node. If it may draw anything itself, returns what that stands for.
    fn node(&mut self, node: &mut ParseNode) -> Option<Range<usize>> {
        use ParseNode::*;
        let (start, kind) = (self.notation.len(), node.type_name());
        match node {
            Kern { .. }
            | SpacingNode { .. }
            | Cr { .. }
            | Internal { .. }
            | Phantom { .. }
            | VPhantom { .. } => return None,
            OrdGroup { body, .. }
            | Color { body, .. }
            | Styling { body, .. }
            | Sizing { body, .. }
            | MClass { body, .. }
            | HBox { body, .. }
            | Href { body, .. }
            | Html { body, .. }
            | HtmlMathMl { html: body, .. } => {
                self.list(body);
                return None;
            }
            // A colour round the base alone would move an operator's limits, so it goes round all.
            SupSub { base, sup, sub, .. } => {
                let own = base.as_deref_mut().and_then(|base| self.node(base));
                for (name, script) in [("_", sub), ("^", sup)] {
                    if let Some(script) = script {
                        self.write(name, [from_mut(&mut **script)]);
                    }
                }
                return own;
            }
            LeftRight { body, left, right, .. } => {
                self.write(left, []);
                self.list(body);
                self.write(right, []);
            }
            Atom { text, .. }
            | MathOrd { text, .. }
            | TextOrd { text, .. }
            | OpToken { text, .. }
            | AccentToken { text, .. }
            | DelimSizing { delim: text, .. }
            | Middle { delim: text, .. }
            | Verb { body: text, .. } => self.write(text, []),
            GenFrac { numer, denom, has_bar_line, .. } => {
                self.write(
                    if *has_bar_line { kind } else { "atop" },
                    [from_mut(&mut **numer), from_mut(&mut **denom)],
                );
            }
            Sqrt { body, index: other, .. } | XArrow { body, below: other, .. } => {
                self.write(
                    kind,
                    [Some(&mut **body), other.as_deref_mut()].into_iter().flatten().map(from_mut),
                );
            }
            Accent { label, base: body, .. }
            | AccentUnder { label, base: body, .. }
            | HorizBrace { label, base: body, .. }
            | Enclose { label, body, .. }
            | Font { font: label, body, .. } => self.write(label, [from_mut(&mut **body)]),
            Overline { body, .. }
            | Underline { body, .. }
            | Smash { body, .. }
            | Lap { body, .. }
            | RaiseBox { body, .. }
            | VCenter { body, .. } => self.write(kind, [from_mut(&mut **body)]),
            Op { name, body, .. } => {
                self.write(name.as_deref().unwrap_or(kind), body.as_deref_mut())
            }
            OperatorName { body, .. } | Text { body, .. } | Pmb { body, .. } | Tag { body, .. } => {
                self.write(kind, [&mut body[..]])
            }
            Array { body, .. } => self.write(kind, body.iter_mut().flatten().map(from_mut)),
            _ => self.write(kind, []),
        }
        Some(start..self.notation.len())
    }

    fn write<'a>(&mut self, name: &str, arguments: impl IntoIterator<Item = &'a mut [ParseNode]>) {
        self.notation.push(OPEN);
        self.notation.push_str(name);
        for argument in arguments {
            self.notation.push(ARGUMENT);
            self.list(argument);
        }
        self.notation.push(CLOSE);
    }
}
