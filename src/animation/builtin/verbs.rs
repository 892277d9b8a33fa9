//! What any node can be told to do.

use glam::{Quat, Vec2, Vec3};

use super::{Set, Tween};
use crate::animation::{Animation, Compose, edit};
use crate::draw::Path;
use crate::error::{Error, ensure_size};
use crate::math::{Angle, Ease, IntoPosition, Random, Transform, is_flat};
use crate::scene::{NodeId, NodeProperties, Property, Scale, Scene};

const BRISK: f64 = 0.6;

/// Animations of any node, with durations and eases that suit them until they are given others.
///
/// An entrance (`fade_in`, `slide_in`, `grow_in`) keeps its node out of the way until it starts,
/// and ends with the node as it was built.
pub trait NodeVerbs: NodeProperties {
    /// Fades it in.
    fn fade_in(self) -> Tween<f32> {
        let ends = |&rest: &f32| [0.0, if rest > 0.0 { rest } else { 1.0 }];
        self.opacity().enter(ends).over(BRISK).ease(Ease::SineInOut)
    }

    /// Fades it out.
    fn fade_out(self) -> Tween<f32> {
        self.fade_to(0.0)
    }

    /// Fades it to an opacity in 0..=1.
    fn fade_to(self, opacity: f32) -> Tween<f32> {
        self.opacity().to(opacity).over(BRISK).ease(Ease::SineInOut)
    }

    /// Slides it into place, from `offset` away.
    fn slide_in<Kind>(self, offset: impl IntoPosition<Kind>) -> Tween<Vec3> {
        let offset = offset.into_position();
        self.position().enter(move |&rest| [rest + offset, rest]).over(BRISK).ease(Ease::CubicOut)
    }

    /// Slides it away by `offset`, gathering speed.
    fn slide_out<Kind>(self, offset: impl IntoPosition<Kind>) -> Tween<Vec3> {
        self.move_by(offset).ease(Ease::CubicIn)
    }

    /// Grows it from nothing, about its anchor.
    fn grow_in(self) -> Tween<Vec3> {
        let ends = |&rest: &Vec3| [Vec3::ZERO, if rest == Vec3::ZERO { Vec3::ONE } else { rest }];
        self.scale().enter(ends).over(BRISK).ease(Ease::CubicOut)
    }

    /// Shrinks it to nothing, about its anchor.
    fn shrink_out(self) -> Tween<Vec3> {
        self.scale_to(0.0).ease(Ease::CubicIn)
    }

    /// Moves it to a position within its parent. A flat position leaves its z alone.
    fn move_to<Kind>(self, position: impl IntoPosition<Kind>) -> Tween<Vec3> {
        let property =
            if is_flat(&position) { flat_position(self.into()) } else { self.position() };
        property.to(position.into_position()).over(BRISK).ease(Ease::CubicInOut)
    }

    /// Moves it by `offset`.
    fn move_by<Kind>(self, offset: impl IntoPosition<Kind>) -> Tween<Vec3> {
        self.position().by(offset.into_position()).over(BRISK).ease(Ease::CubicInOut)
    }

    /// Changes its scale to `scale`.
    fn scale_to(self, scale: impl Into<Scale>) -> Tween<Vec3> {
        self.scale().to(scale.into().0).over(BRISK).ease(Ease::CubicInOut)
    }

    /// Turns it about an axis of its parent, at a steady rate, by any angle: 360° is a full turn.
    fn turn(self, axis: impl Into<Vec3>, angle: Angle) -> Tween<Quat> {
        let axis = axis.into().normalize();
        let turned =
            move |start: &Quat, t| Quat::from_axis_angle(axis, (angle * t).as_radians()) * *start;
        self.rotation().relative(turned)
    }

    /// Moves it along a path in its parent's plane z = 0, keeping its own z. With a linear ease,
    /// which is the default, its speed is constant. An ease that overshoots goes on round a closed
    /// path, and straight on from the end of an open one.
    fn follow_path(self, path: &Path) -> Tween<Vec3> {
        let (check, path) = (check_path(path), path.clone());
        flat_position(self.into())
            .along(move |start, t| point_along(&path, t).extend(start.z))
            .provided(check)
    }

    /// Like [`follow_path`](Self::follow_path), and turns it about Z so that its +X points along
    /// the path.
    fn steer_along(self, path: &Path) -> Tween<Transform> {
        let (check, path) = (check_path(path), path.clone());
        let steer = move |start: &Transform, t| Transform {
            position: point_along(&path, t).extend(start.position.z),
            rotation: Quat::from_rotation_z(path.tangent_at(t).to_angle()),
            scale: start.scale,
        };
        let node = self.into();
        let write = move |scene: &mut Scene, pose: Transform| {
            write_flat(node, pose.position, scene);
            node.rotation().write(scene, pose.rotation);
        };
        let name = "position.x and position.y and rotation";
        Property::new(node, name, move |scene| scene.transform(node), write)
            .along(steer)
            .provided(check)
    }

    /// Shakes it across and up by at most `strength`, on top of whatever else moves it, and dies away. The same
    /// `seed` gives the same shake.
    fn shake(self, strength: f32, seed: u64) -> Tween<Vec3> {
        const JOLTS: f32 = 14.0;
        let jolt = move |nth: f32| {
            let mut random = Random::new(Random::new(seed).bits() ^ nth as u64);
            let way = Vec3::new(random.between(-1.0..1.0), random.between(-1.0..1.0), 0.0);
            way.normalize_or_zero() * nth.min(1.0)
        };
        let shaken = move |start: &Vec3, t: f32| {
            let at = t.clamp(0.0, 1.0) * JOLTS;
            let between =
                jolt(at.floor()).lerp(jolt(at.floor() + 1.0), Ease::SineInOut.apply(at.fract()));
            *start + between * strength * (1.0 - at / JOLTS)
        };
        self.position()
            .passing(shaken)
            .over(BRISK)
            .provided(ensure_size("a shake's strength", strength))
    }

