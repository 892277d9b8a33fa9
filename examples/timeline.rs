//! Scenes on a timeline, each a chapter with its own local time, joined by every kind of
//! transition. `SEED=7 cargo run --example timeline` shuffles them.

use kinora::prelude::*;

fn main() -> kinora::Result<()> {
    let scenes = [
        ("Sphere", 0x264653, Solid::sphere(1.7)),
        ("Box", 0x2a9d8f, Solid::cuboid(2.6, 2.6, 2.6)),
        ("Cone", 0xc98b2a, Solid::cone(1.6, 3.2)),
        ("Ring", 0xd1603d, Solid::torus(1.6, 0.6)),
        ("Cylinder", 0x7b3f73, Solid::cylinder(1.3, 3.0)),
        ("Slab", 0x33467d, Solid::cuboid(3.6, 0.6, 2.4)),
    ];
    // A transition of one's own is just an animation of the two layers.
    let iris = Transition::new(0.8, |_, entering, duration| {
        let shut = Rect::new([0.5, 0.5], [0.5, 0.5]);
        entering.clip().between(shut, Rect::UNIT).over(duration).ease(Ease::CubicInOut)
    });
    let mut transitions = [
        Transition::wipe(0.8, Vec2::X),
        Transition::cross_fade(0.8),
        Transition::slide(0.8, Vec2::NEG_X),
        Transition::spin(1.0),
        iris,
    ]
    .into_iter();

    let mut stage = Stage::new();
    stage.add(Background::new(Color::hex(0x101319)));
    for (name, color, solid) in scenes {
        let layer = stage.add_layer(name);
        stage.add_to(layer, Background::new(Color::hex(color)));
        let solid = stage.add_to(layer, solid.material(Color::hex(0xfff3dc)).at(0.0, 0.0, 0.0));
        let title = stage.add_to(layer, Text::new(name).size(0.7).fill(WHITE).at(0.0, -3.2, 0.0));

        let tumble = solid.turn([1.0, 1.0, 0.3], degrees(200.0)).over(2.6);
        let bob = solid.y().to(1.2).over(1.3).ease(Ease::SineInOut).ping_pong();
        stage.timeline().scene(layer, tumble.with(bob).with(title.fade_in().delay(0.3)));
        if let Some(transition) = transitions.next() {
            stage.timeline().transition(transition);
        }
    }
    if let Some(seed) = std::env::var("SEED").ok().and_then(|seed| seed.parse().ok()) {
        stage.timeline().shuffle(seed);
    }
    kinora::run(stage)
}
