use std::f32::consts::TAU;

use kinora::draw::{Deform, Influences, MeshPart, MorphTarget, Topology};

use super::*;

fn red() -> Material {
    Material::unlit(RED)
}

#[test]
fn edges_are_anti_aliased() {
    let image = parallel(|canvas| mesh(canvas, quad(21.0), &red()));
    assert_eq!([9, 10, 11].map(|x| at(&image, x, 3)), [[255, 0, 0, 255], [255, 0, 0, 128], [0; 4]]);
    let turned = parallel(|canvas| {
        canvas.transformed(Affine3A::from_rotation_z(0.4), |c| mesh(c, quad(60.0), &red()))
    });
    assert_area(&turned, 3600.0, 3.0);
}

#[test]
fn shared_edges_are_drawn_exactly_once_even_when_clipped() {
    for (radius, depth) in [(90.0, 0.0), (1e5, 0.0), (500.0, 150.0)] {
        let image = perspective(move |canvas| {
            let rim = (0..97).map(|n| {
                Vec2::from_angle(n as f32 * TAU / 97.0).extend(0.0) * radius + Vec3::Z * depth
            });
            let indices: Vec<u32> = (0..97).flat_map(|n| [97, n, (n + 1) % 97]).collect();
            let fan = MeshData::new(rim.chain([vec3(0.375, 0.125, 0.0)]), indices);
            mesh(canvas, fan, &Material::unlit(RED.with_alpha(0.6)));
        });
        assert!(pixels(&image).iter().all(|&pixel| pixel == [255, 0, 0, 153]), "{radius}");
    }
}

#[test]
fn the_nearest_surface_wins_in_any_order_and_the_far_plane_cuts() {
    for project in PROJECTIONS {
        let image = project(|canvas| {
            for (z, side, color) in
                [(-901.0, 5000.0, WHITE), (1.0, 20.0, RED), (0.0, 60.0, BLUE), (0.5, 40.0, LIME)]
            {
                canvas.transformed(moved(0.0, 0.0, z), |c| {
                    mesh(c, quad(side), &Material::unlit(color))
                });
            }
        });
        assert_eq!(
            [0, 15, 25, 45].map(|x| at(&image, x, 0)),
            [RED, LIME, BLUE, TRANSPARENT].map(Color::to_rgba8)
        );
    }
}

#[test]
fn backs_are_culled_unless_double_sided_and_a_mirror_swaps_them() {
    let shown = |scale: Vec3, double_sided| {
        let mut material = red();
        material.double_sided = double_sided;
        area(&parallel(move |canvas| {
            canvas.transformed(Affine3A::from_scale(scale), |c| mesh(c, quad(10.0), &material))
        }))
    };
    let (turned, mirrored) = (vec3(-1.0, 1.0, -1.0), vec3(-1.0, 1.0, 1.0));
    assert_eq!([shown(turned, false), shown(turned, true)], [0.0, 100.0]);
    assert_eq!([shown(mirrored, false), shown(-Vec3::ONE, false)], [100.0, 0.0]);
}

#[test]
fn a_vertex_is_morphed_then_moved_by_all_of_its_joints() {
    let image = parallel(|canvas| {
        let mut data = quad(10.0);
        let set = |joints| vec![Influences { joints, weights: [0.125; 4] }; 4];
        data.influences = vec![set([0, 0, 0, 0]), set([0, 0, 1, 1])];
        let mut target = MorphTarget::default();
        target.positions = vec![Vec3::Y * 20.0; 4];
        data.morph_targets = vec![target];
        let joints =
            [Affine3A::IDENTITY, moved(40.0, 0.0, 0.0) * Affine3A::from_scale(vec3(1.0, 5.0, 1.0))];
        let mut deform = Deform::default();
        (deform.joints, deform.weights) = (&joints, &[0.5]);
        canvas.deformed_mesh(&Mesh::new(data).unwrap(), &red(), &deform);
    });
    // Up by 10, then twice as high and 10 to the right.
    let expected = Rect::new([5.0, 10.0], [15.0, 30.0]);
    assert!(
        image
            == parallel(move |c| c.fill(
                &Path::rectangle(expected),
                &RED.into(),
                FillRule::NonZero
            ))
    );
}

#[test]
fn a_part_draws_its_own_vertices_blended_towards_the_next() {
    let image = parallel(|canvas| {
        let positions = [90.0, 10.0, 50.0].into_iter().flat_map(|side| quad(side).positions);
        let mesh = Mesh::new(MeshData::new(positions, [0, 0, 0, 0, 1, 2, 0, 2, 3])).unwrap();
        let (mut part, mut deform) = (MeshPart::new(3..9, 4..8), Deform::default());
        part.blend = Some((8, 0.25));
        deform.part = Some(part);
        canvas.deformed_mesh(&mesh, &red(), &deform);
    });
    assert_area(&image, 400.0, 0.0);
}

#[test]
fn lines_and_points_have_a_size_in_pixels_and_are_not_lit() {
    let draw = |topology| {
        perspective(move |canvas| {
            let mut data =
                MeshData::new([vec3(-40.0, 21.0, -100.0), vec3(15.0, 5.25, 50.0)], [0, 1]);
            (data.topology, data.colors) =
                (topology, vec![Vec3::X.extend(1.0), Vec3::Z.extend(1.0)]);
            mesh(canvas, data, &Material::new(WHITE));
        })
    };
    let (line, points) = (draw(Topology::Lines), draw(Topology::Points));
    assert_area(&line, 50.0, 0.0);
    // The ends are 200 and 50 away, so at 0.51 of the way across the picture it is 0.806 along.
    assert_near(at(&line, 5, 10), Color::from_linear([0.194, 0.0, 0.806, 1.0]).to_rgba8(), 1);
    assert_area(&points, 8.0, 0.1);
    assert_eq!([at(&points, -20, 10), at(&points, 29, 10)], [RED, BLUE].map(Color::to_rgba8));
}
