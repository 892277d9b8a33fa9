//! Shadows, seen from straight above, where a unit is 10 pixels.

use kinora::draw::{AlphaMode, Deform, Influences, MorphTarget};

use super::*;

/// What the objects show from above, with −Z at the top.
fn from_above(build: impl FnOnce(&mut Stage)) -> Image {
    staged(|stage| {
        let camera = stage.add(Camera::looking([0.0, 50.0, 0.0], Vec3::NEG_Y, Vec3::NEG_Z));
        let frustum = stage.add_to(camera, Frustum::orthographic(10.0, 1.0, 100.0));
        stage.set_camera(camera, frustum);
        build(stage);
    })
}

/// A sun that moves a shadow one unit along +X for each unit of height.
fn sun(softness: f32) -> impl Spawn {
    Light::directional(WHITE, 0.8).shadows(degrees(softness)).facing([1.0, -1.0, 0.0], Vec3::Y)
}

fn ground() -> Ground {
    Ground::new().color(BLACK)
}

/// A white, matt floor whose top is the plane y = 0.
fn floor() -> Solid {
    let mut material = Material::new(WHITE);
    material.roughness = 1.0;
    Solid::plane(400.0, 400.0).material(material)
}

/// The darkness of a ground along a row, from `from` to `to` in pixels.
fn row(image: &Image, y: i32, from: i32, to: i32) -> Vec<f32> {
    (from..to).map(|x| f32::from(at(image, x, y)[3]) / 255.0).collect()
}

/// The area of the shadow on a ground, and where its middle is, right of `left` pixels.
fn measure(image: &Image, left: i32) -> (f32, Vec2) {
    let places = (left..50).flat_map(|x| (-50..50).map(move |y| (x, y)));
    let weighed = places.map(|(x, y)| {
        vec3(x as f32 + 0.5, y as f32 + 0.5, 1.0) * f32::from(at(image, x, y)[3]) / 255.0
    });
    let sum: Vec3 = weighed.sum();
    (sum.z / 100.0, sum.truncate() / sum.z / 10.0)
}

#[track_caller]
fn assert_shadow(image: &Image, left: i32, area: f32, center: [f32; 2]) {
    let found = measure(image, left);
    assert!(
        (found.0 / area - 1.0).abs() < 0.03 && found.1.distance(center.into()) < 0.03,
        "{found:?}"
    );
}

#[test]
fn a_ball_casts_an_ellipse_even_from_off_screen() {
    for height in [3.0, 30.0] {
        let image = from_above(|stage| {
            stage.add(sun(0.0));
            stage.add(ground());
            stage.add(Solid::sphere(1.0).at(1.5 - height, height, -2.0));
        });
        // At 45°, the disc is stretched by √2.
        assert_shadow(&image, -3, std::f32::consts::PI * 2_f32.sqrt(), [1.5, 2.0]);
    }
}

#[test]
fn a_spot_light_magnifies_a_shadow() {
    let image = from_above(|stage| {
        let spot = Light::spot(WHITE, 50.0, degrees(60.0), degrees(62.0)).shadows(Angle::ZERO);
        stage.add(spot.at(-9.0, 6.0, 0.0).facing([1.0, -1.0, 0.0], Vec3::Y));
        stage.add(ground());
        // A third of the way down, so three times as large and as far.
        stage.add(Solid::plane(1.0, 1.0).at(-5.6, 4.0, 0.5));
    });
    assert_shadow(&image, -50, 9.0, [1.2, -1.5]);
}

#[test]
fn a_penumbra_is_as_wide_as_the_light_looks_from_the_caster() {
    for height in [1.5_f32, 3.0] {
        let image = from_above(|stage| {
            stage.add(sun(20.0));
            stage.add(ground());
            stage.add(Solid::plane(6.0, 4.0).at(-3.1, height, 0.0));
        });
        // Across the light, a disc that is 20° wide blurs an edge by half its radius there. For a
        // Gaussian edge, the integral of p(1 − p) is σ/√π.
        let expected = height * 2_f32.sqrt() * 10_f32.to_radians().tan() / 2.0;
        let column = (0..50).map(|y| f32::from(at(&image, 0, y)[3]) / 255.0);
        let sigma = column.map(|dark| dark * (1.0 - dark)).sum::<f32>() / 10.0
            * std::f32::consts::PI.sqrt();
        assert!((sigma / expected - 1.0).abs() < 0.2, "{sigma} for {expected}");
    }
}

#[test]
fn a_floor_is_dark_at_the_foot_of_a_post_and_does_not_shade_itself() {
    for softness in [0.0, 10.0, 40.0] {
        let image = from_above(|stage| {
            stage.add(sun(softness));
            stage.add(floor());
            stage.add(Solid::cuboid(1.0, 2.0, 2.0).at(-2.5, 1.0, 0.0));
        });
        let light = |x, y| Color::from_rgba8(at(&image, x, y)).to_linear()[0];
        let lit = light(-48, 48);
        assert!((lit - 0.8 * 0.5_f32.sqrt()).abs() < 0.02, "{lit}");
        assert!(light(-19, 0) < 0.12 * lit, "a gap of {} at {softness}°", light(-19, 0));
        for (x, y) in
            (-50..50).flat_map(|x| (36..50).map(move |y| (x, y))).chain((-50..-32).map(|x| (x, 0)))
        {
            assert!(light(x, y) > 0.97 * lit, "acne at {x}, {y} at {softness}°");
        }
    }
}

