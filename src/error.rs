//! The crate's one error type, and warnings.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The result of anything in Kinora that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong. Each message is a sentence that names the culprit.
///
/// `Debug` prints the same sentence, so an error returned from `main` reads well.
///
/// ```
/// use kinora::prelude::*;
///
/// let mut stage = Stage::new();
/// stage.add(Circle::new(f32::NAN));
/// assert!(matches!(Engine::new(stage), Err(kinora::Error::Invalid { .. })));
/// ```
#[derive(Clone, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A value that makes no sense: NaN, a negative duration, unordered keys.
    #[error("{what} {problem}")]
    #[non_exhaustive]
    Invalid {
        /// The value at fault.
        what: String,
        /// What is wrong with it.
        problem: String,
    },
    /// A handle whose node, layer or animation is gone.
    #[error("{what} no longer exists: it was removed or rewound away")]
    #[non_exhaustive]
    Stale {
        /// What the handle stood for.
        what: String,
    },
    /// A clip, joint, camera or the like that does not exist.
    #[error("there is no {kind} \"{}\"; {}", Escaped(name), Choices(known))]
    #[non_exhaustive]
    UnknownName {
        /// What was looked for, such as "clip".
        kind: &'static str,
        /// The name that was asked for.
        name: String,
        /// The names that exist.
        known: Vec<String>,
    },
    /// An index beyond the end of its list.
    #[error("{what} is {index}, which is out of range: there are {count}")]
    #[non_exhaustive]
    OutOfRange {
        /// The index at fault.
        what: String,
        /// Its value.
        index: u64,
        /// How many items there are.
        count: u64,
    },
    /// A composite that cannot hold its child, such as the reverse of an endless animation.
    #[error("{composite} needs {needs}")]
    #[non_exhaustive]
    Composition {
        /// The composite at fault.
        composite: &'static str,
        /// What it asks of its child.
        needs: &'static str,
    },
    /// A frame that the engine's history no longer reaches.
    #[error("frame {frame} is out of reach: history goes back to frame {earliest}")]
    #[non_exhaustive]
    Forgotten {
        /// The frame that was asked for.
        frame: u64,
        /// The earliest frame that can be reached.
        earliest: u64,
    },
    /// Data that breaks the rules of its format.
    #[error("{place} {problem}")]
    #[non_exhaustive]
    Damaged {
        /// The place in the data, such as `accessors[3].count`.
        place: String,
        /// What is wrong there.
        problem: String,
    },
    /// Something valid that Kinora does not do, or refuses to do.
    #[error("{what} is not supported; {remedy}")]
    #[non_exhaustive]
    Unsupported {
        /// What was asked for.
        what: String,
        /// What to do instead.
        remedy: String,
    },
    /// Input or output larger than a limit allows.
    #[error("{what} is {found}, over the limit of {limit}; raise it with {flag}")]
    #[non_exhaustive]
    Limit {
        /// What was counted.
        what: String,
        /// How many there are.
        found: u64,
        /// How many are allowed.
        limit: u64,
        /// The command-line flag that raises the limit.
        flag: &'static str,
    },
    /// A failure to read or write.
    #[error("cannot {action} {}: {source}", Escaped(&path.to_string_lossy()))]
    #[non_exhaustive]
    Io {
        /// What was tried, such as "read".
        action: &'static str,
        /// The file.
        path: PathBuf,
        /// The system's error.
        source: Arc<std::io::Error>,
    },
    /// An error in a file's content. [`Error::cause`] looks through it.
    #[error("{}: {source}", Escaped(&path.to_string_lossy()))]
    #[non_exhaustive]
    InFile {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        source: Box<Error>,
    },
    /// There is no display on which to open a window.
    #[error("cannot open a window: {0}")]
    NoDisplay(String),
    /// The graphics driver refused something.
    #[error("the graphics driver failed: {0}")]
    Gpu(String),
    /// An encoder is missing or failed.
    #[error("{0}")]
    Encoder(String),
    /// A user's object panicked during export.
    #[error("an object panicked: {0}")]
    Panicked(String),
    /// A warning, in a run where warnings are errors.
    #[error("{0} (warnings are errors under --strict)")]
    Strict(Warning),
    /// Command-line arguments that do not fit together.
    #[error("{0}")]
    Usage(String),
    /// The run was stopped from outside.
    #[error("interrupted")]
    Interrupted,
}

impl Error {
    /// An [`Error::Invalid`], read as one sentence: `invalid("the radius", "is negative")`.
    pub fn invalid(what: impl Into<String>, problem: impl Into<String>) -> Self {
        Self::Invalid { what: what.into(), problem: problem.into() }
    }

