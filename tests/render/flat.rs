use std::f32::consts::{FRAC_PI_2, PI};

use kinora::draw::Wrap;

use super::*;

#[test]
fn a_path_covers_its_exact_area_in_its_exact_colour() {
    let image = parallel(|canvas| square(canvas, 20.5, CORAL));
    assert_eq!(at(&image, 0, 0), [255, 127, 80, 255]);
    // A quarter of each pixel along an edge, and a sixteenth at a corner, with no dark fringe.
    assert_eq!([at(&image, 10, 0), at(&image, -11, 10)], [[255, 127, 80, 64], [255, 127, 80, 16]]);
    assert_eq!(at(&image, 11, 0), [0; 4]);
    for radius in [1.5, 8.0, 45.0] {
        let image = parallel(move |canvas| {
            canvas.fill(&Path::circle(radius), &RED.into(), FillRule::NonZero)
        });
        assert_area(&image, PI * radius * radius, 0.07 * 2.0 * PI * radius);
    }
}

#[test]
fn the_fill_rule_decides_what_is_inside() {
    for (rule, expected) in [(FillRule::NonZero, 1600.0), (FillRule::EvenOdd, 1200.0)] {
        let path = Path::from_svg_data("M-20-20h40v40h-40z M-10-10h20v20h-20z").unwrap();
        assert_area(&parallel(move |canvas| canvas.fill(&path, &RED.into(), rule)), expected, 0.0);
    }
}

#[test]
fn translucent_colours_blend_in_srgb() {
    let image = parallel(|canvas| {
        square(canvas, 20.0, RED.with_alpha(0.5));
        square(canvas, 10.0, BLUE.with_alpha(0.5));
    });
    assert_eq!([at(&image, 7, 0), at(&image, 0, 0)], [[255, 0, 0, 128], [85, 0, 170, 191]]);
}

#[test]
fn the_edge_of_a_huge_circle_is_where_it_should_be() {
    let image = parallel(|canvas| {
        canvas.transformed(moved(-1e6, 0.0, 0.0), |canvas| {
            canvas.fill(&Path::circle(1e6), &RED.into(), FillRule::NonZero);
        });
    });
    assert_area(&image, 5000.0, 10.0);
    assert_area(&parallel(|canvas| square(canvas, 1e30, RED)), 10_000.0, 0.0);
}

#[test]
fn a_floor_that_passes_under_the_camera_is_cut_at_the_near_plane() {
    // It lies 10 below the eye and ends 200 from it, and so 5 pixels below the middle.
    let floor = moved(0.0, -10.0, 900.0) * Affine3A::from_rotation_x(-FRAC_PI_2);
    let path = perspective(move |canvas| canvas.transformed(floor, |c| square(c, 2000.0, RED)));
    let solid = perspective(move |canvas| {
        canvas.transformed(floor, |c| mesh(c, quad(2000.0), &Material::unlit(RED)))
    });
    assert_area(&path, 4500.0, 1.0);
    assert_area(&solid, 4500.0, 1.0);
}

#[test]
fn a_path_is_hidden_by_the_part_of_a_mesh_that_is_in_front_of_it() {
    for project in PROJECTIONS {
        let image = project(|canvas: &mut Canvas| {
            square(canvas, 60.0, RED);
            canvas.transformed(Affine3A::from_rotation_y(0.5), |c| {
                mesh(c, quad(40.0), &Material::unlit(BLUE))
            });
        });
        assert_eq!([at(&image, -1, 3), at(&image, 0, 3)], [BLUE.to_rgba8(), RED.to_rgba8()]);
    }
}

#[test]
fn a_path_shows_all_over_a_face_that_it_lies_on() {
    for project in PROJECTIONS {
        let image = project(|canvas: &mut Canvas| {
            let tilt = Quat::from_scaled_axis(vec3(0.9, 0.7, 0.3));
            canvas.transformed(Affine3A::from_quat(tilt), |canvas| {
                square(canvas, 70.0, RED);
                mesh(canvas, quad(60.0), &Material::unlit(BLUE));
            });
        });
        assert!(area(&image) > 1000.0 && pixels(&image).iter().all(|pixel| pixel[2] == 0));
    }
}

fn painted(gradient: Gradient) -> Image {
    let (path, paint) = (Path::rectangle(Rect::centered([100.0, 100.0])), gradient.into());
    parallel(move |canvas| canvas.fill(&path, &paint, FillRule::NonZero))
}

#[test]
fn a_linear_gradient_follows_its_stops_and_its_wrap() {
    let ramp =
        || Gradient::linear([0.5, 0.0], [20.5, 0.0], [(0.0, BLACK), (0.5, WHITE), (1.0, RED)]);
    let image = painted(ramp());
    let expected = [[0, 0, 0, 255], [102, 102, 102, 255], [255, 153, 153, 255], [255, 0, 0, 255]];
    assert_eq!([-9, 4, 14, 24].map(|x| at(&image, x, 7)), expected);
    assert_eq!(at(&painted(ramp().wrap(Wrap::Repeat)), 24, 0), expected[1]);
    assert_eq!(at(&painted(ramp().wrap(Wrap::Mirror)), 26, 0), expected[2]);
}

#[test]
fn a_radial_gradient_goes_by_distance() {
    let image =
        painted(Gradient::radial([0.5, 0.5], 25.0, [(0.0, RED), (1.0, RED.with_alpha(0.0))]));
    assert_eq!([(3, 4), (-12, 9), (30, 0)].map(|(x, y)| at(&image, x, y)[3]), [204, 102, 0]);
}

#[test]
fn a_gradient_is_foreshortened_with_its_plane() {
    let image = perspective(|canvas| {
        let paint =
            Gradient::linear([-50.0, 0.0], [50.0, 0.0], [(0.0, BLACK), (1.0, WHITE)]).into();
        canvas.transformed(Affine3A::from_rotation_y(1.0), |canvas| {
            canvas.fill(&Path::rectangle(Rect::centered([100.0, 40.0])), &paint, FillRule::NonZero);
        });
    });
    for x in [-30, -10, 0, 15] {
        // The point u along the plane is seen at EYE × u cos / (EYE + u sin).
        let seen = x as f32 + 0.5;
        let u = EYE * seen / (EYE * 1_f32.cos() - seen * 1_f32.sin());
        let grey = ((u + 50.0) * 2.55).round() as u8;
        assert_near(at(&image, x, 0), [grey, grey, grey, 255], 1);
    }
}
