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
    /// For each tile, the last command for which `tiles_since` gave it.
    latest: Vec<u32>,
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
        self.latest.clear();
        self.most_items = usize::try_from(most_bytes / ITEM_BYTES).unwrap_or(usize::MAX);
        self.refused = None;
    }

    pub fn bytes(&self) -> u64 {
        self.added.len() as u64 * ITEM_BYTES
    }

    pub fn len(&self) -> usize {
        self.added.len()
    }

    /// The tiles of the items after the first `start`, which are all of one command, each once.
    pub fn tiles_since(&mut self, start: usize, tiles: usize) -> impl Iterator<Item = u32> {
        self.latest.resize(tiles, u32::MAX);
        self.added[start..].iter().filter_map(|&(tile, Item { command, .. })| {
            let latest = std::mem::replace(&mut self.latest[tile as usize], command);
            (latest != command).then_some(tile)
        })
    }

    #[inline(always)]
    pub fn add(&mut self, tile: usize, command: usize, index: usize) {
        if self.added.len() < self.added.capacity().min(self.most_items) || self.grow() {
            self.added.push((tile as u32, Item { command: command as u32, index: index as u32 }));
        }
    }

    #[cold]
    fn grow(&mut self) -> bool {
        let is_full = self.added.len() >= self.most_items || self.refused.is_some();
        if is_full || self.added.try_reserve(1).is_err() {
            self.refused.get_or_insert(self.added.len() as u64 * ITEM_BYTES + ITEM_BYTES);
        }
        self.refused.is_none()
    }

    /// A counting sort, which puts each tile's items in the order of their commands. The first
    /// `split` items were added in that order, and so were the rest.
    pub fn sort(&mut self, tiles: usize, split: usize) {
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
        let (mut run, mut other) = self.added.split_at(split);
        while !run.is_empty() || !other.is_empty() {
            let limit = other.first().map_or(u32::MAX, |(_, item)| item.command);
            while let [(tile, item), rest @ ..] = run
                && item.command <= limit
            {
                let end = &mut self.ends[*tile as usize];
                self.sorted[*end] = *item;
                (*end, run) = (*end + 1, rest);
            }
            std::mem::swap(&mut run, &mut other);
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
        bins.sort(3, 5);
        let indices = |tile| bins.of(tile).iter().map(|item| item.index).collect::<Vec<_>>();
        assert_eq!([0, 1, 2].map(indices), [vec![1, 4], vec![], vec![0, 2, 3]]);
    }
}
