//! Shapes, text, SVG and their effects, through the public API.
#![cfg(all(feature = "cpu", feature = "svg", feature = "text"))]

#[path = "../support/drawings.rs"]
mod drawings;
#[path = "../support/mod.rs"]
mod support;

mod diagrams;
mod effects;
mod formulas;
mod gallery;
mod hostile;
mod layout;
mod lettering;
mod memory;
mod mutation;
mod pieces;
mod plots;
mod pointing;
mod references;
#[cfg(all(feature = "export", feature = "formulas", feature = "code", feature = "layout"))]
mod swatches;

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

fn at(stage: Stage, seconds: f64) -> Engine {
    let mut engine = Engine::new(stage).unwrap();
    engine.seek(seconds).unwrap();
    engine
}

/// The box around a node, in the world.
fn rect_of(engine: &Engine, node: impl Into<NodeId>) -> Rect {
    kinora::explain::Region::from(node.into()).rect(engine.scene(), None).unwrap()
}

/// Why a stage cannot be played.
fn error_of(build: fn(&mut Stage)) -> String {
    let mut stage = Stage::new();
    build(&mut stage);
    record(stage, 9.0).unwrap_err().to_string()
}

fn picture(stage: Stage, seconds: f64) -> Image {
    let list = record(stage, seconds).unwrap();
    assert_eq!(list.warnings(), []);
    CpuRenderer::new().image(&list).unwrap()
}

/// Plays a stage to its end, and then finds each frame again: backward, and from a fresh engine.
fn assert_every_way_agrees(stage: Stage) {
    let mut renderer = CpuRenderer::new();
    let mut show = |engine: &mut Engine| {
        let list = drawn(engine);
        assert_eq!(list.warnings(), []);
        renderer.image(&list).unwrap()
    };
    let (mut engine, mut played) = (Engine::new(stage.clone()).unwrap(), Vec::new());
    for _ in 0..engine.frame_count().unwrap() {
        played.push(show(&mut engine));
        engine.step_forward().unwrap();
    }
    assert!(played.windows(2).filter(|pair| pair[0] != pair[1]).count() > played.len() / 2);
    for (frame, expected) in played.iter().enumerate().rev() {
        engine.seek_frame(frame as u64).unwrap();
        assert!(show(&mut engine) == *expected, "frame {frame}, rewound");
        if frame % 7 == 0 {
            let mut fresh = Engine::new(stage.clone()).unwrap();
            fresh.seek_frame(frame as u64).unwrap();
            assert!(show(&mut fresh) == *expected, "frame {frame}, sought");
        }
    }
}
