//! How the user has chosen to look at the piece. None of it reaches the engine's history.

use std::collections::HashSet;

use glam::{Affine2, Affine3A, Mat4, Quat, Vec2, Vec3, vec2};
use serde_json::{Value, json};

use super::hud::LayerRow;
use crate::draw::{Command, DrawList, Pass};
use crate::engine::Engine;
use crate::math::portable::{PortableFloat, PortableInverse};
use crate::math::{IndirectSort, Rect};
use crate::scene::NodeId;
use crate::stage::{LayerFolder, LayerId, View};

/// Radians for each point that the mouse moves.
const TURN: f32 = 0.007;
/// The factor by which one notch of the wheel zooms, and the limits of the zoom.
const ZOOM_STEP: f32 = 1.15;
const ZOOM: [f32; 2] = [0.05, 100.0];

/// A layer that is in the picture, and how it was seen.
#[derive(Clone, Debug)]
pub(super) struct Sight {
    pub layer: LayerId,
    pass: Pass,
    /// How much there is to orbit in it: 0 for a bare background, 1 if flat and 2 with meshes.
    depth: u8,
}

impl Sight {
    pub fn to_clip(&self) -> Mat4 {
        self.pass.projection * Mat4::from(self.pass.view)
    }
}

#[derive(Clone, Copy, Debug)]
struct Orbit {
    /// The row of the layer whose camera moves.
    subject: usize,
    pivot: Vec3,
    /// The camera's right, and how far it looked up, when the orbit began.
    right: Vec3,
    elevation: f32,
    /// Around the world's Y, then around `right`.
    angles: Vec2,
}

/// A layer's name, and how many before it have that name. Unlike its id, this outlasts a reload.
type LayerKey = (String, usize);

#[derive(Debug, Default)]
pub(super) struct Viewing {
    orbit: Option<Orbit>,
    reframe: Affine2,
    hidden: HashSet<LayerKey>,
    solo: HashSet<LayerKey>,
    /// The tree as it is listed, front to back, and what each row stands for.
    rows: Vec<LayerRow>,
    layers: Vec<(LayerId, LayerKey)>,
    sights: Vec<Sight>,
}

impl Viewing {
    pub fn rows(&self) -> &[LayerRow] {
        &self.rows
    }

    pub fn sights(&self) -> &[Sight] {
        &self.sights
    }

    pub fn has_moved(&self) -> bool {
        self.orbit.is_some() || self.reframe != Affine2::IDENTITY
    }

    pub fn reset(&mut self) {
        (self.orbit, self.reframe) = (None, Affine2::IDENTITY);
    }

    pub fn toggle_hidden(&mut self, row: usize) {
        toggle(&mut self.hidden, self.layers.get(row));
    }

    pub fn toggle_solo(&mut self, row: usize) {
        toggle(&mut self.solo, self.layers.get(row));
    }

    /// The viewer's choices, for a player in another process.
    pub fn to_json(&self) -> Value {
        let orbit = self.orbit.map(|Orbit { subject, pivot, right, elevation, angles }| {
            (subject, pivot.to_array(), right.to_array(), elevation, angles.to_array())
        });
        json!([orbit, self.reframe.to_cols_array(), self.hidden, self.solo])
    }

    /// Takes up what [`to_json`](Self::to_json) gave.
    pub fn restore(&mut self, json: &Value) {
        type Numbers = (usize, [f32; 3], [f32; 3], f32, [f32; 2]);
        let choices = serde_json::from_value::<(Option<Numbers>, _, _, _)>(json.clone());
        if let Ok((orbit, reframe, hidden, solo)) = choices {
            self.orbit = orbit.map(|(subject, pivot, right, elevation, angles)| {
                let (pivot, right, angles) = (pivot.into(), right.into(), angles.into());
                Orbit { subject, pivot, right, elevation, angles }
            });
            (self.reframe, self.hidden, self.solo) =
                (Affine2::from_cols_array(&reframe), hidden, solo);
        }
    }

