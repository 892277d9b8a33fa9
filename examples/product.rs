//! A product shot: a gold ring, a bottle of glass and a lacquered box on the studio's ground, and a
//! pull of focus from the ring to the bottle.
//!
//! `cargo run --release --example product`, or add `-- -o product.mp4`.

use kinora::prelude::*;

fn main() -> kinora::Result<()> {
    let mut stage = Stage::new();
    let sweep = [(0.0, Color::hex(0xf1e9de)), (1.0, Color::hex(0xbfb6b0))];
    stage.add(Background::new(Gradient::linear([0.0, -1.0], [0.0, 1.0], sweep)));
    stage.add(Studio::new());
    stage.add(Bloom::new(0.12));

    let gold = Material::metal(Color::hex(0xffd98a), 0.16);
    let band = Solid::torus(0.8, 0.17).material(gold.clone()).turned(Vec3::X, degrees(90.0));
    let ring = stage.add(band.turned(Vec3::Y, degrees(-30.0)).at(-1.9, 0.97, 3.5));

    let mut glass = Material::glass(WHITE, 0.02, 2.0);
    glass.finish_mut().attenuation_color = Color::hex(0x9fdcd0);
    glass.finish_mut().attenuation_distance = 2.5;
    let bottle = stage.add(Solid::sphere(1.5).material(glass).at(1.5, 1.5, -2.0));
    stage.add_to(bottle, Solid::cylinder(0.3, 0.4).material(gold.clone()).at(0.0, 1.6, 0.0));
    stage.add_to(bottle, Solid::cylinder(0.5, 0.6).material(gold).at(0.0, 2.05, 0.0));

    let mut lacquer = Material::new(Color::hex(0xa01830));
    lacquer.finish_mut().clearcoat = 1.0;
    let case = Solid::cuboid(2.6, 3.2, 1.4).material(lacquer);
    stage.add(case.turned(Vec3::Y, degrees(-24.0)).at(3.4, 1.6, -6.5));

    let camera = stage.camera();
    stage.reposition(camera, [0.0, 3.6, 12.5]);
    let middle = stage.add(Composite.at(0.0, 1.3, 0.0));
    stage.set_aim(camera, Some(middle.id()));

    // The plane of focus passes through this node, wherever the camera goes.
    let focus = stage.add(DepthOfField::on_node(0.4).at(-1.9, 1.0, 3.5));
    stage.play(focus.move_to([1.5, 1.5, -1.2]).over(1.6).delay(1.8));
    stage.play(ring.turn(Vec3::Y, degrees(70.0)).over(5.0));
    stage.play(camera.x().to(1.6).over(5.0));
    kinora::run(stage)
}