#[test]
fn a_curved_surface_is_lit_as_it_is_without_shadows() {
    let ball = |light: Light| {
        from_above(|stage| {
            stage.add(light.facing([1.0, -1.0, 0.3], Vec3::Y));
            stage.add(ground().at(0.0, -60.0, 0.0));
            stage.add(Solid::sphere(4.0).material(GRAY));
        })
    };
    let plain = Light::directional(WHITE, 1.0);
    let (without, with) = (ball(plain), ball(plain.shadows(degrees(5.0))));
    let bright = pixels(&without).iter().zip(pixels(&with)).filter(|(plain, _)| plain[0] > 60);
    assert!(bright.clone().count() > 2000);
    bright.for_each(|(plain, shaded)| assert_near(*shaded, *plain, 2));
}

#[test]
fn a_shadow_holds_still_while_something_else_moves() {
    let beside = |z: f32| {
        let image = from_above(|stage| {
            stage.add(sun(3.0));
            stage.add(ground());
            stage.add(Solid::sphere(1.0).at(-3.0, 3.0, -3.0));
            stage.add(Solid::sphere(0.5).at(-3.0, 2.0, z));
        });
        (15..45).flat_map(|y| row(&image, y, -18, 20)).collect::<Vec<_>>()
    };
    let first = beside(3.0);
    assert!(first.iter().sum::<f32>() > 300.0);
    // Beyond 3.1 the map no longer holds both balls, and its texels double.
    let most = |z| first.iter().zip(beside(z)).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
    let changes = [3.013, 3.1, 3.37].map(most);
    // Within one grid nothing changes. Across two, the samples of an edge differ by up to 3/255.
    assert!(changes[0] == 0.0 && changes.iter().all(|&change| change < 0.012), "{changes:?}");
}

#[test]
fn skinned_morphed_and_cut_out_meshes_cast_the_shape_that_they_have() {
    let image = from_above(|stage| {
        stage.add(sun(0.0));
        stage.add(ground());
        stage.add(Sketch(Arc::new(|canvas| {
            // A square of 2, morphed to twice its length, laid level by its joint, and half cut out.
            let mut data = quad(2.0);
            let mut longer = MorphTarget::default();
            longer.positions = data.positions.iter().map(|at| Vec3::Y * at.y).collect();
            data.morph_targets = vec![longer];
            data.influences =
                vec![vec![Influences { joints: [0; 4], weights: [1.0, 0.0, 0.0, 0.0] }; 4]];
            let joints = [moved(-8.0, 9.0, 0.0) * Affine3A::from_rotation_x(-90_f32.to_radians())];
            let mut material = Material::new(WHITE);
            material.alpha_mode = AlphaMode::Mask(0.5);
            material.color_map =
                Some(image_of(64, 1, |x, _| [255, 255, 255, if x < 32 { 0 } else { 255 }]).into());
            let mut deform = Deform::default();
            (deform.joints, deform.weights) = (&joints, &[1.0]);
            canvas.deformed_mesh(&Mesh::new(data).unwrap(), &material, &deform);
        })));
    });
    assert_shadow(&image, -50, 4.0, [1.5, 0.0]);
}

#[test]
fn a_shadow_fades_with_what_casts_it() {
    for opacity in [0.25, 0.5, 1.0] {
        let image = from_above(|stage| {
            stage.add(sun(2.0));
            stage.add(ground());
            stage.add(Solid::plane(3.0, 3.0).at(-4.0, 4.0, 0.0).faded(opacity));
        });
        row(&image, 3, -8, 8)
            .iter()
            .for_each(|dark| assert!((dark - opacity).abs() < 0.02, "{dark}"));
    }
}

#[test]
fn a_ground_alone_casts_a_soft_shadow_and_changes_nothing_else() {
    let scene = |ground: Option<Ground>| {
        staged(|stage| {
            let camera = stage.camera();
            stage.reposition(camera, [0.0, 3.0, 16.0]);
            stage.add(Solid::sphere(1.5).material(CORAL).at(0.0, 1.5, 0.0));
            ground.map(|ground| stage.add(ground));
        })
    };
    let (bare, grounded) = (scene(None), scene(Some(Ground::new())));
    let pairs = || pixels(&bare).iter().zip(pixels(&grounded));
    assert!(pairs().filter(|(bare, _)| bare[3] == 255).all(|(bare, grounded)| bare == grounded));
    let shadow: Vec<_> =
        pairs().filter(|(bare, grounded)| bare[3] == 0 && grounded[3] > 0).collect();
    assert!(
        shadow.len() > 100
            && shadow.iter().all(|(_, pixel)| pixel[..3] == [0; 3] && pixel[3] <= 102)
    );
}
