#![allow(unsafe_code, reason = "a cell that one thread fills, as in `OnceLock`")]

use std::cell::UnsafeCell;
use std::panic::RefUnwindSafe;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::{Acquire, Release};

const STALE: u8 = 0;
const BUSY: u8 = 1;
const VALID: u8 = 2;

/// A value that is worked out when first read, and whose memory outlives its validity.
///
/// A `OnceLock` with a `Mutex` for the old value would do, at four atomic writes to this one's one.
#[derive(Default)]
pub(super) struct Cached<T> {
    state: AtomicU8,
    value: UnsafeCell<Option<T>>,
}

// SAFETY: a thread writes the value only while it holds a `Claim`, and others read it only once it
// is valid. It stays so until `invalidate`, which no reader can outlive.
unsafe impl<T: Send + Sync> Sync for Cached<T> {}

/// An update that panics leaves the value stale.
impl<T: RefUnwindSafe> RefUnwindSafe for Cached<T> {}

/// The sole right to a value that is not valid, and the state to leave it in.
struct Claim<'a>(&'a AtomicU8, u8);

impl Drop for Claim<'_> {
    #[inline]
    fn drop(&mut self) {
        self.0.store(self.1, Release);
    }
}

impl<T: Default> Cached<T> {
    /// The value, unless it is out of date.
    #[inline]
    pub fn valid(&self) -> Option<&T> {
        if self.state.load(Acquire) != VALID {
            return None;
        }
        // SAFETY: nothing writes a valid value.
        unsafe { &*self.value.get() }.as_ref()
    }

    /// The value. If it is out of date, `update` overwrites the last one.
    #[inline]
    pub fn get(&self, update: impl FnOnce(&mut T)) -> &T {
        self.valid().unwrap_or_else(|| self.refill(update))
    }

    #[inline(never)]
    fn refill(&self, update: impl FnOnce(&mut T)) -> &T {
        if let Some(mut claim) = self.claim() {
            // SAFETY: this thread holds the claim.
            update(unsafe { &mut *self.value.get() }.get_or_insert_default());
            claim.1 = VALID;
        }
        self.valid().expect("this thread or another has just filled it")
    }

    /// Waits for any other thread that holds the claim, and takes it unless the value is valid.
    #[inline]
    fn claim(&self) -> Option<Claim<'_>> {
        loop {
            match self.state.compare_exchange(STALE, BUSY, Acquire, Acquire) {
                Ok(_) => return Some(Claim(&self.state, STALE)),
                Err(VALID) => return None,
                Err(_) => std::thread::yield_now(),
            }
        }
    }

    /// A measure of the value that it holds, valid or not; zero if it holds none.
    pub fn peek(&self, measure: impl Fn(&T) -> usize) -> usize {
        let _claim = self.claim();
        // SAFETY: the value is valid, or this thread holds the claim.
        unsafe { &*self.value.get() }.as_ref().map_or(0, measure)
    }

    #[inline]
    pub fn invalidate(&mut self) {
        *self.state.get_mut() = STALE;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_update_runs_once_and_is_given_the_last_value() {
        let mut cached = Cached::<Vec<u8>>::default();
        assert_eq!(cached.get(|list| list.push(1)), &[1]);
        assert_eq!(cached.get(|list| list.push(2)), &[1]);
        cached.invalidate();
        assert_eq!(cached.get(|list| list.push(3)), &[1, 3]);
    }

    #[test]
    fn threads_share_one_update_and_a_panic_leaves_it_to_the_next() {
        let cached = Cached::<Vec<u8>>::default();
        assert!(std::panic::catch_unwind(|| cached.get(|_| panic!())).is_err());
        let update = |list: &mut Vec<u8>| {
            std::thread::yield_now();
            list.push(1);
        };
        std::thread::scope(|scope| {
            (0..8).for_each(|_| _ = scope.spawn(|| assert_eq!(cached.get(update), &[1])));
        });
    }
}
