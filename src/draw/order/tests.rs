use glam::{Affine3A, Mat4, Quat, Vec3, Vec4, vec3};

use crate::draw::*;
use crate::math::color::WHITE;
use crate::math::{Random, Rect};

/// A square of side 2, known by the number in its opacity.
fn square(id: usize, transform: Affine3A) -> Command {
    let path = Path::rectangle(Rect::centered([2.0, 2.0]));
    let (paint, rule) = (WHITE.into(), FillRule::NonZero);
    Command::Path(PathDraw { path, paint, rule, transform, opacity: id as f32 })
}

fn mesh(id: usize, alpha_mode: AlphaMode, z: f32) -> Command {
    let mesh = Mesh::new(MeshData::new([Vec3::NEG_ONE, Vec3::X, Vec3::ONE], [0, 1, 2])).unwrap();
    let material = Material { alpha_mode, roughness: id as f32, ..Material::default() };
    Command::Mesh(MeshDraw::new(&mesh, material, at(0.0, z)))
}

fn at(x: f32, z: f32) -> Affine3A {
    Affine3A::from_translation(vec3(x, 0.0, z))
}

const FILL: usize = 100;
const BEGIN: usize = 101;
const END: usize = 102;

/// The commands' numbers in painting order, for a camera that looks at the origin.
fn ordered(
    eye: Vec3,
    perspective: bool,
    commands: impl IntoIterator<Item = Command>,
) -> Vec<usize> {
    let turn = Quat::from_rotation_arc(Vec3::Z, eye.normalize());
    let view = Affine3A::from_rotation_translation(turn, eye).inverse();
    let vanishing = Mat4::from_cols(Vec4::X, Vec4::Y, Vec4::new(0.0, 0.0, -1.0, -1.0), Vec4::NEG_Z);
    let projection = if perspective { vanishing } else { Mat4::IDENTITY };
    let mut list = DrawList::new(9, 9);
    list.commands.push(Command::Pass(Pass::new(view, projection)));
    list.commands.extend(commands);
    list.order_pass(0);
    let id = |command: &Command| match command {
        Command::Path(draw) => draw.opacity as usize,
        Command::Mesh(draw) => draw.material.roughness as usize,
        Command::BeginGroup(_) => BEGIN,
        Command::EndGroup => END,
        _ => FILL,
    };
    list.commands[1..].iter().map(id).collect()
}

fn cameras() -> impl Iterator<Item = (Vec3, bool)> {
    let mut random = Random::new(7);
    (0..300).map(move |number| {
        let direction = Vec3::from([(); 3].map(|()| random.between(-1.0..1.0))).normalize();
        (direction * random.between(8.0..20.0), number % 3 != 0)
    })
}

#[test]
fn fills_come_first_then_opaque_meshes_then_the_rest_from_far_to_near() {
    let commands = [
        square(0, at(0.0, 2.0)),
        mesh(1, AlphaMode::Blend, 0.0),
        mesh(2, AlphaMode::Opaque, 3.0),
        Command::Fill(WHITE),
        square(3, at(0.0, -2.0)),
        mesh(4, AlphaMode::Mask(0.5), -9.0),
        mesh(5, AlphaMode::Blend, -5.0),
    ];
    assert_eq!(ordered(Vec3::Z * 9.0, true, commands), [FILL, 2, 4, 5, 3, 1, 0]);
}

#[test]
fn coplanar_things_keep_their_order_under_any_camera() {
    let tilt = Affine3A::from_rotation_translation(Quat::from_scaled_axis(Vec3::ONE), Vec3::X);
    let place = |id: usize| {
        let mirror =
            Affine3A::from_scale(vec3(if id.is_multiple_of(3) { -0.1 } else { 2.0 }, 1.0, 1.0));
        tilt * at(id as f32 * 7.0 % 11.0 - 5.0, 0.0) * Affine3A::from_rotation_z(id as f32) * mirror
    };
    for (eye, perspective) in cameras() {
        let order = ordered(eye, perspective, (0..12).map(|id| square(id, place(id))));
        assert!(order.is_sorted(), "{order:?} from {eye}");
    }
}

#[test]
fn parallel_planes_go_by_their_distance_and_not_by_their_centres() {
    for count in [3, 400] {
        let place =
            |id: usize| at(if id.is_multiple_of(2) { 30.0 } else { 0.0 }, id as f32 * -0.001);
        let squares = || (0..count).map(|id| square(id, place(id)));
        assert!(ordered(vec3(3.0, 1.0, 9.0), true, squares()).iter().rev().is_sorted());
        assert!(ordered(vec3(3.0, 1.0, -9.0), true, squares()).is_sorted());
    }
}

#[test]
fn a_box_of_six_faces_shows_the_faces_that_are_turned_to_the_eye() {
    let normals = [Vec3::X, Vec3::Y, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Y, Vec3::NEG_Z];
    for size in [Vec3::ONE, vec3(4.0, 0.3, 1.0)] {
        let place = |normal: Vec3| {
            let turn = Quat::from_rotation_arc(Vec3::Z, normal);
            Affine3A::from_scale(size) * Affine3A::from_rotation_translation(turn, normal)
        };
        for (eye, perspective) in cameras() {
            let order = ordered(eye, perspective, (0..6).map(|id| square(id, place(normals[id]))));
            let seen = |id: usize| {
                normals[id].dot(if perspective { eye - normals[id] * size } else { eye }) > 0.0
            };
            // Each ray through the box leaves by an unseen face, which must have been drawn first.
            for (turn, &id) in order.iter().enumerate().filter(|&(_, &id)| seen(id)) {
                let neighbour = |&&later: &&usize| !seen(later) && later % 3 != id % 3;
                assert_eq!(order[turn..].iter().find(neighbour), None, "{order:?} from {eye}");
            }
        }
    }
}

#[test]
fn groups_move_as_units_and_are_ordered_inside() {
    let begin = || Command::BeginGroup(Group::plain(0.5, None));
    let commands = [
        square(0, at(0.0, 5.0)),
        begin(),
        square(1, at(0.0, 1.0)),
        begin(),
        square(2, at(0.0, -1.0)),
        square(3, at(1.0, -1.0)),
        Command::EndGroup,
        mesh(4, AlphaMode::Opaque, 0.0),
        Command::EndGroup,
        square(5, at(0.0, -5.0)),
    ];
    let expected = [5, BEGIN, 4, BEGIN, 2, 3, END, 1, END, 0];
    assert_eq!(ordered(Vec3::Z * 9.0, true, commands), expected);
}

#[test]
fn a_flat_group_keeps_its_turn_in_its_plane() {
    let begin = Command::BeginGroup(Group::plain(0.5, None));
    let [a, b, c, d] = [0, 1, 2, 3].map(|id| square(id, at(id as f32 * 3.0, 0.0)));
    let order = ordered(vec3(-5.0, 0.0, 3.0), true, [a, begin, b, c, Command::EndGroup, d]);
    assert_eq!(order, [0, BEGIN, 1, 2, END, 3]);
}

#[test]
fn wild_numbers_lose_no_command() {
    let wild = [f32::NAN, f32::INFINITY, 0.0, 1e38, -1.0];
    let place = |id: usize| Affine3A::from_scale(Vec3::splat(wild[id % 5])) * at(0.0, wild[id / 5]);
    let mut order = ordered(Vec3::Z, true, (0..25).map(|id| square(id, place(id))));
    order.sort();
    assert_eq!(order, Vec::from_iter(0..25));
}
