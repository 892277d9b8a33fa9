//! A list whose copies share whatever neither has written.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

pub(crate) const CHUNK: usize = 64;

/// A growable list in chunks. After [`Chunked::freeze`], a clone shares every chunk, and the first
/// write to one copies it. Later writes cost a branch and no atomic operation.
#[derive(Clone)]
pub(crate) struct Chunked<T> {
    chunks: Vec<Chunk<T>>,
}

#[derive(Clone)]
enum Chunk<T> {
    Owned(Vec<T>),
    Shared(Arc<Vec<T>>),
}

impl<T: Clone> Chunk<T> {
    #[inline]
    fn items(&self) -> &[T] {
        match self {
            Self::Owned(items) => items,
            Self::Shared(items) => items,
        }
    }

    #[inline]
    fn items_mut(&mut self) -> &mut Vec<T> {
        match self {
            Self::Owned(items) => items,
            Self::Shared(_) => self.unshare(),
        }
    }

    #[cold]
    fn unshare(&mut self) -> &mut Vec<T> {
        if let Self::Shared(items) = std::mem::replace(self, Self::Owned(Vec::new())) {
            *self = Self::Owned(Arc::unwrap_or_clone(items));
        }
        self.items_mut()
    }

    fn is_shared_with(&self, other: &Self) -> bool {
        matches!((self, other), (Self::Shared(a), Self::Shared(b)) if Arc::ptr_eq(a, b))
    }

    fn freeze(&mut self) {
        if let Self::Owned(items) = self {
            *self = Self::Shared(Arc::new(std::mem::take(items)));
        }
    }

    fn restore_with(&mut self, source: &Self, mut assign: impl FnMut(&mut T, &T)) {
        match self {
            Self::Owned(items) if items.len() == source.items().len() => {
                items.iter_mut().zip(source.items()).for_each(|(item, from)| assign(item, from));
            }
            _ if self.is_shared_with(source) => {}
            _ => *self = source.clone(),
        }
    }

    fn bytes_beyond(&self, twin: Option<&Self>, beyond: impl Fn(&T, Option<&T>) -> usize) -> usize {
        if twin.is_some_and(|twin| self.is_shared_with(twin)) {
            return 0;
        }
        let (items, twins) = (self.items().iter().enumerate(), twin.map_or(&[][..], Self::items));
        size_of_val(self.items()) + items.map(|(at, own)| beyond(own, twins.get(at))).sum::<usize>()
    }
}

impl<T> Default for Chunked<T> {
    fn default() -> Self {
        Self { chunks: Vec::new() }
    }
}

impl<T: Clone> Chunked<T> {
    pub fn len(&self) -> usize {
        self.chunks.last().map_or(0, |last| (self.chunks.len() - 1) * CHUNK + last.items().len())
    }

    #[inline]
    pub fn get(&self, index: u32) -> Option<&T> {
        self.chunks.get(index as usize / CHUNK)?.items().get(index as usize % CHUNK)
    }

    #[inline]
    pub fn get_mut(&mut self, index: u32) -> Option<&mut T> {
        self.chunks.get_mut(index as usize / CHUNK)?.items_mut().get_mut(index as usize % CHUNK)
    }

    /// The items from `index * CHUNK` on, up to `CHUNK` of them.
    #[inline]
    pub fn chunk(&self, index: usize) -> &[T] {
        self.chunks.get(index).map_or(&[], Chunk::items)
    }

    /// The items from `first` to the end of its chunk.
    #[inline]
    pub fn run_mut(&mut self, first: u32) -> &mut [T] {
        let chunk = self.chunks.get_mut(first as usize / CHUNK);
        chunk.and_then(|own| own.items_mut().get_mut(first as usize % CHUNK..)).unwrap_or_default()
    }

    /// Appends `item` and returns its index.
    pub fn push(&mut self, item: T) -> u32 {
        let index = self.len();
        match self.chunks.get_mut(index / CHUNK) {
            Some(chunk) => chunk.items_mut().push(item),
            None => self.chunks.push(Chunk::Owned(vec![item])),
        }
        index as u32
    }

    /// Sets the item at `index`, growing the list with copies of it if need be.
    pub fn put(&mut self, index: u32, item: T) {
        while self.len() < index as usize {
            self.push(item.clone());
        }
        match self.get_mut(index) {
            Some(slot) => *slot = item,
            None => drop(self.push(item)),
        }
    }

    /// Makes every chunk shareable.
    pub fn freeze(&mut self) {
        self.chunks.iter_mut().for_each(Chunk::freeze);
    }

    /// Takes its own copy of every chunk.
    pub fn thaw(&mut self) {
        self.chunks.iter_mut().for_each(|chunk| _ = chunk.items_mut());
    }

    /// Becomes equal to `source`. Chunks already written to are overwritten through `assign`,
    /// since they are likely to be written again, and so nothing is allocated.
    pub fn restore_with(&mut self, source: &Self, mut assign: impl FnMut(&mut T, &T)) {
        self.chunks.truncate(source.chunks.len());
        for (chunk, from) in self.chunks.iter_mut().zip(&source.chunks) {
            chunk.restore_with(from, &mut assign);
        }
        self.chunks.extend_from_slice(&source.chunks[self.chunks.len()..]);
    }