    /// Shows it, in no time.
    fn show(self) -> Set<bool> {
        self.visible().set(true)
    }

    /// Hides it, in no time.
    fn hide(self) -> Set<bool> {
        self.visible().set(false)
    }

    /// Keeps it aimed at `target` from now on: see [`Scene::set_aim`].
    fn aim_at(self, target: impl Into<NodeId>) -> Set<Option<NodeId>> {
        self.aim().set(Some(target.into()))
    }

    /// Makes it follow `target` from now on, at `offset` from it.
    fn follow<Kind>(self, target: impl Into<NodeId>, offset: impl IntoPosition<Kind>) -> Animation {
        self.leader().set(Some(target.into())).with(self.position().set(offset.into_position()))
    }

    /// Removes it from the scene, by an [`edit`] that rewinding undoes.
    fn remove(self) -> Animation {
        let node = self.into();
        edit(move |scene| {
            if scene.contains(node) {
                scene.remove(node);
            }
        })
    }
}

impl<N: NodeProperties> NodeVerbs for N {}

fn check_path(path: &Path) -> crate::Result<()> {
    path.check()?;
    if path.is_empty() { Err(Error::invalid("the path to follow", "is empty")) } else { Ok(()) }
}

fn point_along(path: &Path, progress: f32) -> Vec2 {
    let within = progress.clamp(0.0, 1.0);
    match progress - within {
        0.0 => path.point_at(within),
        _ if path.point_at(0.0).abs_diff_eq(path.point_at(1.0), 1e-5 * path.length()) => {
            path.point_at(progress.rem_euclid(1.0))
        }
        beyond => path.point_at(within) + path.tangent_at(within) * beyond * path.length(),
    }
}

/// A node's position, of which writing leaves the z alone.
fn flat_position(node: NodeId) -> Property<Vec3> {
    let write = move |scene: &mut Scene, position| write_flat(node, position, scene);
    Property::new(node, "position.x and position.y", move |scene| scene.position(node), write)
}

fn write_flat(node: NodeId, position: Vec3, scene: &mut Scene) {
    node.x().write(scene, position.x);
    node.y().write(scene, position.y);
}

/// A node's position and rotation together. Writing it leaves the scale alone.
pub(super) fn pose(node: NodeId) -> Property<Transform> {
    let write = move |scene: &mut Scene, pose: Transform| {
        node.position().write(scene, pose.position);
        node.rotation().write(scene, pose.rotation);
    };
    Property::new(node, "position and rotation", move |scene| scene.transform(node), write)
}

#[cfg(test)]
mod tests {
    use glam::vec3;

    use super::*;
    use crate::animation::Motion;
    use crate::graphics::Composite;
    use crate::math::degrees;

    fn placed<M: Motion>(make: impl FnOnce(NodeId) -> M, progress: f64) -> Transform {
        let mut scene = Scene::new();
        let node = scene.add(Composite).id();
        let mut motion = make(node);
        motion.bind(&scene).unwrap();
        motion.begin(&scene);
        motion.apply(motion.duration().scaled(progress), &mut scene);
        scene.transform(node).unwrap()
    }

    #[test]
    fn a_turn_by_360_degrees_is_a_full_turn() {
        let halfway = placed(|node| node.turn(Vec3::Z, degrees(360.0)), 0.5);
        assert!((halfway.rotation * Vec3::X).abs_diff_eq(Vec3::NEG_X, 1e-6));
    }

    #[test]
    fn a_path_is_followed_at_constant_speed_facing_along_it() {
        let corner = Path::polyline([[0.0, 0.0], [1.0, 0.0], [1.0, 3.0]]);
        let halfway = placed(|node| node.steer_along(&corner), 0.5);
        assert!(halfway.position.abs_diff_eq(vec3(1.0, 1.0, 0.0), 1e-4));
        assert!((halfway.rotation * Vec3::X).abs_diff_eq(Vec3::Y, 1e-4));
    }

    #[test]
    fn an_overshoot_goes_straight_on_from_an_open_path_and_round_a_closed_one() {
        let corners = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0], [0.0, 0.0]];
        let [open, closed] = [3, 5].map(|count| Path::polyline(corners[..count].iter().copied()));
        assert!(point_along(&open, 1.25).abs_diff_eq(Vec2::new(1.0, 1.5), 1e-4));
        assert!(point_along(&open, -0.25).abs_diff_eq(Vec2::new(-0.5, 0.0), 1e-4));
        assert!(point_along(&closed, 1.125).abs_diff_eq(Vec2::new(0.5, 0.0), 1e-4));
    }

    #[test]
    fn a_shake_is_seeded_bounded_and_comes_to_rest() {
        let at = |seed, progress| placed(|node| node.shake(0.5, seed), progress).position;
        assert_eq!([at(1, 0.0), at(1, 1.0)], [Vec3::ZERO; 2]);
        assert!(at(1, 0.3) == at(1, 0.3) && at(1, 0.3) != at(2, 0.3));
        assert!((1..20).all(|step| at(1, f64::from(step) / 20.0).length() <= 0.5));
    }
}
