use kinora::draw::{AlphaMode, LightSource, Texture, Wrap};

use super::*;

fn textured(mut material: Material, image: Image) -> Material {
    material.color_map = Some(image.into());
    material
}

fn plain(texel: [u8; 4]) -> Option<Texture> {
    Some(image_of(1, 1, |_, _| texel).into())
}

/// The linear red of the middle of a square under one light.
fn lit(data: MeshData, material: Material, light: LightSource) -> f32 {
    let image = parallel(move |canvas| {
        canvas.light(light);
        mesh(canvas, data.clone(), &material);
    });
    Color::from_rgba8(at(&image, 0, 0)).to_linear()[0]
}

fn sun(from: Vec3) -> LightSource {
    LightSource::Directional { color: Vec3::splat(0.5), direction: -from.normalize() }
}

const SKY: LightSource = LightSource::Ambient { sky: Vec3::splat(0.4), ground: Vec3::splat(0.4) };

fn matt() -> Material {
    let mut material = Material::new(WHITE);
    material.roughness = 1.0;
    material
}

#[track_caller]
fn assert_light(found: f32, expected: f32) {
    assert!((found - expected).abs() < 0.015, "{found} is not {expected}");
}

#[test]
fn an_unlit_texture_comes_out_upright_and_as_given() {
    let source = image_of(SIDE, SIDE, |x, y| [(x * 2) as u8, (y * 2) as u8, (x * y) as u8, 255]);
    let material = textured(Material::unlit(WHITE), source.clone());
    let image = parallel(move |canvas| mesh(canvas, quad(100.0), &material));
    // Along the diagonal, each triangle reads the texture within its own part of the pixel.
    for (x, y) in (0..SIDE * SIDE).map(|n| (n % SIDE, n / SIDE)).filter(|(x, y)| x + y != 99) {
        assert_eq!(image.pixel(x, y), source.pixel(x, y));
    }
}

#[test]
fn a_texture_is_foreshortened_with_its_plane() {
    let material = textured(Material::unlit(WHITE), image_of(256, 1, |x, _| [x as u8, 0, 0, 255]));
    let image = perspective(move |canvas| {
        canvas.transformed(Affine3A::from_rotation_y(1.0), |c| mesh(c, quad(100.0), &material))
    });
    for x in [-30, -10, 0, 15] {
        let seen = x as f32 + 0.5;
        let u = EYE * seen / (EYE * 1_f32.cos() - seen * 1_f32.sin());
        assert_near(at(&image, x, 5), [((u + 50.0) * 2.56) as u8, 0, 0, 255], 2);
    }
}

#[test]
fn a_distant_texture_is_averaged_in_linear_light() {
    let checks =
        image_of(255, 256, |x, y| if (x + y) % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] });
    let material = textured(Material::unlit(WHITE), checks);
    let image = parallel(move |canvas| mesh(canvas, quad(46.0), &material));
    (-23..23).for_each(|x| assert_near(at(&image, x, x / 3), [188, 188, 188, 255], 1));
}

#[test]
fn a_texture_wraps_as_it_is_told_to() {
    for (wrap, expected) in [
        (Wrap::Repeat, [0, 10, 0, 10]),
        (Wrap::Mirror, [0, 10, 10, 0]),
        (Wrap::Clamp, [0, 10, 10, 10]),
    ] {
        let mut texture = Texture::from(image_of(2, 1, |x, _| [x as u8 * 10, 0, 0, 255]));
        (texture.wrap[0], texture.transform.matrix2.x_axis.x) = (wrap, 2.0);
        let mut material = Material::unlit(WHITE);
        material.color_map = Some(texture);
        let image = parallel(move |canvas| mesh(canvas, quad(100.0), &material));
        assert_eq!([-38, -13, 12, 37].map(|x| at(&image, x, 0)[0]), expected, "{wrap:?}");
    }
}

