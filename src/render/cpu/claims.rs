//! Opaque triangles settle which samples they own before any is shaded, so that only what is seen
//! is shaded.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::bins::Item;
use super::depth::Depth;
use super::lanes::{I, splat};
use super::raster::Raster;
use super::tile::{BLOCKS, Fragment};

/// Bounds the memory of a tile under very many opaque triangles.
const MOST_CLAIMS: usize = 1 << 14;

/// A triangle's part in a tile. Its fragments follow those of the piece before it.
#[derive(Clone, Copy, Default)]
pub(super) struct Piece {
    pub item: Item,
    pub fragments: usize,
}

pub(super) struct Claims<S: Simd> {
    /// For each sample, the number of the last claim on it. Numbers only rise.
    owners: Vec<[I<S>; 4]>,
    /// The number before that of the first claim.
    spent: i32,
    /// A triangle and a block. The first `count` are in use.
    claims: Vec<(Item, u8)>,
    count: usize,
    pieces: Vec<Piece>,
    fragments: Vec<Fragment>,
}

/// Makes a list at least this long. Whether an entry is wanted is often too hard to predict, so
/// each is written, and the wanted ones are stepped past.
fn lengthen<T: Clone + Default>(list: &mut Vec<T>, length: usize) -> &mut [T] {
    if list.len() < length {
        list.resize(length, T::default());
    }
    list
}

impl<S: Simd> Claims<S> {
    pub fn new(s: S) -> Self {
        let (claims, pieces, fragments) = Default::default();
        let owners = vec![[I::splat(s, 0); 4]; BLOCKS];
        Self { owners, spent: 0, claims, count: 0, pieces, fragments }
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    pub fn is_full(&self) -> bool {
        self.count > MOST_CLAIMS
    }

    /// Lets the triangles in hand, which are `items`, claim the samples at which they are the
    /// nearest so far.
    #[simd]
    pub fn add(&mut self, s: S, depth: &mut Depth<S>, raster: &Raster, items: &[Item]) {
        depth.wake(s);
        let (depths, owners) = (&mut depth.nearness[..BLOCKS], &mut self.owners[..BLOCKS]);
        let (visits, mut count) = (raster.visits(), self.count);
        let claims = lengthen(&mut self.claims, count + visits.len());
        for &visit in visits {
            let (block, number) = (visit.block(), I::splat(s, self.spent + count as i32 + 1));
            let mut won = I::splat(s, 0);
            for (sample, (inside, nearness)) in raster.samples(s, visit).into_iter().enumerate() {
                let (stored, owner) = (&mut depths[block][sample], &mut owners[block][sample]);
                let seen = inside & nearness.simd_ge(*stored);
                // These take the greater, since a masked store is slow: see `Stencil`.
                *stored = stored.max(seen.select(nearness, splat(s, f32::NEG_INFINITY)));
                let claim = seen.select(number, I::splat(s, 0));
                (*owner, won) = ((*owner).max(claim), won | claim);
            }
            claims[count] = (items[visit.triangle()], block as u8);
            count += usize::from(won.simd_gt(0).any_true());
        }
        self.count = count;
    }

    /// The pieces that are still to be seen, and their fragments. Call `clear` after using them.
    #[simd]
    pub fn settle(&mut self, _: S) -> (&[Piece], &mut [Fragment]) {
        let (owners, claims) = (&self.owners[..BLOCKS], &self.claims[..self.count]);
        let fragments = lengthen(&mut self.fragments, claims.len());
        let pieces = lengthen(&mut self.pieces, claims.len() + 1);
        let (mut kept, mut finished, mut piece) = (0, 0, Piece::default());
        for (number, &(item, block)) in (self.spent + 1..).zip(claims) {
            let goes_on = (item.command == piece.item.command) & (item.index == piece.item.index);
            pieces[finished] = piece;
            finished += usize::from(!goes_on & (piece.fragments > 0));
            piece = Piece { item, fragments: piece.fragments * usize::from(goes_on) };
            let (block, mut samples) = (usize::from(block) % BLOCKS, 0);
            for (sample, owners) in owners[block].iter().enumerate() {
                samples |= (owners.simd_eq(number).to_bitmask() as u32) << (8 * sample);
            }
            fragments[kept] = Fragment { block, samples };
            kept += usize::from(samples != 0);
            piece.fragments += usize::from(samples != 0);
        }
        pieces[finished] = piece;
        (&pieces[..finished + usize::from(piece.fragments > 0)], &mut fragments[..kept])
    }

    pub fn clear(&mut self, s: S) {
        self.spent += std::mem::take(&mut self.count) as i32;
        if self.spent > 1 << 20 {
            self.owners.fill([I::splat(s, 0); 4]);
            self.spent = 0;
        }
    }
}
