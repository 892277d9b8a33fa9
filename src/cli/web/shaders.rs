//! Blanks the comments and the indentation of the embedded shaders.

use crate::render::SHADER_SOURCES;

pub(super) fn slim(wasm: &mut [u8]) {
    for source in SHADER_SOURCES {
        super::overwrite(wasm, source.as_bytes(), slimmed(source).as_bytes());
    }
}

/// The same lines in as many bytes, with all the spare ones at the end of the last line.
fn slimmed(source: &str) -> String {
    let lines = source.lines().map(|line| line.split("//").next().unwrap_or_default().trim());
    format!("{:1$}\n", lines.collect::<Vec<_>>().join("\n"), source.len() - 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_keeps_its_line_and_a_shader_its_length() {
        assert_eq!(slimmed("// é\n{\n    a; // b\n}\n"), format!("\n{{\na;\n}}{:14}\n", ""));
        assert!(SHADER_SOURCES.iter().all(|source| slimmed(source).len() == source.len()));
    }
}
