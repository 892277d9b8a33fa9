//! Where bound motions lie: a table for each concrete type, a user's included.

use std::any::Any;

use super::AnyMotion;
use super::batch::Batch;
use crate::math::processor::prefetch;
use crate::scene::chunked::Paged;
use crate::scene::{Ramps, Scene};
use crate::time::Time;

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

/// A running motion with nothing before it on its node is *batched*: shown as a ramp if it is one,
/// and otherwise in its table's batch. Those are indexes, and no checkpoint holds them.
#[derive(Default)]
pub(crate) struct MotionTables {
    tables: Vec<Box<dyn AnyTable>>,
    ramps: Ramps,
}

struct Table<M> {
    motions: Paged<Option<M>>,
    captures: Paged<Capture>,
    free: Vec<u32>,
    batch: Batch,
}

trait AnyTable: Any + Send + Sync {
    fn get(&self, index: u32) -> Option<&dyn AnyMotion>;
    fn get_mut(&mut self, index: u32) -> Option<&mut dyn AnyMotion>;
    fn captures(&mut self) -> &mut Paged<Capture>;
    fn prefetch(&self, index: u32);
    fn batch(&mut self) -> &mut Batch;
    fn remove(&mut self, index: u32);
    fn show_batch(&mut self, ramps: &mut Ramps, now: Time, scene: &mut Scene);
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

    fn captures(&mut self) -> &mut Paged<Capture> {
        &mut self.captures
    }

    fn prefetch(&self, index: u32) {
        prefetch(&self.motions[index]);
    }

    fn batch(&mut self) -> &mut Batch {
        &mut self.batch
    }

    fn remove(&mut self, index: u32) {
        self.motions[index] = None;
        self.free.push(index);
    }

    fn show_batch(&mut self, ramps: &mut Ramps, now: Time, scene: &mut Scene) {
        self.batch.show(&mut self.motions, ramps, now, scene);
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
            motions: Paged::default(),
            captures: Paged::default(),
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

    pub fn prefetch(&self, row: Row) {
        self.tables[row.table as usize].prefetch(row.index);
    }

    pub fn capture(&mut self, row: Row) -> &mut Capture {
        &mut self.tables[row.table as usize].captures()[row.index]
    }

    /// Makes room to batch a motion.
    pub fn cover(&mut self, row: Row) {
        let (ramp, inner) = (self.get(row).ramp(), self.get(row).inner_ramp());
        ramp.map(|(ramp, _)| ramp).or(inner).inspect(|ramp| self.ramps.cover(ramp));
        if ramp.is_none() {
            self.tables[row.table as usize].batch().cover(row.index, inner.is_some());
        }
    }

    /// Batches a motion that started at `start`, on the node in `slot`.
    pub fn batch(&mut self, row: Row, slot: u32, start: Time) {
        let ramp = self.get(row).ramp();
        if !ramp.is_some_and(|(ramp, length)| self.ramps.insert(slot, [start, length], &ramp)) {
            self.tables[row.table as usize].batch().insert(row.index, start);
        }
    }

    pub fn unbatch(&mut self, row: Row, slot: u32) {
        self.ramps.remove(slot);
        self.tables[row.table as usize].batch().remove(row.index);
    }

    /// A row may be removed more than once.
    pub fn remove(&mut self, row: Row) {
        let table = &mut self.tables[row.table as usize];
        if table.get(row.index).is_some() {
            table.remove(row.index);
        }
    }

    pub fn show_batches(&mut self, now: Time, scene: &mut Scene) {
        self.tables.iter_mut().for_each(|table| table.show_batch(&mut self.ramps, now, scene));
        self.ramps.show(now, scene);
    }

    pub fn clear_batches(&mut self) {
        self.ramps.clear();
        self.tables.iter_mut().for_each(|table| table.batch().clear());
    }

    /// A copy with no batches, which shares the motions until either writes.
    pub fn snapshot(&mut self) -> Self {
        self.tables.iter_mut().for_each(|table| table.freeze());
        let tables = self.tables.iter().map(|table| table.duplicate(false)).collect();
        Self { tables, ramps: Ramps::default() }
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
        let tables = self.tables.iter().map(|table| table.duplicate(true)).collect();
        Self { tables, ramps: self.ramps.clone() }
    }
}
