//! A module uses only those that come before it.

use std::path::Path;

use crate::{files, read};

const ORDER: [&str; 17] = [
    "error",
    "time",
    "math",
    "event",
    "draw",
    "scene",
    "graphics",
    "animation",
    "explain",
    "stage",
    "engine",
    "sound",
    "import",
    "render",
    "export",
    "player",
    "cli",
];

/// What nothing up to the mixer may name.
const OUTSIDE: [&str; 9] = [
    "miniquad",
    "std::fs",
    "fs::",
    "std::env",
    "std::net",
    "std::process",
    "Instant::now",
    "SystemTime",
    "thread_local",
];

/// The place in the order of a name at the crate's root.
fn rank(name: &str) -> usize {
    let module = match name {
        "Error" | "Result" | "Warning" => "error",
        "FrameRate" | "Length" | "Time" => "time",
        "AnimationId" | "Direction" | "Event" | "EventKind" | "Signal" => "event",
        "prelude" => "sound",
        "run" => "cli",
        module => module,
    };
    ORDER.iter().position(|&known| known == module).unwrap_or_else(|| panic!("what is {name:?}?"))
}

fn first_word(text: &str) -> &str {
    let mut words = text.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_');
    words.next().unwrap()
}

/// The names at the start of a path's remainder: one, or each of a group in braces.
fn heads(rest: &str) -> Vec<&str> {
    if !rest.starts_with('{') {
        return vec![first_word(rest)];
    }
    let (mut depth, mut heads) = (0, Vec::new());
    for (at, letter) in rest.char_indices() {
        depth += i32::from(letter == '{') - i32::from(letter == '}');
        match (depth, letter) {
            (0, _) => break,
            (1, '{' | ',') => heads.push(first_word(&rest[at + 1..])),
            _ => {}
        }
    }
    heads.retain(|head| !head.is_empty());
    heads
}

/// What a file under `src` names that it may not.
fn trespasses(path: &Path, source: &str) -> Vec<String> {
    let bare = path.with_extension("");
    let parts: Vec<_> = bare.iter().skip(1).filter(|&part| part != "mod").collect();
    let own = rank(parts[0].to_str().unwrap());
    let code: Vec<_> = source.lines().filter(|line| !line.trim().starts_with("//")).collect();
    let code = code.join("\n");

    let through_crate = code.split("crate::").skip(1).flat_map(heads);
    // In a module of tests, the same run of `super` stops short of the root.
    let upward = "super::".repeat(parts.len());
    let through_super = code.split(&upward).skip(1).flat_map(heads).filter(|n| ORDER.contains(n));
    let later = through_crate.chain(through_super).filter(|name| rank(name) > own);
    let outside = OUTSIDE.into_iter().filter(|name| own <= rank("sound") && code.contains(name));
    later.chain(outside).map(|name| format!("{} uses {name}", path.display())).collect()
}

#[test]
fn a_module_uses_only_those_before_it_and_the_core_knows_no_window_clock_or_file() {
    let mut sources = files("src", "rs");
    sources.retain(|path| !path.ends_with("src/lib.rs") && !path.ends_with("src/main.rs"));
    assert!(sources.len() > ORDER.len());
    let found: Vec<_> = sources.iter().flat_map(|path| trespasses(path, &read(path))).collect();
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn each_way_of_breaking_the_order_is_seen() {
    let count = |code| trespasses(Path::new("src/scene/node.rs"), code).len();
    assert_eq!(count("use crate::{Error, draw::{Image, Mesh}};\n// crate::cli"), 0);
    assert_eq!(count("use crate::engine::Engine;"), 1);
    assert_eq!(count("use crate::{math::{Color, Rect},\n stage::Stage, prelude::*};"), 2);
    assert_eq!(count("super::super::graphics::Camera"), 1);
    assert_eq!(count("let now = Instant::now();"), 1);
}
