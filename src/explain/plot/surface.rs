use std::sync::{Arc, OnceLock};

use glam::{Vec3, Vec4};

use super::Axes3;
use crate::draw::{Material, Mesh, MeshData};
use crate::error::{Result, Warning, ensure_finite};
use crate::explain::Attached;
use crate::math::color::WHITE;
use crate::math::{Aabb, Color};
use crate::scene::{Canvas, GraphicObject, Handle, Property, Scene};

/// Cells along each side.
const CELLS: usize = 64;
const SIDE: usize = CELLS + 1;

/// The graph of a function of x and y on [`Axes3`]: a lit mesh of 64 by 64 cells, coloured by height.
///
/// It has a hole where the function is NaN or leaves the range of z.
#[derive(Clone, Debug)]
pub struct SurfacePlot {
    /// Row after row: each point, and how far up the z axis it is.
    points: Arc<[Option<(Vec3, f32)>]>,
    colors: [Color; 2],
    mesh: OnceLock<Result<Option<Mesh>>>,
}

impl Handle<Axes3> {
    /// The surface z = `function`(x, y).
    pub fn surface(
        self,
        function: impl Fn(f32, f32) -> f32 + Send + Sync + 'static,
    ) -> Attached<SurfacePlot> {
        self.surface_with(move |_, x, y| function(x, y))
    }

    /// Like [`surface`](Self::surface), for a function with parameters that it reads from the scene.
    pub fn surface_with(
        self,
        function: impl Fn(&Scene, f32, f32) -> f32 + Send + Sync + 'static,
    ) -> Attached<SurfacePlot> {
        let (function, colors) = (Arc::new(function), [Color::hex(0x4a55e8), Color::hex(0xffc145)]);
        let attach = move |scene: &mut Scene, surface: Handle<SurfacePlot>| {
            let set = |own: &mut SurfacePlot, points| {
                if own.points != points {
                    (own.points, own.mesh) = (points, OnceLock::new());
                }
            };
            let function = function.clone();
            scene.derive(
                Property::of(surface, "points", |own| own.points.clone(), set),
                move |scene| {
                    let Some(axes) = scene.get(self) else { return Arc::default() };
                    let [x, y, z] = axes.ranges.each_ref().map(|axis| axis.interval);
                    let point = |index: usize| {
                        let [u, v] =
                            [index % SIDE, index / SIDE].map(|step| step as f64 / CELLS as f64);
                        let height = z.fraction(function(scene, x.value(u), y.value(v)));
                        let point =
                            axes.within(Vec3::new(u as f32, v as f32, height.clamp(0.0, 1.0)));
                        height.is_finite().then_some((point, height))
                    };
                    (0..SIDE * SIDE).map(point).collect()
                },
            );
        };
        Attached::new(SurfacePlot { points: Arc::default(), colors, mesh: OnceLock::new() }, attach)
            .under(self)
    }
}

impl Attached<SurfacePlot> {
    /// Sets its colours at the bottom of the z axis and at the top.
    pub fn colors(self, low: Color, high: Color) -> Self {
        self.map(|surface| SurfacePlot { colors: [low, high], ..surface })
    }
}

impl SurfacePlot {
    fn build(&self) -> Result<Option<Mesh>> {
        let mut data = MeshData::default();
        for (point, height) in self.points.iter().map(|point| point.unwrap_or_default()) {
            data.positions.push(point);
            data.colors.push(Vec4::from(
                self.colors[0].mix(self.colors[1], height.clamp(0.0, 1.0)).to_linear(),
            ));
        }
        data.normals = vec![Vec3::ZERO; self.points.len()];
        let cells =
            (0..self.points.len().saturating_sub(SIDE)).filter(|index| index % SIDE < CELLS);
        for corners in
            cells.flat_map(|at| [[at, at + 1, at + SIDE + 1], [at, at + SIDE + 1, at + SIDE]])
        {
            let [Some(a), Some(b), Some(c)] = corners.map(|corner| self.points[corner]) else {
                continue;
            };
            if [a.1, b.1, c.1].iter().any(|height| (-1e-4..=1.0001).contains(height)) {
                corners
                    .iter()
                    .for_each(|&corner| data.normals[corner] += (b.0 - a.0).cross(c.0 - a.0));
                data.indices.extend(corners.map(|corner| corner as u32));
            }
        }
        data.normals.iter_mut().for_each(|normal| *normal = normal.normalize_or(Vec3::Y));
        (!data.indices.is_empty()).then(|| Mesh::new(data)).transpose()
    }

    fn mesh(&self) -> &Result<Option<Mesh>> {
        self.mesh.get_or_init(|| self.build())
    }
}

impl GraphicObject for SurfacePlot {
    fn draw(&self, canvas: &mut Canvas) {
        let mut material = Material::new(WHITE);
        material.double_sided = true;
        match self.mesh() {
            Ok(mesh) => mesh.iter().for_each(|mesh| canvas.mesh(mesh, &material)),
            Err(error) => canvas.warn(Warning::new(error.to_string())),
        }
    }

    fn bounds(&self) -> Option<Aabb> {
        Aabb::of_points(self.points.iter().flatten().map(|point| point.0))
    }

    fn needs_refresh(&self) -> bool {
        false
    }

    fn check(&self) -> Result<()> {
        ensure_finite("a colour of the surface", self.colors.map(Color::to_array).as_flattened())
    }
}
