//! Output names made from a template.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};

const FIELDS: [&str; 4] = ["{name}", "{ext}", "{path}", "{clip}"];

/// An output's name, in which `{name}`, `{ext}`, `{path}` and `{clip}` are filled in.
pub(super) struct Template(PathBuf);

impl Template {
    /// Fails unless each of several `files` or `clips` would get a name of its own.
    pub fn new(path: PathBuf, files: bool, clips: bool) -> Result<Self> {
        let template = Self(path);
        let lacking = if files && !template.has("{name}") && !template.has("{path}") {
            "several files need {name} or {path} in the output, as in -o 'previews/{name}.gif'"
        } else if clips && !template.has("{clip}") {
            "--all-clips needs {clip} in the output, as in -o '{name}-{clip}.gif'"
        } else {
            return Ok(template);
        };
        Err(Error::Usage(lacking.into()))
    }

    fn has(&self, field: &str) -> bool {
        self.0.to_str().is_some_and(|text| text.contains(field))
    }

    /// Whether there is anything to fill in.
    pub fn has_fields(&self) -> bool {
        FIELDS.iter().any(|field| self.has(field))
    }

    /// The name for a clip of the file at `relative` within the folder that was given.
    pub fn fill(&self, relative: &Path, clip: &str) -> PathBuf {
        let Some(mut rest) = self.0.to_str() else { return self.0.clone() };
        let part =
            |text: Option<&std::ffi::OsStr>| safe(&text.unwrap_or_default().to_string_lossy());
        let path: Vec<_> =
            relative.with_extension("").iter().map(|name| part(Some(name))).collect();
        let values =
            [part(relative.file_stem()), part(relative.extension()), path.join("/"), safe(clip)];
        let mut name = String::new();
        while let Some(first) = rest.chars().next() {
            let field = FIELDS.iter().position(|field| rest.starts_with(field));
            let length = field.map_or(first.len_utf8(), |field| FIELDS[field].len());
            name += field.map_or(&rest[..length], |field| &values[field]);
            rest = &rest[length..];
        }
        name.into()
    }
}

/// A name from a file as part of a path: it cannot lead to another folder, or number frames.
pub(super) fn safe(name: &str) -> String {
    let is_dots = name.chars().all(|c| c == '.');
    let is_safe = |c: char| !(is_dots || c.is_control() || r#"/\:*?"<>|%"#.contains(c));
    name.chars().take(120).map(|c| if is_safe(c) { c } else { '_' }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_are_filled_once_and_cannot_leave_the_folder() {
        let template =
            Template::new("o/{path}/{clip}/{name}.{ext}.gif".into(), true, true).unwrap();
        let fill = |clip| template.fill(Path::new("a/{clip}.glb"), clip);
        assert_eq!(fill("Rig|../%d"), Path::new("o/a/{clip}/Rig_..__d/{clip}.glb.gif"));
        assert_eq!(fill(".."), Path::new("o/a/{clip}/__/{clip}.glb.gif"));
    }

    #[test]
    fn a_batch_needs_names_that_differ() {
        assert!(Template::new("{clip}.gif".into(), true, false).is_err());
        assert!(Template::new("{name}.gif".into(), false, true).is_err());
    }
}
