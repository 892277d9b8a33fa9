//! Helpers that the test programs share.
#![allow(dead_code, reason = "each test program uses a different part")]

use std::path::PathBuf;

/// A file or folder of the corpus: `$KINORA_CORPUS`, else `../shared/corpus`.
pub fn corpus(name: &str) -> PathBuf {
    let default = || PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../shared/corpus");
    let path = std::env::var_os("KINORA_CORPUS").map_or_else(default, PathBuf::from).join(name);
    assert!(path.exists(), "{} is missing; set KINORA_CORPUS to the corpus", path.display());
    path
}
