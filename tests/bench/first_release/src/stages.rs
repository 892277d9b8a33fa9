//! A random stage, and all that can be seen of it under random commands.
//!
//! It leaves out the results that have been corrected since the first release:
//!
//! - No relative motion shares its property with another motion, and no node or layer is removed.
//! - No ease uses the system's maths library.
//! - The own frames of an animation that is paused or cut short are not watched. The first release
//!   could report a frame that had not been reached.
//! - No animation is rewound twice. The first release could then show a later motion's first value.
//! - A repeat is given no new length. The first release counted that from the pass that was playing.
//! - No entrance follows something of unknown length. The first release took the known parts of
//!   that to take no time, and so could hold an entrance that another motion comes before.

use super::kinora::prelude::*;

/// A 600th of a second, of which a frame has 20.
fn time(units: usize) -> Time {
    Time::from_ticks(units as i64 * (Time::TICKS_PER_SECOND / 600))
}

struct Maker {
    random: Random,
    stage: Stage,
    shared: [NodeId; 3],
    nodes: Vec<NodeId>,
    /// If not, it may have parts of unknown length.
    has_entrances: bool,
    /// What has been made, for a report.
    text: String,
}

/// Shows which of its cels it is on as a node's z.
#[derive(Clone)]
struct Flipbook(NodeId, usize);

impl Motion for Flipbook {
    fn duration(&self) -> Time {
        time(30 * self.1)
    }

    fn apply(&self, now: Time, scene: &mut Scene) {
        self.0.z().write(scene, (now.ticks() / time(30).ticks()).min(self.1 as i64 - 1) as f32);
    }

    fn cels(&self) -> Option<Vec<Time>> {
        Some((0..self.1).map(|cel| time(30 * cel)).collect())
    }
}

impl Maker {
    fn leaf(&mut self, is_live: bool) -> Animation {
        let (index, units, value) =
            (self.random.below(3), 1 + self.random.below(90), self.random.between(-9.0..9.0));
        let (node, other, length) = (self.shared[index], self.shared[(index + 1) % 3], time(units));
        let kind = match self.random.below(if is_live { 17 } else { 12 }) {
            1 | 6 if !self.has_entrances => 0,
            12 | 16 if self.has_entrances => 13,
            kind => kind,
        };
        self.text += &format!("{kind}:{index}:{units} ");
        let (mut memory, last, state) = (1.0, units as u64 / 20, self.random.below(8));
        let stir = step(move |frame| {
            memory = memory * 0.5 + frame.scene().position(other).unwrap().x.sin();
            frame.scene().displace(node, [memory, 1.0, 0.0]);
            frame.emit(format!("step{}", frame.number()));
            match state {
                _ if frame.number() < last || frame.length() != Length::Unknown => FrameState::Next,
                0 => FrameState::Pause,
                _ => FrameState::Stop,
            }
        });
        match kind {
            0 => Animation::new(node.x().to(value).over(length)),
            1 => Animation::new(node.x().from(value).over(length)),
            2 => Animation::new(node.x().between(value, 1.0).over(length).ease(Ease::BackOut)),
            3 => Animation::new(node.move_to([value, 1.0, 2.0]).over(length)),
            4 => Animation::new(node.y().keys().key(0.0, value).key(length, 2.0)),
            5 => node.x().set(value).then(wait(length)),
            6 => Animation::new(node.fade_in().over(length).ease(Ease::QuadOut)),
            7 => Animation::new(motion(length, move |now, scene| {
                node.y().write(scene, now.as_seconds())
            })),
            8 => Flipbook(node, 1 + units / 30).action(0, "cel"),
            9 => marker(format!("marker{units}")).then(wait(length)),
            10 => chapter(format!("chapter{}", self.text.len())).then(wait(length)),
            11 => {
                let own = self.stage.add(Composite).id();
                self.nodes.push(own);
                own.x().by(value).over(length).then(own.turn(Vec3::Y, degrees(value)).over(length))
            }
            12 => Animation::new(stir),
            13 => Animation::new(stir.over(length)),
            14 => stir.frames(1 + last).action(last, "last"),
            15 => edit(move |scene| scene.scale(node, 1.5)).then(wait(length)),
            _ => wait(length).then(wait_for_key()),
        }
    }

    fn part(&mut self, depth: u32, is_live: bool) -> Animation {
        let (kind, units) = (self.random.below(18), 1 + self.random.below(90));
        if depth == 0 || kind >= 14 {
            return self.leaf(is_live);
        }
        self.text += &format!("c{kind}:{units}( ");
        let mut child = |is_live| self.part(depth - 1, is_live);
        let whole = match kind {
            0..3 => sequence([child(is_live), child(is_live), child(is_live)]),
            3 | 4 => child(is_live).with(child(is_live)),
            5 => stagger(time(units), [child(is_live), child(is_live)]),
            6 => child(is_live).delay(time(units)),
            7 => child(is_live).repeat(2 + units as u32 % 2),
            8 => child(false).reverse(),
            9 => child(false).ping_pong(),
            10 => child(false).speed([0.5, 2.0][units % 2]),
            11 => child(is_live).lasting(time(units)),
            12 => child(is_live).labeled("label"),
            _ => child(false).then(wait(time(units))).then_early(time(units), child(is_live)),
        };
        self.text += ") ";
        whole
    }
}

