use std::sync::{Arc, OnceLock};

use glam::{Vec2, Vec3};

use crate::draw::{AlphaMode, Material, Mesh, MeshData};
use crate::error::{Error, Result, Warning, ensure_finite};
use crate::math::color::WHITE;
use crate::math::{Aabb, Color};
use crate::scene::{Canvas, GraphicObject};

/// A Bézier patch of any degree: a smooth, lit surface that a grid of control points pulls into
/// shape. Both sides are drawn.
///
/// ```
/// use kinora::prelude::*;
///
/// let saddle = BezierSurface::new([
///     [[-1.0, 1.0, -1.0], [1.0, -1.0, -1.0]],
///     [[-1.0, -1.0, 1.0], [1.0, 1.0, 1.0]],
/// ]);
/// assert_eq!(saddle.point_at(0.5, 0.5), Vec3::ZERO);
/// ```
#[derive(Clone, Debug)]
pub struct BezierSurface {
    /// Row after row.
    controls: Arc<[Vec3]>,
    columns: usize,
    segments: u32,
    material: Material,
    mesh: OnceLock<Result<Mesh>>,
}

impl BezierSurface {
    const MOST_SEGMENTS: u32 = 1024;

    /// A white surface from rows of control points, at least two by two. The texture coordinate u
    /// runs along a row, and v from the first row to the last.
    pub fn new<const COLUMNS: usize>(
        rows: impl IntoIterator<Item = [impl Into<Vec3>; COLUMNS]>,
    ) -> Self {
        let controls = rows.into_iter().flatten().map(Into::into).collect();
        let material = Material { double_sided: true, ..Material::new(WHITE) };
        Self { controls, columns: COLUMNS, segments: 32, material, mesh: OnceLock::new() }
    }

    /// Sets what it is made of.
    #[must_use]
    pub fn material(self, material: impl Into<Material>) -> Self {
        Self { material: Material { double_sided: true, ..material.into() }, ..self }
    }

    /// Sets how many flat pieces stand for it along each side, in 1..=1024. By default, 32.
    #[must_use]
    pub fn segments(self, segments: u32) -> Self {
        Self { segments, mesh: OnceLock::new(), ..self }
    }

    /// The base colour of its material.
    pub fn color(&self) -> Color {
        self.material.color
    }

    /// Sets the base colour of its material.
    pub fn set_color(&mut self, color: Color) {
        self.material.color = color;
    }

    /// The control points, row after row.
    pub fn controls(&self) -> &[Vec3] {
        &self.controls
    }

    /// Sets the control points, row after row. The rows keep their length.
    pub fn set_controls(&mut self, controls: &[Vec3]) {
        if *self.controls != *controls {
            (self.controls, self.mesh) = (controls.into(), OnceLock::new());
        }
    }

    /// The point of the surface at `u` and `v`, each in 0..=1.
    pub fn point_at(&self, u: f32, v: f32) -> Vec3 {
        let column: Vec<_> = self.rows().map(|row| evaluate(row, u, &mut Vec::new()).0).collect();
        evaluate(&column, v, &mut Vec::new()).0
    }

    fn rows(&self) -> impl Iterator<Item = &[Vec3]> {
        self.controls.chunks(self.columns.max(1))
    }

    fn mesh(&self) -> &Result<Mesh> {
        self.mesh.get_or_init(|| self.tessellate())
    }

