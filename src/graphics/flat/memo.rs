use std::sync::{Mutex, PoisonError};

/// The last value that was worked out, and what it was worked out from.
#[derive(Debug)]
pub(crate) struct Memo<T>(Mutex<Option<T>>);

impl<T> Memo<T> {
    /// Reads the value, having made it afresh unless it `is_current`.
    pub fn with<R>(
        &self,
        is_current: impl FnOnce(&T) -> bool,
        make: impl FnOnce() -> T,
        read: impl FnOnce(&T) -> R,
    ) -> R {
        let mut slot = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        slot.take_if(|value| !is_current(value));
        read(slot.get_or_insert_with(make))
    }
}

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(Mutex::new(None))
    }
}

impl<T: Clone> Clone for Memo<T> {
    fn clone(&self) -> Self {
        Self(Mutex::new(self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()))
    }
}
