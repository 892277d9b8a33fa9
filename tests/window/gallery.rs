//! Small stages that between them hold every kind of drawable.

use kinora::draw::{AlphaMode, Deform, FillRule, Influences, MorphTarget, Texture, Topology, Wrap};
use kinora::glam::{Affine2, Vec4};
use kinora::prelude::*;

pub type Exhibit = (&'static str, fn(&mut Stage));

pub const EXHIBITS: &[Exhibit] = &[
    ("solids", solids),
    ("lights", lights),
    ("orthographic", orthographic),
    ("materials", materials),
    ("maps", maps),
    ("deformed", deformed),
    ("lines and points", lines_and_points),
    ("mesh frames", mesh_frames),
    ("shapes", shapes),
    ("gradients", gradients),
    ("text", text),
    ("flat in depth", flat_in_depth),
    ("sprites", sprites),
    ("groups", groups),
    ("transparent", transparent),
];

/// Draws whatever a closure does.
#[derive(Clone)]
pub struct Sketch<F>(pub F);

impl<F: Fn(&mut Canvas) + Clone + Send + Sync + 'static> GraphicObject for Sketch<F> {
    fn draw(&self, canvas: &mut Canvas) {
        self.0(canvas);
    }
}

fn backdrop(stage: &mut Stage) {
    stage.add(Background::new(Color::hex(0x283040)));
}

pub fn picture(side: u32, pixel: impl Fn(f32, f32) -> [f32; 4]) -> Image {
    let at = |index: u32| (index as f32 + 0.5) / side as f32;
    let pixels = (0..side * side).flat_map(|i| pixel(at(i % side), at(i / side)));
    Image::new(side, side, pixels.map(|part| (part * 255.0) as u8).collect()).unwrap()
}

fn checks(side: u32) -> Image {
    picture(side, |u, v| match ((u * 4.0) as u32 + (v * 4.0) as u32) % 2 {
        0 => [u, v, 0.2, 1.0],
        _ => [1.0, 1.0 - u, 1.0, v],
    })
}

fn tilted(object: impl Spawn, x: f32, y: f32) -> impl Spawn {
    object.turned([1.0, 1.2, 0.2], degrees(40.0)).at(x, y, 0.0)
}

fn solids(stage: &mut Stage) {
    backdrop(stage);
    stage.add(tilted(Solid::cuboid(2.5, 2.5, 2.5).material(CORAL), -5.0, 2.0));
    stage.add(tilted(Solid::sphere(1.7).material(TEAL), 0.0, 2.0));
    stage.add(tilted(Solid::cylinder(1.0, 3.0).material(GOLD), 5.0, 2.0));
    stage.add(tilted(Solid::torus(1.3, 0.5).material(PINK), -5.0, -2.0));
    stage.add(tilted(Solid::cone(1.3, 3.0).material(LIME).scaled([-1.0, 1.0, 0.5]), 0.0, -2.0));
    // A floor that reaches behind the camera.
    stage.add(Solid::plane(30.0, 80.0).material(GRAY).at(0.0, -3.0, 0.0));
}

fn lights(stage: &mut Stage) {
    solids(stage);
    stage.add(Light::hemisphere(BLUE, ORANGE, 0.15));
    stage.add(Light::directional(WHITE, 0.3).facing([1.0, -1.0, -1.0], Vec3::Y));
    stage.add(Light::point(GOLD, 14.0).range(7.0).at(3.0, 0.0, 2.0));
    let spot = Light::spot(CYAN, 60.0, degrees(12.0), degrees(22.0));
    stage.add(spot.facing([-0.1, -1.0, -0.4], Vec3::Y).at(-3.0, 4.0, 4.0));
}

fn orthographic(stage: &mut Stage) {
    materials(stage);
    let frustum = stage.frustum();
    *stage.get_mut(frustum).unwrap() = Frustum::orthographic(9.0, 0.1, 60.0);
}

