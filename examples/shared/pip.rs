//! Pip, a small rigged robot that is built by code.
//!
//! It stands on y = 0, faces +Z and is 1.75 units tall. Its clips are `idle`, `walk`, `run`, `wave`
//! and `fall`. The first three loop, and `walk` and `run` have a marker `step` at each footfall.
//! Its joints are named in [`skeleton::JOINTS`].
#![allow(dead_code, reason = "each program uses a different part")]

#[path = "pip/body.rs"]
mod body;
#[path = "pip/moves.rs"]
mod moves;
#[path = "pip/skeleton.rs"]
mod skeleton;

use kinora::Result;
use kinora::prelude::*;

/// The units a second at which the feet of `walk` do not slide.
pub const WALK_SPEED: f32 = moves::WALK.speed;
/// The units a second at which the feet of `run` do not slide.
pub const RUN_SPEED: f32 = moves::RUN.speed;
/// The colour of the body and boots, unless [`painted`] gives another.
pub const PAINT: Color = Color::hex(0xff6f4f);

/// Pip, walking and running on the spot.
pub fn model() -> Result<Model> {
    painted(PAINT)
}

/// Like [`model`], in another colour.
pub fn painted(paint: Color) -> Result<Model> {
    build(paint, 1.25, false)
}

/// Like [`painted`], with a sixth of the vertices, for a crowd.
pub fn distant(paint: Color) -> Result<Model> {
    build(paint, 0.45, false)
}

/// Pip with `hips` that go forward in `walk` and `run`, for root motion.
pub fn travelling() -> Result<Model> {
    build(PAINT, 1.25, true)
}

/// Pip with a clip `jump` as well.
pub fn jumping() -> Result<Model> {
    let mut library = ModelBuilder::new();
    add_joints(&mut library);
    library.clip(moves::jump());
    model()?.with_clips(&library.build()?)
}

fn add_joints(builder: &mut ModelBuilder) {
    for (joint, (name, parent, _)) in skeleton::JOINTS.into_iter().enumerate() {
        builder.node(name, parent, skeleton::rest(joint));
    }
}

fn build(paint: Color, detail: f32, travels: bool) -> Result<Model> {
    let mut builder = ModelBuilder::new();
    add_joints(&mut builder);
    let skin = builder.skin(0..skeleton::JOINTS.len());
    let node = builder.node("body", None, Transform::IDENTITY);
    for (mesh, material) in body::meshes(paint, detail) {
        builder.skinned_mesh(node, skin, Mesh::new(mesh)?, material);
    }
    moves::clips(travels).into_iter().for_each(|clip| builder.clip(clip));

    let mut model = builder.build()?;
    for (clip, gait) in [("walk", moves::WALK), ("run", moves::RUN)] {
        for time in [0.0, gait.seconds / 2.0] {
            model = model.with_marker(clip, time, "step")?;
        }
    }
    Ok(model)
}