    /// Reads the engine's layers as they are now.
    pub fn follow(&mut self, engine: &Engine) {
        let (scene, all) = (engine.scene(), engine.stage().layers());
        self.rows.clear();
        self.layers.clear();
        // Front to back, as layer panels have it, but still with a folder before what it holds.
        let mut order: Vec<(Vec<usize>, LayerId)> = Vec::new();
        let mut path = Vec::new();
        for (index, &(layer, depth)) in all.iter().enumerate() {
            path.truncate(depth);
            path.push(all.len() - index);
            order.push((path.clone(), layer));
        }
        order.indirect_sort_by(|a, b| a.0.cmp(&b.0));
        for (path, layer) in order {
            let name = scene.name(layer).filter(|name| !name.is_empty()).unwrap_or("unnamed");
            let key = (name.to_owned(), self.rows.iter().filter(|row| row.name == name).count());
            self.rows.push(LayerRow {
                name: name.to_owned(),
                depth: path.len() - 1,
                folder: scene.downcast::<LayerFolder>(layer).is_some(),
                hidden: self.hidden.contains(&key),
                solo: self.solo.contains(&key),
                shown: true,
            });
            self.layers.push((layer, key));
        }
        mark_shown(&mut self.rows);
    }

    pub fn view(&self) -> View {
        let left_out = self.layers.iter().zip(&self.rows).filter(|(_, row)| !row.shown);
        let hidden = left_out.map(|((layer, _), _)| *layer).collect();
        View {
            orbit: self.orbit_transform(),
            subject: self.subject(),
            reframe: self.reframe,
            hidden,
            ..View::default()
        }
    }

    fn subject(&self) -> Option<LayerId> {
        Some(self.layers.get(self.orbit?.subject)?.0)
    }

    fn orbit_transform(&self) -> Affine3A {
        let Some(Orbit { pivot, right, angles, .. }) = self.orbit else {
            return Affine3A::IDENTITY;
        };
        let turn = Quat::from_rotation_y(angles.x) * Quat::from_axis_angle(right, angles.y);
        Affine3A::from_rotation_translation(turn, pivot) * Affine3A::from_translation(-pivot)
    }

    /// Notes how each layer was seen in the list that has just been recorded.
    pub fn observe(&mut self, list: &DrawList) {
        self.sights.clear();
        let mut slots = list.layers.iter();
        for command in &list.commands {
            match (command, self.sights.last_mut()) {
                (Command::Pass(pass), _) => {
                    let slot = slots.next().copied();
                    let mut layers = self.layers.iter().map(|(layer, _)| *layer);
                    let layer = layers.find(|&layer| Some(NodeId::from(layer).slot()) == slot);
                    self.sights.extend(layer.map(|layer| Sight {
                        layer,
                        pass: pass.clone(),
                        depth: 0,
                    }));
                }
                (Command::Mesh(_), Some(sight)) => sight.depth = 2,
                (Command::Path(_) | Command::Image(_), Some(sight)) => {
                    sight.depth = sight.depth.max(1)
                }
                _ => {}
            }
        }
    }

    /// The layer that is being orbited, or else the one most worth it.
    fn main_sight(&self) -> Option<&Sight> {
        let orbited = self.sights.iter().find(|sight| Some(sight.layer) == self.subject());
        orbited.or_else(|| self.sights.iter().rev().max_by_key(|sight| sight.depth))
    }

    /// The main layer, then its own camera and the view from which it is seen, each from the world
    /// to clip space.
    pub fn frustum(&self) -> Option<(LayerId, [Mat4; 2])> {
        let sight = self.main_sight()?;
        let Affine2 { matrix2, translation } = self.reframe.inverse();
        let unframe = Mat4::from_translation(translation.extend(0.0))
            * Mat4::from_scale(Vec3::new(matrix2.x_axis.x, matrix2.y_axis.y, 1.0));
        let orbited = Some(sight.layer) == self.subject();
        let orbit = if orbited { self.orbit_transform() } else { Affine3A::IDENTITY };
        Some((sight.layer, [unframe * sight.to_clip() * Mat4::from(orbit), sight.to_clip()]))
    }

