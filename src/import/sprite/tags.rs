use std::ops::RangeInclusive;

use crate::error::{Error, Result};
use crate::graphics::{Tag, TagDirection};
use crate::import::source::{Limit, Source};

/// A file's tags, gathered within the limits.
#[derive(Default)]
pub(super) struct Tags(pub Vec<Tag>);

impl Tags {
    /// Adds a tag over a span of cels, as Aseprite has them.
    pub fn push_span(
        &mut self,
        name: &str,
        span: RangeInclusive<usize>,
        (direction, repeat): (TagDirection, u32),
        source: &mut Source,
    ) -> Result<()> {
        if span.is_empty() {
            let problem = format!("runs from {} back to {}", span.start(), span.end());
            return Err(Error::damaged(format!("the tag {name:?}"), problem));
        }
        source.spend("the tags", span.end() - span.start() + 1, size_of::<usize>())?;
        self.push(Tag::new(name, span).direction(direction).repeat(repeat), source)
    }

    pub fn push(&mut self, tag: Tag, source: &mut Source) -> Result<()> {
        source.check(Limit::Clips, "the number of tags", self.0.len() + 1)?;
        // A flipbook lays out every repeat, with a cel and a time for each step.
        source.spend("the tags' repeats", tag.cels().len(), 16)?;
        self.0.push(tag);
        Ok(())
    }
}
