//! Shapes, text, SVG and their effects, through the public API.
#![cfg(all(feature = "cpu", feature = "svg", feature = "text"))]

#[path = "../support/mod.rs"]
mod support;

mod effects;
mod gallery;
mod hostile;
mod memory;
mod mutation;
mod pieces;
mod references;
mod svg;

use kinora::draw::DrawList;
use kinora::prelude::*;
use kinora::render::CpuRenderer;

/// A stage with no background.
fn bare_stage(width: u32, height: u32) -> Stage {
    let mut stage = Stage::new();
    stage.set_size(width, height);
    stage
}

fn drawn(engine: &mut Engine) -> DrawList {
    let [width, height] = engine.scene().size();
    let mut list = DrawList::new(width, height);
    engine.draw(&mut list);
    list
}

fn record(stage: Stage, seconds: f64) -> kinora::Result<DrawList> {
    let mut engine = Engine::new(stage)?;
    engine.seek(seconds)?;
    Ok(drawn(&mut engine))
}

fn picture(stage: Stage, seconds: f64) -> Image {
    let list = record(stage, seconds).unwrap();
    assert_eq!(list.warnings(), []);
    CpuRenderer::new().image(&list).unwrap()
}