    /// Turns the camera about what it looks at, for a drag of this many points.
    pub fn orbit(&mut self, step: Vec2, engine: &Engine) {
        let Some(sight) = self.main_sight().cloned() else { return };
        if self.subject() != Some(sight.layer) {
            // What was orbited has left the picture, so its turn no longer applies to this one.
            let Some(subject) = self.layers.iter().position(|(layer, _)| *layer == sight.layer)
            else {
                return;
            };
            let camera = sight.pass.view.portable_inverse();
            let forward = camera.transform_vector3(Vec3::NEG_Z).normalize_or(Vec3::NEG_Z);
            let center =
                engine.scene().bounds(sight.layer).map_or(Vec3::ZERO, |bounds| bounds.center());
            let eye = Vec3::from(camera.translation);
            let pivot = eye + forward * (center - eye).dot(forward).abs();
            let right = camera.transform_vector3(Vec3::X).normalize_or(Vec3::X);
            let elevation = forward.y.clamp(-1.0, 1.0).portable_asin();
            self.orbit = Some(Orbit { subject, pivot, right, elevation, angles: Vec2::ZERO });
        }
        if let Some(Orbit { angles, elevation, .. }) = &mut self.orbit {
            *angles -= step * TURN;
            let steepest = std::f32::consts::FRAC_PI_2;
            angles.y = angles.y.clamp(-steepest - *elevation, steepest - *elevation);
        }
    }

    /// Slides the picture, which lies at `area`, by this many points.
    pub fn pan(&mut self, step: Vec2, area: Rect) {
        self.reframe.translation += step / area.size() * vec2(2.0, -2.0);
    }

    /// Enlarges the picture about the point `at`.
    pub fn zoom(&mut self, notches: f32, at: Vec2, area: Rect) {
        self.enlarge(ZOOM_STEP.portable_powf(notches), at, area);
    }

    /// Zooms by a factor, keeping the point `at` where it is.
    pub fn enlarge(&mut self, factor: f32, at: Vec2, area: Rect) {
        let zoom = self.reframe.matrix2.x_axis.x;
        let factor = (zoom * factor).clamp(ZOOM[0], ZOOM[1]) / zoom;
        let fixed = (at - area.center()) / area.size() * vec2(2.0, -2.0);
        let change =
            Affine2::from_scale_angle_translation(Vec2::splat(factor), 0.0, fixed * (1.0 - factor));
        self.reframe = change * self.reframe;
    }
}

fn toggle(set: &mut HashSet<LayerKey>, layer: Option<&(LayerId, LayerKey)>) {
    if let Some((_, key)) = layer.filter(|(_, key)| !set.remove(key)) {
        set.insert(key.clone());
    }
}

/// Hiding a folder hides what it holds. A solo keeps what it holds and the folders around it.
fn mark_shown(rows: &mut [LayerRow]) {
    let any_solo = rows.iter().any(|row| row.solo);
    let mut lineage: Vec<usize> = Vec::new();
    for index in 0..rows.len() {
        let depth = rows[index].depth;
        lineage.truncate(depth);
        lineage.push(index);
        let mut held = rows[index + 1..].iter().take_while(|row| row.depth > depth);
        let wanted =
            !any_solo || lineage.iter().any(|&at| rows[at].solo) || held.any(|row| row.solo);
        rows[index].shown = wanted && !lineage.iter().any(|&at| rows[at].hidden);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zooming_keeps_the_point_under_the_mouse_in_place() {
        let (mut viewing, area) = (Viewing::default(), Rect::new([0.0, 0.0], [400.0, 200.0]));
        viewing.zoom(3.0, vec2(300.0, 50.0), area);
        assert!(viewing.reframe.transform_point2(vec2(0.5, 0.5)).abs_diff_eq(vec2(0.5, 0.5), 1e-6));
        assert!((viewing.reframe.matrix2.x_axis.x - 1.5209).abs() < 1e-4);
    }
}
