//! Where bound motions lie: a table for each concrete type, a user's included.

use std::any::TypeId;

use super::AnyMotion;
use super::batch::Batch;
use super::rows::{Rows, SomeRows};
use crate::scene::chunked::{CHUNK, Paged, overwrite};
use crate::scene::{Ramps, Scene};
use crate::time::Time;

/// A motion's place in the tables.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Row {
    pub table: u32,
    pub index: u32,
}

impl Row {
    fn chunk(self) -> usize {
        self.index as usize / CHUNK
    }

    /// Its place within its chunk.
    fn at(self) -> usize {
        self.index as usize % CHUNK
    }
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
#[derive(Clone, Default)]
pub(crate) struct MotionTables {
    tables: Vec<Table>,
    ramps: Ramps,
}

#[derive(Clone)]
struct Table {
    kind: TypeId,
    chunks: Paged<SomeRows>,
    /// In the same chunks, one for each row, in use or free.
    captures: Paged<Vec<Capture>>,
    free: Vec<u32>,
    batch: Batch,
}

impl Table {
    fn new(kind: TypeId) -> Self {
        let (chunks, captures, free, batch) = Default::default();
        Self { kind, chunks, captures, free, batch }
    }

    fn without_batch(&self) -> Self {
        let (chunks, captures) = (self.chunks.clone(), self.captures.clone());
        Self { chunks, captures, free: self.free.clone(), ..Self::new(self.kind) }
    }

    /// Becomes equal to `source`, which is of the same kind, but for its batch.
    fn restore(&mut self, source: &Self) {
        self.chunks.restore(&source.chunks, |own, source| own.overwrite(&**source));
        self.captures
            .restore(&source.captures, |own, from| overwrite(own, from, Clone::clone_from));
        self.free.clone_from(&source.free);
    }

    fn bytes_beyond(&self, other: Option<&Self>) -> usize {
        let none = Self::new(self.kind);
        let other = other.unwrap_or(&none);
        self.chunks.bytes_beyond(&other.chunks, |rows| rows.bytes())
            + self.captures.bytes_beyond(&other.captures, Vec::len)
            + size_of_val(&self.free[..])
    }
}

impl MotionTables {
    #[inline]
    fn rows(&self, row: Row) -> &SomeRows {
        &self.tables[row.table as usize].chunks[row.chunk()]
    }

    #[inline]
    fn rows_mut(&mut self, row: Row) -> &mut SomeRows {
        &mut self.tables[row.table as usize].chunks[row.chunk()]
    }

    /// Takes a free row of the table for `kind`, or the one after its last.
    fn allot(&mut self, kind: TypeId, no_rows: fn() -> Box<dyn Rows>) -> (Row, &mut SomeRows) {
        let table = self.tables.iter().position(|table| table.kind == kind).unwrap_or_else(|| {
            self.tables.push(Table::new(kind));
            self.tables.len() - 1
        });
        let Table { chunks, captures, free, .. } = &mut self.tables[table];
        let end = chunks.len().checked_sub(1).map_or(0, |last| last * CHUNK + captures[last].len());
        let row = Row { table: table as u32, index: free.pop().unwrap_or(end as u32) };
        if row.chunk() == chunks.len() {
            chunks.push(SomeRows::new(no_rows()));
            captures.push(Vec::new());
        }
        put(&mut captures[row.chunk()], row.at(), Capture::Pending);
        (row, &mut chunks[row.chunk()])
    }

    pub(super) fn insert<M: AnyMotion + Clone>(&mut self, motion: M) -> Row {
        let (row, rows) = self.allot(TypeId::of::<M>(), || Box::<Vec<Option<M>>>::default());
        put(rows.typed(), row.at(), Some(motion));
        row
    }

    pub fn get(&self, row: Row) -> &dyn AnyMotion {
        self.rows(row).get(row.at()).expect("a score's rows last as long as it does")
    }

    pub fn get_mut(&mut self, row: Row) -> &mut dyn AnyMotion {
        self.rows_mut(row).get_mut(row.at()).expect("a score's rows last as long as it does")
    }

    pub fn prefetch(&self, row: Row) {
        self.rows(row).prefetch(row.at());
    }

    pub fn capture(&mut self, row: Row) -> &mut Capture {
        &mut self.tables[row.table as usize].captures[row.chunk()][row.at()]
    }

    /// Makes room to batch a motion.
    pub fn cover(&mut self, row: Row) {
        let (ramp, inner) = (self.get(row).ramp(), self.get(row).inner_ramp());
        ramp.map(|(ramp, _)| ramp).or(inner).inspect(|ramp| self.ramps.cover(ramp));
        if ramp.is_none() {
            self.tables[row.table as usize].batch.cover(row.index, inner.is_some());
        }
    }

    /// Batches a motion that started at `start`, on the node in `slot`.
    pub fn batch(&mut self, row: Row, slot: u32, start: Time) {
        let ramp = self.get(row).ramp();
        if !ramp.is_some_and(|(ramp, length)| self.ramps.insert(slot, [start, length], &ramp)) {
            self.tables[row.table as usize].batch.insert(row.index, start);
        }
    }

    pub fn unbatch(&mut self, row: Row, slot: u32) {
        self.ramps.remove(slot);
        self.tables[row.table as usize].batch.remove(row.index);
    }

    /// A row may be removed more than once.
    pub fn remove(&mut self, row: Row) {
        if self.rows(row).get(row.at()).is_some() {
            self.rows_mut(row).remove(row.at());
            self.tables[row.table as usize].free.push(row.index);
        }
    }

    pub fn show_batches(&mut self, now: Time, scene: &mut Scene) {
        for Table { batch, chunks, .. } in &mut self.tables {
            batch.show(chunks, &mut self.ramps, now, scene);
        }
        self.ramps.show(now, scene);
    }

    pub fn clear_batches(&mut self) {
        self.ramps.clear();
        self.tables.iter_mut().for_each(|table| table.batch.clear());
    }

    /// A copy with no batches, which shares the motions until either writes.
    pub fn snapshot(&mut self) -> Self {
        for table in &mut self.tables {
            table.chunks.freeze();
            table.captures.freeze();
        }
        let tables = self.tables.iter().map(Table::without_batch).collect();
        Self { tables, ramps: Ramps::default() }
    }

    pub fn thaw(&mut self) {
        for table in &mut self.tables {
            table.chunks.thaw();
            table.captures.thaw();
        }
    }

    /// Takes the motions of `source`. The batches must then be made again.
    pub fn restore(&mut self, source: &Self) {
        let pairs = self.tables.iter().zip(&source.tables);
        let same = pairs.take_while(|(own, source)| own.kind == source.kind).count();
        self.tables.truncate(same);
        self.tables.iter_mut().zip(&source.tables).for_each(|(own, source)| own.restore(source));
        self.tables.extend(source.tables[same..].iter().map(Table::without_batch));
    }

    pub fn bytes_beyond(&self, other: &Self) -> usize {
        let twin = |index: usize| other.tables.get(index);
        self.tables.iter().enumerate().map(|(index, table)| table.bytes_beyond(twin(index))).sum()
    }
}

/// Sets the item at `at`, which may be the first beyond the end.
fn put<T>(items: &mut Vec<T>, at: usize, item: T) {
    match items.get_mut(at) {
        Some(free) => *free = item,
        None => items.push(item),
    }
}
