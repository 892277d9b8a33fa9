//! The GPU renderer, the player's window and embedding.
#![cfg(all(feature = "cli", feature = "gltf", feature = "aseprite", feature = "svg"))]

#[path = "../support/mod.rs"]
mod support;

#[path = "../authoring/gallery.rs"]
mod authored;

mod agreement;
mod difference;
mod embedding;
mod finished;
mod gallery;
mod headless;
mod playing;
mod resources;
mod screen;
