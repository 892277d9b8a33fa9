//! Effects, masks and blend modes.

use super::*;

/// The integral of the normal distribution up to `x`, by Simpson's rule.
fn normal(x: f32) -> f32 {
    let density = |step: u16| (-0.5 * (x * f32::from(step) / 200.0).powi(2)).exp();
    let sum: f32 =
        (0..100).map(|n| density(2 * n) + 4.0 * density(2 * n + 1) + density(2 * n + 2)).sum();
    0.5 + sum * x / 600.0 / std::f32::consts::TAU.sqrt()
}

#[test]
fn a_blur_is_a_gaussian_of_its_size_even_from_beyond_the_frame() {
    for sigma in [0.8, 2.0, 3.9, 4.1, 9.0, 17.0] {
        let image = parallel(move |canvas| {
            canvas.with_effects(&Effects::new().blur(sigma), |canvas| {
                canvas.transformed(moved(-497.0, 0.0, 0.0), |canvas| square(canvas, 1000.0, RED));
            });
        });
        for (x, y) in (-50..50).flat_map(|x| [(x, 0), (x, 49)]) {
            let expected = 255.0 * normal((2.5 - x as f32) / sigma);
            let found = at(&image, x, y);
            assert!(
                (f32::from(found[3]) - expected).abs() < 4.0,
                "{found:?} for {expected} at {x}, {sigma}"
            );
            assert!(found[3] == 0 || found[..3] == [255, 0, 0]);
        }
    }
}

#[test]
fn sizes_are_in_the_units_of_what_has_the_effect() {
    let card = |canvas: &mut Canvas, scale: f32| {
        let effects = Effects::new().drop_shadow([8.0 / scale, -6.0 / scale], 3.0 / scale, BLUE);
        canvas.with_effects(&effects, |canvas| square(canvas, 40.0 / scale, RED));
    };
    let plain = parallel(move |canvas| card(canvas, 1.0));
    let scaled = parallel(move |canvas| {
        canvas.transformed(Affine3A::from_scale(Vec3::splat(4.0)), |c| card(c, 4.0))
    });
    let distant =
        perspective(move |canvas| canvas.transformed(moved(0.0, 0.0, -EYE), |c| card(c, 0.5)));
    assert_eq!(at(&plain, 19, -20), [255, 0, 0, 255]);
    // The shadow's edges lie at 28 and −26.
    assert_near(at(&plain, 27, -5), [0, 0, 255, (255.0 * normal(0.5 / 3.0)) as u8], 2);
    assert_near(at(&plain, 5, -30), [0, 0, 255, (255.0 * normal(-3.5 / 3.0)) as u8], 2);
    for other in [scaled, distant] {
        pixels(&other)
            .iter()
            .zip(pixels(&plain))
            .for_each(|(a, b)| assert!(a[3].abs_diff(b[3]) <= 1));
    }
}

#[test]
fn a_glow_has_its_full_colour_at_the_edge() {
    let image = parallel(|canvas| {
        canvas.with_effects(&Effects::new().glow(5.0, GOLD), |c| square(c, 60.0, WHITE))
    });
    assert_eq!(at(&image, 29, 0), [255; 4]);
    for x in [30, 35, 41] {
        assert_near(
            at(&image, x, 0),
            [255, 215, 0, (510.0 * normal((29.5 - x as f32) / 5.0)) as u8],
            4,
        );
    }
}

#[test]
fn saturation_and_tint_change_the_colour_and_keep_the_alpha() {
    let colored = |effects: Effects| {
        at(
            &parallel(move |canvas| {
                canvas.with_effects(&effects, |c| square(c, 60.0, RED.with_alpha(0.6)))
            }),
            0,
            0,
        )
    };
    assert_eq!(colored(Effects::new().saturation(0.0)), [54, 54, 54, 153]);
    assert_eq!(colored(Effects::new().tint(BLUE.with_alpha(0.2))), [204, 0, 51, 153]);
    assert_eq!(colored(Effects::new().tint(WHITE).saturation(3.0)), [255, 255, 255, 153]);
}

