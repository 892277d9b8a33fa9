//! A short talk. Each step waits for a key while the rest keeps moving; export plays straight on.

#[path = "shared/look.rs"]
mod look;

use kinora::prelude::*;
use look::*;

/// A pause that is long enough to read in a video, and then a wait for the speaker.
fn next() -> Animation {
    wait(0.8).then(wait_for_key())
}

fn main() -> kinora::Result<()> {
    let (mut stage, fonts) = (Stage::new(), Type::load()?);
    let [cover, points, end] = ["Cover", "Eases", "End"].map(|name| stage.add_layer(name));
    let heading = |words, size| fonts.display(words, size).align(Align::Left);

    stage.add_to(cover, Background::new(IRIS));
    let title = heading("Nothing moves\nin a straight line.", 1.35).fill(PAPER);
    let title = stage.add_to(cover, title.highlight("straight line.", AMBER).at(MARGIN, 1.0, 0.0));
    let hint = fonts.body("Press Enter to go on", 0.36).align(Align::Left).fill(PAPER);
    let hint = stage.add_to(cover, hint.at(MARGIN, -3.2, 0.0));
    let wave =
        Path::spline((0..9).map(|i| [MARGIN + 1.75 * i as f32, -1.8 + 0.35 * (-1.0_f32).powi(i)]));
    let wave =
        stage.add_to(cover, Shape::new(wave).stroke(AMBER, Stroke::new(0.12).dashes([0.0, 0.3])));
    let opening = title.reveal(Reveal::Words).with(wave.draw_on()).then(hint.fade_in());
    // This is outside the running order, so it goes on through the wait until the slide is gone.
    stage.play(step(move |frame| {
        let offset = -0.75 * frame.time().as_seconds();
        wave.dash_offset().write(frame.scene(), offset);
        if frame.scene().is_visible(cover) { FrameState::Next } else { FrameState::Stop }
    }));

    stage.add_to(points, Background::new(PAPER));
    stage.add_to(points, heading("Three ways to arrive", 0.95).fill(INK).at(MARGIN, 3.0, 0.0));
    let eases = [
        ("Linear", Ease::Linear, INK),
        ("Eased", Ease::QuartInOut, IRIS),
        ("Sprung", Spring::bouncy(0.6, 0.4).into(), FLAME),
    ];
    let steps = [1.0, -0.7, -2.4].into_iter().zip(eases).map(|(y, (name, ease, color))| {
        let name = fonts.body(name, 0.55).align(Align::Left).fill(color);
        let name = stage.add_to(points, name.at(MARGIN, y, 0.0));
        // A mark for each frame shows the ease as spacing.
        let marks =
            (0..=30).map(|frame| vec3(-3.6 + 8.2 * ease.apply(frame as f32 / 30.0), y, 0.0));
        let marks = Points::new(marks, 0.42).stroke(color.with_alpha(0.3), 0.025);
        let marks = stage.add_to(points, marks);
        let ball = stage.add_to(points, Circle::new(0.43).fill(color).at(-3.6, y, 0.0));
        let cross = ball.x().by(8.2).over(1.4).ease(ease).with(marks.draw_on().over(1.7));
        name.reveal(Reveal::Letters).over(0.5).with(ball.grow_in()).then(cross).then(next())
    });
    let steps = sequence(steps);

    stage.add_to(end, Background::new(INK));
    let logo = stage.add_to(end, logo()?.fit(3.4).at(-0.15, 1.1, 0.0));
    let thanks = stage.add_to(end, fonts.display("Thank you.", 1.3).fill(PAPER).at(0.0, -1.7, 0.0));

    let push = Transition::slide(0.6, Vec2::NEG_X);
    let closing = logo.draw_on().then_early(0.6, thanks.reveal(Reveal::Letters)).then(wait(1.0));
    stage.set_visible(points, false);
    stage.set_visible(end, false);
    stage.play(sequence([
        chapter("Cover").then(opening).then(next()),
        chapter("Eases").then(push.between(cover, points)).then(steps),
        chapter("End").then(push.between(points, end).with(closing)),
    ]));
    kinora::run(stage)
}
