//! Cameras, and the lights of `KHR_lights_punctual`.

use std::f32::consts::{FRAC_1_PI, FRAC_PI_4, PI};

use glam::Vec3;

use super::document::{Document, extension, member, name_of};
use crate::error::{Escaped, Result};
use crate::graphics::rig::{Lamp, Lens, Owner, Shine, Target};
use crate::graphics::{Model, ModelCamera};
use crate::import::source::Json;
use crate::math::portable::PortableFloat;
use crate::time::Time;

/// The most that a file's lights may give together, where 1 makes a white surface white.
const BRIGHTEST: f32 = 2.0;
/// At how many moments of a file's clips its lights are measured.
const MOST_PEAKS: usize = 64;

impl Document<'_> {
    pub fn read_cameras(&mut self) -> Result<()> {
        for json in &self.cameras.items {
            let name = Some(name_of(json).to_owned()).filter(|name| !name.is_empty());
            let lens = self.source.without(lens(json), "the camera has a field of 50°")?;
            let usual =
                Lens { orthographic: false, field: 50_f32.to_radians(), near: 0.0, far: 0.0 };
            let (node, carriers, lens) = (None, Vec::new(), lens.unwrap_or(usual));
            self.builder.data.cameras.push(ModelCamera { name, node, carriers, lens });
        }
        for (node, json) in self.nodes.items.iter().enumerate() {
            if let Some(index) = json.get("camera").optional(|at| at.index(self.cameras.len()))? {
                let camera = &mut self.builder.data.cameras[index];
                camera.carriers.push(node);
                camera.name = camera.name.take().or(self.builder.data.nodes[node].name.clone());
            }
        }
        Ok(())
    }

    pub fn read_lights(&mut self) -> Result<()> {
        let mut shines = Vec::new();
        for (index, json) in self.lights.items.iter().enumerate() {
            shines.push(match json.get("type").text()? {
                "directional" => Shine::Directional,
                "point" => Shine::Point,
                "spot" => Shine::Spot,
                other => return Err(unknown_type(json, other)),
            });
            let (spot, mut values) = (json.get("spot"), vec![0.0; Lamp::OUTER_CONE + 1]);
            values[Lamp::COLOR..][..3].copy_from_slice(&member(
                json,
                "color",
                Json::numbers,
                [1.0; 3],
            )?);
            values[Lamp::INTENSITY] = member(json, "intensity", Json::number, 1.0)?;
            values[Lamp::RANGE] = member(json, "range", Json::number, 0.0)?;
            values[Lamp::INNER_CONE] = member(&spot, "innerConeAngle", Json::number, 0.0)?;
            values[Lamp::OUTER_CONE] = member(&spot, "outerConeAngle", Json::number, FRAC_PI_4)?;
            self.builder.rest_values.push((Owner::Light(index), values));
        }
        for (node, json) in self.nodes.items.iter().enumerate() {
            let light = extension(json, "KHR_lights_punctual").get("light");
            if let Some(index) = light.optional(|at| at.index(shines.len()))? {
                // A matt white surface under one lux gives back 1/π of it in each direction.
                let lamp = Lamp {
                    node,
                    light: Owner::Light(index),
                    shine: shines[index],
                    exposure: FRAC_1_PI,
                };
                self.builder.data.lamps.push(lamp);
            }
        }
        Ok(())
    }
}

fn unknown_type(json: &Json<'_>, name: &str) -> crate::Error {
    json.get("type").damaged(format!("is \"{}\", which is unknown", Escaped(name)))
}

fn lens(camera: &Json<'_>) -> Result<Lens> {
    let kind = camera.get("type").text()?;
    let json = camera.get(kind);
    let (field, orthographic) = match kind {
        "perspective" => (json.get("yfov"), false),
        "orthographic" => (json.get("ymag"), true),
        other => return Err(unknown_type(camera, other)),
    };
    let lens = Lens {
        orthographic,
        field: field.number()?.abs(),
        near: member(&json, "znear", Json::number, 0.0)?,
        far: member(&json, "zfar", Json::number, 0.0)?,
    };
    if lens.field == 0.0 || !orthographic && lens.field >= PI {
        return Err(field.damaged(format!("is {}, which is out of range", lens.field)));
    }
    Ok(lens)
}

/// Dims all of a model's lights alike if at their brightest they would wash it out, as a camera's
/// exposure does. Files give daylight in its true tens of thousands of lux.
pub(super) fn expose(model: &mut Model) {
    if model.data().lamps.is_empty() {
        return;
    }
    let Some(bounds) = model.posed_bounds() else { return };
    let nearest = (bounds.size().length() / 4.0).max(f32::MIN_POSITIVE);
    let brightness = |model: &Model| {
        let mut total = 0.0;
        model.lights(|light| {
            use crate::draw::LightSource::*;
            total += match light {
                Point { color, position, .. } | Spot { color, position, .. } => {
                    color / position.distance(bounds.center()).max(nearest).squared()
                }
                Directional { color, .. } => color,
                Ambient { .. } => Vec3::ZERO,
            }
            .max_element();
        });
        total
    };
    let (mut total, mut posed) = (brightness(model), model.clone());
    for (clip, time) in peaks(model).take(MOST_PEAKS) {
        if posed.set_clip(clip, time).is_ok() {
            total = brightness(&posed).max(total);
        }
    }
    drop(posed);
    if total > BRIGHTEST {
        model.data_mut().lamps.iter_mut().for_each(|lamp| lamp.exposure *= BRIGHTEST / total);
    }
}

/// For each channel that can brighten or show a light, its clip and the time of its highest key.
fn peaks(model: &Model) -> impl Iterator<Item = (usize, Time)> {
    let clips = model.clips().iter().enumerate();
    clips.flat_map(|(index, clip)| {
        clip.curves.iter().filter_map(move |curve| {
            let Target::Values(Owner::Light(_) | Owner::Visibility(_), _) = curve.target else {
                return None;
            };
            // A spline's key has its value between its slopes.
            let value = |key: &[f32]| {
                key[key.len() / curve.width / 2 * curve.width..][..curve.width].iter().sum::<f32>()
            };
            let keys = curve.values.chunks(curve.values.len() / curve.times.len()).map(value);
            let (_, &time) = keys.zip(curve.times.iter()).max_by(|a, b| a.0.total_cmp(&b.0))?;
            Some((index, time))
        })
    })
}
