//! The rectangle in which two pictures differ.

use std::ops::Range;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Region {
    pub columns: Range<usize>,
    pub rows: Range<usize>,
}

impl Region {
    /// The top left pixel: the least that a frame of an animated image can hold.
    pub const DOT: Self = Self { columns: 0..1, rows: 0..1 };

    /// The least rectangle around the pixels that pass `test`, which equal pixels must not.
    pub fn around<T: PartialEq>(
        before: &[T],
        after: &[T],
        width: usize,
        test: impl Fn(&T, &T) -> bool,
    ) -> Option<Self> {
        const CHUNK: usize = 64;
        let mut found: Option<Self> = None;
        for (y, (before, after)) in before.chunks(width).zip(after.chunks(width)).enumerate() {
            if before == after {
                continue;
            }
            // Whole chunks are tested without branching, which the compiler vectorises.
            let any =
                |(a, b): (&[T], &[T])| a.iter().zip(b).fold(false, |any, (a, b)| any | test(a, b));
            let chunks = || before.chunks(CHUNK).zip(after.chunks(CHUNK));
            let (Some(first), Some(last)) = (chunks().position(any), chunks().rposition(any))
            else {
                continue;
            };
            let mut passing = (first * CHUNK..width.min((last + 1) * CHUNK))
                .filter(|&x| test(&before[x], &after[x]));
            let left = passing.next()?;
            let row =
                Self { columns: left..passing.next_back().unwrap_or(left) + 1, rows: y..y + 1 };
            found = Some(row.union(found));
        }
        found
    }

    /// Where the RGBA picture `after` differs from `before`, which is empty if it is the first.
    pub fn changed(before: &[u8], after: &[u8], [width, height]: [u32; 2]) -> Self {
        let width = width as usize;
        match before.as_chunks::<4>().0 {
            [] => Self { columns: 0..width, rows: 0..height as usize },
            before => {
                Self::around(before, after.as_chunks().0, width, PartialEq::ne).unwrap_or(Self::DOT)
            }
        }
    }

    pub fn size(&self) -> [u32; 2] {
        [self.columns.len() as u32, self.rows.len() as u32]
    }

    /// Its part of an RGBA picture.
    pub fn cut(&self, picture: &[u8], [width, _]: [u32; 2]) -> Vec<u8> {
        let mut pixels = Vec::with_capacity(self.columns.len() * self.rows.len() * 4);
        for line in self.lines(width as usize) {
            pixels.extend_from_slice(&picture[4 * line.start..4 * line.end]);
        }
        pixels
    }

    /// Copies its part of one RGBA picture to another, which is first made as large.
    pub fn copy(&self, from: &[u8], to: &mut Vec<u8>, [width, _]: [u32; 2]) {
        to.resize(from.len(), 0);
        for line in self.lines(width as usize).map(|line| 4 * line.start..4 * line.end) {
            to[line.clone()].copy_from_slice(&from[line]);
        }
    }

    pub fn union(self, other: Option<Self>) -> Self {
        let Some(other) = other else { return self };
        let join = |a: Range<usize>, b: Range<usize>| a.start.min(b.start)..a.end.max(b.end);
        Self { columns: join(self.columns, other.columns), rows: join(self.rows, other.rows) }
    }

    /// The indices of each of its rows, in a picture of this width.
    pub fn lines(&self, width: usize) -> impl Iterator<Item = Range<usize>> {
        self.rows.clone().map(move |y| y * width + self.columns.start..y * width + self.columns.end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rectangle_is_tight() {
        let (before, mut after) = (vec![0; 600], vec![0; 600]);
        assert_eq!(Region::around(&before, &after, 150, u8::ne), None);
        (after[150 + 149], after[300 + 64]) = (1, 1);
        let expected = Region { columns: 64..150, rows: 1..3 };
        assert_eq!(Region::around(&before, &after, 150, u8::ne), Some(expected));
    }
}
