//! Environments, exposure, glass, clearcoat and sheen.

use kinora::draw::{AlphaMode, EnvironmentMap, Mipmaps, Texture};

use super::*;

fn even(radiance: f32) -> EnvironmentMap {
    EnvironmentMap::new(1, 1, [Vec3::splat(radiance)]).unwrap()
}

fn linear(pixel: [u8; 4]) -> Vec3 {
    Vec3::from_slice(&Color::from_rgba8(pixel).to_linear())
}

/// A ball that is 90 pixels wide, in even light.
fn furnace(material: Material, radiance: f32) -> Image {
    let map = even(radiance);
    parallel(move |canvas| {
        canvas.environment(&map, 1.0);
        Solid::sphere(45.0).material(material.clone()).draw(canvas);
    })
}

#[test]
fn white_surfaces_of_every_kind_vanish_in_even_light() {
    for roughness in [0.0, 0.3, 0.6, 1.0] {
        let mut plain = Material::new(WHITE);
        plain.roughness = roughness;
        let (mut coated, mut cloth, mut dense) = (plain.clone(), plain.clone(), plain.clone());
        coated.finish_mut().clearcoat = 1.0;
        (cloth.finish_mut().sheen, cloth.finish_mut().sheen_roughness) = (WHITE, 0.6);
        dense.finish_mut().ior = 2.4;
        for material in [plain, coated, cloth, dense, Material::metal(WHITE, roughness)] {
            let image = furnace(material.clone(), 0.5);
            for x in [0, 20, 35] {
                let found = linear(at(&image, x, 0)).x;
                assert!((found - 0.5).abs() < 0.025, "{found} at {x}: {material:?}");
            }
        }
    }
}

#[test]
fn a_black_mirror_reflects_what_its_index_and_its_specular_say() {
    // ((n − 1) / (n + 1))² head on.
    for (ior, specular, expected) in
        [(1.5, 1.0, 0.04), (3.0, 1.0, 0.25), (3.0, 0.4, 0.1), (1.0, 1.0, 0.0)]
    {
        let mut material = Material::new(BLACK);
        material.roughness = 0.0;
        (material.finish_mut().ior, material.finish_mut().specular) = (ior, specular);
        let found = linear(at(&furnace(material, 1.0), 0, 0)).x;
        assert!((found - expected).abs() < 0.006, "{found} for {ior} and {specular}");
    }
}

#[test]
fn a_mirror_and_the_background_show_the_panorama_as_it_is_turned() {
    // From the left, its quarters are centred on −X−Z, +X−Z, +X+Z and −X+Z.
    let quarters = [Vec3::X, Vec3::Y, Vec3::Z, Vec3::ONE].map(|color| color * 0.5);
    let map = EnvironmentMap::new(64, 1, (0..64).map(|x| quarters[x / 16])).unwrap();
    for (turn, expected) in [(0.0, [0, 1, 3, 2]), (90.0, [1, 2, 0, 3])] {
        let image = staged(|stage| {
            stage.add(Environment::new(map.clone()).background(0.0).turned(Vec3::Y, degrees(turn)));
            stage.add(Solid::sphere(3.0).material(Material::metal(WHITE, 0.0)));
        });
        for (x, quarter) in [-47, 47, -12, 12].into_iter().zip(expected) {
            let found = linear(at(&image, x, 0));
            assert!(found.abs_diff_eq(quarters[quarter], 0.02), "{found} at {x}, turned {turn}");
        }
    }
}

#[test]
fn exposure_and_the_neutral_tone_map_touch_only_what_is_lit() {
    let glowing = |strength: f32, factor: f32| {
        let mut material = Material::new(BLACK);
        (material.emissive, material.emissive_strength) =
            (Color::from_linear([1.0, 0.5, 0.25, 1.0]), strength);
        let image = parallel(move |canvas| {
            canvas.environment(&even(0.0), 1.0);
            canvas.exposure(factor, ToneMap::Neutral);
            mesh(canvas, quad(90.0), &material);
            square(canvas, 20.0, CORAL);
        });
        assert_eq!(at(&image, 0, 0), CORAL.to_rgba8());
        linear(at(&image, 30, 0))
    };
    assert!(glowing(1.0, 0.5).abs_diff_eq(vec3(0.46, 0.21, 0.085), 0.004));
    // By the specification: (1.96, 0.96, 0.46) has its peak brought to 0.96, and 13% of white.
    assert!(glowing(1.0, 2.0).abs_diff_eq(vec3(0.96, 0.5341, 0.3211), 0.006));
}

/// A pane of glass, 60 wide, in the dark and in front of `behind`.
fn through(glass: Material, place: Affine3A, behind: fn(&mut Canvas)) -> Image {
    parallel(move |canvas| {
        canvas.environment(&even(0.0), 1.0);
        canvas.transformed(place, |canvas| mesh(canvas, quad(60.0), &glass));
        canvas.transformed(moved(0.0, 0.0, -50.0), behind);
    })
}