fn materials(stage: &mut Stage) {
    backdrop(stage);
    let mut glowing = Material::new(NAVY);
    (glowing.emissive, glowing.emissive_strength) = (ORANGE, 3.0);
    let materials = [
        Material::metal(GOLD, 0.15),
        Material::metal(SILVER, 0.6),
        Material::unlit(CRIMSON),
        glowing,
        Material::new(CYAN.with_alpha(0.5)),
    ];
    for (index, material) in materials.into_iter().enumerate() {
        stage.add(Solid::sphere(1.6).material(material).at(index as f32 * 3.0 - 6.0, 0.0, 0.0));
    }
    stage.add(Solid::cuboid(15.0, 0.6, 0.6).material(WHITE).at(0.0, 0.0, -1.0));
}

fn card() -> MeshData {
    let corners = Rect::centered([3.4, 3.4]).corners();
    let mut data = MeshData::new(corners.map(|corner| corner.extend(0.0)), [0, 1, 2, 0, 2, 3]);
    data.uvs[0] = vec![vec2(0.0, 1.0), Vec2::ONE, Vec2::X, Vec2::ZERO];
    data.uvs[1] = data.uvs[0].iter().map(|uv| *uv * 2.0 - 0.5).collect();
    data
}

fn maps(stage: &mut Stage) {
    backdrop(stage);
    let bumps =
        picture(64, |u, v| [0.5 + 0.3 * (u * 19.0).sin(), 0.5 + 0.3 * (v * 13.0).sin(), 0.9, 1.0]);
    for index in 0..8 {
        let (mut data, mut material) = (card(), Material::new(WHITE));
        let mut texture = Texture::from(checks(32));
        material.double_sided = true;
        match index {
            0 => material.alpha_mode = AlphaMode::Mask(0.5),
            1 => material.alpha_mode = AlphaMode::Blend,
            2 => (texture.uv_set, texture.wrap) = (1, [Wrap::Mirror, Wrap::Clamp]),
            3 => {
                texture = checks(8).into();
                texture.magnify = Filter::Nearest;
                texture.transform = Affine2::from_scale_angle_translation(Vec2::ONE, 0.4, Vec2::X);
            }
            4 => {
                data.colors = vec![Vec4::ONE, Vec4::new(1.0, 0.0, 0.0, 1.0), Vec4::ONE, Vec4::W];
                texture = checks(512).into();
            }
            5 => {
                material = Material::metal(SILVER, 1.0);
                material.metallic_roughness_map = Some(checks(32).into());
                material.occlusion_map = Some(bumps.clone().into());
                (material.emissive, material.emissive_map) = (GRAY, Some(checks(16).into()));
            }
            _ => {
                material.normal_map = Some(bumps.clone().into());
                data.normals = vec![Vec3::Z; 4];
                data.tangents = vec![Vec4::new(1.0, 0.0, 0.0, 1.0); if index == 6 { 4 } else { 0 }];
            }
        }
        material.color_map = (index < 5).then_some(texture);
        let solid = Solid::new(Mesh::new(data).unwrap()).material(material);
        let solid = solid.turned(Vec3::Y, degrees(if index % 4 == 3 { 180.0 } else { 0.0 }));
        stage.add(tilted(solid, (index % 4) as f32 * 3.8 - 5.7, 2.0 - (index / 4) as f32 * 4.0));
    }
}

