//! Tests that need a hand-made draw list or a chosen instruction set.

use std::sync::LazyLock;

use fearless_simd::Level;
use glam::{Affine3A, Mat4, Quat, Vec2, Vec3, Vec3A, Vec4, vec2, vec3};
use kurbo::Shape;

use super::CpuRenderer;
use crate::draw::*;
use crate::math::color::*;
use crate::math::{Random, Rect, degrees};
use crate::scene::Canvas;

const SIZE: [u32; 2] = [403, 229];

/// A camera 5 units from the origin, with a near plane at 0.1 and no far plane.
const VIEW: Affine3A = Affine3A { translation: Vec3A::new(0.0, 0.0, -5.0), ..Affine3A::IDENTITY };
const PROJECTION: Mat4 = Mat4::from_cols(
    Vec4::new(2.0 * SIZE[1] as f32 / SIZE[0] as f32, 0.0, 0.0, 0.0),
    Vec4::new(0.0, 2.0, 0.0, 0.0),
    Vec4::new(0.0, 0.0, -1.0, -1.0),
    Vec4::new(0.0, 0.0, -0.2, 0.0),
);

fn pass(list: &mut DrawList) {
    let mut pass = Pass::new(VIEW, PROJECTION);
    pass.lighting.lights.start = list.lights.len();
    list.lights.extend(studio_lights(&VIEW));
    list.lights.push(LightSource::Point { color: Vec3::ONE, position: Vec3::ONE, range: 9.0 });
    pass.lighting.lights.end = list.lights.len();
    list.commands.push(Command::Pass(pass));
}

/// Makes every kind of command from a seed. With `wild`, some numbers are huge, tiny or NaN.
struct Maker {
    random: Random,
    wild: bool,
}

impl Maker {
    fn number(&mut self) -> f32 {
        const WILD: [f32; 8] = [f32::NAN, f32::INFINITY, f32::MAX, -1e30, 1e18, -1e9, 1e-30, 0.0];
        if self.wild && self.random.below(12) == 0 {
            return WILD[self.random.below(WILD.len())];
        }
        self.random.between(-1.0..1.0)
    }

    fn vector(&mut self) -> Vec3 {
        vec3(self.number(), self.number(), self.number())
    }

