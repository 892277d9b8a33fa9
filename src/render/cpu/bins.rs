//! Sorts what is to be drawn by the tile that it touches.

/// One triangle, span or fill of a command.
#[derive(Clone, Copy, Default)]
pub(super) struct Item {
    pub command: u32,
    pub index: u32,
}

#[derive(Default)]
pub(super) struct Bins {
    added: Vec<(u32, Item)>,
    sorted: Vec<Item>,
    /// For each tile, where its items end in `sorted`.
    ends: Vec<usize>,
    most_items: usize,
    /// The bytes that were wanted, if some item could not be added.
    pub refused: Option<u64>,
}

/// An item is held twice: as it was added, and sorted.
const ITEM_BYTES: u64 = (size_of::<(u32, Item)>() + size_of::<Item>()) as u64;

impl Bins {
    /// Empties them, to hold no more than `most_bytes`: one mesh can put every triangle in every tile.
    pub fn clear(&mut self, most_bytes: u64) {
        self.added.clear();
        self.most_items = usize::try_from(most_bytes / ITEM_BYTES).unwrap_or(usize::MAX);
        self.refused = None;
    }

    pub fn bytes(&self) -> u64 {
        self.added.len() as u64 * ITEM_BYTES
    }

    /// Whether a command may take this much working memory. If not, the bins count as overfull.
    pub fn admit(&mut self, bytes: u64) -> bool {
        if bytes / ITEM_BYTES > self.most_items as u64 || !crate::import::can_allocate(bytes) {
            self.refused = Some(bytes);
        }
        self.refused.is_none()
    }

    #[inline]
    pub fn add(&mut self, tile: usize, command: usize, index: usize) {
        let is_full = self.added.len() >= self.most_items || self.refused.is_some();
        if is_full || self.added.try_reserve(1).is_err() {
            self.refused.get_or_insert(self.added.len() as u64 * ITEM_BYTES + ITEM_BYTES);
            return;
        }
        self.added.push((tile as u32, Item { command: command as u32, index: index as u32 }));
    }

    /// A counting sort, which keeps each tile's items in the order of adding.
    pub fn sort(&mut self, tiles: usize) {
        self.ends.clear();
        self.ends.resize(tiles, 0);
        for &(tile, _) in &self.added {
            self.ends[tile as usize] += 1;
        }
        let mut total = 0;
        for end in &mut self.ends {
            total += std::mem::replace(end, total);
        }
        self.sorted.resize(total, Item::default());
        for &(tile, item) in &self.added {
            let end = &mut self.ends[tile as usize];
            self.sorted[*end] = item;
            *end += 1;
        }
    }

    pub fn of(&self, tile: usize) -> &[Item] {
        let start = tile.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        &self.sorted[start..self.ends[tile]]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_tile_keeps_its_order() {
        let mut bins = Bins::default();
        bins.clear(u64::MAX);
        [2, 0, 2, 2, 0].into_iter().enumerate().for_each(|(index, tile)| bins.add(tile, 0, index));
        bins.sort(3);
        let indices = |tile| bins.of(tile).iter().map(|item| item.index).collect::<Vec<_>>();
        assert_eq!([0, 1, 2].map(indices), [vec![1, 4], vec![], vec![0, 2, 3]]);
    }
}
