//! `kinora info`.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::flags::Flags;
use super::{console, subject};
use crate::error::{Escaped, Result};
use crate::graphics::{Cels, Model};
use crate::import::{Asset, Content};

pub(super) fn info(flags: &Flags) -> Result<()> {
    let (asset, _) = subject::open(&subject::file(flags), flags)?;
    match flags.is_given("json") {
        true => console::print_json(&as_json(&asset)),
        false => console::print(|out| as_text(out, &asset)),
    }
}

fn as_json(asset: &Asset) -> Value {
    let mut info = match &asset.content {
        Content::Model(model) => {
            let cameras = model.cameras().iter().enumerate().map(|(index, camera)| {
                json!({"index": index, "name": camera.name(), "node": camera.node()})
            });
            let nodes = model.nodes().iter().enumerate().map(|(index, node)| {
                json!({"index": index, "name": node.name(), "parent": node.parent()})
            });
            let joints = (0..model.nodes().len()).filter(|&node| model.nodes()[node].is_joint());
            let [cameras, nodes]: [Value; 2] = [cameras.collect(), nodes.collect()];
            json!({"kind": "model", "cameras": cameras, "nodes": nodes, "joints": Value::from_iter(joints)})
        }
        Content::Sprite(sprite) => {
            let slices: Value = sprite.slices().iter().map(|slice| slice.name()).collect();
            json!({"kind": "sprite", "size": sprite.size(), "cels": sprite.cel_count(), "slices": slices})
        }
        #[cfg(feature = "svg")]
        Content::Drawing(drawing) => json!({"kind": "drawing", "size": drawing.size().to_array()}),
    };
    let clips = asset.clips().into_iter().enumerate().map(|(index, (name, duration))| {
        json!({"index": index, "name": name, "duration": duration.as_seconds_f64()})
    });
    info["clips"] = clips.collect();
    info["files"] = asset.files().iter().map(|file| file.to_string_lossy()).collect();
    info["warnings"] = asset.warnings().iter().map(ToString::to_string).collect();
    info
}

fn named(name: Option<&str>) -> String {
    Escaped(name.unwrap_or("(unnamed)")).to_string()
}

fn heading(out: &mut dyn Write, title: &str, count: usize) -> io::Result<()> {
    if count == 0 { writeln!(out, "\n{title}: none") } else { writeln!(out, "\n{title}:") }
}

fn as_text(out: &mut dyn Write, asset: &Asset) -> io::Result<()> {
    match &asset.content {
        Content::Model(model) => {
            let joints = model.nodes().iter().filter(|node| node.is_joint()).count();
            writeln!(out, "A model. Nodes: {}. Joints: {joints}.", model.nodes().len())?;
        }
        Content::Sprite(sprite) => {
            let [width, height] = sprite.size();
            writeln!(out, "A sprite of {width}x{height}. Cels: {}.", sprite.cel_count())?;
        }
        #[cfg(feature = "svg")]
        Content::Drawing(drawing) => {
            writeln!(out, "A drawing of {}x{}.", drawing.size().x, drawing.size().y)?
        }
    }
    let clips = asset.clips();
    heading(out, "Clips", clips.len())?;
    for (index, (name, duration)) in clips.into_iter().enumerate() {
        writeln!(out, "{index:>5}  {:>7.3} s  {}", duration.as_seconds_f64(), named(name))?;
    }
    match &asset.content {
        Content::Model(model) => {
            heading(out, "Cameras", model.cameras().len())?;
            for (index, camera) in model.cameras().iter().enumerate() {
                writeln!(out, "{index:>5}  {}", named(camera.name()))?;
            }
            heading(out, "Nodes", model.nodes().len())?;
            tree(out, model)
        }
        Content::Sprite(sprite) => {
            heading(out, "Slices", sprite.slices().len())?;
            sprite
                .slices()
                .iter()
                .try_for_each(|slice| writeln!(out, "  {}", Escaped(slice.name())))
        }
        #[cfg(feature = "svg")]
        Content::Drawing(_) => Ok(()),
    }
}

/// The nodes, each indented under its parent.
fn tree(out: &mut dyn Write, model: &Model) -> io::Result<()> {
    let nodes = model.nodes();
    let (mut children, mut pending) = (vec![Vec::new(); nodes.len()], Vec::new());
    for (index, node) in nodes.iter().enumerate().rev() {
        match node.parent() {
            Some(parent) => children[parent].push(index),
            None => pending.push((index, 0)),
        }
    }
    while let Some((index, depth)) = pending.pop() {
        let (name, indent) = (named(nodes[index].name()), 2 * usize::min(depth, 32));
        let kind = if nodes[index].is_joint() { "  (joint)" } else { "" };
        writeln!(out, "{index:>5}  {:indent$}{name}{kind}", "")?;
        pending.extend(children[index].iter().map(|&child| (child, depth + 1)));
    }
    Ok(())
}
