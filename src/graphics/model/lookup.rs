use std::fmt;

use crate::error::{Error, Result};

/// One of a model's clips, nodes, cameras or scenes: a `&str`, a `String` or a `usize`.
///
/// Of several with one name, the first is meant. Digits that are no name count as an index.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NameOrIndex(Choice);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Choice {
    Name(Box<str>),
    Index(usize),
}

impl NameOrIndex {
    /// The index that this stands for among `names`, which are those of things of this `kind`.
    pub(crate) fn find<'a>(
        &self,
        kind: &'static str,
        names: impl ExactSizeIterator<Item = Option<&'a str>> + Clone,
    ) -> Result<usize> {
        let index = match &self.0 {
            Choice::Index(index) => Some(*index),
            Choice::Name(wanted) => {
                names.clone().position(|name| name == Some(wanted)).or_else(|| wanted.parse().ok())
            }
        };
        index.filter(|&index| index < names.len()).ok_or_else(|| self.miss(kind, &mut { names }))
    }

    fn miss(&self, kind: &'static str, names: &mut dyn Iterator<Item = Option<&str>>) -> Error {
        let label = |(index, name): (usize, Option<&str>)| {
            name.map_or_else(|| index.to_string(), str::to_owned)
        };
        Error::unknown_name(kind, self.to_string(), names.enumerate().map(label))
    }
}

impl fmt::Display for NameOrIndex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Choice::Name(name) => name.fmt(f),
            Choice::Index(index) => index.fmt(f),
        }
    }
}

impl From<&str> for NameOrIndex {
    fn from(name: &str) -> Self {
        Self(Choice::Name(name.into()))
    }
}

impl From<&String> for NameOrIndex {
    fn from(name: &String) -> Self {
        name.as_str().into()
    }
}

impl From<String> for NameOrIndex {
    fn from(name: String) -> Self {
        Self(Choice::Name(name.into()))
    }
}

impl From<usize> for NameOrIndex {
    fn from(index: usize) -> Self {
        Self(Choice::Index(index))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn find(which: impl Into<NameOrIndex>) -> Result<usize> {
        which.into().find("clip", [Some("Run"), None, Some("0")].into_iter())
    }

    #[test]
    fn a_name_wins_over_an_index() {
        assert_eq!([find("Run"), find("0"), find("1"), find(0)].map(Result::unwrap), [0, 2, 1, 0]);
    }

    #[test]
    fn a_miss_lists_the_choices() {
        let message = find(3).unwrap_err().to_string();
        assert_eq!(message, "there is no clip \"3\"; choose from Run, 1, 0");
    }
}
