//! Where bound motions lie: a table for each concrete type, a user's included.

use std::any::Any;

use super::AnyMotion;
use crate::math::processor::{prefetch, prefetch_at};
use crate::scene::chunked::{CHUNK, Chunked};
use crate::scene::{NodeId, Scene};
use crate::time::Time;

const _: () = assert!(CHUNK == u64::BITS as usize);

/// A motion's place in the tables.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Row {
    pub table: u32,
    pub index: u32,
}

/// Whether a motion has its start values.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Capture {
    Pending,
    Done,
    /// It has some, which do not hold for another start.
    Stale,
}

#[derive(Default)]
pub(crate) struct MotionTables {
    tables: Vec<Box<dyn AnyTable>>,
}

struct Table<M> {
    motions: Chunked<Option<M>>,
    captures: Chunked<Capture>,
    free: Vec<u32>,
    batch: Batch,
}

/// The motions of a table that are shown together. It is an index, and no checkpoint holds it.
#[derive(Clone, Default)]
pub(crate) struct Batch {
    /// A bit for each row.
    members: Vec<u64>,
    starts: Vec<Time>,
    /// A bit for each word of `members` that is not zero.
    summary: Vec<u64>,
}

impl Batch {
    pub fn insert(&mut self, index: u32, start: Time) {
        let (index, chunk) = (index as usize, index as usize / CHUNK);
        self.cover(index + 1);
        self.starts[index] = start;
        self.members[chunk] |= 1 << (index % CHUNK);
        self.summary[chunk / CHUNK] |= 1 << (chunk % CHUNK);
    }

    pub fn remove(&mut self, index: u32) {
        let chunk = index as usize / CHUNK;
        self.members[chunk] &= !(1 << (index as usize % CHUNK));
        self.summary[chunk / CHUNK] &= !(u64::from(self.members[chunk] == 0) << (chunk % CHUNK));
    }

    fn cover(&mut self, rows: usize) {
        if rows > self.starts.len() {
            self.starts.resize(rows, Time::ZERO);
            self.members.resize(rows.div_ceil(CHUNK), 0);
            self.summary.resize(self.members.len().div_ceil(CHUNK), 0);
        }
    }

    fn chunks(summary: &[u64]) -> impl Iterator<Item = usize> {
        summary
            .iter()
            .enumerate()
            .flat_map(|(word, &set)| bits(set).map(move |bit| word * CHUNK + bit))
    }

    fn clear(&mut self) {
        Self::chunks(&self.summary).for_each(|chunk| self.members[chunk] = 0);
        self.summary.fill(0);
    }
}

#[inline(always)]
fn bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        bit
    })
}

trait AnyTable: Any + Send + Sync {
    fn get(&self, index: u32) -> Option<&dyn AnyMotion>;
    fn get_mut(&mut self, index: u32) -> Option<&mut dyn AnyMotion>;
    fn captures(&mut self) -> &mut Chunked<Capture>;
    fn prefetch(&self, index: u32);
    fn batch(&mut self) -> &mut Batch;
    fn remove(&mut self, index: u32);
    fn show_batch(&mut self, now: Time, scene: &mut Scene);
    fn duplicate(&self, with_batch: bool) -> Box<dyn AnyTable>;
    fn freeze(&mut self);
    fn thaw(&mut self);
    /// Becomes equal to `source` but for its batch, if they are of one type.
    fn restore(&mut self, source: &dyn AnyTable) -> bool;
    fn bytes_beyond(&self, other: Option<&dyn AnyTable>) -> usize;
}

impl<M: AnyMotion + Clone> AnyTable for Table<M> {
    fn get(&self, index: u32) -> Option<&dyn AnyMotion> {
        self.motions[index].as_ref().map(|motion| motion as _)
    }

    fn get_mut(&mut self, index: u32) -> Option<&mut dyn AnyMotion> {
        self.motions[index].as_mut().map(|motion| motion as _)
    }

    fn captures(&mut self) -> &mut Chunked<Capture> {
        &mut self.captures
    }

    fn prefetch(&self, index: u32) {
        self.motions.get(index).map(prefetch);
        self.captures.get(index).map(prefetch);
        self.batch.starts.get(index as usize).map(prefetch);
    }

    fn batch(&mut self) -> &mut Batch {
        &mut self.batch
    }

    fn remove(&mut self, index: u32) {
        self.motions[index] = None;
        self.free.push(index);
    }

    fn show_batch(&mut self, now: Time, scene: &mut Scene) {
        let Batch { members, starts, summary } = &self.batch;
        let mut chunks = Batch::chunks(summary).peekable();
        while let Some(chunk) = chunks.next() {
            // Chunks lie apart in memory, so the processor cannot guess where the next one is.
            let coming =
                chunks.peek().map_or(std::ptr::null(), |&next| self.motions.chunk(next).as_ptr());
            let rows = self.motions.chunk_mut(chunk).iter_mut().zip(&starts[chunk * CHUNK..]);
            let mut left = members[chunk];
            for (at, (motion, start)) in rows.enumerate() {
                prefetch_at(coming.wrapping_add(at));
                if let (1, Some(motion)) = (left & 1, motion) {
                    motion.show(Time::from_ticks(now.ticks() - start.ticks()), scene, None);
                }
                left >>= 1;
                if left == 0 {
                    break;
                }
            }
        }
    }

