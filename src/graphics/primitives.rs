//! The meshes of the built-in solids.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, vec2, vec3};

use crate::draw::MeshData;
use crate::math::portable::PortableFloat;

const AROUND: u32 = 48;

/// Adds a grid of quads. `vertex` maps a texture coordinate, with y down as seen from the front,
/// to a position and a normal.
fn add_patch(
    data: &mut MeshData,
    [columns, rows]: [u32; 2],
    vertex: impl Fn(Vec2) -> (Vec3, Vec3),
) {
    let first = data.positions.len() as u32;
    for row in 0..=rows {
        for column in 0..=columns {
            let uv = vec2(column as f32 / columns as f32, row as f32 / rows as f32);
            let (position, normal) = vertex(uv);
            data.positions.push(position);
            data.normals.push(normal);
            data.uvs[0].push(uv);
            if row > 0 && column > 0 {
                let here = first + row * (columns + 1) + column;
                let above = here - columns - 1;
                data.indices.extend([above - 1, here - 1, here, above - 1, here, above]);
            }
        }
    }
}

fn add_face(data: &mut MeshData, normal: Vec3, up: Vec3, size: Vec3) {
    add_patch(data, [1, 1], |uv| {
        ((normal * 0.5 + up.cross(normal) * (uv.x - 0.5) + up * (0.5 - uv.y)) * size, normal)
    });
}

/// Spins a profile about the Y axis. It gives (radius, y) and the normal likewise, from the top.
fn add_lathe(data: &mut MeshData, rows: u32, profile: impl Fn(f32) -> (Vec2, Vec2)) {
    add_patch(data, [AROUND, rows], |uv| {
        // The last column repeats the first exactly, so the seam has no cracks.
        let (sin, cos) = (uv.x.fract() * TAU - PI).portable_sin_cos();
        let spin = |flat: Vec2| vec3(flat.x * sin, flat.y, flat.x * cos);
        let (point, normal) = profile(uv.y);
        (spin(point), spin(normal))
    });
}

pub(super) fn cuboid(size: Vec3) -> MeshData {
    let mut data = MeshData::default();
    for normal in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z] {
        add_face(&mut data, normal, Vec3::Y, size);
    }
    add_face(&mut data, Vec3::Y, Vec3::NEG_Z, size);
    add_face(&mut data, Vec3::NEG_Y, Vec3::Z, size);
    data
}

pub(super) fn plane(width: f32, depth: f32) -> MeshData {
    let mut data = MeshData::default();
    add_face(&mut data, Vec3::Y, Vec3::NEG_Z, vec3(width, 0.0, depth));
    data
}

pub(super) fn sphere(radius: f32) -> MeshData {
    let mut data = MeshData::default();
    add_lathe(&mut data, AROUND / 2, |down| {
        let normal = vec2((down * PI).portable_sin().max(0.0), (down * PI).portable_cos());
        (normal * radius, normal)
    });
    data
}

/// A cylinder, or a cone if `top` is zero.
pub(super) fn taper(top: f32, bottom: f32, height: f32) -> MeshData {
    let mut data = MeshData::default();
    let y = height / 2.0;
    let outline = [vec2(0.0, y), vec2(top, y), vec2(bottom, -y), vec2(0.0, -y)];
    for edge in outline.windows(2).filter(|edge| edge[0] != edge[1]) {
        let normal = (edge[1] - edge[0]).perp().normalize_or(Vec2::Y);
        // A cone's normals meet badly at its tip unless the side is cut into rings.
        let rows = if edge[0].y != edge[1].y && top != bottom { 6 } else { 1 };
        add_lathe(&mut data, rows, |along| (edge[0].lerp(edge[1], along), normal));
    }
    data
}

pub(super) fn torus(radius: f32, tube: f32) -> MeshData {
    let mut data = MeshData::default();
    add_lathe(&mut data, AROUND / 2, |around| {
        let normal = Vec2::from((around.fract() * TAU).portable_sin_cos());
        (Vec2::X * radius + normal * tube, normal)
    });
    data
}

#[cfg(test)]
mod tests {
    use super::*;

    /// By the divergence theorem, which needs a closed surface that is wound outward.
    fn volume(data: &MeshData) -> f32 {
        let corners = data.indices.as_chunks::<3>().0.iter();
        let corners = corners.map(|triangle| triangle.map(|index| data.positions[index as usize]));
        corners.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum()
    }

    #[test]
    fn each_solid_encloses_its_textbook_volume() {
        for (data, expected) in [
            (cuboid(vec3(1.0, 2.0, 3.0)), 6.0),
            (sphere(2.0), 4.0 / 3.0 * PI * 8.0),
            (taper(1.0, 1.0, 3.0), PI * 3.0),
            (taper(0.0, 1.0, 3.0), PI),
            (torus(2.0, 0.5), 2.0 * PI * PI * 2.0 * 0.25),
        ] {
            assert!((volume(&data) / expected - 1.0).abs() < 0.02, "{}", volume(&data));
        }
    }

    #[test]
    fn normals_agree_with_the_winding() {
        for data in [cuboid(Vec3::ONE), plane(1.0, 2.0), sphere(1.0), taper(0.0, 1.0, 1.0)] {
            for triangle in data.indices.as_chunks::<3>().0 {
                let [a, b, c] = triangle.map(|index| data.positions[index as usize]);
                assert!((b - a).cross(c - a).dot(data.normals[triangle[0] as usize]) >= -1e-7);
            }
        }
    }
}