#[test]
fn glass_that_reflects_nothing_changes_no_colour_under_either_tone_map() {
    let mut glass = Material::glass(WHITE, 0.0, 0.0);
    glass.finish_mut().specular = 0.0;
    for color in [WHITE, RED, GRAY, NAVY, Color::hex(0x101418), Color::hex(0xf0e8c0)] {
        for tone_map in [ToneMap::RollOff, ToneMap::Neutral] {
            let glass = glass.clone();
            let image = parallel(move |canvas| {
                canvas.exposure(2.0, tone_map);
                canvas.background(color);
                mesh(canvas, quad(60.0), &glass);
            });
            assert_near(at(&image, 5, 0), color.to_rgba8(), 1);
        }
    }
    assert_eq!(at(&through(glass, Affine3A::IDENTITY, |_| {}), 5, 0)[3], 0);
}

#[test]
fn thick_glass_bends_light_by_snells_law_and_absorbs_it_by_beers() {
    let mut glass = Material::glass(WHITE, 0.0, 40.0);
    let finish = glass.finish_mut();
    (finish.specular, finish.attenuation_distance) = (0.0, 20.0);
    finish.attenuation_color = Color::from_linear([0.5, 1.0, 1.0, 1.0]);
    let image = through(glass, Affine3A::from_rotation_y(45_f32.to_radians()), |canvas| {
        canvas.background(BLACK);
        canvas.transformed(moved(-50.0, 0.0, 0.0), |c| {
            square(c, 100.0, Color::from_linear([0.6, 0.6, 0.6, 1.0]))
        });
    });
    assert!(linear(at(&image, -10, 0)).abs_diff_eq(vec3(0.15, 0.6, 0.6), 0.01));
    // The ray turns by 45° − asin(sin 45° / 1.5), and so moves 11.6 to the left over 40.
    let edge: f32 = (0..20).map(|x| linear(at(&image, x, 0)).y / 0.6).sum();
    assert!((edge - 11.6).abs() < 0.3, "{edge}");
}

#[test]
fn rough_glass_blurs_and_glass_shows_glass_behind_it() {
    let stripe = |canvas: &mut Canvas| {
        canvas.background(BLACK);
        canvas.transformed(moved(-50.0, 0.0, 0.0), |c| square(c, 100.0, GRAY));
    };
    let [smooth, rough] = [0.0, 0.7]
        .map(|r| at(&through(Material::glass(WHITE, r, 0.0), Affine3A::IDENTITY, stripe), 4, 0)[0]);
    assert!(smooth == 0 && rough > 40, "{smooth} and {rough}");

    let image = through(
        Material::glass(Color::rgb(1.0, 1.0, 0.0), 0.0, 0.0),
        Affine3A::IDENTITY,
        |canvas| {
            canvas.background(GRAY);
            mesh(canvas, quad(90.0), &Material::glass(Color::rgb(0.0, 1.0, 1.0), 0.0, 0.0));
        },
    );
    assert_near(at(&image, 5, 0), [0, 124, 0, 255], 2);
}

#[test]
fn a_blended_mesh_shows_its_near_side_over_its_far_side_from_both() {
    for (turn, expected) in [(0.0, [170, 0, 85, 191]), (std::f32::consts::PI, [85, 0, 170, 191])] {
        let image = parallel(move |canvas| {
            let (mut data, mut material) = (quad(50.0), Material::unlit(WHITE.with_alpha(0.5)));
            data.positions.extend(data.positions.clone().iter().map(|at| at - Vec3::Z));
            data.indices.extend(data.indices.clone().iter().map(|index| index + 4));
            data.uvs[0].clear();
            data.colors = [[Vec3::X.extend(1.0); 4], [Vec3::Z.extend(1.0); 4]].concat();
            (material.double_sided, material.alpha_mode) = (true, AlphaMode::Blend);
            canvas.transformed(Affine3A::from_rotation_y(turn), |c| mesh(c, data, &material));
        });
        assert_near(at(&image, 10, 0), expected, 1);
    }
}

#[test]
fn a_texture_is_filtered_as_its_sampler_says_and_in_linear_light() {
    let cases = [
        (Filter::Smooth, Mipmaps::Auto, 188),
        (Filter::Nearest, Mipmaps::Auto, 255),
        (Filter::Nearest, Mipmaps::Nearest, 188),
        (Filter::Smooth, Mipmaps::None, 255),
    ];
    for (minify, mipmaps, expected) in cases {
        // Drawn at a fifth of its size, each pixel's centre lies on that of a texel.
        let mut texture =
            Texture::from(image_of(
                500,
                500,
                |x, _| if x % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] },
            ));
        (texture.minify, texture.mipmaps) = (minify, mipmaps);
        let mut material = Material::unlit(WHITE);
        material.color_map = Some(texture);
        let image = parallel(move |canvas| mesh(canvas, quad(100.0), &material));
        assert_near(at(&image, -30, 7), [expected, expected, expected, 255], 1);
    }
}
