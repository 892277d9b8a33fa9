//! Previews of models.

use glam::Vec3;

use super::framing::{Framing, Outlook};
use super::settings::{Auto, Preview, Shot, View};
use crate::animation::{Animation, Compose, motion};
use crate::error::{Error, Result, Warning, ensure_finite};
use crate::graphics::{Frustum, Light, Model};
use crate::math::color::WHITE;
use crate::math::{Aabb, Angle, Color, Transform, turns};
use crate::scene::Scene;
use crate::stage::Stage;
use crate::time::{FrameRate, Time};

const LIGHT: Color = Color::hex(0xdadee6);
const DARK: Color = Color::hex(0x4a505c);
const STILL_TURN: Time = Time::millis(4000);

impl Preview {
    pub(super) fn of_model(&self, model: &Model, clip: Option<usize>) -> Result<Shot> {
        let size = self.size.unwrap_or([1280, 720]);
        let (mut shot, mut model) = (self.empty_shot(size, Some(backdrop(model))), model.clone());
        shot.clip = clip;
        for name in &self.hidden {
            hide(&mut model, name)?;
        }
        let auto = match &self.view {
            View::First if model.cameras().iter().any(|camera| camera.node().is_some()) => None,
            View::First => Some(Auto::default()),
            View::File(camera) => {
                model = model.with_camera(camera.clone())?;
                None
            }
            View::Auto(auto) => Some(*auto),
        };
        let turntable = auto.is_some_and(|auto| auto.turntable);
        let stage = &mut shot.stage;
        if model.has_lights() {
            // A file's lights come without the light that the sky and the floor would add.
            stage.add(Light::hemisphere(WHITE, Color::hex(0x8c8c8c), 0.3));
        }
        let node = stage.add(model.clone());
        let clip = shot.clip.map(|index| (index, &model.clips()[index]));
        let length = match clip {
            Some((_, clip)) if !(turntable && clip.is_still()) => clip.duration(),
            _ if turntable => STILL_TURN,
            _ => Time::ZERO,
        };
        let mut pass: Option<Animation> = clip.map(|(index, _)| Animation::new(node.clip(index)));
        match auto.map(|auto| self.frame(&model, shot.clip, auto, size)).transpose()? {
            None => stage.set_camera(node, node),
            Some(None) => shot.warnings.push(Warning::new("the model has nothing to show")),
            Some(Some(framing)) => {
                let (camera, start) = (stage.camera(), self.direction.unwrap_or(Angle::ZERO));
                let place = move |scene: &mut Scene, further| {
                    let (position, rotation) = framing.placement(start + further);
                    scene.set_transform(camera, Transform { position, rotation, scale: Vec3::ONE });
                };
                place(stage, Angle::ZERO);
                set_frustum(stage, framing.frustum);
                if turntable {
                    let turn = move |time: Time, scene: &mut Scene| {
                        place(scene, turns(time.fraction_of(length)))
                    };
                    let turn = Animation::new(motion(length, turn));
                    pass = Some(pass.into_iter().fold(turn, Animation::with));
                }
            }
        }
        if let Some(pass) = pass {
            stage.play(pass);
        }
        Ok(shot)
    }

    /// Fits the automatic camera, unless no vertex is ever shown.
    fn frame(
        &self,
        model: &Model,
        clip: Option<usize>,
        auto: Auto,
        size: [u32; 2],
    ) -> Result<Option<Framing>> {
        let Auto { azimuth, elevation, zoom, orthographic, turntable } = auto;
        ensure_finite("an angle of the camera", &[azimuth.as_radians(), elevation.as_radians()])?;
        if !(zoom > 0.0 && zoom.is_finite()) {
            return Err(Error::invalid("the zoom", format!("is {zoom}, not a factor above zero")));
        }
        let mut poses = Poses::new(model, clip);
        let mut bounds: Option<Aabb> = None;
        poses.visit(&mut |point| {
            let point = Aabb { min: point, max: point };
            bounds = Some(bounds.map_or(point, |bounds| bounds.union(point)));
        });
        if bounds.is_some_and(|bounds| {
            !(bounds.size().length_squared() + bounds.center().length()).is_finite()
        }) {
            return Err(Error::invalid("the size of the posed model", "is not finite"));
        }
        let (all_round, aspect) =
            (turntable || self.direction.is_some(), size[0] as f32 / size[1] as f32);
        let outlook = Outlook { azimuth, elevation, zoom, orthographic, all_round, aspect };
        Ok(bounds.map(|bounds| Framing::fit(outlook, bounds, |visit| poses.visit(visit))))
    }
}

pub(super) fn set_frustum(stage: &mut Stage, frustum: Frustum) {
    let node = stage.frustum();
    if let Some(own) = stage.get_mut(node) {
        *own = frustum;
    }
}

/// A light neutral, or a dark one for a model that is all white or pale grey and would be lost.
fn backdrop(model: &Model) -> Color {
    let data = model.data();
    let is_pale = data.parts.iter().all(|part| {
        let material = &data.materials[part.material];
        let Color { r, g, b, .. } = material.color;
        r.min(g).min(b) > 0.7 && material.color_map.is_none() && part.mesh.data().colors.is_empty()
    });
    if is_pale { DARK } else { LIGHT }
}

fn hide(model: &mut Model, name: &str) -> Result<()> {
    let first = model.find_node(name)?;
    let namesakes =
        (0..model.nodes().len()).filter(|&node| model.nodes()[node].name() == Some(name));
    let nodes: Vec<_> = namesakes.chain([first]).collect();
    nodes.into_iter().try_for_each(|node| model.set_node_visible(node, false))
}

/// A model at moments spread over a clip.
///
/// They depend on the clip alone, so that runs at other rates or over other frames share a camera.
struct Poses {
    model: Model,
    clip: Option<usize>,
    intervals: u64,
}

impl Poses {
    /// About how many vertices are worth posing to place a camera.
    const BUDGET: u64 = 4_000_000;

    fn new(model: &Model, clip: Option<usize>) -> Self {
        let moving = clip.map(|clip| &model.clips()[clip]).filter(|clip| !clip.is_still());
        let intervals = moving.map_or(0, |clip| {
            let cost = model.posed_vertices().count() + 8 * model.nodes().len();
            let affordable = (Self::BUDGET / cost.max(1) as u64).clamp(12, 600);
            FrameRate::default().frames_in(clip.duration()).clamp(12, affordable)
        });
        Self { model: model.clone(), clip, intervals }
    }

    fn visit(&mut self, visit: &mut dyn FnMut(Vec3)) {
        for step in 0..=self.intervals {
            if let Some(clip) = self.clip {
                let along = step as f64 / self.intervals.max(1) as f64;
                // Neither the clip nor the time can be wrong.
                _ = self.model.set_clip(clip, self.model.clips()[clip].duration().scaled(along));
            }
            self.model.posed_vertices().filter(|point| !point.is_nan()).for_each(&mut *visit);
        }
    }
}
