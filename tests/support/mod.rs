//! Helpers that the test programs share.
#![allow(dead_code, reason = "each test program uses a different part")]

use std::path::{Path, PathBuf};

/// A file or folder of the corpus: `$KINORA_CORPUS`, else `../shared/corpus`.
pub fn corpus(name: &str) -> PathBuf {
    let mut folders = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors();
    let checkout = folders.find(|folder| folder.join("tests/support").is_dir()).unwrap();
    let default = || checkout.join("../shared/corpus");
    let path = std::env::var_os("KINORA_CORPUS").map_or_else(default, PathBuf::from).join(name);
    assert!(path.exists(), "{} is missing; set KINORA_CORPUS to the corpus", path.display());
    path
}
