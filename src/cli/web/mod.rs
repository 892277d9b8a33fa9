//! `kinora web`: builds a project for the browser, and writes the page that plays it.

mod fonts;
mod functions;
mod packing;
mod shaders;
mod similar;
mod site;

use std::path::PathBuf;
use std::process::Stdio;

use clap::{Arg, ArgAction, Command, value_parser};

use super::console;
use super::flags::Flags;
use super::watch::cargo::{self, Build, Built};
use crate::error::{Error, Result};

const TARGET: &str = "wasm32-unknown-unknown";

/// Every browser with WebGL 2 has had SIMD since 2023. The stack is as large as a desktop's.
const TARGET_FLAGS: &str = r#"["-Ctarget-feature=+simd128", "-Clink-arg=-zstack-size=8388608"]"#;

/// The profile `web`, which makes the download small.
const PROFILE: [&str; 6] = [
    r#"inherits="release""#,
    r#"opt-level="z""#,
    "lto=true",
    "codegen-units=1",
    "debug=false",
    "strip=true",
];

/// Settings for single packages, which the profile inherits, would undo its level and its stripping.
/// The linker can shorten its numbers only in a stripped program.
const PROFILE_FLAGS: &str =
    r#"["-Copt-level=z", "-Cstrip=symbols", "-Clink-arg=--compress-relocations"]"#;

const EXAMPLES: &str = "\
The folder `assets` is packed with the program, and so is each model, picture, sound or font whose
path from the current folder is written out in its source.

Examples:
  kinora web
  kinora web --example slides -o talk.html
  kinora web --pack levels -o site/game";

pub(super) fn command() -> Command {
    let named = |name, help| Arg::new(name).long(name).value_name("NAME").help(help);
    let path =
        |name, help| named(name, help).value_name("PATH").value_parser(value_parser!(PathBuf));
    Command::new("web")
        .about("Build the project in this folder for the browser")
        .arg(
            path("output", "A folder for a static host, or one file x.html [default: web]")
                .short('o'),
        )
        .arg(named("example", "Build this example"))
        .arg(named("bin", "Build this program, if there are several").conflicts_with("example"))
        .arg(path("pack", "Pack this file or folder too").action(ArgAction::Append))
        .arg(named("title", "The page's title [default: the program's name]").value_name("TEXT"))
        .arg(named("features", "Cargo features to turn on").value_name("LIST"))
        .arg(
            named("no-default-features", "Turn the others off")
                .value_name(None)
                .action(ArgAction::SetTrue),
        )
        .arg(named("profile", "Build with this Cargo profile [default: one made for size]"))
        .after_help(EXAMPLES)
}

pub(super) fn web(flags: &Flags) -> Result<()> {
    let project = cargo::project_folder()?;
    let output = flags.get::<PathBuf>("output").unwrap_or("web".into());
    let named = flags.all::<PathBuf>("pack");
    for path in &named {
        path.metadata().map_err(|error| Error::io("pack", path, error))?;
    }
    check_target()?;
    let program = match Build::start(&cargo_options(flags))?.finish()? {
        Built::Program(program) => program,
        Built::Errors(_) => {
            return Err(Error::invalid("the project", "does not build for the web"));
        }
    };
    let mut wasm = std::fs::read(&program).map_err(|error| Error::io("read", &program, error))?;
    fonts::slim(&mut wasm);
    shaders::slim(&mut wasm);
    wasm = functions::reordered(&wasm).unwrap_or(wasm);
    for path in packing::find(&project, &program, &wasm, &named, &output)? {
        let size = packing::add(&mut wasm, &path)?;
        console::say(format_args!("Packed {} ({} kB)", console::shown(&path), size.div_ceil(1000)));
    }
    let name = program.file_stem().unwrap_or_default().to_string_lossy();
    let title = flags.get::<String>("title").unwrap_or(name.to_string());
    let size = site::write(&output, &name, &title, &wasm)?;
    let output = console::shown(&output);
    console::print(|out| writeln!(out, "Wrote {output}: {} kB gzipped", size.div_ceil(1000)))
}

/// Puts `new` in the place of `old`, which is as long, if the program holds that.
fn overwrite(wasm: &mut [u8], old: &[u8], new: &[u8]) {
    if let Some(start) = wasm.windows(old.len()).position(|bytes| bytes == old) {
        wasm[start..][..old.len()].copy_from_slice(new);
    }
}

fn cargo_options(flags: &Flags) -> Vec<String> {
    let given = |name| Some(format!("--{name}={}", flags.get::<String>(name)?));
    let mut options: Vec<_> =
        ["example", "bin", "features", "profile"].into_iter().filter_map(given).collect();
    options.extend(flags.is_given("no-default-features").then(|| "--no-default-features".into()));
    options.push(format!("--target={TARGET}"));
    options.push(format!("--config=target.{TARGET}.rustflags={TARGET_FLAGS}"));
    if !flags.is_given("profile") {
        options.push("--profile=web".into());
        // Cargo joins the two lists.
        options.push(format!("--config=target.{TARGET}.rustflags={PROFILE_FLAGS}"));
        options.extend(PROFILE.map(|setting| format!("--config=profile.web.{setting}")));
    }
    options
}

/// Fails if the compiler has no standard library for the browser.
fn check_target() -> Result<()> {
    let found = std::process::Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()))
        .args(["--print=target-libdir", "--target", TARGET])
        .stderr(Stdio::inherit())
        .output()
        .map_err(|error| Error::io("run", "rustc", error))?;
    if PathBuf::from(String::from_utf8_lossy(&found.stdout).trim()).is_dir() {
        return Ok(());
    }
    let remedy = format!("is not installed; add it with `rustup target add {TARGET}`");
    Err(Error::invalid("Rust's target for the browser", remedy))
}
