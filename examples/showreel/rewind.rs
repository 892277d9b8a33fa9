//! A simulation that knocks a word apart, and then runs backward until it is whole again.

use std::sync::Arc;

use kinora::Result;
use kinora::explain::Side;
use kinora::prelude::*;

use super::Chapter;
use super::look::*;

const SPACING: f32 = 0.105;
const FLOOR: f32 = -2.75;
const BALL: f32 = 0.6;
const GRAVITY: Vec2 = vec2(0.0, -13.0);
/// Seconds, each way.
const RUN: f64 = 1.9;

#[derive(Clone, Copy)]
struct Grain {
    position: Vec2,
    /// `None` until it is knocked loose.
    velocity: Option<Vec2>,
    /// A little of its own, so that no two fly alike.
    quirk: Vec2,
}

impl Grain {
    fn advanced(mut self, ball: Vec2, step: f32) -> Self {
        let away = self.position - ball;
        if self.velocity.is_none() && away.x < BALL - away.y.abs() * 0.6 {
            let blast = away.normalize_or(Vec2::X) * 7.0 / (1.0 + away.length());
            self.velocity = Some(blast + self.quirk * 2.6 + vec2(1.0, 2.4));
        }
        if let Some(velocity) = &mut self.velocity {
            *velocity += GRAVITY * step;
            self.position += *velocity * step;
            if self.position.y < FLOOR {
                self.position.y = FLOOR;
                *velocity *= vec2(0.7, -0.42 - 0.15 * self.quirk.y);
            }
        }
        self
    }
}

/// A stepper. The transport could rewind it as it is; it keeps its past so that the piece itself
/// can, with `ping_pong`.
#[derive(Clone)]
struct Smash {
    ball: Handle<Circle>,
    dots: [Handle<Points>; 3],
    past: Vec<Arc<[Grain]>>,
}

impl AnimationObject for Smash {
    fn next_frame(&mut self, frame: &mut Frame) -> FrameState {
        let (number, step) = (frame.number() as usize, frame.step().as_seconds());
        let ball = vec2(-8.8 + 11.5 * frame.time().as_seconds(), 0.1);
        if number == self.past.len() {
            let grains = self.past[number - 1].iter().map(|grain| grain.advanced(ball, step));
            self.past.push(grains.collect());
        }
        frame.scene().reposition(self.ball, ball.extend(0.0));
        for (batch, dots) in self.dots.into_iter().enumerate() {
            let grains = self.past[number].iter().filter(|grain| batch_of(grain) == batch);
            dots.positions().write(frame.scene(), grains.map(|g| g.position.extend(0.0)).collect());
        }
        FrameState::Next
    }

    fn length(&self) -> Length {
        Time::seconds(RUN).into()
    }

    fn is_reversible(&self) -> bool {
        true
    }
}

/// Grains are pale until they are loose, and then some catch fire.
fn batch_of(grain: &Grain) -> usize {
    match grain.velocity {
        Some(_) if grain.quirk.x > 0.3 => 1,
        Some(_) if grain.quirk.x < -0.4 => 2,
        _ => 0,
    }
}

pub fn build(chapter: &mut Chapter) -> Result<Animation> {
    let fonts = chapter.fonts;
    chapter.add(Background::new(IRIS));

    let word = Path::from(fonts.display("Rewind", 3.5).letter_spacing(-0.02));
    let mut random = Random::new(7);
    let grid = (-14..15)
        .flat_map(|row| (-66..67).map(move |column| vec2(column as f32, row as f32 + 0.5)));
    let grains: Arc<[Grain]> = (grid.map(|cell| cell * SPACING))
        .filter(|&point| word.contains(point, FillRule::NonZero))
        .map(|point| {
            let quirk =
                Vec2::from_angle(random.between(0.0..6.3)) * random.between(0.0..1.0).sqrt();
            Grain { position: point + Vec2::Y * 0.25, velocity: None, quirk }
        })
        .collect();
    let whole: Vec<_> = grains.iter().map(|grain| grain.position.extend(0.0)).collect();
    let dots = [(PAPER, &whole[..]), (AMBER, &[]), (MINT, &[])].map(|(color, places)| {
        chapter.add(Points::new(places.to_vec(), SPACING * 0.52).fill(color))
    });
    let ball = chapter.add(Circle::new(BALL).fill(FLAME).at(-8.8, 0.1, 0.0));
    let smash = Smash { ball, dots, past: vec![grains] };

    // A transport's read-out: one triangle for play, two the other way for rewind.
    let triangle = |way: f32| {
        Polygon::new([[-way, 1.0], [-way, -1.0], [way * 0.8, 0.0]].map(|p| Vec2::from(p) * 0.14))
    };
    let play = chapter.write(triangle(1.0).fill(PAPER).at(4.5, 3.6, 0.0));
    let back = Composite::of([0.0, -0.25].map(|x| triangle(-1.0).fill(AMBER).at(x, 0.0, 0.0)));
    let back = chapter.write(back.at(4.5, 3.6, 0.0).hidden());
    let number =
        chapter.write(fonts.code("", 0.42).align(Align::Right).fill(PAPER).at(7.0, 3.6, 0.0));
    let count = number.count(0.0, RUN * 30.0, |frame| format!("frame {frame:02.0}"));
    let turn = play.hide().with(back.show()).with(number.fill().set(AMBER));

    let run = smash
        .ping_pong()
        .with(count.over(RUN).ease(Ease::Linear).ping_pong())
        .with(turn.delay(RUN));
    Ok(chapter.caption("stage.play(particles.ping_pong())", Side::BOTTOM).with(run.delay(0.75)))
}