#[test]
fn alpha_is_ignored_masked_or_blended() {
    let modes = [
        (AlphaMode::Opaque, [[255, 0, 0, 255], [255, 0, 0, 255]]),
        (AlphaMode::Mask(0.5), [[0, 0, 255, 255], [255, 0, 0, 255]]),
        (AlphaMode::Blend, [[51, 0, 204, 255], [204, 0, 51, 255]]),
    ];
    for (mode, expected) in modes {
        let mut material = textured(
            Material::unlit(WHITE),
            image_of(100, 1, |x, _| [255, 0, 0, if x < 50 { 51 } else { 204 }]),
        );
        material.alpha_mode = mode;
        let image = parallel(move |canvas| {
            mesh(canvas, quad(100.0), &material);
            canvas.transformed(moved(0.0, 0.0, -1.0), |c| {
                mesh(c, quad(100.0), &Material::unlit(BLUE))
            });
        });
        assert_eq!([at(&image, -20, 0), at(&image, 20, 0)], expected, "{mode:?}");
    }
}

#[test]
fn a_matt_surface_follows_lamberts_law_in_linear_light() {
    for degrees in [0.0_f32, 45.0, 70.0, 120.0] {
        let (sin, cos) = degrees.to_radians().sin_cos();
        assert_light(lit(quad(50.0), matt(), sun(vec3(sin, 0.0, cos))), 0.5 * cos.max(0.0));
    }
    // sRGB's 188 is a half, as a factor and as a texel.
    let mut grey = matt();
    (grey.color, grey.color_map) = (Color::hex(0xbcbcbc), plain([188; 4]));
    assert_light(lit(quad(50.0), grey, sun(Vec3::Z)), 0.126);
}

#[test]
fn the_back_of_a_double_sided_surface_is_lit_from_its_own_side() {
    for normals in [Vec::new(), vec![Vec3::NEG_Z; 4]] {
        let (mut data, mut material) = (quad(50.0), matt());
        data.indices.reverse();
        (data.normals, material.double_sided) = (normals, true);
        assert_light(lit(data, material, sun(Vec3::Z)), 0.5);
    }
}

#[test]
fn normals_stay_perpendicular_under_uneven_scale() {
    let image = parallel(|canvas| {
        let mut data = quad(20.0);
        data.positions.iter_mut().for_each(|position| position.z = -position.x);
        data.normals = vec![vec3(1.0, 0.0, 1.0).normalize(); 4];
        canvas.light(sun(Vec3::Z));
        canvas.transformed(Affine3A::from_scale(vec3(-3.0, 1.0, 1.0)), |c| mesh(c, data, &matt()));
    });
    assert_light(Color::from_rgba8(at(&image, 0, 0)).to_linear()[0], 0.5 * 3.0 / 10_f32.sqrt());
}

#[test]
fn a_normal_map_points_right_and_up_with_or_without_tangents() {
    for tangents in [Vec::new(), vec![Vec3::X.extend(1.0); 4]] {
        // The normal (0.48, 0.64, 0.6).
        let (mut data, mut material) = (quad(50.0), matt());
        (data.normals, data.tangents) = (vec![Vec3::Z; 4], tangents);
        material.normal_map = plain([189, 209, 204, 255]);
        assert_light(lit(data.clone(), material.clone(), sun(Vec3::X)), 0.24);
        assert_light(lit(data, material, sun(Vec3::Y)), 0.32);
    }
}

#[test]
fn occlusion_dims_only_ambient_light_and_emission_needs_none() {
    let mut material = matt();
    (material.occlusion_map, material.occlusion_strength) = (plain([0, 255, 255, 255]), 0.75);
    assert_light(lit(quad(50.0), material.clone(), SKY), lit(quad(50.0), matt(), SKY) / 4.0);
    assert_light(lit(quad(50.0), material.clone(), sun(Vec3::Z)), 0.5);
    (material.emissive, material.emissive_strength, material.emissive_map) =
        (WHITE, 1.2, plain([188; 4]));
    assert_light(lit(quad(50.0), material, sun(Vec3::NEG_Z)), 0.6);
}

#[test]
fn a_map_holds_roughness_in_green_and_metal_in_blue() {
    let mut mapped = Material::metal(WHITE, 1.0);
    mapped.metallic_roughness_map = plain([0, 102, 255, 255]);
    let light = sun(vec3(1.0, 0.0, 1.0));
    let expected = lit(quad(50.0), Material::metal(WHITE, 0.4), light);
    assert!((expected - lit(quad(50.0), matt(), light)).abs() > 0.1);
    assert_light(lit(quad(50.0), mapped, light), expected);
}
