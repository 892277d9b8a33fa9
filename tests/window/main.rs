//! The GPU renderer, the player's window and embedding.

#[path = "../support/mod.rs"]
mod support;

#[path = "../authoring/gallery.rs"]
mod authored;

mod agreement;
mod embedding;
mod gallery;
mod headless;
mod playing;
mod resources;
mod screen;
