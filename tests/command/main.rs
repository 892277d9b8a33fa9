//! The `kinora` command, run as users run it.
#![cfg(all(
    feature = "cli",
    feature = "gltf",
    feature = "aseprite",
    feature = "sheet",
    feature = "svg"
))]

#[path = "../sprites/build.rs"]
mod build;
#[path = "../support/mod.rs"]
mod support;

mod batches;
mod clips;
mod corpus;
mod desk;
mod drawings;
mod examples;
#[cfg(unix)]
mod failures;
mod files;
mod inputs;
mod look;
mod models;
mod previews;
mod programs;
mod sheets;
mod sprites;
mod store;
mod svg;
