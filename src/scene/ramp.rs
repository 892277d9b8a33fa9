//! Easing the numbers that every node has, for many nodes at once.

use std::iter::zip;
use std::ops::Range;

use glam::{Quat, Vec3, Vec4};

use super::chunked::CHUNK;
use super::node::{Appearance, Placement};
use super::reads::Aspects;
use super::{NodeId, Property, Scene};
use crate::math::portable::{PortableQuat, arc_weights};
use crate::math::processor::{prefetch, widely};
use crate::math::{Ease, NamedEase, blend};
use crate::time::Time;

/// A change of one property from one value to another, which an engine can show without calling
/// the motion that makes it. See `Motion::ramp`.
///
/// ```
/// use kinora::prelude::*;
/// use kinora::scene::Ramp;
///
/// #[derive(Clone)]
/// struct Rise(NodeId);
///
/// impl Motion for Rise {
///     fn duration(&self) -> Time {
///         Time::seconds(1.0)
///     }
///
///     fn apply(&self, time: Time, scene: &mut Scene) {
///         self.0.y().write(scene, 4.0 * Ease::QuadIn.apply(time.as_seconds()));
///     }
///
///     fn target(&self) -> Option<Target> {
///         Some(self.0.y().target())
///     }
///
///     fn ramp(&self) -> Option<Ramp> {
///         self.0.y().ramp(&0.0, &4.0, Ease::QuadIn)
///     }
/// }
///
/// let mut stage = Stage::new();
/// let dot = stage.add(Circle::new(1.0));
/// stage.play(Rise(dot.id()));
/// let mut engine = Engine::new(stage)?;
/// engine.seek(0.5)?;
/// assert_eq!(dot.y().get(engine.scene()), 1.0);
/// # Ok::<(), kinora::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Ramp {
    node: NodeId,
    kind: (Field, NamedEase),
    /// A single number is in x.
    ends: [Vec4; 2],
}

/// Where in a node a property lies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Field {
    Position,
    PositionOn(u8),
    Rotation,
    Scale,
    ScaleOn(u8),
    Opacity,
}

/// A property's field, and how one of its values fills a [`Ramp`]'s end.
pub(super) type Column<T> = (Field, fn(&T) -> Vec4);

impl<T> Property<T> {
    /// The ramp from one value to another. There is one for a node's position, rotation, scale or
    /// opacity, or an axis of them, with an ease that has no parameters.
    #[inline]
    pub fn ramp(&self, from: &T, to: &T, ease: Ease) -> Option<Ramp> {
        let (field, fill) = self.accessor.column?;
        // No ease can then take it to a number that is not finite.
        let is_tame = |end: &Vec4| match field {
            Field::Rotation => Quat::from_vec4(*end).is_unit(),
            _ => end.abs().cmplt(Vec4::splat(1e30)).all(),
        };
        let ends = [fill(from), fill(to)];
        ends.iter().all(is_tame).then_some(Ramp {
            node: self.node,
            kind: (field, ease.named()?),
            ends,
        })
    }
}

/// The ramps that are running, at most one for each node. They lie in the order of the nodes, in
/// columns, so that showing them goes straight through memory and is vectorised.
#[derive(Clone, Default)]
pub(crate) struct Ramps {
    /// One for each chunk of the scene's nodes.
    blocks: Vec<Option<Box<Block>>>,
    /// For each block, a bit for each slot that is in use.
    used: Vec<u64>,
}

#[derive(Clone)]
struct Block {
    /// A bit for each slot whose kind differs from the one before.
    breaks: u64,
    kinds: [(Field, NamedEase); CHUNK],
    serials: [u64; CHUNK],
    /// In ticks, as are the lengths.
    starts: [f64; CHUNK],
    lengths: [f32; CHUNK],
    /// The ends of a single number, or the arc of a rotation.
    numbers: [[f32; CHUNK]; 2],
    /// The ends of a vector or a rotation. It is empty until there has been one.
    vectors: Vec<[Vec4; 2]>,
}

impl Ramps {
    /// An `f64` counts ticks exactly up to this time, which is about 147 days.
    const LATEST: Time = Time::from_ticks(1 << f64::MANTISSA_DIGITS);

    /// Makes room for a ramp.
    #[inline]
    pub fn cover(&mut self, Ramp { node, kind, .. }: &Ramp) {
        let chunk = node.slot() as usize / CHUNK;
        if chunk >= self.blocks.len() {
            self.blocks.resize(chunk + 1, None);
            self.used.resize(chunk + 1, 0);
        }
        let block = self.blocks[chunk].get_or_insert_with(Block::empty);
        if matches!(kind.0, Field::Position | Field::Rotation | Field::Scale) {
            block.vectors.resize(CHUNK, [Vec4::ZERO; 2]);
        }
    }