    /// An [`Error::UnknownName`] that lists the `known` names.
    pub fn unknown_name(
        kind: &'static str,
        name: impl Into<String>,
        known: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        // Through `dyn`, one copy of `collect` serves every caller.
        let known: &mut dyn Iterator<Item = String> = &mut known.into_iter().map(Into::into);
        Self::UnknownName { kind, name: name.into(), known: known.collect() }
    }

    /// An [`Error::OutOfRange`].
    pub fn out_of_range(what: impl Into<String>, index: u64, count: u64) -> Self {
        Self::OutOfRange { what: what.into(), index, count }
    }

    /// An [`Error::Damaged`], read as one sentence.
    pub fn damaged(place: impl Into<String>, problem: impl Into<String>) -> Self {
        Self::Damaged { place: place.into(), problem: problem.into() }
    }

    /// An [`Error::Unsupported`].
    pub fn unsupported(what: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self::Unsupported { what: what.into(), remedy: remedy.into() }
    }

    /// An [`Error::Io`].
    pub fn io(action: &'static str, path: impl AsRef<Path>, source: std::io::Error) -> Self {
        Self::Io { action, path: path.as_ref().to_owned(), source: Arc::new(source) }
    }

    /// Names the file in which this error lies, unless the error already names it.
    #[must_use]
    pub fn in_file(self, file: impl AsRef<Path>) -> Self {
        match &self {
            Self::Io { path, .. } | Self::InFile { path, .. } if path == file.as_ref() => self,
            Self::Interrupted | Self::Usage(_) => self,
            _ => Self::InFile { path: file.as_ref().to_owned(), source: Box::new(self) },
        }
    }

    /// The error itself, without the [`Error::InFile`] around it.
    pub fn cause(&self) -> &Self {
        match self {
            Self::InFile { source, .. } => source.cause(),
            other => other,
        }
    }
}

#[cfg(all(target_arch = "wasm32", target_os = "unknown"))]
pub(crate) mod last_words;

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        #[cfg(all(target_arch = "wasm32", target_os = "unknown"))]
        last_words::keep(self);
        Display::fmt(self, f)
    }
}

/// A type's name without its path or its parameters.
pub(crate) fn short_type_name<T>() -> &'static str {
    fn shorten(name: &str) -> &str {
        name.split('<').next().and_then(|path| path.rsplit("::").next()).unwrap_or(name)
    }
    shorten(std::any::type_name::<T>())
}

/// Fails unless every one of `values` is finite.
pub(crate) fn ensure_finite(what: &str, values: &[f32]) -> Result<()> {
    match values.iter().find(|value| !value.is_finite()) {
        Some(value) => Err(Error::invalid(what, format!("is not finite ({value})"))),
        None => Ok(()),
    }
}

/// Fails unless `value` is finite and at least zero.
pub(crate) fn ensure_size(what: &str, value: f32) -> Result<()> {
    ensure_finite(what, &[value])?;
    if value < 0.0 { Err(Error::invalid(what, format!("is negative ({value})"))) } else { Ok(()) }
}

/// A flaw that did not stop the work, such as a missing texture or glyph.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Warning(String);

impl Warning {
    /// A warning with this message.
    pub fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }
}

impl Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Escaped(&self.0).fmt(f)
    }
}

/// Shows text from a file with its control characters escaped, so that it cannot drive a terminal.
pub(crate) struct Escaped<'a>(pub &'a str);

impl Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|c| match c.is_control() {
            true => c.escape_default().fmt(f),
            false => fmt::Write::write_char(f, c),
        })
    }
}

struct Choices<'a>(&'a [String]);

impl Display for Choices<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 200;
        if self.0.is_empty() {
            return f.write_str("there are none");
        }
        for (index, name) in self.0.iter().take(SHOWN).enumerate() {
            write!(f, "{}{}", if index == 0 { "choose from " } else { ", " }, Escaped(name))?;
        }
        match self.0.len().saturating_sub(SHOWN) {
            0 => Ok(()),
            more => write!(f, " and {more} more"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unknown_name_lists_the_right_ones_with_control_characters_escaped() {
        let error = Error::unknown_name("clip", "Jog", ["Run", "W\u{1b}alk"]).in_file("fox.glb");
        assert_eq!(
            error.to_string(),
            "fox.glb: there is no clip \"Jog\"; choose from Run, W\\u{1b}alk"
        );
        assert!(matches!(error.cause(), Error::UnknownName { .. }));
    }

    #[test]
    fn a_file_is_named_once() {
        let error = Error::damaged("the header", "is cut short").in_file("a").in_file("a");
        assert_eq!(error.to_string(), "a: the header is cut short");
    }
}
