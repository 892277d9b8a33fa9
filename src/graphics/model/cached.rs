use std::sync::{Mutex, OnceLock, PoisonError};

/// A value that is worked out when first read, and whose memory outlives its validity.
#[derive(Default)]
pub(super) struct Cached<T> {
    valid: OnceLock<T>,
    spare: Mutex<Option<T>>,
}

impl<T: Default> Cached<T> {
    /// The value. If it is out of date, `update` overwrites the last one.
    #[inline]
    pub fn get(&self, update: impl FnOnce(&mut T)) -> &T {
        self.valid.get_or_init(|| {
            let spare = self.spare.lock().unwrap_or_else(PoisonError::into_inner).take();
            let mut value = spare.unwrap_or_default();
            update(&mut value);
            value
        })
    }

    /// A measure of the value that it holds, valid or not; zero if it holds none.
    pub fn peek(&self, measure: impl Fn(&T) -> usize) -> usize {
        let spare = self.spare.lock().unwrap_or_else(PoisonError::into_inner);
        self.valid.get().or(spare.as_ref()).map_or(0, measure)
    }

    #[inline]
    pub fn invalidate(&mut self) {
        if let Some(value) = self.valid.take() {
            *self.spare.get_mut().unwrap_or_else(PoisonError::into_inner) = Some(value);
        }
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
}
