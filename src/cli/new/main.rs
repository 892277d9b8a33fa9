use kinora::prelude::*;

fn main() -> kinora::Result<()> {
    let mut stage = Stage::new();
    stage.add(Background::new(Color::hex(0x14142b)));
    let title = stage.add(Text::new("Edit me, and save").size(1.2).at(0.0, 1.5, 0.0));
    let ball = stage.add(Circle::new(0.5).fill(GOLD).at(-5.0, -1.5, 0.0));

    let enter = title.reveal(Reveal::Words).with(ball.grow_in());
    let roll = ball.x().to(5.0).over(1.5).ease(Ease::QuadInOut).ping_pong();
    stage.play(sequence([chapter("Enter").then(enter), chapter("Roll").then(roll)]));

    kinora::run(stage)
}
