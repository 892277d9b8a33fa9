//! `kinora info`.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::PathBuf;

use serde_json::{Value, json};

use super::flags::Flags;
use super::{console, inputs, subject};
use crate::draw::Topology;
use crate::error::{Error, Escaped, Result};
use crate::graphics::{Cels, Model};
use crate::import::{Asset, Content, Inventory};

pub(super) fn info(flags: &Flags) -> Result<()> {
    let given = flags.all::<PathBuf>("file");
    if inputs::are_many(&given) {
        return of_many(&given, flags);
    }
    let (asset, _) = subject::open(&subject::file(flags), flags)?;
    match flags.is_given("json") {
        true => console::print_json(&as_json(&asset)),
        false => console::print(|out| as_text(out, &asset)),
    }
}

/// Describes each file in turn, and goes on past those that fail.
fn of_many(given: &[PathBuf], flags: &Flags) -> Result<()> {
    let (found, is_json) = (inputs::find(given), flags.is_given("json"));
    let (mut all, mut errors) = (Vec::new(), found.failed);
    let total = found.assets.len() + errors.len();
    for path in found.assets.into_iter().map(|input| input.path) {
        match subject::open(&path, flags) {
            Ok((asset, _)) if is_json => all.push(as_json(&asset)),
            Ok((asset, _)) => console::print(|out| {
                writeln!(out, "==> {} <==", console::shown(&path))?;
                as_text(out, &asset).and_then(|()| writeln!(out))
            })?,
            Err(error) => errors.push((path, error)),
        }
    }
    let failed = errors.len() + if flags.is_given("strict") { found.foreign.len() } else { 0 };
    for (level, list) in [("warning", found.foreign), ("error", errors)] {
        for (path, error) in list {
            console::say(format_args!("{level}: {error}"));
            all.push(json!({"file": path.to_string_lossy(), "error": error.to_string()}));
        }
    }
    if is_json {
        console::print_json(&all.into())?;
    }
    match failed {
        0 => Ok(()),
        _ => Err(Error::invalid(format!("{failed} of {} files", total.max(failed)), "failed")),
    }
}

/// The triangles and the vertices of the scene, with a mesh counted wherever it is used.
fn geometry(model: &Model) -> (usize, usize) {
    let shown: HashSet<_> = model.scene_nodes().collect();
    let parts = model.data().parts.iter().filter(|part| shown.contains(&part.node));
    parts.map(|part| part.mesh.data()).fold((0, 0), |(triangles, vertices), mesh| {
        let own = if mesh.topology == Topology::Triangles { mesh.indices.len() / 3 } else { 0 };
        (triangles + own, vertices + mesh.positions.len())
    })
}

fn name_if_any(name: &str) -> Option<&str> {
    (!name.is_empty()).then_some(name)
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
            let Inventory { materials, textures, extensions } = &asset.inventory;
            let materials = materials
                .iter()
                .zip(0..)
                .map(|(name, index)| json!({"index": index, "name": name_if_any(name)}));
            let textures = textures.iter().zip(0..).map(|((name, size), index)| {
                json!({"index": index, "name": name_if_any(name), "size": size})
            });
            let (triangles, vertices) = geometry(model);
            json!({
                "kind": "model",
                "triangles": triangles,
                "vertices": vertices,
                "bounds": super::pose::bounds(model).unwrap_or_default(),
                "materials": Value::from_iter(materials),
                "textures": Value::from_iter(textures),
                "extensions": extensions,
                "cameras": cameras,
                "nodes": nodes,
                "joints": Value::from_iter(joints),
            })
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
    info["file"] = asset.files().first().map(|file| file.to_string_lossy()).into();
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
            let (triangles, vertices) = geometry(model);
            writeln!(out, "Triangles: {triangles}. Vertices: {vertices}.")?;
            if let Some(bounds) = model.posed_bounds() {
                writeln!(out, "Bounds at rest: {:.3} to {:.3}.", bounds.min, bounds.max)?;
            }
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
            list_inventory(out, &asset.inventory)?;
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

fn list_inventory(out: &mut dyn Write, inventory: &Inventory) -> io::Result<()> {
    heading(out, "Materials", inventory.materials.len())?;
    for (index, name) in inventory.materials.iter().enumerate() {
        writeln!(out, "{index:>5}  {}", named(name_if_any(name)))?;
    }
    heading(out, "Textures", inventory.textures.len())?;
    for (index, (name, size)) in inventory.textures.iter().enumerate() {
        let size = size.map_or("not read".into(), |[width, height]| format!("{width}x{height}"));
        writeln!(out, "{index:>5}  {size:>9}  {}", named(name_if_any(name)))?;
    }
    heading(out, "Extensions", inventory.extensions.len())?;
    inventory.extensions.iter().try_for_each(|name| writeln!(out, "  {}", Escaped(name)))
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
