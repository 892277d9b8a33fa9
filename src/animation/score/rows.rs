//! One chunk of a table. This is all of a table that is compiled again for each type of motion.

use std::any::Any;

use super::AnyMotion;
use super::batch::{Due, bits};
use crate::math::processor::{prefetch, prefetch_at};
use crate::scene::Scene;
use crate::scene::chunked::overwrite;

/// Up to `CHUNK` places for motions of one type: a `Vec<Option<M>>`.
pub(super) trait Rows: Any + Send + Sync {
    fn get(&self, at: usize) -> Option<&dyn AnyMotion>;
    fn get_mut(&mut self, at: usize) -> Option<&mut dyn AnyMotion>;
    fn remove(&mut self, at: usize);
    fn prefetch(&self, at: usize);
    fn address(&self) -> *const ();
    fn show(&mut self, due: &mut Due, scene: &mut Scene);
    fn boxed(&self) -> Box<dyn Rows>;
    /// Becomes equal to `source` and says so, if they are of one type and length.
    fn overwrite(&mut self, source: &dyn Rows) -> bool;
    fn bytes(&self) -> usize;
}

impl<M: AnyMotion + Clone> Rows for Vec<Option<M>> {
    fn get(&self, at: usize) -> Option<&dyn AnyMotion> {
        self[at].as_ref().map(|motion| motion as _)
    }

    fn get_mut(&mut self, at: usize) -> Option<&mut dyn AnyMotion> {
        self[at].as_mut().map(|motion| motion as _)
    }

    fn remove(&mut self, at: usize) {
        self[at] = None;
    }

    fn prefetch(&self, at: usize) {
        prefetch(&self[at]);
    }

    fn address(&self) -> *const () {
        self.as_ptr().cast()
    }

    fn show(&mut self, due: &mut Due, scene: &mut Scene) {
        for at in bits(due.rows) {
            prefetch_at(due.coming.cast::<Option<M>>().wrapping_add(at));
            let Some(motion) = &mut self[at] else { continue };
            if let Some(stretch) = motion.show_or_delegate(due.time(at), scene) {
                due.delegate(at, motion, stretch);
            }
        }
    }

    fn boxed(&self) -> Box<dyn Rows> {
        Box::new(self.clone())
    }

    fn overwrite(&mut self, source: &dyn Rows) -> bool {
        let source = (source as &dyn Any).downcast_ref::<Self>();
        source.is_some_and(|source| overwrite(self, source, Clone::clone_from))
    }

    fn bytes(&self) -> usize {
        let mut bytes = size_of::<Self>() + size_of_val(&self[..]);
        for motion in self {
            bytes += motion.as_ref().map_or(0, M::heap_bytes);
        }
        bytes
    }
}

/// Rows that can be cloned. They are absent only for the moment of being frozen or thawed.
#[derive(Default)]
pub(super) struct SomeRows(Option<Box<dyn Rows>>);

impl SomeRows {
    pub fn new(rows: Box<dyn Rows>) -> Self {
        Self(Some(rows))
    }

    pub fn typed<M: 'static>(&mut self) -> &mut Vec<Option<M>> {
        (&mut **self as &mut dyn Any).downcast_mut().expect("a table holds one type")
    }
}

impl Clone for SomeRows {
    fn clone(&self) -> Self {
        Self::new(self.boxed())
    }
}

impl std::ops::Deref for SomeRows {
    type Target = dyn Rows;

    #[inline]
    fn deref(&self) -> &dyn Rows {
        self.0.as_deref().expect("rows are present")
    }
}

impl std::ops::DerefMut for SomeRows {
    #[inline]
    fn deref_mut(&mut self) -> &mut dyn Rows {
        self.0.as_deref_mut().expect("rows are present")
    }
}