/// A tube with two morph targets and six joint influences on each vertex.
pub fn rigged() -> Mesh {
    let around = |index: u32| Vec2::from_angle((index % 16) as f32 * std::f32::consts::TAU / 16.0);
    let normals: Vec<_> = (0..16 * 13).map(|i| vec3(around(i).y, 0.0, around(i).x)).collect();
    let positions =
        (0..).zip(&normals).map(|(i, normal)| normal.with_y((i / 16) as f32 * 2.6 / 12.0 - 1.3));
    let quads = (0..16 * 12).map(|i| (i, i / 16 * 16 + (i + 1) % 16));
    let indices: Vec<_> = quads.flat_map(|(a, b)| [a, b, b + 16, a, b + 16, a + 16]).collect();
    let mut data = MeshData::new(positions, indices);
    data.normals = normals;
    let set = |joints, weights: fn(f32) -> [f32; 4]| -> Vec<_> {
        let heights = data.positions.iter().map(|position| position.y / 2.6 + 0.5);
        heights.map(|up| Influences { joints, weights: weights(up) }).collect()
    };
    data.influences = vec![
        set([0, 1, 2, 3], |up| [0.25 * (1.0 - up); 4]),
        set([4, 5, 0, 0], |up| [0.5 * up, 0.5 * up, 0.0, 0.0]),
    ];
    let [mut wide, mut wavy] = [MorphTarget::default(), MorphTarget::default()];
    wide.positions = data.positions.iter().map(|position| Vec3::X * position.x).collect();
    wavy.positions =
        data.positions.iter().map(|position| Vec3::X * (position.y * 5.0).sin()).collect();
    wavy.normals =
        data.positions.iter().map(|position| Vec3::Y * (position.y * 5.0).cos()).collect();
    data.morph_targets = vec![wide, wavy];
    Mesh::new(data).unwrap()
}

/// `mesh` in a pose that `phase` chooses.
pub fn posed(mesh: &Mesh, phase: f32) -> impl GraphicObject + use<> {
    let mesh = mesh.clone();
    Sketch(move |canvas: &mut Canvas| {
        let joints: [_; 6] = std::array::from_fn(|joint| {
            let turn = Quat::from_rotation_z(joint as f32 * 0.2 * phase);
            Affine3A::from_rotation_translation(turn, Vec3::Y * joint as f32 * 0.3)
        });
        let (weights, mut deform) = ([phase * 0.3, 0.3 - phase * 0.2], Deform::default());
        (deform.joints, deform.weights) = (&joints, &weights);
        canvas.deformed_mesh(&mesh, &GOLD.into(), &deform);
    })
}

fn deformed(stage: &mut Stage) {
    backdrop(stage);
    let mesh = rigged();
    for phase in [-1.0, 0.0, 1.0] {
        stage.add(posed(&mesh, phase).at(phase * 5.0, -0.5, 0.0));
    }
}

fn lines_and_points(stage: &mut Stage) {
    backdrop(stage);
    for (topology, x) in [(Topology::Lines, -4.0), (Topology::Points, 4.0)] {
        let helix = (0..120)
            .map(|i| i as f32)
            .map(|i| vec3((i * 0.7).cos() * 3.0, i / 20.0 - 3.0, (i * 0.7).sin()));
        let mut data = MeshData::new(helix, (0..120).collect::<Vec<_>>());
        data.topology = topology;
        data.colors = (0..120).map(|i| Vec4::new(1.0, i as f32 / 120.0, 0.2, 1.0)).collect();
        stage.add(Solid::new(Mesh::new(data).unwrap()).at(x, 0.0, 0.0));
    }
}

/// A fan of `blades` triangles.
fn fan(blades: u32, twist: f32) -> MeshData {
    let corners = (0..blades * 3).map(|index| {
        let angle = (index / 3) as f32 * std::f32::consts::TAU / blades as f32
            + (index % 3) as f32 * 0.4
            + twist;
        (Vec2::from_angle(angle) * if index % 3 == 0 { 0.2 } else { 1.8 })
            .extend(twist * index as f32 * 0.1)
    });
    MeshData::new(corners, (0..blades * 3).collect::<Vec<_>>())
}