    /// Becomes equal to `source`.
    pub fn restore(&mut self, source: &Self) {
        self.restore_with(source, T::clone_from);
    }

    /// The bytes that this list holds and `other` does not. `beyond` gives what an item points
    /// to that its counterpart does not.
    pub fn bytes_beyond(&self, other: &Self, beyond: impl Fn(&T, Option<&T>) -> usize) -> usize {
        let chunks = self.chunks.iter().enumerate();
        let own = chunks.map(|(at, chunk)| chunk.bytes_beyond(other.chunks.get(at), &beyond));
        size_of_val(&self.chunks[..]) + own.sum::<usize>()
    }
}

impl<T: Clone> Index<u32> for Chunked<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: u32) -> &T {
        &self.chunks[index as usize / CHUNK].items()[index as usize % CHUNK]
    }
}

impl<T: Clone> IndexMut<u32> for Chunked<T> {
    #[inline]
    fn index_mut(&mut self, index: u32) -> &mut T {
        &mut self.chunks[index as usize / CHUNK].items_mut()[index as usize % CHUNK]
    }
}

/// Like [`Chunked`], with the list of chunks in chunks too. That costs a step on each access, and
/// makes a copy of a long list 64 times cheaper.
#[derive(Clone)]
pub(crate) struct Paged<T>(Chunked<Chunk<T>>);

impl<T> Default for Paged<T> {
    fn default() -> Self {
        Self(Chunked::default())
    }
}

impl<T: Clone> Paged<T> {
    pub fn len(&self) -> usize {
        self.0.len().checked_sub(1).map_or(0, |last| last * CHUNK + self.chunk(last).len())
    }

    /// The items from `index * CHUNK` on, up to `CHUNK` of them.
    #[inline]
    pub fn chunk(&self, index: usize) -> &[T] {
        self.0[index as u32].items()
    }

    /// The same items as [`chunk`](Self::chunk), to write.
    #[inline]
    pub fn chunk_mut(&mut self, index: usize) -> &mut [T] {
        self.0[index as u32].items_mut()
    }

    /// Sets the item at `index`, which may be the first beyond the end.
    pub fn put(&mut self, index: u32, item: T) {
        match self.0.get_mut(index / CHUNK as u32).map(Chunk::items_mut) {
            Some(items) if index as usize % CHUNK < items.len() => self[index] = item,
            Some(items) => items.push(item),
            None => _ = self.0.push(Chunk::Owned(vec![item])),
        }
    }

    pub fn freeze(&mut self) {
        for page in &mut self.0.chunks {
            if let Chunk::Owned(chunks) = page {
                chunks.iter_mut().for_each(Chunk::freeze);
            }
            page.freeze();
        }
    }

    pub fn thaw(&mut self) {
        (0..self.0.len()).for_each(|index| _ = self.chunk_mut(index));
    }

    pub fn restore(&mut self, source: &Self) {
        self.0.restore_with(&source.0, |own, source| own.restore_with(source, T::clone_from));
    }

    pub fn bytes_beyond(&self, other: &Self, beyond: impl Fn(&T, Option<&T>) -> usize) -> usize {
        self.0.bytes_beyond(&other.0, |own, twin| own.bytes_beyond(twin, &beyond))
    }
}

impl<T: Clone> Index<u32> for Paged<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: u32) -> &T {
        &self.chunk(index as usize / CHUNK)[index as usize % CHUNK]
    }
}

impl<T: Clone> IndexMut<u32> for Paged<T> {
    #[inline]
    fn index_mut(&mut self, index: u32) -> &mut T {
        &mut self.chunk_mut(index as usize / CHUNK)[index as usize % CHUNK]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_pays_only_for_the_chunk_that_it_writes() {
        let mut original = Chunked::default();
        (0..1000_u64).for_each(|value| _ = original.push(value));
        original.freeze();
        let mut copy = original.clone();
        let table = copy.bytes_beyond(&original, |_, _| 0);
        copy[500] = 7;
        assert_eq!((original[500], copy[500]), (500, 7));
        assert_eq!(copy.bytes_beyond(&original, |_, _| 0) - table, CHUNK * 8);

        copy.put(1100, 1);
        copy.restore(&original);
        assert_eq!((copy[500], copy.len()), (500, 1000));
    }

    #[test]
    fn a_copy_of_a_paged_list_pays_for_one_page_and_one_chunk() {
        let mut original = Paged::default();
        (0..10_000).for_each(|index| original.put(index, u64::from(index)));
        original.freeze();
        let mut copy = original.clone();
        let table = copy.bytes_beyond(&original, |_, _| 0);
        assert_eq!(table, 3 * size_of::<Chunk<u64>>());
        copy[5000] = 7;
        assert_eq!((original[5000], copy[5000]), (5000, 7));
        let page = CHUNK * size_of::<Chunk<u64>>();
        assert_eq!(copy.bytes_beyond(&original, |_, _| 0) - table, page + CHUNK * 8);

        (10_000..10_100).for_each(|index| copy.put(index, 1));
        copy.restore(&original);
        assert_eq!((copy[5000], copy.len()), (5000, 10_000));
    }
}
