//! A fountain whose drops fall, bounce and are born at random. It knows nothing of going backward.

use kinora::prelude::*;

const BIRTHS_PER_FRAME: usize = 6;
const LIFE_SECONDS: f32 = 3.0;
const GRAVITY: f32 = 9.0;

/// The drops. They live in the scene, so they are rewound with it.
#[derive(Clone)]
pub struct Fountain {
    drops: Vec<Droplet>,
    dot: Path,
}

#[derive(Clone, Copy, PartialEq)]
struct Droplet {
    position: Vec2,
    velocity: Vec2,
    age: f32,
}

impl Fountain {
    pub fn new() -> Self {
        Self { drops: Vec::new(), dot: Path::circle(0.09) }
    }
}

impl PartialEq for Fountain {
    fn eq(&self, other: &Self) -> bool {
        self.drops == other.drops
    }
}

impl GraphicObject for Fountain {
    fn draw(&self, canvas: &mut Canvas) {
        for drop in &self.drops {
            let spent = drop.age / LIFE_SECONDS;
            let color = Color::hex(0xffe9a8).mix(Color::hex(0xff4d6d), spent.sqrt());
            let size = Vec3::splat(1.0 - spent * spent);
            let place = Affine3A::from_scale_rotation_translation(
                size,
                Quat::IDENTITY,
                drop.position.extend(0.0),
            );
            canvas.transformed(place, |canvas| {
                canvas.fill(&self.dot, &color.into(), FillRule::NonZero)
            });
        }
    }

    fn heap_bytes(&self) -> usize {
        size_of_val(&self.drops[..])
    }
}

/// Moves a fountain's drops on by a frame.
#[derive(Clone)]
pub struct Flow {
    fountain: Handle<Fountain>,
    random: Random,
}

impl Flow {
    pub fn new(fountain: Handle<Fountain>) -> Self {
        Self { fountain, random: Random::new(2026) }
    }
}

impl AnimationObject for Flow {
    fn next_frame(&mut self, frame: &mut Frame) -> FrameState {
        let (step, sway) =
            (frame.step().as_seconds(), (frame.time().as_seconds() * 1.3).sin() * 0.2);
        let Some(Fountain { drops, .. }) = frame.scene().get_mut(self.fountain) else {
            return FrameState::Stop;
        };
        drops.retain_mut(|drop| {
            drop.velocity.y -= GRAVITY * step;
            drop.position += drop.velocity * step;
            if drop.position.y < 0.0 {
                drop.position.y *= -0.45;
                drop.velocity *= vec2(0.9, -0.45);
            }
            drop.age += step;
            drop.age < LIFE_SECONDS
        });
        for _ in 0..BIRTHS_PER_FRAME {
            let aim = Vec2::from_angle(sway + self.random.between(-0.14..0.14)).perp();
            let velocity = aim * self.random.between(7.5..10.8);
            drops.push(Droplet {
                position: velocity * self.random.between(0.0..step),
                velocity,
                age: 0.0,
            });
        }
        FrameState::Next
    }
}
