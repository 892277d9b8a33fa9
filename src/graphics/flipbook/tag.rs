use crate::error::{Error, Escaped, Result};

/// The order in which a [`Tag`] shows its cels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TagDirection {
    /// 0, 1, 2.
    #[default]
    Forward,
    /// 2, 1, 0.
    Reverse,
    /// 0, 1, 2, 1.
    PingPong,
    /// 2, 1, 0, 1.
    PingPongReverse,
}

/// A named run of cels, such as "walk".
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Tag {
    name: String,
    cels: Vec<usize>,
    direction: TagDirection,
    repeat: u32,
}

impl Tag {
    /// A tag that shows these cels once, in this order: `Tag::new("walk", 2..=5)`.
    pub fn new(name: impl Into<String>, cels: impl IntoIterator<Item = usize>) -> Self {
        let cels = cels.into_iter().collect();
        Self { name: name.into(), cels, direction: TagDirection::Forward, repeat: 0 }
    }

    /// In this direction.
    pub fn direction(self, direction: TagDirection) -> Self {
        Self { direction, ..self }
    }

    /// Played this many times, each leg of a ping-pong counting once: two legs are 0, 1, 2, 1, 0.
    ///
    /// Zero, the default, is one cycle that loops without a seam.
    pub fn repeat(self, repeat: u32) -> Self {
        Self { repeat, ..self }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The cels of one pass in the order of showing, with the direction and the repeats applied.
    pub fn cels(&self) -> impl ExactSizeIterator<Item = usize> + '_ {
        let last = self.cels.len().saturating_sub(1);
        let backward =
            matches!(self.direction, TagDirection::Reverse | TagDirection::PingPongReverse);
        let bounces =
            matches!(self.direction, TagDirection::PingPong | TagDirection::PingPongReverse);
        let period = if bounces && last > 0 { 2 * last } else { self.cels.len() };
        let steps = match self.repeat as usize {
            0 => period,
            legs if bounces && last > 0 => legs.saturating_mul(last).saturating_add(1),
            passes => passes.saturating_mul(period),
        };
        (0..steps).map(move |step| {
            let phase = step % period;
            let along = if phase > last { period - phase } else { phase };
            self.cels[if backward { last - along } else { along }]
        })
    }

    pub(crate) fn check(&self, cel_count: usize) -> Result<()> {
        let what = || format!("the tag \"{}\"", Escaped(&self.name));
        match self.cels.iter().max() {
            None => Err(Error::invalid(what(), "has no cels")),
            Some(&cel) if cel >= cel_count => {
                let what = format!("a cel of {}", what());
                Err(Error::out_of_range(what, cel as u64, cel_count as u64))
            }
            Some(_) => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::TagDirection::*;
    use super::*;

    #[test]
    fn directions_and_repeats_order_the_cels() {
        let cases: [(_, _, _, &[usize]); 10] = [
            (2..5, Forward, 0, &[2, 3, 4]),
            (2..4, Reverse, 2, &[3, 2, 3, 2]),
            (0..3, PingPong, 0, &[0, 1, 2, 1]),
            (0..3, PingPong, 1, &[0, 1, 2]),
            (0..3, PingPong, 3, &[0, 1, 2, 1, 0, 1, 2]),
            (0..3, PingPongReverse, 0, &[2, 1, 0, 1]),
            (0..3, PingPongReverse, 2, &[2, 1, 0, 1, 2]),
            (0..2, PingPong, 0, &[0, 1]),
            (7..8, PingPong, 0, &[7]),
            (7..8, PingPongReverse, 2, &[7, 7]),
        ];
        for (cels, direction, repeat, expected) in cases {
            let tag = Tag::new("", cels).direction(direction).repeat(repeat);
            assert_eq!(tag.cels().collect::<Vec<_>>(), expected, "{tag:?}");
        }
    }

    #[test]
    fn a_tag_needs_cels_that_exist() {
        assert!(Tag::new("a", 0..3).check(3).is_ok());
        assert!(Tag::new("a", 0..4).check(3).is_err());
        assert!(Tag::new("a", 0..0).check(3).is_err());
    }
}
