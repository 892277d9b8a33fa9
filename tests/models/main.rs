//! Models: glTF import, poses and characters.
#![cfg(feature = "gltf")]

#[path = "../support/mod.rs"]
mod support;

mod corpus;
mod flaws;
mod geometry;
mod mutation;
mod writer;
