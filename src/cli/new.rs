//! `kinora new`: a project that runs at once.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use clap::{Arg, Command, value_parser};
use serde_json::Value;

use super::console;
use super::flags::Flags;
use crate::error::{Error, Escaped, Result};

const MAIN: &str = include_str!("new/main.rs");
const MANIFEST: &str = include_str!("new/manifest.toml");
/// Where this command's source was when it was built.
const SOURCE: &str = env!("CARGO_MANIFEST_DIR");

pub(super) fn command() -> Command {
    let name =
        Arg::new("name").value_name("NAME").help("The folder to make, which names the program");
    let source = Arg::new("kinora").long("kinora").value_name("PATH|URL");
    Command::new("new")
        .about("Make a project for a piece of your own")
        .arg(name.required(true).value_parser(value_parser!(PathBuf)))
        .arg(
            source
                .help("A clone or a git URL to depend on [default: where this command came from]"),
        )
        .after_help("Example:\n  kinora new intro && cd intro && kinora watch")
}

pub(super) fn new(flags: &Flags) -> Result<()> {
    let folder: PathBuf = flags.get("name").unwrap_or_default();
    let name = package_name(&folder)?;
    let origin = match flags.get::<String>("kinora") {
        Some(url) if url.contains("://") => Origin::Git { url, revision: None },
        Some(path) => Origin::clone_at(Path::new(&path))?,
        None => Origin::of_this_command()?,
    };
    let manifest = MANIFEST.replace("NAME", &name).replace("ORIGIN", &origin.to_toml());
    let mut files = vec![
        ("Cargo.toml", manifest),
        ("src/main.rs", MAIN.into()),
        (".gitignore", "/target\n/web\n".into()),
    ];
    // The versions that Kinora was tested with. Cargo drops those that the project does not need.
    files.extend(
        fs::read_to_string(Path::new(SOURCE).join("Cargo.lock")).map(|lock| ("Cargo.lock", lock)),
    );

    // Making the folder is what claims the name, so nothing that exists can be overwritten.
    folder
        .parent()
        .into_iter()
        .try_for_each(fs::create_dir_all)
        .and_then(|()| fs::create_dir(&folder))
        .map_err(|error| match error.kind() {
            ErrorKind::AlreadyExists => {
                Error::invalid(console::shown(&folder), "exists already; choose another name")
            }
            _ => Error::io("create", &folder, error),
        })?;
    let written = fs::create_dir(folder.join("src")).and_then(|()| {
        files.iter().try_for_each(|(name, text)| fs::write(folder.join(name), text))
    });
    if let Err(error) = written {
        _ = fs::remove_dir_all(&folder);
        return Err(Error::io("write in", &folder, error));
    }
    let folder = console::shown(&folder);
    console::print(|out| {
        writeln!(out, "Made {folder}. In that folder, edit src/main.rs and run:\n")?;
        writeln!(out, "  kinora watch              plays the piece again on each save")?;
        writeln!(out, "  kinora web                builds it for the browser")?;
        writeln!(out, "  cargo run -- -o {name}.mp4\n\nThe first build takes some minutes.")
    })
}

/// A name that Cargo accepts, as near to the folder's as can be.
fn package_name(folder: &Path) -> Result<String> {
    let folder =
        folder.file_name().ok_or_else(|| Error::Usage("give a new folder's name".into()))?;
    let folder = folder.to_string_lossy();
    let words = folder.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    let is_taken = ["kinora", "build", "deps", "examples", "incremental"].contains(&name.as_str());
    let is_usable = name.starts_with(|c: char| c.is_ascii_alphabetic()) && !is_taken;
    Ok(if is_usable { name } else { format!("piece-{name}").trim_end_matches('-').into() })
}

/// Where a project gets Kinora from.
#[derive(Debug, PartialEq)]
enum Origin {
    Path(String),
    Git { url: String, revision: Option<String> },
    Registry,
}

impl Origin {
    fn of_this_command() -> Result<Self> {
        // `cargo install` keeps a record beside its `bin` folder.
        let command = std::env::current_exe().unwrap_or_default();
        let record = command.ancestors().nth(2).map(|root| root.join(".crates2.json"));
        let record = record.and_then(|record| serde_json::from_slice(&fs::read(record).ok()?).ok());
        Self::recorded(&record.unwrap_or_default())
            .map_or_else(|| Self::clone_at(Path::new(SOURCE)), Ok)
    }

    /// The origin in Cargo's record of what it has installed, unless that is a path.
    fn recorded(record: &Value) -> Option<Self> {
        let package =
            record["installs"].as_object()?.keys().find(|key| key.starts_with("kinora "))?;
        let (kind, place) = package.split_once('(')?.1.strip_suffix(')')?.split_once('+')?;
        match (kind, place.split_once('#')) {
            ("git", Some((url, revision))) => {
                let url = url.split_once('?').map_or(url, |(url, _)| url).into();
                Some(Self::Git { url, revision: Some(revision.into()) })
            }
            ("registry" | "sparse", _) => Some(Self::Registry),
            _ => None,
        }
    }

    fn clone_at(path: &Path) -> Result<Self> {
        let whole = std::path::absolute(path).ok().filter(|path| path.join("Cargo.toml").is_file());
        whole.and_then(|path| path.to_str().map(String::from)).map(Self::Path).ok_or_else(|| {
            let what = format!("Kinora's source, {},", Escaped(&path.to_string_lossy()));
            Error::invalid(what, "is not there; say where it is with --kinora PATH or --kinora URL")
        })
    }

    fn to_toml(&self) -> String {
        // A string of JSON is one of TOML too.
        let quoted = |text: &str| Value::from(text).to_string();
        match self {
            Self::Path(path) => format!("path = {}", quoted(path)),
            Self::Git { url, revision: None } => format!("git = {}", quoted(url)),
            Self::Git { url, revision: Some(revision) } => {
                format!("git = {}, rev = {}", quoted(url), quoted(revision))
            }
            Self::Registry => format!("version = {}", quoted(env!("CARGO_PKG_VERSION"))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_folder_gives_a_name_that_cargo_accepts() {
        let names = ["a/my intro!", "3d", "kinora", "你好"]
            .map(|name| package_name(name.as_ref()).unwrap());
        assert_eq!(names, ["my-intro", "piece-3d", "piece-kinora", "piece"]);
    }

    #[test]
    fn a_path_stays_text_in_the_manifest() {
        assert_eq!(Origin::Path(r#"C:\a "b""#.into()).to_toml(), r#"path = "C:\\a \"b\"""#);
    }
}