#[test]
fn each_mode_of_mask_lets_through_what_it_says() {
    let modes = [
        (MaskMode::Alpha, [204, 0]),
        (MaskMode::InverseAlpha, [51, 255]),
        (MaskMode::Luminance, [146, 0]),
        (MaskMode::InverseLuminance, [109, 255]),
    ];
    for (mode, expected) in modes {
        let mask =
            |canvas: &mut Canvas| square(canvas, 20.0, Color::rgb(0.0, 1.0, 0.0).with_alpha(0.8));
        let image = parallel(move |canvas| canvas.masked(mode, mask, |c| square(c, 60.0, RED)));
        assert_eq!(
            [9, 10, 30].map(|x| at(&image, x, 0)[3]),
            [expected[0], expected[1], 0],
            "{mode:?}"
        );
    }
}

#[test]
fn blend_modes_follow_the_formulas_of_css() {
    // (0.2, 0.6, 1) over (0.8, 0.4, 0.2).
    let modes = [
        (BlendMode::Multiply, [41, 61, 51]),
        (BlendMode::Screen, [214, 194, 255]),
        (BlendMode::Overlay, [173, 122, 102]),
        (BlendMode::Darken, [51, 102, 51]),
        (BlendMode::Difference, [153, 51, 204]),
        (BlendMode::Luminosity, [210, 108, 57]),
        (BlendMode::Add, [255, 255, 255]),
    ];
    for (mode, [r, g, b]) in modes {
        let image = parallel(move |canvas| {
            square(canvas, 20.0, Color::hex(0xcc6633));
            canvas.with_effects(&Effects::new().blend_mode(mode), |c| {
                square(c, 60.0, Color::hex(0x3399ff))
            });
        });
        assert_near(at(&image, 0, 0), [r, g, b, 255], 1);
        assert_eq!(at(&image, 20, 0), [0x33, 0x99, 0xff, 255], "over nothing, {mode:?} is normal");
    }
}

#[test]
fn an_isolated_group_hides_what_is_beneath_from_blend_modes() {
    let image = parallel(|canvas| {
        canvas.background(BLUE);
        canvas.with_effects(&Effects::new().isolated(), |canvas| {
            canvas.with_effects(&Effects::new().blend_mode(BlendMode::Multiply), |c| {
                square(c, 60.0, RED)
            });
        });
    });
    assert_eq!(at(&image, 0, 0), [255, 0, 0, 255]);
}

#[test]
fn meshes_hide_what_has_effects_whether_it_is_flat_or_passes_through_them() {
    for projection in PROJECTIONS {
        let image = projection(|canvas| {
            let grey = Effects::new().saturation(0.0);
            // Each is in front of the wall on the left, and behind it on the right.
            let turn = Affine3A::from_rotation_y(0.5);
            mesh(canvas, quad(90.0), &Material::unlit(BLUE));
            canvas.transformed(moved(0.0, 20.0, 0.0) * turn, |c| {
                c.with_effects(&grey, |c| square(c, 30.0, RED))
            });
            canvas.transformed(moved(0.0, -20.0, 0.0) * turn, |canvas| {
                canvas.with_effects(&grey, |c| mesh(c, quad(30.0), &Material::unlit(RED)));
            });
        });
        for y in [20, -20] {
            assert_eq!(
                [at(&image, -5, y), at(&image, 5, y)],
                [[54, 54, 54, 255], [0, 0, 255, 255]]
            );
        }
    }
}

#[test]
fn effects_that_would_exhaust_memory_or_the_stack_are_errors() {
    fn nested(canvas: &mut Canvas, depth: u32) {
        match depth {
            0 => square(canvas, 100.0, RED),
            _ => canvas.with_effects(&Effects::new().isolated(), |c| nested(c, depth - 1)),
        }
    }
    let message = |draw: fn(&mut Canvas)| {
        let (mut stage, mut list) = (Stage::new(), DrawList::new(2000, 2000));
        stage.add(Sketch(Arc::new(draw)));
        stage.draw(&mut list, &View::default());
        CpuRenderer::new().image(&list).unwrap_err().to_string()
    };
    assert!(message(|canvas| nested(canvas, 65)).contains("more than 64 effects"));
    assert!(message(|canvas| (0..50).for_each(|_| nested(canvas, 1))).contains("MiB at once"));
}