/// The first line describes the stage, and each further one what follows a command.
pub fn transcript(seed: u64) -> Vec<String> {
    let mut stage = Stage::new();
    let (shared, front) = ([(); 3].map(|()| stage.add(Composite).id()), stage.add_layer("front"));
    let mut maker = Maker {
        random: Random::new(seed),
        stage,
        shared,
        nodes: shared.to_vec(),
        has_entrances: seed % 32 < 16,
        text: String::new(),
    };
    let (is_live, is_edited, depth) = (seed % 2 == 1, seed % 4 > 1, (seed / 32 % 5) as u32);
    let (mut ids, mut repeats) = (Vec::new(), Vec::new());
    for _ in 0..1 + maker.random.below(3) {
        let described = maker.text.len();
        let (part, is_in_front) = (maker.part(depth, is_live), maker.random.below(3) == 0);
        let layer = if is_in_front { front } else { maker.stage.default_layer() };
        ids.push(maker.stage.play_on(layer, part));
        repeats.extend(ids.last().copied().filter(|_| maker.text[described..].starts_with("c7:")));
        maker.text += if is_in_front { "in front; " } else { "; " };
    }
    let later = maker.part(1, true);
    let Maker { mut random, stage, nodes, text, .. } = maker;
    let mut engine = Engine::new(stage).unwrap();
    let (sender, own_frames) = std::sync::mpsc::channel();
    for own in (0..2).filter(|_| !is_edited && !text.contains("c11")) {
        let sender = sender.clone();
        _ = engine
            .on_frame(ids[0], own, move |event, _| sender.send((own, event.frame())).unwrap());
    }
    let marks = |marks: &[Mark]| {
        marks
            .iter()
            .map(|mark| (mark.time(), mark.name().to_owned()))
            .collect::<std::collections::BTreeSet<_>>()
    };
    let mut lines = vec![
        text,
        format!(
            "{:?} {:?} {:?}",
            engine.length(),
            marks(engine.chapters()),
            marks(engine.markers())
        ),
    ];
    let (mut has_started, mut has_rewound) = (false, false);
    for _ in 0..60 {
        let (somewhere, id) = (time(random.below(600)), ids[random.below(ids.len())]);
        let command = random.below(if is_edited { 24 } else { 15 });
        match command {
            0 => engine.seek(somewhere),
            1 => engine.play_to(somewhere),
            2 => engine.step_back(),
            3 => engine.step_forward(),
            4 | 5 => engine.set_speed([-2.0, 0.5, 1.0, 1.0, 3.0][random.below(5)]),
            6..15 => engine.advance(time(random.below(60))),
            15 => engine.edit(Stage::proceed),
            16 => engine.edit(move |stage| stage.pause(id)),
            17 | 18 => engine.edit(move |stage| stage.resume(id)),
            19 => engine.edit(move |stage| stage.cancel(id)),
            20 if !std::mem::replace(&mut has_rewound, true) => {
                engine.edit(move |stage| stage.rewind(id))
            }
            21 if !repeats.contains(&id) => engine.edit(move |stage| stage.set_length(id, 0.4)),
            22 if !std::mem::replace(&mut has_started, true) => {
                engine.start(later.clone()).map(drop)
            }
            _ => engine.edit(move |stage| stage.displace(shared[0], Vec3::ONE)),
        }
        .unwrap();
        let describe = |event: Event| {
            let animation = ids.iter().position(|&id| id == event.animation());
            (
                event.frame(),
                animation,
                format!("{:?} {} {}", event.kind(), event.name(), event.is_part()),
            )
        };
        let (mut events, mut own): (Vec<_>, Vec<_>) =
            (engine.events().map(describe).collect(), own_frames.try_iter().collect());
        events.sort();
        own.sort();
        let value = |&node: &NodeId| {
            let (Transform { position, rotation, scale }, opacity) =
                (engine.scene().transform(node).unwrap(), engine.scene().opacity(node).unwrap());
            // Adding zero makes the two zeros one.
            [position.x, position.y, position.z, rotation.y, scale.x, opacity]
                .map(|number| number + 0.0)
        };
        let (values, running): (Vec<_>, Vec<_>) = (
            nodes.iter().map(value).collect(),
            ids.iter().map(|&id| engine.stage().is_running(id)).collect(),
        );
        lines.push(format!(
            "command {command} on {:?} at {} | {running:?} | {values:?} | {events:?} | {own:?}",
            ids.iter().position(|&own| own == id),
            engine.time()
        ));
    }
    lines
}
