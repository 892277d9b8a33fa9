//! A simulation with state of its own, which rewinds like anything else: press J, or drag the bar.

use kinora::prelude::*;

#[path = "shared/fountain.rs"]
mod fountain;

fn main() -> kinora::Result<()> {
    let mut stage = Stage::new();
    let dusk = [(0.0, Color::hex(0x2b1b3d)), (1.0, Color::hex(0x0d1022))];
    stage.add(Background::new(Gradient::linear([0.0, -1.0], [0.0, 1.0], dusk)));
    stage.add(
        Rectangle::new(12.0, 0.06).rounded(0.03).fill(Color::hex(0x5b4a7a)).at(0.0, -3.62, 0.0),
    );

    let water = stage.add(fountain::Fountain::new().at(0.0, -3.5, 0.0));
    stage.play(fountain::Flow::new(water).lasting(12.0));
    kinora::run(stage)
}