    fn color(&mut self) -> Color {
        let Vec3 { x, y, z } = self.vector().abs();
        Color::rgb(x, y, z).with_alpha((self.number() + 1.2).min(1.0))
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.below(choices.len())]
    }

    fn transform(&mut self) -> Affine3A {
        let turn =
            Quat::from_scaled_axis(Vec3::from([(); 3].map(|()| self.random.between(-1.0..1.0))));
        let scale = self.vector() + 1.5 * self.pick(&[1.0, -1.0]);
        Affine3A::from_scale_rotation_translation(
            scale * 0.6,
            turn,
            self.vector() * vec3(4.0, 2.0, 4.0),
        )
    }

    fn image(&mut self) -> Image {
        let [width, height] = [(); 2].map(|()| self.pick(&[1, 2, 7, 16, 93]));
        let pixels = (0..width * height * 4).map(|_| self.random.bits() as u8).collect();
        Image::new(width, height, pixels).unwrap()
    }

    fn texture(&mut self) -> Option<Texture> {
        let mut texture = Texture::from(self.image());
        texture.wrap = [(); 2].map(|()| self.pick(&[Wrap::Repeat, Wrap::Mirror, Wrap::Clamp]));
        texture.magnify = self.pick(&[Filter::Smooth, Filter::Nearest]);
        texture.transform.matrix2 *= self.number() * 2.0;
        self.pick(&[Some(()), None]).map(|()| texture)
    }

    fn mesh(&mut self) -> Command {
        let mut data = MeshData::new((0..6).map(|_| self.vector()), [0, 1, 2, 3, 4, 5]);
        data.topology = self.pick(&[
            Topology::Triangles,
            Topology::Triangles,
            Topology::Lines,
            Topology::Points,
        ]);
        data.uvs[0] = (0..6).map(|_| self.vector().truncate()).collect();
        data.normals = (0..self.pick(&[0, 6])).map(|_| self.vector()).collect();
        data.tangents = (0..self.pick(&[0, 6])).map(|_| self.vector().extend(1.0)).collect();
        data.colors = (0..self.pick(&[0, 6])).map(|_| self.vector().abs().extend(1.0)).collect();
        let material = Material {
            metallic: self.number().abs(),
            roughness: self.number().abs(),
            alpha_mode: self.pick(&[AlphaMode::Opaque, AlphaMode::Mask(0.4), AlphaMode::Blend]),
            double_sided: true,
            unlit: self.pick(&[false, false, true]),
            color_map: self.texture(),
            metallic_roughness_map: self.texture(),
            normal_map: self.texture(),
            occlusion_map: self.texture(),
            emissive_map: self.texture(),
            ..Material::new(self.color())
        };
        let (mesh, transform) = (Mesh::trusted(data), self.transform());
        Command::Mesh(MeshDraw::new(&mesh, material, transform))
    }

    fn path(&mut self) -> Path {
        let mut curve = kurbo::Circle::new((0.0, 0.0), 0.8).to_path(0.01);
        let [a, b, c, d] = [(); 4].map(|()| (f64::from(self.number()), f64::from(self.number())));
        curve.move_to(a);
        curve.curve_to(b, c, d);
        Path::from_curve(curve)
    }

    fn add(&mut self, list: &mut DrawList, depth: usize) {
        let (rule, transform) =
            (self.pick(&[FillRule::NonZero, FillRule::EvenOdd]), self.transform());
        let command = match self.random.below(if depth < 3 { 7 } else { 6 }) {
            0..3 => self.mesh(),
            3 | 4 => {
                let stops = [(0.0, self.color()), (0.4, self.color()), (1.0, self.color())];
                let paint = match self.random.below(3) {
                    0 => Paint::Solid(self.color()),
                    1 => Gradient::linear(Vec2::ZERO, self.vector().truncate(), stops).into(),
                    _ => Gradient::radial(Vec2::ZERO, self.number().abs(), stops)
                        .wrap(Wrap::Mirror)
                        .into(),
                };
                Command::Path(PathDraw { path: self.path(), paint, rule, transform, opacity: 0.9 })
            }
            5 => Command::Image(ImageDraw {
                image: self.image(),
                source: Rect::new(self.vector().truncate() * 4.0, vec2(90.0, 15.0)),
                target: Rect::UNIT,
                filter: self.pick(&[Filter::Smooth, Filter::Nearest]),
                tint: self.color(),
                transform,
            }),
            _ => {
                let clip = match self.random.below(3) {
                    0 => None,
                    1 => {
                        Some(Clip::Screen(Rect::centered(self.vector().truncate() * 3.0).corners()))
                    }
                    _ => Some(Clip::Path { path: self.path(), rule, transform }),
                };
                list.commands.push(Command::BeginGroup(Group::plain(self.number() + 1.0, clip)));
                (0..3).for_each(|_| self.add(list, depth + 1));
                Command::EndGroup
            }
        };
        list.commands.push(command);
    }
}

fn jumble(seed: u64, wild: bool, count: usize) -> DrawList {
    let (mut list, mut maker) =
        (DrawList::new(SIZE[0], SIZE[1]), Maker { random: Random::new(seed), wild });
    for _ in 0..2 {
        pass(&mut list);
        list.commands.push(Command::Fill(maker.color().with_alpha(0.2)));
        (0..count).for_each(|_| maker.add(&mut list, 0));
    }
    list
}

