//! Models: glTF import, poses and characters.
#![cfg(feature = "gltf")]

#[path = "../../examples/shared/pip.rs"]
mod pip;
#[path = "../support/mod.rs"]
mod support;

mod allocation;
mod corpus;
mod finishes;
mod flaws;
mod geometry;
mod live;
mod looks;
mod mutation;
mod puppet;
mod scripted;
mod writer;