    /// Lets a ramp run on the node in `slot`, and says whether it can. With a negative length it
    /// runs backward, and reaches its first value at `start`.
    pub fn insert(&mut self, slot: u32, [start, length]: [Time; 2], ramp: &Ramp) -> bool {
        if length == Time::ZERO
            || start.max(start + length) > Self::LATEST
            || ramp.node.slot() != slot
        {
            return false;
        }
        self.cover(ramp);
        let (chunk, at) = (slot as usize / CHUNK, slot as usize % CHUNK);
        self.used[chunk] |= 1 << at;
        self.blocks[chunk].iter_mut().for_each(|block| block.put(at, [start, length], ramp));
        true
    }

    /// Takes out the ramp on the node in `slot`, if there is one.
    pub fn remove(&mut self, slot: u32) {
        if let Some(used) = self.used.get_mut(slot as usize / CHUNK) {
            *used &= !(1 << (slot as usize % CHUNK));
        }
    }

    pub fn clear(&mut self) {
        self.used.fill(0);
    }

    pub fn show(&self, now: Time, scene: &mut Scene) {
        let in_use = zip(&self.blocks, &self.used).enumerate().filter(|(_, (_, used))| **used != 0);
        let mut blocks = in_use
            .filter_map(|(at, (block, used))| Some((at, block.as_deref()?, *used)))
            .peekable();
        let mut scratch = [[0.0; CHUNK]; 3];
        while let Some((chunk, block, mut left)) = blocks.next() {
            // Chunks lie apart in memory, so the processor cannot guess where the next one is.
            if let Some(&(next, coming, _)) = blocks.peek().filter(|_| left.count_ones() > 16) {
                prefetch(coming);
                prefetch(scene.placements.chunk(next));
            }
            while left != 0 {
                let first = left.trailing_zeros() as usize;
                let alike = ((left & !block.breaks) >> first >> 1).trailing_ones() as usize;
                let run = first..first + 1 + alike;
                left &= u64::MAX << (run.end - 1) << 1;
                block.show(chunk, run, now.ticks() as f64, &mut scratch, scene);
            }
        }
    }
}

impl Block {
    #[cold]
    fn empty() -> Box<Self> {
        Box::new(Self {
            breaks: 0,
            kinds: [(Field::Opacity, NamedEase::Linear); CHUNK],
            serials: [0; CHUNK],
            starts: [0.0; CHUNK],
            lengths: [0.0; CHUNK],
            numbers: [[0.0; CHUNK]; 2],
            vectors: Vec::new(),
        })
    }

    fn put(&mut self, at: usize, [start, length]: [Time; 2], &Ramp { node, kind, ends }: &Ramp) {
        let [from, to] = ends;
        [self.numbers[0][at], self.numbers[1][at]] = match kind.0 {
            Field::Rotation => Quat::from_vec4(from).arc_to(Quat::from_vec4(to)),
            _ => [from.x, to.x],
        };
        self.vectors.get_mut(at).into_iter().for_each(|own| *own = ends);
        (self.serials[at], self.starts[at]) = (node.serial, start.ticks() as f64);
        self.lengths[at] = length.ticks() as f32;
        if std::mem::replace(&mut self.kinds[at], kind) != kind {
            for later in at.max(1)..(at + 2).min(CHUNK) {
                let differs = self.kinds[later] != self.kinds[later - 1];
                self.breaks = self.breaks & !(1 << later) | u64::from(differs) << later;
            }
        }
    }