fn assert_same_everywhere(wild: bool) {
    let mut plain = CpuRenderer::with_level(Level::baseline()).threads(1);
    let mut others = [1, 3].map(|threads| CpuRenderer::new().threads(threads));
    for seed in 0..12 {
        let list = jumble(seed, wild, if seed == 0 { 200 } else { 30 });
        let expected = plain.render(&list).unwrap();
        assert!(
            expected.as_chunks::<4>().0.windows(2).filter(|pair| pair[0] != pair[1]).count() > 2000
        );
        for other in &mut others {
            assert!(other.render(&list).unwrap() == expected, "seed {seed}, {other:?}");
        }
    }
}

#[test]
fn the_bytes_are_the_same_for_any_instruction_set_and_threads() {
    assert_same_everywhere(false);
}

#[test]
fn wild_numbers_neither_panic_nor_make_the_bytes_differ() {
    assert_same_everywhere(true);
}

#[test]
fn a_frame_owes_nothing_to_the_one_before() {
    let mut used = CpuRenderer::new();
    used.render(&jumble(1, false, 60)).unwrap();
    let list = jumble(2, false, 10);
    assert!(used.render(&list).unwrap() == CpuRenderer::new().render(&list).unwrap());
}

#[test]
fn painting_only_what_an_edit_changed_gives_the_whole_picture() {
    let mut maker = Maker { random: Random::new(7), wild: false };
    let (mut list, mut kept) = (jumble(3, false, 20), CpuRenderer::new().threads(2));
    for round in 0..150 {
        let [at, other] = [(); 2].map(|()| maker.random.below(list.commands.len()));
        let is_drawn = |at: usize| {
            matches!(list.commands[at], Command::Mesh(_) | Command::Path(_) | Command::Image(_))
        };
        match (maker.random.below(4), is_drawn(at)) {
            (0, true) => _ = list.commands.remove(at),
            (1, true) => list.commands.insert(other, list.commands[at].clone()),
            (2, true) if is_drawn(other) => list.commands.swap(at, other),
            _ => match &mut list.commands[at] {
                Command::Pass(pass) => pass.view.translation.x += 0.1,
                Command::Fill(color) => *color = maker.color(),
                Command::Mesh(draw) => draw.material.color = maker.color(),
                Command::Path(draw) => draw.transform = maker.transform(),
                Command::Image(draw) => draw.image = maker.image(),
                Command::BeginGroup(group) => group.opacity *= 0.8,
                _ => {
                    list.lights[0] =
                        LightSource::Ambient { sky: maker.vector().abs(), ground: Vec3::X }
                }
            },
        }
        let whole = CpuRenderer::new().threads(1).image(&list).unwrap();
        assert!(kept.render(&list).unwrap() == whole.pixels(), "round {round}");
    }
}

#[test]
#[cfg(feature = "export")]
fn only_the_tiles_that_a_change_touches_are_painted() {
    let (mut list, mut image) = (jumble(3, false, 20), super::RetainedImage::default());
    let mut changes = |list: &DrawList| {
        CpuRenderer::new().render_into(list, &mut image).unwrap();
        image.changes().collect::<Vec<_>>()
    };
    assert_eq!([changes(&list).len(), changes(&list).len()], [15, 0]);
    // A dot in the middle, at pixel 201, 114.
    let (path, paint, transform) = (Path::circle(0.02), RED.into(), Affine3A::IDENTITY);
    list.commands.push(Command::Path(PathDraw {
        path,
        paint,
        rule: FillRule::NonZero,
        transform,
        opacity: 1.0,
    }));
    assert_eq!(changes(&list), [[192..256, 112..128]]);
}

#[test]
fn a_picture_must_have_a_size_that_can_be_drawn() {
    for (width, height) in [(0, 9), (9, 0), (65_001, 1)] {
        let error = CpuRenderer::new().image(&DrawList::new(width, height)).unwrap_err();
        assert!(error.to_string().starts_with(&format!("a picture of {width}x{height} has")));
    }
}