    fn tessellate(&self) -> Result<Mesh> {
        let (count, columns) = (self.controls.len(), self.columns);
        if columns < 2 || count < 2 * columns || !count.is_multiple_of(columns) {
            let problem = format!("has {count} control points in rows of {columns}");
            return Err(Error::invalid("the surface", problem + "; it needs whole rows, 2 by 2"));
        }
        if !(1..=Self::MOST_SEGMENTS).contains(&self.segments) {
            let problem = format!("is {}, not in 1..={}", self.segments, Self::MOST_SEGMENTS);
            return Err(Error::invalid("the number of the surface's segments", problem));
        }
        (self.controls.iter()).try_for_each(|p| ensure_finite("a control point", &p.to_array()))?;

        let (mut data, mut scratch) = (MeshData::default(), Vec::new());
        let side = self.segments + 1;
        let steps = || (0..side).map(|step| step as f32 / self.segments as f32);
        // An edge may collapse to a point, so normals are taken from just inside it.
        let inside = |t: f32| t.clamp(1e-3, 1.0 - 1e-3);
        for u in steps() {
            let mut column = |u| -> (Vec<_>, Vec<_>) {
                self.rows().map(|row| evaluate(row, u, &mut scratch)).unzip()
            };
            let ((points, _), (inner, slopes)) = (column(u), column(inside(u)));
            for v in steps() {
                let along_u = evaluate(&slopes, inside(v), &mut scratch).0;
                let along_v = evaluate(&inner, inside(v), &mut scratch).1;
                data.positions.push(evaluate(&points, v, &mut scratch).0);
                data.normals.push(along_v.cross(along_u).normalize_or(Vec3::Z));
                data.uvs[0].push(Vec2::new(u, v));
            }
        }
        for at in (0..self.segments).flat_map(|u| (0..self.segments).map(move |v| u * side + v)) {
            data.indices.extend([at, at + 1, at + side, at + side, at + 1, at + side + 1]);
        }
        Mesh::new(data)
    }
}

/// A Bézier curve's point at `t` and its direction there, by de Casteljau's algorithm.
fn evaluate(controls: &[Vec3], t: f32, scratch: &mut Vec<Vec3>) -> (Vec3, Vec3) {
    controls.clone_into(scratch);
    let mut direction = Vec3::ZERO;
    for count in (1..controls.len()).rev() {
        direction = scratch[1] - scratch[0];
        for index in 0..count {
            scratch[index] = scratch[index].lerp(scratch[index + 1], t);
        }
    }
    (scratch.first().copied().unwrap_or_default(), direction)
}

impl GraphicObject for BezierSurface {
    fn draw(&self, canvas: &mut Canvas) {
        match self.mesh() {
            Ok(mesh) if self.color().a < 1.0 && self.material.alpha_mode == AlphaMode::Opaque => {
                canvas.mesh(
                    mesh,
                    &Material { alpha_mode: AlphaMode::Blend, ..self.material.clone() },
                );
            }
            Ok(mesh) => canvas.mesh(mesh, &self.material),
            Err(error) => canvas.warn(Warning::new(error.to_string())),
        }
    }

    fn bounds(&self) -> Option<Aabb> {
        self.mesh().as_ref().ok()?.bounds()
    }

    fn needs_refresh(&self) -> bool {
        false
    }

    fn check(&self) -> Result<()> {
        self.mesh().clone().map(drop)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// z = x² over 0..=1.
    fn trough() -> BezierSurface {
        BezierSurface::new([1.0, 0.0].map(|y| [[0.0, y, 0.0], [0.5, y, 0.0], [1.0, y, 1.0]]))
    }

    #[test]
    fn vertices_and_normals_are_those_of_the_polynomial() {
        let mesh = trough().segments(4).tessellate().unwrap();
        let MeshData { positions, normals, indices, .. } = mesh.data();
        for (point, normal) in positions.iter().zip(normals) {
            assert!((point.z - point.x * point.x).abs() < 1e-6);
            assert!(normal.abs_diff_eq(Vec3::new(-2.0 * point.x, 0.0, 1.0).normalize(), 3e-3));
        }
        let [a, b, c] = [0, 1, 2].map(|corner| positions[indices[corner] as usize]);
        assert!((b - a).cross(c - a).z > 0.0);
    }

    #[test]
    fn a_ragged_grid_is_an_error() {
        let mut surface = trough();
        surface.set_controls(&[Vec3::ZERO; 7]);
        assert!(surface.check().is_err() && trough().segments(0).check().is_err());
    }
}