    fn duplicate(&self, with_batch: bool) -> Box<dyn AnyTable> {
        let batch = if with_batch { self.batch.clone() } else { Batch::default() };
        let (motions, captures) = (self.motions.clone(), self.captures.clone());
        Box::new(Self { motions, captures, free: self.free.clone(), batch })
    }

    fn freeze(&mut self) {
        self.motions.freeze();
        self.captures.freeze();
    }

    fn thaw(&mut self) {
        self.motions.thaw();
        self.captures.thaw();
        self.batch.cover(self.motions.len());
    }

    fn restore(&mut self, source: &dyn AnyTable) -> bool {
        let Some(source) = (source as &dyn Any).downcast_ref::<Self>() else { return false };
        self.motions.restore(&source.motions);
        self.captures.restore(&source.captures);
        self.free.clone_from(&source.free);
        true
    }

    fn bytes_beyond(&self, other: Option<&dyn AnyTable>) -> usize {
        let (none, other) =
            (Self::default(), other.and_then(|other| (other as &dyn Any).downcast_ref()));
        let other = other.unwrap_or(&none);
        self.motions.bytes_beyond(&other.motions, |own, _| own.as_ref().map_or(0, M::heap_bytes))
            + self.captures.bytes_beyond(&other.captures, |_, _| 0)
            + size_of_val(&self.free[..])
    }
}

impl<M> Default for Table<M> {
    fn default() -> Self {
        Self {
            motions: Chunked::default(),
            captures: Chunked::default(),
            free: Vec::new(),
            batch: Batch::default(),
        }
    }
}

impl MotionTables {
    fn typed<M: 'static>(&mut self, table: usize) -> Option<&mut Table<M>> {
        (&mut *self.tables[table] as &mut dyn Any).downcast_mut()
    }

    pub(super) fn insert<M: AnyMotion + Clone>(&mut self, motion: M) -> Row {
        let known = (0..self.tables.len()).find(|&table| self.typed::<M>(table).is_some());
        let table = known.unwrap_or_else(|| {
            self.tables.push(Box::<Table<M>>::default());
            self.tables.len() - 1
        });
        let index = self.typed(table).map_or(0, |own| {
            let index = own.free.pop().unwrap_or(own.motions.len() as u32);
            own.motions.put(index, Some(motion));
            own.captures.put(index, Capture::Pending);
            index
        });
        Row { table: table as u32, index }
    }

    pub(super) fn overwrite<M: AnyMotion + Clone>(&mut self, row: Row, motion: &M) {
        if let Some(own) =
            self.typed::<M>(row.table as usize).and_then(|own| own.motions[row.index].as_mut())
        {
            own.clone_from(motion);
        }
    }

    pub fn get(&self, row: Row) -> &dyn AnyMotion {
        self.tables[row.table as usize]
            .get(row.index)
            .expect("a score's rows last as long as it does")
    }

    pub fn get_mut(&mut self, row: Row) -> &mut dyn AnyMotion {
        self.tables[row.table as usize]
            .get_mut(row.index)
            .expect("a score's rows last as long as it does")
    }

    /// The node of the motion in a row, which may have been freed.
    pub fn node(&self, row: Row) -> Option<NodeId> {
        self.tables[row.table as usize].get(row.index)?.facts().node()
    }

    pub fn prefetch(&self, row: Row) {
        self.tables[row.table as usize].prefetch(row.index);
    }

    pub fn capture(&mut self, row: Row) -> &mut Capture {
        &mut self.tables[row.table as usize].captures()[row.index]
    }

    pub fn batch(&mut self, row: Row) -> &mut Batch {
        self.tables[row.table as usize].batch()
    }

    /// A row may be removed more than once.
    pub fn remove(&mut self, row: Row) {
        let table = &mut self.tables[row.table as usize];
        if table.get(row.index).is_some() {
            table.remove(row.index);
        }
    }

    /// Shows every batch, each in one loop that knows its type.
    pub fn show_batches(&mut self, now: Time, scene: &mut Scene) {
        self.tables.iter_mut().for_each(|table| table.show_batch(now, scene));
    }

    pub fn clear_batches(&mut self) {
        self.tables.iter_mut().for_each(|table| table.batch().clear());
    }

    /// A copy with no batches, which shares the motions until either writes.
    pub fn snapshot(&mut self) -> Self {
        self.tables.iter_mut().for_each(|table| table.freeze());
        Self { tables: self.tables.iter().map(|table| table.duplicate(false)).collect() }
    }

    pub fn thaw(&mut self) {
        self.tables.iter_mut().for_each(|table| table.thaw());
    }

    /// Takes the motions of `source`. The batches must then be made again.
    pub fn restore(&mut self, source: &Self) {
        let pairs = self.tables.iter_mut().zip(&source.tables);
        let same =
            pairs.map(|(own, source)| own.restore(&**source)).take_while(|&same| same).count();
        self.tables.truncate(same);
        self.tables.extend(source.tables[same..].iter().map(|table| table.duplicate(false)));
    }

    pub fn bytes_beyond(&self, other: &Self) -> usize {
        let twin = |index: usize| other.tables.get(index).map(|table| &**table);
        self.tables.iter().enumerate().map(|(index, table)| table.bytes_beyond(twin(index))).sum()
    }
}

impl Clone for MotionTables {
    fn clone(&self) -> Self {
        Self { tables: self.tables.iter().map(|table| table.duplicate(true)).collect() }
    }
}