/// Frames that share their indices, and frames that are whole meshes.
pub fn frames() -> [MeshFrames; 2] {
    let mut runs = fan(5, 0.0);
    runs.positions.extend([0.5, 1.0].into_iter().flat_map(|twist| fan(5, twist).positions));
    let whole = MeshFrames::from_meshes([3, 4, 7].map(|blades| fan(blades, 0.0)));
    [MeshFrames::from_vertex_runs(runs, 3), whole].map(|frames| frames.unwrap().material(CORAL))
}

fn mesh_frames(stage: &mut Stage) {
    backdrop(stage);
    for (row, frames) in frames().into_iter().enumerate() {
        for cel in 0..3 {
            let mut frames = frames.clone();
            frames.show_cel(cel, Some(((cel + 1) % 3, 0.4)));
            stage.add(frames.at(cel as f32 * 5.0 - 5.0, 2.0 - row as f32 * 4.0, 0.0));
        }
    }
}

fn pentagram() -> Path {
    Path::polygon((0..5).map(|point| Vec2::from_angle(point as f32 * 2.5133) * 1.8))
}

fn shapes(stage: &mut Stage) {
    backdrop(stage);
    stage.add(Circle::new(1.5).fill(GOLD).stroke(WHITE, 0.15).at(-6.0, 2.2, 0.0));
    stage.add(Rectangle::new(3.0, 2.0).rounded(0.5).fill(CORAL.with_alpha(0.6)).at(-4.0, 1.5, 0.0));
    stage.add(
        Polygon::star(7, 1.7, 0.6).fill(TEAL).turned(Vec3::Z, degrees(10.0)).at(0.0, 2.2, 0.0),
    );
    let dashed = Stroke::new(0.12).dashes([0.5, 0.3]);
    stage.add(Ellipse::new(2.0, 1.0).stroke(PINK, dashed).at(5.0, 2.2, 0.0));
    stage.add(Arrow::new([-7.0, -3.5], [-3.0, -1.0]).bent(degrees(40.0)));
    stage.add(Line::new([-7.0, -4.0], [7.0, -4.2]).stroke(WHITE, 0.01));
    stage.add(Points::new((0..9).map(|i| vec3(i as f32 - 4.0, -0.3, 0.0)), 0.1).fill(LIME));
    for (rule, x) in [(FillRule::NonZero, 0.0), (FillRule::EvenOdd, 5.0)] {
        let star = Sketch(move |canvas: &mut Canvas| canvas.fill(&pentagram(), &CYAN.into(), rule));
        stage.add(star.at(x, -2.2, 0.0));
    }
}

fn gradients(stage: &mut Stage) {
    stage.add(Background::new(Gradient::linear(
        [0.0, 1.0],
        [0.0, -1.0],
        [(0.0, NAVY), (1.0, BLACK)],
    )));
    let stops = [(0.1, GOLD), (0.5, CRIMSON), (0.5, WHITE), (0.9, TEAL.with_alpha(0.3))];
    for (column, wrap) in [Wrap::Clamp, Wrap::Repeat, Wrap::Mirror].into_iter().enumerate() {
        let linear = Gradient::linear([-0.8, -0.3], [0.8, 0.3], stops).wrap(wrap);
        let radial = Gradient::radial([0.3, 0.0], 1.2, stops).wrap(wrap);
        let x = column as f32 * 5.0 - 5.0;
        stage.add(Rectangle::new(4.5, 3.5).fill(linear).at(x, 2.1, 0.0));
        stage.add(tilted(Circle::new(2.0).fill(radial), x, -2.1));
    }
}

fn text(stage: &mut Stage) {
    backdrop(stage);
    stage.add(Text::new("Kinora").size(2.4).fill(GOLD).at(0.0, 2.6, 0.0));
    // Sixteen pixels to the em in a picture 270 high.
    let small = "Sphinx of black quartz, judge my vow.\nÅngström, Ελλάδα, Россия 0123456789";
    stage.add(Text::new(small).size(16.0 * 9.0 / 270.0));
    stage.add(tilted(Text::new("Turned in space").size(1.2), 0.0, -2.6));
}

