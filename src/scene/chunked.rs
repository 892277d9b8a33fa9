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

type Chunk<T> = Shareable<Vec<T>>;

/// A value that is either its holder's own, or frozen and shared with the holder's clones.
#[derive(Clone)]
enum Shareable<V> {
    Owned(V),
    Shared(Arc<V>),
}

impl<V: Clone + Default> Shareable<V> {
    #[inline]
    fn items(&self) -> &V {
        match self {
            Self::Owned(items) => items,
            Self::Shared(items) => items,
        }
    }

    #[inline]
    fn items_mut(&mut self) -> &mut V {
        match self {
            Self::Owned(items) => items,
            Self::Shared(_) => self.unshare(),
        }
    }

    #[cold]
    fn unshare(&mut self) -> &mut V {
        if let Self::Shared(items) = std::mem::replace(self, Self::Owned(V::default())) {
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

    /// Becomes equal to `source`: in place, if it is its own and `overwrite` says that it did so.
    fn restore(&mut self, source: &Self, overwrite: impl FnOnce(&mut V, &V) -> bool) {
        let is_equal = match self {
            Self::Owned(items) => overwrite(items, source.items()),
            Self::Shared(_) => self.is_shared_with(source),
        };
        if !is_equal {
            *self = source.clone();
        }
    }

    /// What `bytes` makes of it and its twin, unless they are one.
    fn bytes_beyond(
        &self,
        twin: Option<&Self>,
        bytes: impl FnOnce(&V, Option<&V>) -> usize,
    ) -> usize {
        match twin.is_some_and(|twin| self.is_shared_with(twin)) {
            true => 0,
            false => bytes(self.items(), twin.map(Self::items)),
        }
    }
}

/// Assigns each item of `source` to its counterpart, if there are as many, and says whether it did.
pub(crate) fn overwrite<T>(
    own: &mut [T],
    source: &[T],
    mut assign: impl FnMut(&mut T, &T),
) -> bool {
    let fits = own.len() == source.len();
    if fits {
        // `zip` would be compiled again for every type of motion.
        for at in 0..own.len() {
            assign(&mut own[at], &source[at]);
        }
    }
    fits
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
        self.chunks.get(index).map_or(&[], |chunk| chunk.items())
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
            chunk.restore(from, |own, from| overwrite(own, from, &mut assign));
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
        let bytes = |items: &Vec<T>, twins: Option<&Vec<T>>| {
            let twin = |at| twins.and_then(|twins| twins.get(at));
            let heaps = items.iter().enumerate().map(|(at, own)| beyond(own, twin(at)));
            size_of_val(&items[..]) + heaps.sum::<usize>()
        };
        let chunks = self.chunks.iter().enumerate();
        let own = chunks.map(|(at, chunk)| chunk.bytes_beyond(other.chunks.get(at), bytes));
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

/// A chunked list of values that are large, and so are each shared on their own. A copy that writes
/// one pays for it and for a chunk of pointers.
#[derive(Clone, Default)]
pub(crate) struct Paged<V>(Chunked<Shareable<V>>);

impl<V: Clone + Default> Paged<V> {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn push(&mut self, value: V) {
        self.0.push(Shareable::Owned(value));
    }

    pub fn freeze(&mut self) {
        for page in &mut self.0.chunks {
            if let Shareable::Owned(values) = page {
                values.iter_mut().for_each(Shareable::freeze);
            }
            page.freeze();
        }
    }

    pub fn thaw(&mut self) {
        (0..self.len()).for_each(|index| _ = self.0[index as u32].items_mut());
    }

    /// Becomes equal to `source`. A value that has been written to is offered to `overwrite` first.
    pub fn restore(&mut self, source: &Self, overwrite: impl Fn(&mut V, &V) -> bool) {
        self.0.restore_with(&source.0, |own, source| own.restore(source, &overwrite));
    }

    /// The bytes that this list holds and `other` does not, given those of a value.
    pub fn bytes_beyond(&self, other: &Self, bytes: impl Fn(&V) -> usize) -> usize {
        self.0.bytes_beyond(&other.0, |own, twin| own.bytes_beyond(twin, |own, _| bytes(own)))
    }
}

impl<V: Clone + Default> Index<usize> for Paged<V> {
    type Output = V;

    #[inline]
    fn index(&self, index: usize) -> &V {
        self.0[index as u32].items()
    }
}

impl<V: Clone + Default> IndexMut<usize> for Paged<V> {
    #[inline]
    fn index_mut(&mut self, index: usize) -> &mut V {
        self.0[index as u32].items_mut()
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
    fn a_copy_of_a_paged_list_pays_for_one_page_and_one_value() {
        let bytes = |value: &Vec<u8>| value.len();
        let mut original = Paged::default();
        (0..150).for_each(|value| original.push(vec![value; 500]));
        original.freeze();
        let mut copy = original.clone();
        let table = copy.bytes_beyond(&original, bytes);
        assert_eq!(table, 3 * size_of::<Chunk<u8>>());
        copy[80][0] = 7;
        assert_eq!((original[80][0], copy[80][0]), (80, 7));
        let page = CHUNK * size_of::<Chunk<u8>>();
        assert_eq!(copy.bytes_beyond(&original, bytes) - table, page + 500);

        copy.push(Vec::new());
        copy.restore(&original, |own, source| overwrite(own, source, u8::clone_from));
        assert_eq!((copy[80][0], copy.len()), (80, 150));
    }
}
