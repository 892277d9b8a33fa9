use glam::{Affine3A, Mat4, Vec3};

use super::*;
use crate::draw::{Effects, Material, Mesh, MeshData};
use crate::math::color::{RED, WHITE};
use crate::math::{Rect, degrees};
use crate::scene::Canvas;

/// The plan for a picture of 1000×1000, in which a unit is 100 pixels.
fn planned(draw: impl FnOnce(&mut Canvas)) -> Passes {
    let (mut list, mut passes) = (DrawList::new(1000, 1000), Passes::default());
    let projection = Mat4::from_scale(Vec3::new(0.2, 0.2, -0.01));
    let start = list.open_pass(Affine3A::IDENTITY, projection, false);
    draw(&mut Canvas::new(&mut list));
    list.close_pass(start);
    passes.plan(&list).unwrap();
    passes
}

/// How many texels the steps before the last one write.
fn work(passes: &Passes) -> u32 {
    passes.offscreen().map(|step| passes.steps[step].size.element_product()).sum()
}

fn square(canvas: &mut Canvas, x: f32, side: f32) {
    let path = crate::draw::Path::rectangle(Rect::centered([side, side]));
    let place = Affine3A::from_translation(Vec3::X * x);
    canvas.transformed(place, |canvas| canvas.fill(&path, &RED.into(), Default::default()));
}

fn triangle(canvas: &mut Canvas, place: Vec3, material: &Material) {
    let mesh = Mesh::new(MeshData::new([Vec3::NEG_ONE, Vec3::X, Vec3::Y], [0, 1, 2])).unwrap();
    canvas.transformed(Affine3A::from_translation(place), |canvas| canvas.mesh(&mesh, material));
}

#[test]
fn a_list_that_uses_nothing_new_is_drawn_as_it_is() {
    let passes = planned(|canvas| {
        triangle(canvas, Vec3::ZERO, &Material::default());
        canvas.faded(0.5, |canvas| (0..2).for_each(|_| square(canvas, 0.0, 1.0)));
        canvas.with_effects(&Effects::new(), |canvas| square(canvas, 0.0, 1.0));
    });
    assert!(matches!(passes.steps[..], [Step { work: Work::Draw { commands: None, .. }, .. }]));
}

#[test]
fn a_blur_costs_no_more_when_it_is_wider_and_only_where_it_shows() {
    let blurred = |size: f32, x: f32, side: f32| {
        work(&planned(|canvas| {
            canvas.with_effects(&Effects::new().blur(size), |c| square(c, x, side))
        }))
    };
    let narrow = blurred(0.02, 0.0, 100.0);
    for size in [0.1, 1.0, 10.0, 1e30] {
        assert!(blurred(size, 0.0, 100.0) < narrow * 3 / 2, "{size}");
    }
    assert!(blurred(0.02, 0.0, 1.0) < narrow / 50);
    assert!(blurred(0.02, 54.0, 100.0) < narrow / 7);
    assert_eq!(blurred(0.02, 6.0, 1.0), 0);
}

#[test]
fn smooth_glass_makes_no_blurred_copies_and_panes_side_by_side_share_one_backdrop() {
    let panes = |roughness: f32| {
        let glass = Material::glass(WHITE, roughness, 0.0);
        planned(|canvas| {
            [-3.0, 0.0, 3.0].into_iter().for_each(|x| triangle(canvas, Vec3::X * x, &glass))
        })
    };
    assert_eq!(panes(0.0).offscreen().count(), 2);
    assert!(panes(0.5).offscreen().count() > 8);
}

#[test]
fn a_shadow_map_has_only_the_casters_that_can_shade_the_picture() {
    let passes = planned(|canvas| {
        let sun =
            crate::draw::LightSource::Directional { color: Vec3::ONE, direction: Vec3::NEG_Y };
        canvas.light_with_shadows(sun, degrees(1.0));
        for place in [Vec3::ZERO, Vec3::Y * 50.0, Vec3::X * 50.0] {
            triangle(canvas, place, &Material::default());
        }
    });
    let list = DrawList::default();
    let meshes = |step| {
        passes
            .drawing(step, &list)
            .commands
            .iter()
            .filter(|c| matches!(c, Command::Mesh(_)))
            .count()
    };
    assert_eq!([meshes(0), meshes(passes.last())], [2, 1]);
}
