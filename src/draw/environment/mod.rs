//! Light from all around, taken from a panorama.

mod prefilter;

use std::fmt;
use std::sync::Arc;

use glam::{UVec2, Vec2, Vec3, Vec3Swizzles};

use super::FloatImage;
use crate::error::{Error, Result};

/// A panorama of light, prepared for lighting surfaces of any roughness. Clones share it.
///
/// The panorama is equirectangular. The direction (x, y, z) lies `0.5 + atan2(z, x) / 2π` of the
/// way across and `acos(y) / π` of the way down. A radiance of 1 from every side makes a matt white
/// surface white.
///
/// ```
/// use kinora::draw::EnvironmentMap;
/// use kinora::prelude::*;
///
/// let (sky, soil) = (vec3(0.6, 0.8, 1.4), vec3(0.2, 0.15, 0.1));
/// let outdoors = EnvironmentMap::new(1, 2, [sky, soil])?;
/// Scene::new().add(Environment::new(outdoors));
/// # Ok::<(), kinora::Error>(())
/// ```
#[derive(Clone)]
pub struct EnvironmentMap(pub(crate) Arc<Prefiltered>);

pub(crate) struct Prefiltered {
    /// What surfaces of evenly rising roughness reflect, each an [`octahedral`] map. The last is
    /// also the light that a matt surface receives.
    pub levels: [FloatImage; EnvironmentMap::LEVELS],
    /// The unit vector towards where most of the light comes from.
    pub brightest: Vec3,
}

impl EnvironmentMap {
    pub(crate) const LEVELS: usize = 8;

    /// A map from `width × height` radiances in linear light, top row first.
    ///
    /// # Errors
    ///
    /// If a side is zero, or the radiances are of the wrong number, negative or not finite.
    pub fn new(width: u32, height: u32, radiances: impl IntoIterator<Item = Vec3>) -> Result<Self> {
        /// Brighter light is dimmed to this, so that sums of it stay finite.
        const BRIGHTEST: f32 = 1e12;
        let fault =
            |problem: &str| Error::invalid(format!("a panorama of {width}x{height}"), problem);
        let mut texels: Vec<_> = radiances.into_iter().map(|light| light.extend(0.0)).collect();
        if width == 0 || height == 0 {
            return Err(fault("has no pixels"));
        }
        if texels.len() as u64 != u64::from(width) * u64::from(height) {
            return Err(fault(&format!("has {} pixels", texels.len())));
        }
        if !texels.iter().all(|texel| texel.is_finite() && texel.min_element() >= 0.0) {
            return Err(fault("has light that is negative or not finite"));
        }
        texels.iter_mut().for_each(|texel| *texel = texel.min([BRIGHTEST; 4].into()));
        let panorama = FloatImage { size: UVec2::new(width, height), texels };
        Ok(Self(Arc::new(prefilter::prefilter(panorama))))
    }
}

impl fmt::Debug for EnvironmentMap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EnvironmentMap").finish_non_exhaustive()
    }
}

/// Where a direction lies on an octahedron unfolded to the square −1..=1, with +Y in the middle.
///
/// The outermost texels of such a map have their centres on the square's edge, so that bilinear
/// reading has no seam.
fn octahedral(direction: Vec3) -> Vec2 {
    let flat = direction.xz() / direction.abs().element_sum();
    if direction.y >= 0.0 { flat } else { fold(flat) }
}

/// The inverse of [`octahedral`].
fn direction_at(point: Vec2) -> Vec3 {
    let y = 1.0 - point.abs().element_sum();
    let flat = if y >= 0.0 { point } else { fold(point) };
    Vec3::new(flat.x, y, flat.y).normalize()
}

fn fold(point: Vec2) -> Vec2 {
    (1.0 - Vec2::new(point.y, point.x).abs()).copysign(point)
}
