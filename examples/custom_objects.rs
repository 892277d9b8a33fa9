//! Objects of one's own: a flashlight that re-aims its light when it moves, a cube composed of six
//! faces, and a creature that falls apart and revives by returning `Previous`.

use kinora::prelude::*;

/// Keeps a spot of light on a target in the world, wherever it is carried.
#[derive(Clone)]
struct Flashlight {
    body: Solid,
    target: Vec3,
    aim: Quat,
}

impl GraphicObject for Flashlight {
    fn refresh(&mut self, world: &Affine3A) {
        self.aim = Transform::facing(world.inverse().transform_point3(self.target), Vec3::Y);
    }

    fn draw(&self, canvas: &mut Canvas) {
        canvas.transformed(Affine3A::from_quat(self.aim), |canvas| {
            let light = Light::spot(Color::hex(0xffedc8), 26.0, degrees(21.0), degrees(28.0));
            let tip = Affine3A::from_translation(Vec3::NEG_Z * 0.5);
            canvas.transformed(tip, |canvas| light.draw(canvas));
            canvas.transformed(Affine3A::from_rotation_x(90f32.to_radians()), |canvas| {
                self.body.draw(canvas)
            });
        });
    }
}

fn cube_of_faces() -> Assembly {
    let normals = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z];
    let colors = [0xef476f, 0xffd166, 0x06d6a0, 0x118ab2, 0xf78c6b, 0x9b7ede].map(Color::hex);
    Composite::of(normals.into_iter().zip(colors).map(|(normal, color)| {
        let face = Solid::cuboid(1.5, 1.5, 0.08).material(color);
        face.at_point(normal * 0.8).facing(normal, normal.any_orthonormal_vector())
    }))
}

/// Drops a creature's parts frame by frame, then takes each step back.
#[derive(Clone)]
struct FallApart(Vec<(NodeId, Vec3)>);

impl FallApart {
    const FRAMES: u64 = 40;

    /// Moves each part by what it travels between frames `number` − 1 and `number`.
    fn shift(&self, scene: &mut Scene, number: u64, way: f32) {
        let at = |number: u64, fall: Vec3| {
            let t = number as f32 / Self::FRAMES as f32;
            fall * vec3(Ease::QuadOut.apply(t), Ease::BounceOut.apply(t), Ease::QuadOut.apply(t))
        };
        for &(part, fall) in &self.0 {
            scene.displace(part, (at(number, fall) - at(number.saturating_sub(1), fall)) * way);
        }
    }
}

impl AnimationObject for FallApart {
    fn next_frame(&mut self, frame: &mut Frame) -> FrameState {
        let number = frame.number();
        self.shift(frame.scene(), number, 1.0);
        if number < Self::FRAMES { FrameState::Next } else { FrameState::Previous }
    }

    fn previous_frame(&mut self, frame: &mut Frame) -> FrameState {
        let undone = frame.number() + 1;
        self.shift(frame.scene(), undone, -1.0);
        FrameState::Previous
    }
}

fn main() -> kinora::Result<()> {
    let mut stage = Stage::new();
    let camera = stage.camera();
    let (position, rotation) =
        (vec3(0.0, 5.0, 13.0), Transform::facing([0.0, -3.4, -13.0], Vec3::Y));
    stage.set_transform(camera, Transform { position, rotation, scale: Vec3::ONE });
    stage.add(Background::new(Color::hex(0x14172b)));
    stage.add(Light::hemisphere(Color::hex(0xaab8ff), Color::hex(0x403850), 0.55));
    stage.add(Light::directional(WHITE, 0.25).facing([1.0, -1.0, -1.5], Vec3::Y));
    stage.add(Solid::cylinder(5.0, 0.2).material(Color::hex(0x5c6384)).at(0.0, -0.1, 0.0));

    let cube = stage.add(cube_of_faces().at(-2.3, 1.5, 0.0));
    let parts = [(0.8, 0.8, -0.5, -0.9), (0.6, 2.0, 1.4, 0.3), (0.42, 2.9, -0.6, 1.7)].map(
        |(radius, y, x, z)| {
            let part =
                stage.add(Solid::sphere(radius).material(Color::hex(0xf4f1ea)).at(2.0, y, 0.0));
            (part.id(), vec3(x, radius - y, z))
        },
    );
    for x in [-0.15, 0.15] {
        stage.add_to(parts[2].0, Solid::sphere(0.06).material(BLACK).at(x, 0.1, 0.37));
    }
    let body = Solid::cone(0.25, 0.8).material(Material::unlit(Color::hex(0xffe3a3)));
    let arm = stage.add(Composite);
    stage.add_to(
        arm,
        Flashlight { body, target: vec3(0.6, 0.5, 0.0), aim: Quat::IDENTITY }.at(-2.0, 4.2, 2.4),
    );

    stage.play(FallApart(parts.to_vec()).then(wait(0.3)).repeat(2));
    stage.play(cube.turn([1.0, 2.0, 0.5], degrees(360.0)).over(6.0));
    stage.play(arm.turn(Vec3::Y, degrees(360.0)).over(6.0));
    kinora::run(stage)
}
