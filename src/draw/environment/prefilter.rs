//! Blurs a panorama by GGX lobes of rising roughness, seen head on, as in Karis's split sum.

use std::f32::consts::{PI, TAU};

use glam::{UVec2, Vec2, Vec3, Vec4};

use super::{EnvironmentMap, Prefiltered, direction_at, octahedral};
use crate::draw::FloatImage;
use crate::math::portable::PortableFloat;

/// For the narrow lobes, which are sampled: the side of the level, and the number of samples.
const SAMPLED: [(u32, u32); 2] = [(128, 48), (64, 128)];
/// The side of the other levels, which add up the whole panorama.
const SUMMED: u32 = 32;
/// The patches into which the panorama is gathered for that, across and down.
const PATCHES: UVec2 = UVec2::new(64, 32);

/// A patch of the panorama.
struct Patch {
    direction: Vec3,
    /// Its radiance times its solid angle, and in w its solid angle.
    light: Vec4,
}

pub(super) fn prefilter(mut panorama: FloatImage) -> Prefiltered {
    let side = (panorama.size.y.min(1024) * 3 / 2).next_power_of_two().clamp(256, 1024);
    while panorama.size.y > side || panorama.size.x > 2 * side {
        panorama = shrunk(&panorama, side);
    }
    let mirror = map_of(side, |direction| read_panorama(&panorama, direction));
    let mut mipmaps: Vec<_> = std::iter::successors(Some(mirror), halved).collect();
    let patches = patches(&panorama);
    let mut levels = std::array::from_fn(|level| {
        let alpha = (level as f32 / (EnvironmentMap::LEVELS - 1) as f32).squared();
        match level.checked_sub(1).map(|narrow| SAMPLED.get(narrow)) {
            None => FloatImage::default(),
            Some(Some(&(side, samples))) => sampled(&mipmaps, alpha, side, samples),
            Some(None) => summed(&patches, alpha),
        }
    });
    levels[0] = mipmaps.swap_remove(0);
    let pull = |patch: &Patch| patch.direction * patch.light.truncate().element_sum();
    Prefiltered { levels, brightest: patches.iter().map(pull).sum::<Vec3>().normalize_or(Vec3::Y) }
}

/// The panorama, halved along each side that is too long for a map of `side`.
fn shrunk(panorama: &FloatImage, side: u32) -> FloatImage {
    let long = panorama.size.cmpgt(UVec2::new(2 * side, side));
    let size = UVec2::select(long, (panorama.size + 1) / 2, panorama.size);
    let scale = panorama.size.as_vec2() / size.as_vec2();
    FloatImage::from_fn(size, |at| panorama.bilinear((at.as_vec2() + 0.5) * scale))
}

/// An octahedral map with `side` steps from edge to edge.
fn map_of(side: u32, light: impl Fn(Vec3) -> Vec4) -> FloatImage {
    let point = |at: UVec2| at.as_vec2() * (2.0 / side as f32) - 1.0;
    FloatImage::from_fn(UVec2::splat(side + 1), |at| light(direction_at(point(at))))
}

fn read_map(map: &FloatImage, direction: Vec3) -> Vec4 {
    map.bilinear((octahedral(direction) * 0.5 + 0.5) * (map.size.x - 1) as f32 + 0.5)
}

fn read_panorama(panorama: &FloatImage, direction: Vec3) -> Vec4 {
    let (u, v) = (
        0.5 + direction.z.portable_atan2(direction.x) / TAU,
        direction.y.clamp(-1.0, 1.0).portable_acos() / PI,
    );
    let size = panorama.size.as_vec2();
    let at = Vec2::new(u, v) * size;
    // The first and last columns are neighbours.
    let across = (0.5 - at.x.min(size.x - at.x)).max(0.0);
    match across > 0.0 {
        true => panorama.bilinear(at).lerp(panorama.bilinear(at.with_x(size.x - at.x)), across),
        false => panorama.bilinear(at),
    }
}

/// The next mipmap of an octahedral map, by a tent filter.
fn halved(map: &FloatImage) -> Option<FloatImage> {
    let side = map.size.x / 2;
    let corners = [(0.0, 0.0), (1.0, 0.0), (0.0, 1.0), (1.0, 1.0)].map(Vec2::from);
    let tent =
        |at: UVec2| corners.iter().map(|&to| map.bilinear(at.as_vec2() * 2.0 + to)).sum::<Vec4>();
    (side >= 8).then(|| FloatImage::from_fn(UVec2::splat(side + 1), |at| tent(at) / 4.0))
}

