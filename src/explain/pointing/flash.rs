use glam::Vec2;

use crate::animation::Tween;
use crate::draw::{FillRule, Path, Stroke};
use crate::error::{Result, ensure_finite};
use crate::explain::{Attached, Region};
use crate::math::portable::PortableFloat;
use crate::math::{Aabb, Color, Rect, turns};
use crate::scene::{Canvas, GraphicObject, Handle, NodeProperties, Property, Scene};

/// Rays that fly out from something. It shows nothing until it [bursts](Handle::burst).
///
/// ```
/// use kinora::explain::Flash;
/// use kinora::prelude::*;
///
/// let mut stage = Stage::new();
/// let dot = stage.add(Circle::new(0.2));
/// let flash = stage.add(Flash::around(dot, GOLD));
/// stage.play(dot.move_by(Vec3::X).then(flash.burst()));
/// # Engine::new(stage)?;
/// # Ok::<(), kinora::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Flash {
    color: Color,
    /// Of the ellipse that the rays start from.
    radii: Option<Vec2>,
    progress: f32,
}

const RAYS: u8 = 12;
/// How far from the edge the rays start, and how far they fly.
const GAP: f32 = 0.1;
const REACH: f32 = 0.45;
const WIDTH: f32 = 0.05;

impl Flash {
    /// A flash that stays round a node, a part of a text or another region.
    pub fn around(region: impl Into<Region>, color: Color) -> Attached<Self> {
        let region = region.into();
        Attached::new(Self { color, radii: None, progress: 0.0 }, move |scene, flash| {
            region.watch(scene, flash.id(), move |scene| {
                scene.get(flash).is_some_and(Self::is_bursting)
            });
            let region = region.clone();
            let rect = move |scene: &Scene| region.rect(scene, scene.parent(flash));
            let center = rect.clone();
            let radii = Property::of(flash, "radii", |own| own.radii, |own, to| own.radii = to);
            scene.derive(radii, move |scene| Some(rect(scene)?.size() * 0.55 + GAP));
            scene.derive(flash.position(), move |scene| {
                center(scene).map_or(Vec2::ZERO, |rect| rect.center()).extend(0.0)
            });
        })
    }

    fn is_bursting(&self) -> bool {
        0.0 < self.progress && self.progress < 1.0
    }
}

impl Handle<Flash> {
    /// Sends the rays out once, in 0.6 s.
    pub fn burst(self) -> Tween<f32> {
        let progress = Property::of(self, "burst", |own| own.progress, |own, to| own.progress = to);
        progress.between(0.0, 1.0).over(0.6)
    }
}

impl GraphicObject for Flash {
    fn draw(&self, canvas: &mut Canvas) {
        let Some(radii) = self.radii.filter(|_| self.is_bursting()) else { return };
        let left = 1.0 - self.progress;
        let (tail, head) = (1.0 - left.portable_powf(1.2), 1.0 - left.portable_powi(4));
        let rays = (0..RAYS).map(|ray| {
            let way = Vec2::from_angle(turns(f32::from(ray) / f32::from(RAYS)).as_radians());
            Path::polyline([tail, head].map(|share| way * (radii + share * REACH)))
        });
        let area = rays.collect::<Path>().stroked(&Stroke::new(WIDTH * (left * 3.0).min(1.0)));
        canvas.fill(&area, &self.color.into(), FillRule::NonZero);
    }

    fn bounds(&self) -> Option<Aabb> {
        Some(Rect::centered((self.radii? + REACH + WIDTH) * 2.0).into())
    }

    /// It takes no room.
    fn outline(&self) -> Option<Path> {
        Some(Path::default())
    }

    fn needs_refresh(&self) -> bool {
        false
    }

    fn check(&self) -> Result<()> {
        ensure_finite("the flash's colour", &self.color.to_array())
    }
}
