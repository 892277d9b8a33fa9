//! Previews of models.

use glam::{UVec2, Vec3};

use super::clips::combine;
use super::framing::{Framing, Outlook};
use super::poses::{Poses, anchor};
use super::settings::{Auto, Fit, Preview, Shot, View};
use crate::animation::{Animation, Compose, motion};
use crate::error::{Error, Result, Warning, ensure_finite};
use crate::graphics::{Frustum, Model};
use crate::math::{Angle, Color, Transform, turns};
use crate::scene::Scene;
use crate::stage::Stage;
use crate::time::Time;

const LIGHT: Color = Color::hex(0xdadee6);
const DARK: Color = Color::hex(0x4a505c);
const STILL_TURN: Time = Time::millis(4000);

impl Preview {
    pub(super) fn of_model(&self, model: &Model, clips: &[usize]) -> Result<Shot> {
        let size = self.size.unwrap_or([1280, 720]);
        let mut model = self.look.dress(model)?;
        let mut shot = self.empty_shot(size, Some(backdrop(&model)));
        shot.clip = clips.first().copied();
        let own_clips: Vec<_> = (0..model.clips().len()).collect();
        let clip = combine(&mut model, clips, self.cap()?, &mut shot.warnings);
        let is_still = clip.is_none_or(|clip| model.clips()[clip].is_still());
        let must_turn = self.turns_if_still && is_still;
        for name in &self.hidden {
            hide(&mut model, name)?;
        }
        let auto = match &self.view {
            View::First
                if !must_turn && model.cameras().iter().any(|camera| camera.node().is_some()) =>
            {
                None
            }
            View::First => Some(Auto::default()),
            View::File(camera) => {
                model = model.with_camera(camera.clone())?;
                None
            }
            View::Auto(auto) => Some(*auto),
        };
        let turntable = auto.is_some_and(|auto| auto.turntable || must_turn);
        shot.is_still = is_still && !turntable;
        let stage = &mut shot.stage;
        self.look.light(stage, &model);
        let node = stage.add(model.clone());
        let length = match clip {
            Some(clip) if !(turntable && is_still) => model.clips()[clip].duration(),
            _ if turntable => STILL_TURN.min(self.cap()?),
            _ => Time::ZERO,
        };
        let mut pass: Option<Animation> = clip.map(|clip| Animation::new(node.clip(clip)));
        let frame = |auto| match self.framing {
            Some(known) => Ok(Some(known)),
            None => self.frame(&model, self.poses(&model, clip, &own_clips)?, auto, size),
        };
        match auto.map(frame).transpose()? {
            None => stage.set_camera(node, node),
            Some(None) => shot.warnings.push(Warning::new("the model has nothing to show")),
            Some(Some(framing)) => {
                (shot.framing, shot.layout) = (Some(framing), framing.layout(size));
                shot.warnings.extend(framing.needed_size.map(|UVec2 { x, y }| {
                    Warning::new(format!(
                        "at this scale the model is cut off; it needs {x}x{y} pixels"
                    ))
                }));
                let (camera, start) = (stage.camera(), self.direction.unwrap_or(Angle::ZERO));
                let place = move |scene: &mut Scene, further| {
                    let (position, rotation) = framing.placement(start + further);
                    scene.set_transform(camera, Transform { position, rotation, scale: Vec3::ONE });
                };
                place(stage, Angle::ZERO);
                set_frustum(stage, framing.frustum);
                self.add_ground(stage, framing.bounds);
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

    /// What the automatic camera must take in, and whether from every side.
    fn poses(&self, model: &Model, clip: Option<usize>, all: &[usize]) -> Result<(Poses, bool)> {
        let clips = if self.fit == Fit::AllClips { all } else { clip.as_slice() };
        let has_still =
            clips.is_empty() || clips.iter().any(|&clip| model.clips()[clip].is_still());
        let Fit::Moment(time) = self.fit else {
            return Ok((Poses::over(model, clips, self.cap()?), self.turns_if_still && has_still));
        };
        let time = time.checked("the moment that the camera fits")?;
        let length = clip.map_or(Time::ZERO, |clip| model.clips()[clip].duration());
        let within = self.within(time, length);
        Ok((Poses::at(model, clip, within), self.turns_if_still && has_still && time > Time::ZERO))
    }

    /// Fits the automatic camera, unless no vertex is ever shown.
    fn frame(
        &self,
        model: &Model,
        (mut poses, turns): (Poses, bool),
        auto: Auto,
        size: [u32; 2],
    ) -> Result<Option<Framing>> {
        let Auto {
            azimuth,
            elevation,
            zoom,
            orthographic,
            turntable,
            pixels_per_unit,
            pivot,
            field,
            eye,
            target,
        } = auto;
        ensure_finite("an angle of the camera", &[azimuth.as_radians(), elevation.as_radians()])?;
        ensure_finite("the pivot", &pivot.unwrap_or_default().to_array())?;
        if !(field.as_degrees() > 0.0 && field.as_degrees() < 180.0) {
            return Err(Error::invalid("the field of view", "is not between 0° and 180°"));
        }
        for (what, factor) in [("the zoom", zoom), ("the scale", pixels_per_unit.unwrap_or(1.0))] {
            if !(factor > 0.0 && factor.is_finite()) {
                return Err(Error::invalid(what, format!("is {factor}, not a factor above zero")));
            }
        }
        if pivot.is_some() && pixels_per_unit.is_none() {
            return Err(Error::invalid("the pivot", "needs a scale in pixels per unit"));
        }
        let Some(bounds) = poses.bounds() else { return Ok(None) };
        if !(bounds.size().length_squared() + bounds.center().length()).is_finite() {
            return Err(Error::invalid("the size of the posed model", "is not finite"));
        }
        let has_turned = turntable && self.fit != Fit::Moment(Time::ZERO);
        let all_round = turns || has_turned || self.direction.is_some();
        // Pictures that must match each other turn about the model's own upright axis.
        let is_shared = self.fit == Fit::AllClips || pixels_per_unit.is_some();
        let (mut anchor, mut center) = (anchor(model), bounds.center());
        match is_shared {
            true => center = anchor.with_y(center.y),
            false if all_round => anchor = center.with_y(anchor.y),
            false => {}
        }
        let aspect = size[0] as f32 / size[1] as f32;
        let outlook = Outlook {
            azimuth,
            elevation,
            zoom,
            field,
            orthographic,
            all_round,
            aspect,
            center,
            anchor,
        };
        if let Some(eye) = eye {
            let center = target.unwrap_or(bounds.center());
            return match eye.distance(center).is_normal() {
                true => Ok(Some(Framing::looking(Outlook { center, ..outlook }, bounds, eye))),
                false => Err(Error::invalid("the eye", "is at its target, or is not finite")),
            };
        }
        let framing = Framing::fit(outlook, bounds, |visit| poses.visit(visit));
        Ok(Some(match is_shared && orthographic {
            true => framing.on_pixel_grid(size, pixels_per_unit, pivot),
            false => framing,
        }))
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
