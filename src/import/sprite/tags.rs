use std::ops::RangeInclusive;

use crate::error::Result;
use crate::graphics::{Tag, TagDirection};
use crate::import::source::{Limit, Source};

/// A file's tags, gathered within the limits.
#[derive(Default)]
pub(super) struct Tags(pub Vec<Tag>);

impl Tags {
    /// Adds a tag over a span of a sprite's `count` cels, as Aseprite has them. Its editor leaves
    /// tags that reach past the last frame, and its sheets list tags whose frames they lack.
    pub fn push_span(
        &mut self,
        name: &str,
        (span, count): (RangeInclusive<usize>, usize),
        (direction, repeat): (TagDirection, u32),
        source: &mut Source,
    ) -> Result<()> {
        let (from, to) = span.into_inner();
        let kept = from..to.saturating_add(1).min(count);
        if to >= count || kept.is_empty() {
            let outcome = if kept.is_empty() { "is left out" } else { "is cut short" };
            source.warn(format!(
                "the tag \"{name}\" covers frames {from} to {to} of {count}, and {outcome}"
            ));
        }
        if kept.is_empty() {
            return Ok(());
        }
        source.spend("the tags", kept.len(), size_of::<usize>())?;
        self.push(Tag::new(name, kept).direction(direction).repeat(repeat), source)
    }

    pub fn push(&mut self, tag: Tag, source: &mut Source) -> Result<()> {
        source.check(Limit::Clips, "the number of tags", self.0.len() + 1)?;
        // A flipbook lays out every repeat, with a cel and a time for each step.
        source.spend("the tags' repeats", tag.cels().len(), 16)?;
        self.0.push(tag);
        Ok(())
    }
}
