//! The software renderer, against answers worked out from geometry and from specifications.
#![cfg(feature = "cpu")]

#[path = "../support/mod.rs"]
mod support;

mod allocation;
mod effects;
mod finishes;
mod flat;
mod groups;
mod images;
mod lens;
#[cfg(all(feature = "export", feature = "gltf", feature = "hdr", feature = "jpeg"))]
mod looks;
mod materials;
mod meshes;
mod nodes;
mod shadows;
mod transport;

use std::sync::Arc;

use kinora::draw::{DrawList, FillRule};
use kinora::prelude::*;
use kinora::render::CpuRenderer;

/// An object that draws whatever a closure does.
#[derive(Clone)]
struct Sketch(Arc<dyn Fn(&mut Canvas) + Send + Sync>);

impl GraphicObject for Sketch {
    fn draw(&self, canvas: &mut Canvas) {
        (self.0)(canvas);
    }
}

const SIDE: u32 = 100;
/// How far the camera is from the origin, along +Z.
const EYE: f32 = 100.0;

fn staged(build: impl FnOnce(&mut Stage)) -> Image {
    let mut stage = Stage::new();
    stage.set_size(SIDE, SIDE);
    build(&mut stage);
    let mut list = DrawList::default();
    Engine::new(stage).unwrap().draw(&mut list);
    assert_eq!(list.warnings(), []);
    CpuRenderer::new().image(&list).unwrap()
}

fn render(frustum: Frustum, draw: impl Fn(&mut Canvas) + Send + Sync + 'static) -> Image {
    staged(|stage| {
        let (camera, lens) = (stage.camera(), stage.frustum());
        stage.reposition(camera, Vec3::Z * EYE);
        *stage.get_mut(lens).unwrap() = frustum;
        stage.add(Sketch(Arc::new(draw)));
    })
}

/// A picture in which a unit is a pixel, with the origin in the middle and y up.
fn parallel(draw: impl Fn(&mut Canvas) + Send + Sync + 'static) -> Image {
    render(Frustum::orthographic(SIDE as f32, 1.0, 1000.0), draw)
}

/// The same in the plane z = 0, but in perspective.
fn perspective(draw: impl Fn(&mut Canvas) + Send + Sync + 'static) -> Image {
    render(Frustum::off_center(-0.5, 0.5, -0.5, 0.5, 1.0, 1000.0), draw)
}

/// The pixel whose lower left corner is at (x, y).
fn at(image: &Image, x: i32, y: i32) -> [u8; 4] {
    image.pixel((50 + x) as u32, (49 - y) as u32).unwrap()
}

fn pixels(image: &Image) -> &[[u8; 4]] {
    image.pixels().as_chunks().0
}

/// The sum of the alphas, in pixels.
fn area(image: &Image) -> f32 {
    pixels(image).iter().map(|pixel| u32::from(pixel[3])).sum::<u32>() as f32 / 255.0
}

#[track_caller]
fn assert_near(found: [u8; 4], expected: [u8; 4], tolerance: u8) {
    let near = found.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= tolerance);
    assert!(near, "{found:?} is not within {tolerance} of {expected:?}");
}

#[track_caller]
fn assert_area(image: &Image, expected: f32, tolerance: f32) {
    assert!((area(image) - expected).abs() <= tolerance, "{} is not {expected}", area(image));
}

fn square(canvas: &mut Canvas, side: f32, color: Color) {
    canvas.fill(&Path::rectangle(Rect::centered([side, side])), &color.into(), FillRule::NonZero);
}

/// A square in the plane z = 0 that faces +Z, with a texture upright on it.
fn quad(side: f32) -> MeshData {
    let corners = [vec2(-0.5, -0.5), vec2(0.5, -0.5), vec2(0.5, 0.5), vec2(-0.5, 0.5)];
    let mut data = MeshData::new(corners.map(|at| at.extend(0.0) * side), [0, 1, 2, 0, 2, 3]);
    data.uvs[0] = corners.map(|at| vec2(0.5 + at.x, 0.5 - at.y)).into();
    data
}

fn mesh(canvas: &mut Canvas, data: MeshData, material: &Material) {
    canvas.mesh(&Mesh::new(data).unwrap(), material);
}

fn moved(x: f32, y: f32, z: f32) -> Affine3A {
    Affine3A::from_translation(vec3(x, y, z))
}

fn image_of(width: u32, height: u32, pixel: impl Fn(u32, u32) -> [u8; 4]) -> Image {
    Image::new(
        width,
        height,
        (0..width * height).flat_map(|n| pixel(n % width, n / width)).collect(),
    )
    .unwrap()
}

type Projection = fn(fn(&mut Canvas)) -> Image;
const PROJECTIONS: [Projection; 2] = [parallel, perspective];
