use glam::{Affine3A, Vec2};

use super::Sprite;
use crate::error::Result;
use crate::math::Rect;
use crate::scene::{Handle, NodeId, Scene};

/// A rectangle as it lies in the world's XY plane: moved, turned, scaled or mirrored.
///
/// ```
/// use kinora::prelude::*;
///
/// let mut scene = Scene::new();
/// let wall = scene.add(Rectangle::new(1.0, 4.0).at(3.0, 0.0, 0.0));
/// let bullet = HitBox::from(Rect::new([2.4, 0.0], [2.6, 0.1]));
/// assert!(HitBox::around(&scene, wall).is_some_and(|wall| wall.overlaps(&bullet)));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HitBox([Vec2; 4]);

impl HitBox {
    /// `rect`, placed by `world`.
    pub fn new(rect: Rect, world: &Affine3A) -> Self {
        Self(rect.corners().map(|corner| world.transform_point3(corner.extend(0.0)).truncate()))
    }

    /// The bounds of a node's own object, if it has any.
    pub fn around(scene: &Scene, node: impl Into<NodeId>) -> Option<Self> {
        let node = node.into();
        let bounds = scene.own_bounds(node)?;
        Some(Self::new(
            Rect::new(bounds.min.truncate(), bounds.max.truncate()),
            &scene.world(node)?,
        ))
    }

    /// Its corners, in order round it.
    pub fn corners(&self) -> [Vec2; 4] {
        self.0
    }

    /// The least upright rectangle around it.
    pub fn bounds(&self) -> Rect {
        let [a, b, c, d] = self.0;
        Rect::new(a.min(b).min(c).min(d), a.max(b).max(c).max(d))
    }

    /// Whether `point` lies in it or on its edge.
    pub fn contains(&self, point: impl Into<Vec2>) -> bool {
        self.overlaps(&Self([point.into(); 4]))
    }

    /// Whether the two share any point. Boxes that only touch do.
    pub fn overlaps(&self, other: &Self) -> bool {
        // Two convex shapes are apart exactly if a line along one of their edges separates them.
        // The world's axes settle it for boxes that have no area.
        let normals = |Self([a, b, c, _]): &Self| [(*b - *a).perp(), (*c - *b).perp()];
        [normals(self), normals(other), Vec2::AXES].as_flattened().iter().all(|&axis| {
            let [own, theirs] =
                [self, other].map(|one| glam::Vec4::from(one.0.map(|at| at.dot(axis))));
            own.min_element() <= theirs.max_element() && theirs.min_element() <= own.max_element()
        })
    }
}

impl From<Rect> for HitBox {
    fn from(rect: Rect) -> Self {
        Self(rect.corners())
    }
}

impl Handle<Sprite> {
    /// Where the sprite's [`hit_box`](Sprite::hit_box) of this name is in the world now.
    ///
    /// It is `None` on a cel where the box is absent.
    ///
    /// # Errors
    ///
    /// If the sprite is gone, or has no box of that name.
    pub fn hit_box(self, scene: &Scene, name: &str) -> Result<Option<HitBox>> {
        let rect = scene.require(self)?.hit_box(name)?;
        Ok(rect.zip(scene.world(self)).map(|(rect, world)| HitBox::new(rect, &world)))
    }
}

#[cfg(test)]
mod tests {
    use glam::{Quat, Vec3};

    use super::*;
    use crate::draw::Image;
    use crate::scene::Place;

    #[test]
    fn a_turned_box_misses_what_only_its_bounds_would_hit() {
        let turn = Affine3A::from_quat(Quat::from_rotation_z(std::f32::consts::FRAC_PI_4));
        let diamond = HitBox::new(Rect::centered([2.0, 2.0]), &turn);
        let square = |corner: f32| HitBox::from(Rect::new([corner; 2], [2.0; 2]));
        assert!(diamond.bounds().contains([0.75, 0.75]) && !diamond.contains([0.75, 0.75]));
        assert!(diamond.overlaps(&square(0.7)) && square(0.7).overlaps(&diamond));
        assert!(!diamond.overlaps(&square(0.72)) && !square(0.72).overlaps(&diamond));
        assert!(!diamond.contains([f32::NAN, 0.0]));
    }

    #[test]
    fn a_box_follows_its_sprite_when_that_is_mirrored() {
        let sprite = Sprite::new(Image::new(4, 4, vec![255; 64]).unwrap()).pixel_size(1.0);
        let sprite = sprite.with_hit_box("fist", [(0, Some(Rect::new([3.0, 0.0], [4.0, 1.0])))]);
        let mut scene = Scene::new();
        let hero = scene.add(sprite.unwrap().at(10.0, 0.0, 0.0).scaled(Vec3::new(-1.0, 1.0, 1.0)));
        let fist = hero.hit_box(&scene, "fist").unwrap().unwrap();
        assert_eq!(fist.bounds(), Rect::new([8.0, 1.0], [9.0, 2.0]));
        assert!(hero.hit_box(&scene, "foot").is_err());
    }
}
