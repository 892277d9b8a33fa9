//! `kinora pose`.

use glam::Mat4;
use serde_json::{Map, Value, json};

use super::flags::Flags;
use super::{console, subject};
use crate::engine::Engine;
use crate::error::{Error, Result, ensure_finite};
use crate::graphics::Model;
use crate::import::combine_clips;
use crate::stage::Stage;
use crate::time::Time;

pub(super) fn pose(flags: &Flags) -> Result<()> {
    let path = subject::file(flags);
    let (asset, mut warner) = subject::open(&path, flags)?;
    let pose = match asset.model().cloned() {
        Some(mut model) => {
            let (preview, mut warnings) = (subject::preview(flags)?, Vec::new());
            let clips =
                if flags.is_given("rest") { Vec::new() } else { preview.clips_of(&asset)? };
            let clip = combine_clips(&mut model, &clips, Time::MAX, &mut warnings);
            warner.warn(&warnings)?;
            reach(&model, clip, flags)
        }
        None => Err(Error::invalid("the file", "is not a model, so it has no pose")),
    };
    console::print_json(&pose.map_err(|error| error.in_file(&path))?)
}

/// Takes the model to the frame, through the engine.
fn reach(model: &Model, clip: Option<usize>, flags: &Flags) -> Result<Value> {
    let mut stage = Stage::new();
    stage.set_frame_rate(flags.get("fps").unwrap_or_default());
    let node = stage.add(model.clone());
    if let Some(clip) = clip {
        match flags.is_given("once") || model.clips()[clip].duration() == Time::ZERO {
            true => stage.play(node.clip(clip)),
            false => stage.play(node.clip(clip).forever()),
        };
    }
    let mut engine = Engine::new(stage)?;
    let frame = flags.get("frame").unwrap_or(0);
    if engine.frame_rate().time_of(frame) == Time::MAX {
        return Err(Error::Usage(format!(
            "--frame {frame} is later than the latest time there is"
        )));
    }
    engine.seek_frame(frame)?;
    describe(engine.scene().require(node)?)
}

fn describe(model: &Model) -> Result<Value> {
    let (mut nodes, mut weights) = (Map::new(), Map::new());
    for node in model.scene_nodes() {
        let matrix = Mat4::from(model.node_transform(node)?).to_cols_array();
        nodes.insert(node.to_string(), numbers(&format!("the matrix of node {node}"), &matrix)?);
        if let own @ [_, ..] = model.morph_weights(node)? {
            weights.insert(node.to_string(), numbers(&format!("a weight of node {node}"), own)?);
        }
    }
    let mut pose = json!({"nodes": nodes});
    if !weights.is_empty() {
        pose["weights"] = weights.into();
    }
    pose["bounds"] = bounds(model)?;
    Ok(pose)
}

/// The box around the posed vertices, or null if there are none.
pub(super) fn bounds(model: &Model) -> Result<Value> {
    let corner = |corner: glam::Vec3| numbers("a posed vertex", &corner.to_array());
    Ok(match model.posed_bounds() {
        Some(bounds) => json!({"min": corner(bounds.min)?, "max": corner(bounds.max)?}),
        None => Value::Null,
    })
}

/// With no more digits than single precision has.
fn numbers(what: &str, values: &[f32]) -> Result<Value> {
    ensure_finite(what, values)?;
    Ok(values.iter().map(|value| (value + 0.0).to_string().parse::<f64>().ok()).collect())
}