    /// Shows a run of slots that are of one kind.
    fn show(
        &self,
        chunk: usize,
        run: Range<usize>,
        now: f64,
        scratch: &mut [[f32; CHUNK]; 3],
        scene: &mut Scene,
    ) {
        let [values, owns, others] = scratch.each_mut().map(|column| &mut column[run.clone()]);
        let (field, ease) = self.kinds[run.start];
        let timings = zip(&self.starts[run.clone()], &self.lengths[run.clone()]);
        let numbers = zip(&self.numbers[0][run.clone()], &self.numbers[1][run.clone()]);
        let is_single = matches!(field, Field::PositionOn(_) | Field::ScaleOn(_) | Field::Opacity);
        widely(
            #[inline(always)]
            || {
                // An ease clamps its input, so this comes to the same as `Time::fraction_of`.
                for (value, (start, length)) in zip(&mut *values, timings) {
                    *value = (now - start) as f32 / length;
                }
                ease.apply_to_all(values);
                if is_single {
                    for (value, (from, to)) in zip(&mut *values, numbers) {
                        *value = blend(from, to, *value);
                    }
                } else if field == Field::Rotation {
                    let weights = zip(&mut *owns, &mut *others);
                    for ((own, other), (at, (sign, angle))) in zip(weights, zip(&*values, numbers))
                    {
                        [*own, *other] = arc_weights([*sign, *angle], *at);
                    }
                }
            },
        );
        let ends = || zip(&self.vectors[run.clone()], &*values);
        let vectors = || ends().map(|([from, to], &at)| blend(from, to, at).truncate());
        let turn = |((ends, &at), (&own, &other)): ((&[Vec4; 2], &f32), (&f32, &f32))| {
            let [from, to] = ends.map(Quat::from_vec4);
            match at {
                0.0 => from,
                1.0 => to,
                _ => from.weighted(to, [own, other]),
            }
        };
        let first = (chunk * CHUNK + run.start) as u32;
        let nodes = Neighbours { scene, first, serials: &self.serials[run.clone()] };
        match field {
            Field::Position => nodes.place(Aspects::POSITION, vectors(), |own, new| *own = new),
            Field::PositionOn(axis) => {
                let aspect = [Aspects::X, Aspects::Y, Aspects::Z][axis as usize];
                nodes.place(aspect, &*values, |own, new| own[axis.into()] = *new);
            }
            Field::Rotation => {
                let turns = zip(ends(), zip(&*owns, &*others)).map(turn);
                nodes.dress(Aspects::ROTATION, turns, |own, new| own.rotation = new);
            }
            Field::Scale => nodes.dress(Aspects::SCALE, vectors(), |own, new| own.scale = new),
            Field::ScaleOn(axis) => {
                let aspect = [Aspects::SCALE_X, Aspects::SCALE_Y, Aspects::SCALE_Z][axis as usize];
                nodes.dress(aspect, &*values, |own, new| own.scale[axis.into()] = *new);
            }
            Field::Opacity => {
                nodes.dress(Aspects::OPACITY, &*values, |own, new| {
                    own.opacity = new.clamp(0.0, 1.0)
                });
            }
        }
    }
}

/// Nodes in the slots from `first` on, within one chunk. Some may be gone.
struct Neighbours<'a> {
    scene: &'a mut Scene,
    first: u32,
    serials: &'a [u64],
}

impl Neighbours<'_> {
    /// Gets the nodes ready for a write, and gives a bit for each one that is gone.
    #[inline(always)]
    fn prepare(&mut self, aspects: Aspects) -> u64 {
        let Self { scene, first, serials } = self;
        let placements = scene.placements.chunk(*first as usize / CHUNK);
        let placements = placements.get(*first as usize % CHUNK..).unwrap_or_default();
        let oddity =
            |(own, serial): (&Placement, &u64)| (own.serial ^ serial) | u64::from(own.flags);
        let oddities = zip(placements, *serials).map(oddity).fold(0, |all, own| all | own);
        if oddities == 0 && placements.len() >= serials.len() && !scene.provisional.is_open {
            return 0;
        }
        let mut gone = 0;
        for (slot, serial) in zip(*first.., *serials) {
            match scene.placements.get(slot).is_some_and(|own| own.serial == *serial) {
                true => scene.before_write(slot, aspects),
                false => gone |= 1 << (slot - *first),
            }
        }
        gone
    }

    #[inline(always)]
    fn place<T>(
        mut self,
        aspects: Aspects,
        values: impl IntoIterator<Item = T>,
        write: impl Fn(&mut Vec3, T),
    ) {
        let (gone, all) = (self.prepare(aspects), &mut self.scene.placements);
        write_all(all.run_mut(self.first), gone, values, |own, new| write(&mut own.position, new));
    }

    #[inline(always)]
    fn dress<T>(
        mut self,
        aspects: Aspects,
        values: impl IntoIterator<Item = T>,
        write: impl Fn(&mut Appearance, T),
    ) {
        let gone = self.prepare(aspects);
        write_all(self.scene.appearances.run_mut(self.first), gone, values, write);
    }
}

#[inline(always)]
fn write_all<N, T>(
    nodes: &mut [N],
    gone: u64,
    values: impl IntoIterator<Item = T>,
    write: impl Fn(&mut N, T),
) {
    let pairs = zip(nodes, values);
    match gone {
        0 => pairs.for_each(|(own, new)| write(own, new)),
        _ => pairs
            .enumerate()
            .filter(|(at, _)| gone >> at & 1 == 0)
            .for_each(|(_, (own, new))| write(own, new)),
    }
}