/// GGX's distribution, times π, at the square of a cosine.
fn distribution(alpha: f32, cosine_squared: f32) -> f32 {
    (alpha / (cosine_squared * (alpha * alpha - 1.0) + 1.0)).squared()
}

/// Filtered importance sampling, after Křivánek and Colbert: each sample reads a mipmap whose
/// texels are about as large as its share of the lobe.
fn sampled(mipmaps: &[FloatImage], alpha: f32, side: u32, count: u32) -> FloatImage {
    const GOLDEN_ANGLE: f32 = 2.399_963;
    let texel = 4.0 * PI / mipmaps[0].texels.len() as f32;
    let sample = |number: u32| {
        let share = (number as f32 + 0.5) / count as f32;
        let cosine_squared = (1.0 - share) / (1.0 + (alpha * alpha - 1.0) * share);
        let up = 2.0 * cosine_squared - 1.0;
        let around = Vec2::from_angle(number as f32 * GOLDEN_ANGLE) * (1.0 - up * up).sqrt();
        let solid_angle = 4.0 * PI / (count as f32 * distribution(alpha, cosine_squared));
        let level = (0.5 * (solid_angle / texel).portable_log2()).round() as usize;
        (around.extend(up), &mipmaps[level.min(mipmaps.len() - 1)])
    };
    let samples: Vec<_> = (0..count).map(sample).filter(|(local, _)| local.z > 0.0).collect();
    let total: f32 = samples.iter().map(|(local, _)| local.z).sum();
    map_of(side, |normal| {
        let (x, y) = normal.any_orthonormal_pair();
        let read = |(local, map): &(Vec3, &FloatImage)| {
            read_map(map, x * local.x + y * local.y + normal * local.z) * local.z
        };
        samples.iter().map(read).sum::<Vec4>() / total
    })
}

/// Gathers every pixel into a patch, so that no light is lost however small its source.
fn patches(panorama: &FloatImage) -> Vec<Patch> {
    // A panorama with few pixels is read more finely, so that each patch has some.
    let size = panorama.size.max(PATCHES * 2);
    let mut patches: Vec<_> = (0..PATCHES.element_product())
        .map(|_| Patch { direction: Vec3::ZERO, light: Vec4::ZERO })
        .collect();
    let angle = |step: u32, steps: u32| (step as f32 + 0.5) / steps as f32;
    let columns: Vec<_> =
        (0..size.x).map(|x| Vec2::from_angle((angle(x, size.x) - 0.5) * TAU)).collect();
    for y in 0..size.y {
        let (level, up) = (angle(y, size.y) * PI).portable_sin_cos();
        for (x, around) in (0..).zip(&columns) {
            let (at, patch) =
                (UVec2::new(x, y) * panorama.size / size, UVec2::new(x, y) * PATCHES / size);
            let light = panorama.texel(at.x as i32, at.y as i32).with_w(1.0) * level;
            let patch = &mut patches[(patch.y * PATCHES.x + patch.x) as usize];
            patch.light += light;
            patch.direction +=
                Vec3::new(around.x * level, up, around.y * level) * light.element_sum();
        }
    }
    patches.iter_mut().for_each(|patch| patch.direction = patch.direction.normalize_or(Vec3::Y));
    patches
}

fn summed(patches: &[Patch], alpha: f32) -> FloatImage {
    map_of(SUMMED, |normal| {
        let share = |patch: &Patch| {
            let cosine = normal.dot(patch.direction).max(0.0);
            patch.light * (distribution(alpha, 0.5 + 0.5 * cosine) * cosine)
        };
        let sum: Vec4 = patches.iter().map(share).sum();
        (sum / sum.w).with_w(0.0)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lit_sky_gives_a_matt_surface_the_share_of_it_that_it_faces() {
        let sky = |at: UVec2| Vec4::splat(f32::from(at.y < 32));
        let Prefiltered { levels, brightest } =
            prefilter(FloatImage::from_fn([128, 64].into(), sky));
        assert!(brightest.abs_diff_eq(Vec3::Y, 1e-3));
        for normal in [Vec3::Y, Vec3::X, Vec3::new(0.0, -0.6, 0.8), Vec3::new(-0.48, 0.6, -0.64)] {
            let found = read_map(&levels[EnvironmentMap::LEVELS - 1], normal).x;
            assert!((found - (0.5 + 0.5 * normal.y)).abs() < 0.005, "{found} at {normal}");
        }
        for level in &levels {
            assert!((read_map(level, Vec3::NEG_Z).x - 0.5).abs() < 0.06);
        }
    }
}
