//! What every importer shares: limits, reading files, following references and decoding images.
//!
//! An importer is a function `fn read(bytes: &[u8], source: &mut Source) -> Result<T>`, which
//! [`Source::open`] runs on a file.
#![cfg_attr(
    not(all(feature = "cli", feature = "gltf", feature = "sheet", feature = "svg")),
    allow(dead_code, unused_imports, reason = "each format uses a different part")
)]

#[cfg(any(feature = "gltf", feature = "sheet", feature = "svg", feature = "sound"))]
mod encoding;
#[cfg_attr(all(target_arch = "wasm32", target_os = "unknown"), path = "packed_files.rs")]
pub(crate) mod files;
mod foreign;
mod format;
mod image;
mod inventory;
#[cfg(any(feature = "gltf", feature = "sheet"))]
mod json;
#[cfg(any(feature = "png", feature = "jpeg", feature = "webp"))]
mod metadata;
mod options;
#[cfg(feature = "hdr")]
mod radiance;
mod reader;
#[cfg(any(feature = "gltf", feature = "sheet", feature = "svg"))]
mod reference;
#[cfg(any(feature = "gltf", feature = "sheet", feature = "svg"))]
mod text;

#[cfg(any(feature = "gltf", feature = "sheet", feature = "svg", feature = "sound"))]
pub(crate) use encoding::decode_text;
pub(crate) use foreign::Foreign;
pub(crate) use format::Format;
pub(crate) use image::widen;
#[cfg(feature = "png")]
pub(crate) use image::{png_error, png_reader};
#[cfg(feature = "webp")]
pub(crate) use image::{webp_decoder, webp_error};
pub(crate) use inventory::Inventory;
#[cfg(any(feature = "gltf", feature = "sheet"))]
pub(crate) use json::Json;
#[cfg(any(feature = "png", feature = "jpeg", feature = "webp"))]
pub(crate) use metadata::Metadata;
pub use options::{ImportOptions, Limit};
pub(crate) use reader::{Source, can_allocate, guarded};
#[cfg(any(feature = "gltf", feature = "sheet", feature = "svg"))]
pub(crate) use reference::Reference;
