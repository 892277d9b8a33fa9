//! A title and three dots. Run it to play it, or add `-- -o hello.gif` to save it.

use kinora::prelude::*;

fn main() -> kinora::Result<()> {
    let mut stage = Stage::new();
    stage.add(Background::new(Color::hex(0x14142b)));
    let title = stage.add(Text::new("Hello").font(&Font::bold()).size(2.4).at(0.0, 1.4, 0.0));
    let dots = [(-1.5, CORAL), (0.0, GOLD), (1.5, WHITE)]
        .map(|(x, color)| stage.add(Circle::new(0.4).fill(color).at(x, -2.0, 0.0)));

    let enter = dots.map(|dot| dot.slide_in(Vec3::X * 11.0).over(0.9));
    let hop = dots.map(|dot| dot.y().by(1.3).over(0.35).ease(Ease::QuadOut).ping_pong().repeat(5));
    stage.play(title.draw_on().over(1.5).with(stagger(0.15, enter)).then(stagger(0.15, hop)));

    kinora::run(stage)
}
