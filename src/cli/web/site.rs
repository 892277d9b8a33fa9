//! The page, its script and the program: as a folder, or as one file.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use flate2::Compression;
use flate2::write::GzEncoder;

use crate::error::{Error, Result};

const SOURCES: [&str; 5] = [
    include_str!("gl.js"),
    include_str!("sound.js"),
    include_str!("input.js"),
    include_str!("program.js"),
    include_str!("element.js"),
];

/// Marks a page as one that may be replaced.
const GENERATOR: &str = r#"<meta name="generator" content="Kinora">"#;

/// Writes one file if `output` ends in `.html`, and otherwise a folder. Gives the bytes that a
/// visitor downloads from a host that compresses them.
pub(super) fn write(output: &Path, name: &str, title: &str, wasm: &[u8]) -> Result<usize> {
    let failed = |error| Error::io("write", output, error);
    let (program, script) = (gzipped(wasm).map_err(failed)?, script());
    let ending = output.extension().unwrap_or_default().to_ascii_lowercase();
    if ending == "html" || ending == "htm" {
        let program = STANDARD.encode(&program);
        let scripts = format!(
            "<script id=\"program\" type=\"text/plain\">{program}</script>\n<script>\n{script}</script>"
        );
        output.parent().into_iter().try_for_each(fs::create_dir_all).map_err(failed)?;
        fs::write(output, page(title, "#program", &scripts)).map_err(failed)?;
    } else {
        let (index, file) = (output.join("index.html"), format!("{name}.wasm"));
        fs::create_dir_all(output).map_err(failed)?;
        fs::write(output.join(&file), wasm).map_err(failed)?;
        fs::write(output.join("kinora.js"), &script).map_err(failed)?;
        if fs::read(&index).is_ok_and(|old| !String::from_utf8_lossy(&old).contains(GENERATOR)) {
            crate::cli::console::say("Kept index.html, which is your own.");
        } else {
            let page = page(title, &file, r#"<script src="kinora.js"></script>"#);
            fs::write(index, page).map_err(failed)?;
        }
    }
    Ok(program.len() + gzipped(script.as_bytes()).map_err(failed)?.len())
}

/// One script that defines `<kinora-player>`, and leaves no other name on the page. It is without
/// the sources' indentation and their lines of comment.
fn script() -> String {
    let lines = SOURCES.iter().flat_map(|source| source.lines()).map(str::trim);
    let is_code = |line: &&str| !line.starts_with("//") && !line.starts_with("/**");
    let code = lines.filter(is_code).collect::<Vec<_>>().join("\n");
    let licence = "// Kinora's player, under the MIT licence or the Apache License 2.0.";
    format!("{licence}\n(() => {{\n\"use strict\";\n{code}\n}})();\n")
}

fn gzipped(bytes: &[u8]) -> io::Result<Vec<u8>> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
    encoder.write_all(bytes)?;
    encoder.finish()
}

/// The template with each `{field}` filled in. What is filled in is never searched again.
fn page(title: &str, source: &str, scripts: &str) -> String {
    let escaped =
        |text: &str| text.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;");
    let fill = |part: &str| match part {
        "title" => escaped(title),
        "source" => escaped(source),
        "scripts" => scripts.into(),
        text => text.into(),
    };
    include_str!("page.html").split(['{', '}']).map(fill).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_in_the_script_could_end_its_element() {
        assert!(!script().contains("</script") && !script().contains("<!--"));
    }

    #[test]
    fn no_comment_is_cut_in_two() {
        assert_eq!(script().matches("/*").count(), script().matches("*/").count());
    }

    #[test]
    fn a_page_of_ours_is_replaced_and_the_users_own_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        let (site, index) = (folder.path(), folder.path().join("index.html"));
        write(site, "a", "First", b"").unwrap();
        write(site, "a", "<\"{source}\">", b"").unwrap();
        assert!(
            fs::read_to_string(&index).unwrap().contains("label=\"&lt;&quot;{source}&quot;>\"")
        );
        fs::write(&index, "mine").unwrap();
        write(site, "a", "Third", b"new").unwrap();
        assert_eq!(
            [index, site.join("a.wasm")].map(|file| fs::read(file).unwrap()),
            [&b"mine"[..], b"new"]
        );
    }
}
