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

    /// The same items as [`chunk`](Self::chunk), to write.
    #[inline]
    pub fn chunk_mut(&mut self, index: usize) -> &mut [T] {
        self.chunks.get_mut(index).map_or(&mut [], |chunk| chunk.items_mut())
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
        for chunk in &mut self.chunks {
            if let Chunk::Owned(items) = chunk {
                *chunk = Chunk::Shared(Arc::new(std::mem::take(items)));
            }
        }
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
            match chunk {
                Chunk::Owned(items) if items.len() == from.items().len() => {
                    items.iter_mut().zip(from.items()).for_each(|(item, from)| assign(item, from));
                }
                _ if chunk.is_shared_with(from) => {}
                _ => *chunk = from.clone(),
            }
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
        let mut bytes = self.chunks.len() * size_of::<Chunk<T>>();
        for (index, chunk) in self.chunks.iter().enumerate() {
            let twin = other.chunks.get(index);
            if !twin.is_some_and(|twin| chunk.is_shared_with(twin)) {
                let twins = twin.map_or(&[][..], Chunk::items);
                let items = chunk.items().iter().enumerate();
                bytes += size_of_val(chunk.items());
                bytes += items.map(|(at, item)| beyond(item, twins.get(at))).sum::<usize>();
            }
        }
        bytes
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
}
