//! Output names made from a template.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::export::Format;

const FIELDS: [&str; 4] = ["{name}", "{ext}", "{path}", "{clip}"];
/// The most bytes that the usual file systems allow in a name.
const LONGEST_NAME: usize = 255;

/// An output's name, in which `{name}`, `{ext}`, `{path}` and `{clip}` are filled in.
pub(super) struct Template {
    path: PathBuf,
    pub format: Format,
}

impl Template {
    /// Fails unless each of several `files` or `clips` would get a name, or a tag, of its own.
    pub fn new(path: PathBuf, files: bool, clips: bool) -> Result<Self> {
        let template = Self { format: Format::of(&path)?, path };
        let lacking = if files && !template.has("{name}") && !template.has_path() {
            "several files need {name} or {path} in the output, as in -o 'previews/{name}.gif'"
        } else if clips && !template.has_clip() && template.format != Format::Sheet {
            "--all-clips needs {clip} in the output, as in -o '{name}-{clip}.gif', or a sheet"
        } else {
            return Ok(template);
        };
        Err(Error::Usage(lacking.into()))
    }

    fn has(&self, field: &str) -> bool {
        self.path.to_str().is_some_and(|text| text.contains(field))
    }

    pub fn has_clip(&self) -> bool {
        self.has("{clip}")
    }

    pub fn has_path(&self) -> bool {
        self.has("{path}")
    }

    /// Whether there is anything to fill in.
    pub fn has_fields(&self) -> bool {
        FIELDS.iter().any(|field| self.has(field))
    }

    /// The name for a clip of the file at `relative` within the folder that was given. Fields are
    /// shortened if the name would be too long for a file system.
    pub fn fill(&self, relative: &Path, clip: &str) -> PathBuf {
        let mut names = [usize::MAX, 200, 100, 50]
            .into_iter()
            .map(|most| self.fill_within(relative, clip, most));
        let fits = |path: &PathBuf| path.iter().all(|part| part.len() <= LONGEST_NAME);
        names.find(fits).unwrap_or_else(|| self.fill_within(relative, clip, 25))
    }

    /// With no part of a field longer than `most` bytes.
    fn fill_within(&self, relative: &Path, clip: &str, most: usize) -> PathBuf {
        let Some(mut rest) = self.path.to_str() else { return self.path.clone() };
        let part =
            |text: Option<&OsStr>| cut(safe(&text.unwrap_or_default().to_string_lossy()), most);
        let path: Vec<_> =
            relative.with_extension("").iter().map(|name| part(Some(name))).collect();
        let values = [
            part(relative.file_stem()),
            part(relative.extension()),
            path.join("/"),
            cut(safe(clip), most),
        ];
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

/// At most `most` bytes of a name. One that is cut ends in a checksum, so that it stays distinct.
fn cut(name: String, most: usize) -> String {
    if name.len() <= most {
        return name;
    }
    let sum = name.bytes().fold(0_u32, |sum, byte| sum.wrapping_mul(31).wrapping_add(byte.into()));
    let end = (0..=most - 9).rfind(|&end| name.is_char_boundary(end)).unwrap_or(0);
    format!("{}~{sum:08x}", &name[..end])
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
    fn only_names_that_are_too_long_are_cut_and_they_stay_distinct() {
        let template = Template::new("{name}-{clip}.png".into(), true, true).unwrap();
        let fill = |clip: String| template.fill(Path::new("a.glb"), &clip);
        assert_eq!(fill("動".repeat(83)), Path::new(&format!("a-{}.png", "動".repeat(83))));
        let [one, other] = ["1", "2"].map(|end| fill("動".repeat(100) + end));
        assert!(one != other && one.as_os_str().len() <= 255, "{one:?}");
    }

    #[test]
    fn a_batch_needs_names_that_differ() {
        assert!(Template::new("{clip}.gif".into(), true, false).is_err());
        assert!(Template::new("{name}.gif".into(), false, true).is_err());
    }
}
