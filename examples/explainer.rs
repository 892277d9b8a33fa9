//! An explainer in two chapters: a title and a bar chart, then a logo and a solid.

#[path = "shared/look.rs"]
mod look;

use kinora::Result;
use kinora::prelude::*;
use look::*;

fn main() -> Result<()> {
    let (mut stage, fonts) = (Stage::new(), Type::load()?);
    let [first, second] = ["Frames", "Kinora"].map(|name| stage.add_layer(name));
    let frames = frames(&mut stage, first, &fonts)?;
    let kinora = kinora(&mut stage, second, &fonts)?;
    (stage.timeline().scene(first, frames.lasting(9.0)))
        .transition(Transition::wipe(0.8, Vec2::NEG_X))
        .scene(second, kinora);
    kinora::run(stage)
}

fn frames(stage: &mut Stage, layer: Handle<Layer>, fonts: &Type) -> Result<Animation> {
    stage.add_to(layer, Background::new(PAPER));
    let title = fonts.display("How many frames\nmake a minute?", 1.4).fill(INK);
    let title = title.highlight("frames", FLAME).align(Align::Left);
    let title = stage.add_to(layer, title.at(-5.6, 0.0, 0.0));

    let rates =
        [("Cartoons", 12, INK), ("Film", 24, IRIS), ("Video", 30, MINT), ("Games", 60, FLAME)];
    let mut rows = Vec::new();
    for (row, (name, rate, color)) in rates.into_iter().enumerate() {
        let (y, width) = (0.9 - 1.25 * row as f32, rate as f32 * 0.16);
        let name = fonts.body(name, 0.42).align(Align::Left).fill(INK);
        let name = stage.add_to(layer, name.at(MARGIN, y, 0.0));
        let bar = Rectangle::new(width, 0.9).rounded(0.14).fill(color);
        let bar = stage.add_to(layer, bar.anchored(Anchor::LEFT).at(-4.6, y, 0.0));
        let total = fonts.figures(0.55)?.align(Align::Left).fill(INK);
        let total = stage.add_to(layer, total.at(width - 4.35, y, 0.0));

        let count = total.count(0.0, f64::from(rate * 60), |n| format!("{n:.0}"));
        let grow = (bar.width().from(0.0).over(2.0).ease(Ease::CubicOut))
            .with(total.slide_in(Vec3::NEG_X * width).over(2.0))
            .with(count.over(2.0));
        rows.push(name.fade_in().with(total.fade_in()).with(grow));
    }

    let make_room = title.move_to([MARGIN, 2.9, 0.0]).over(0.9).with(title.scale_to(0.6).over(0.9));
    Ok(title.reveal(Reveal::Words).over(1.6).then(make_room).then_early(0.2, stagger(0.6, rows)))
}

fn kinora(stage: &mut Stage, layer: Handle<Layer>, fonts: &Type) -> Result<Animation> {
    stage.add_to(layer, Background::new(INK));
    let logo = stage.add_to(layer, logo()?.fit(4.8).at(-3.9, 1.0, 0.0));
    let arrow = Arrow::new([-0.9, 1.0], [1.3, 1.0]).bent(degrees(25.0)).stroke(PAPER, 0.08);
    let arrow = stage.add_to(layer, arrow);
    let ring = Solid::torus(1.4, 0.55).material(MINT).turned(Vec3::X, degrees(65.0));
    let ring = stage.add_to(layer, ring.at(3.9, 1.0, 0.0));
    let moral = fonts.display("Flat or solid, Kinora draws every frame.", 0.75).fill(PAPER);
    let moral = stage.add_to(layer, moral.highlight("every frame.", AMBER).at(0.0, -2.7, 0.0));

    let play = stage.find(logo, "play")?;
    let press = play.scale_to(0.7).over(0.15).ping_pong();
    let solid = (ring.grow_in().ease(Ease::BackOut))
        .with(ring.turn(Vec3::Y, turns(2.0)).over(7.0).ease(Ease::SineOut))
        .with(moral.reveal(Reveal::Words).over(1.5).delay(0.8));
    Ok(wait(0.5)
        .then(logo.draw_on().over(2.5))
        .then(press)
        .then(arrow.draw_on().over(0.7))
        .then(solid))
}