fn flat_in_depth(stage: &mut Stage) {
    backdrop(stage);
    stage.add(Solid::sphere(2.0).material(TEAL).at(-4.0, 0.0, 0.0));
    stage.add(
        Circle::new(3.0)
            .fill(GOLD.with_alpha(0.8))
            .turned(Vec3::X, degrees(-65.0))
            .at(-4.0, 0.0, 0.0),
    );
    let label = Text::new("On a face").size(0.7).fill(BLACK).at(0.0, 0.0, 2.0);
    stage.add(tilted(Composite.with(Solid::cuboid(4.0, 4.0, 4.0)).with(label), 4.0, 0.5));
    let road = Rectangle::new(2.0, 80.0).rounded(0.5).fill(CORAL);
    stage.add(road.turned(Vec3::X, degrees(-90.0)).at(0.0, -2.5, 0.0));
    let controls = [0.0, 1.0, 2.0].map(|y| [0.0, 1.0, 2.0].map(|x: f32| vec3(x, y, (x * y).sin())));
    stage.add(BezierSurface::new(controls).at(-1.5, 2.0, 0.0));
}

fn sprites(stage: &mut Stage) {
    backdrop(stage);
    let rate = FrameRate::default();
    for (row, filter) in [Filter::Nearest, Filter::Smooth].into_iter().enumerate() {
        let y = 2.2 - row as f32 * 4.4;
        let mut cel = Sprite::grid(checks(24), 12, 12, rate).unwrap().filter(filter).fit(3.0);
        cel.show_cel(3, None);
        stage.add(cel.clone().at(-6.0, y, 0.0));
        stage.add(tilted(cel.tint(GOLD.with_alpha(0.7)), -2.5, y));
        stage.add(Sprite::new(checks(301)).filter(filter).fit(3.1).at(1.0, y, 0.0));
        // Small images share a texture, and the large ones are more than one draw call can read.
        for index in 0..10 {
            let (column, row) = ((index % 4) as f32, (index / 4) as f32);
            let sprite = Sprite::new(checks(if row == 0.0 { 4 + index } else { 510 + index }))
                .filter(filter)
                .fit(1.0);
            stage.add(sprite.at(3.6 + column * 1.1, y + 1.1 - row * 1.1, 0.0));
        }
    }
}

fn groups(stage: &mut Stage) {
    backdrop(stage);
    stage.add(Solid::cuboid(15.0, 0.8, 0.5).material(WHITE).at(0.0, 2.0, 0.4));
    let discs = || {
        Composite
            .with(Circle::new(1.3).fill(CORAL))
            .with(Circle::new(1.3).fill(TEAL).at(1.0, 0.4, 0.0))
    };
    let balls = || {
        Composite
            .with(Solid::sphere(1.3).material(GOLD))
            .with(Solid::sphere(1.0).at(1.0, 0.5, -0.5))
    };
    stage.add(discs().faded(0.6).at(-6.0, 2.0, 0.0));
    stage.add(balls().faded(0.6).at(-1.0, 2.0, 0.0));
    stage.add(balls().clipped(pentagram()).at(4.5, 2.0, 0.0));
    stage.add(tilted(discs().clipped(Path::circle(1.0)), -5.0, -2.0));
    let nested = Composite.with(discs().faded(0.7)).with(balls().faded(0.8).at(2.0, -0.5, 0.0));
    stage.add(nested.clipped(Path::ellipse([3.5, 1.2])).faded(0.8).at(1.0, -2.0, 0.0));
}

fn transparent(stage: &mut Stage) {
    stage.add(Solid::sphere(2.5).material(GOLD).at(-4.0, 0.0, 0.0));
    stage.add(Circle::new(3.0).fill(CYAN.with_alpha(0.5)));
    stage.add(Text::new("Clear").size(2.0).at(4.0, 0.0, 0.0));
}