impl Maker {
    fn effects(&mut self) -> Effects {
        let modes = [BlendMode::Normal, BlendMode::Hue, BlendMode::ColorBurn, BlendMode::SoftLight];
        let mut size = || self.number().abs() * self.pick(&[0.0, 0.05, 1.0]);
        let [blur, glow, shadow, saturation] = [(); 4].map(|()| size());
        Effects::new()
            .blur(blur)
            .glow(glow, self.color())
            .drop_shadow(self.vector().truncate(), shadow, self.color())
            .saturation(saturation)
            .blend_mode(self.pick(&modes))
    }

    fn finish(&mut self) -> Finish {
        let mut share = || self.number().abs() * self.pick(&[0.0, 1.0]);
        let [transmission, thickness, clearcoat, sheen_roughness] = [(); 4].map(|()| share());
        Finish {
            transmission,
            thickness,
            clearcoat,
            sheen_roughness,
            ior: self.number() + 2.0,
            attenuation_color: self.color(),
            attenuation_distance: self.number(),
            sheen: self.color(),
            clearcoat_normal_map: self.texture(),
            ..Finish::default()
        }
    }
}

/// A jumble that needs every kind of step in the plan of passes.
fn planned_jumble(seed: u64, wild: bool) -> DrawList {
    static MAP: LazyLock<EnvironmentMap> = LazyLock::new(|| {
        EnvironmentMap::new(2, 2, [Vec3::ONE * 9.0, Vec3::X, Vec3::Y, Vec3::ZERO]).unwrap()
    });
    let (mut list, mut maker) =
        (DrawList::new(SIZE[0] / 2, SIZE[1] / 2), Maker { random: Random::new(seed), wild });
    let start = list.open_pass(VIEW, PROJECTION, false);
    let mut canvas = Canvas::new(&mut list);
    let (color, position, direction) = (Vec3::ONE, maker.vector() * 6.0, maker.vector());
    let spot =
        LightSource::Spot { color, position, range: 50.0, direction: -position, cone: [0.9, 0.5] };
    for light in [spot, LightSource::Directional { color, direction }] {
        canvas.light_with_shadows(light, degrees(maker.number() * 40.0));
    }
    canvas.studio_lights(None);
    canvas.environment(&MAP, maker.number().abs());
    canvas.exposure(maker.number().abs() * 2.0, maker.pick(&[ToneMap::RollOff, ToneMap::Neutral]));
    canvas.depth_of_field(maker.number() * 3.0 + 5.0, maker.number());
    canvas.bloom(maker.number(), maker.number().abs());
    canvas.transformed(maker.transform(), |canvas| canvas.ground(BLACK));
    for _ in 0..4 {
        let effects = Some(maker.effects()).filter(|effects| effects.check().is_ok());
        let mut canvas = Canvas::new(&mut list);
        canvas.begin_effects(&effects.unwrap_or_default(), Some(maker.number().abs()));
        canvas.begin_mask(maker.pick(&[MaskMode::Luminance, MaskMode::InverseAlpha]));
        maker.add(&mut list, 2);
        list.commands.push(Command::EndGroup);
        (0..2).for_each(|_| maker.add(&mut list, 2));
        list.commands.push(Command::EndGroup);
        (0..5).for_each(|_| maker.add(&mut list, 2));
    }
    for command in &mut list.commands {
        if let Command::Mesh(MeshDraw { material, role: Role::Surface, .. }) = command {
            *material.finish_mut() = maker.finish();
        }
    }
    list.close_pass(start);
    list
}

#[test]
fn shadows_glass_lenses_and_effects_are_the_same_everywhere_even_with_wild_numbers() {
    let mut plain = CpuRenderer::with_level(Level::baseline()).threads(1);
    let mut other = CpuRenderer::new().threads(3);
    for seed in 0..24 {
        let list = planned_jumble(seed, seed >= 6);
        let expected = plain.render(&list).unwrap();
        assert!(seed >= 6 || expected.chunks(4).filter(|pixel| pixel[3] > 0).count() > 2000);
        assert!(other.render(&list).unwrap() == expected, "seed {seed}");
    }
}
