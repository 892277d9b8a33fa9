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
mod games;
mod geometry;
mod live;
mod looks;
mod machines;
mod mutation;
mod puppet;
mod retargeting;
mod scripted;
mod writer;
