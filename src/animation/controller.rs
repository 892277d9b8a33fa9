//! Timers with data attached, for programs that need no scene.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use slotmap::DenseSlotMap;

use super::TimeValue;
use crate::error::{Error, Result};

slotmap::new_key_type! {
    /// An entry of an [`AnimationController`]. Once the entry is over, the key finds nothing.
    pub struct ControllerKey;
}

/// Keeps time for any number of animations, each with data of your own.
///
/// `Time` may be a float, an integer, a `Duration` or Kinora's [`Time`](crate::Time). Entries
/// store when they started and a heap orders their ends, so an update costs what finishes and not
/// what runs. The clock is wider than `Time`, so it stays accurate after days.
///
/// ```
/// use kinora::animation::AnimationController;
///
/// let mut controller = AnimationController::<f32, &str>::new();
/// controller.add(2.0, "door")?;
/// controller.add(0.5, "flash")?;
/// assert_eq!(controller.update(1.0)?.collect::<Vec<_>>(), ["flash"]);
/// for entry in controller.iter() {
///     assert_eq!((*entry.data(), entry.position()), ("door", 0.5));
/// }
/// # Ok::<(), kinora::Error>(())
/// ```
#[derive(Clone)]
pub struct AnimationController<Time: TimeValue, Data> {
    now: Time::Clock,
    entries: DenseSlotMap<ControllerKey, Entry<Time, Data>>,
    /// It may hold ends of cancelled entries, which are passed over.
    ends: BinaryHeap<End<Time::Clock>>,
    added: u64,
    finished: Vec<Data>,
}

#[derive(Clone)]
struct Entry<Time: TimeValue, Data> {
    start: Time::Clock,
    duration: Time,
    data: Data,
}

#[derive(Clone)]
struct End<Clock> {
    at: Clock,
    added: u64,
    key: ControllerKey,
}

impl<Clock: Ord> Ord for End<Clock> {
    /// The earliest is the greatest, and so comes off the heap first.
    fn cmp(&self, other: &Self) -> Ordering {
        (&other.at, other.added).cmp(&(&self.at, self.added))
    }
}

impl<Clock: Ord> PartialOrd for End<Clock> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<Clock: Ord> PartialEq for End<Clock> {
    fn eq(&self, other: &Self) -> bool {
        self.added == other.added
    }
}

impl<Clock: Ord> Eq for End<Clock> {}

impl<Time: TimeValue, Data> Default for AnimationController<Time, Data> {
    fn default() -> Self {
        Self::new()
    }
}

impl<Time: TimeValue, Data> AnimationController<Time, Data> {
    /// A controller with nothing running.
    pub fn new() -> Self {
        Self {
            now: Time::Clock::default(),
            entries: DenseSlotMap::with_key(),
            ends: BinaryHeap::new(),
            added: 0,
            finished: Vec::new(),
        }
    }

    /// Starts an animation now. One of no duration finishes at the next update; a negative or NaN
    /// duration is an error.
    pub fn add(&mut self, duration: Time, data: Data) -> Result<ControllerKey> {
        let at = self.later(duration, "the duration")?;
        let key = self.entries.insert(Entry { start: self.now, duration, data });
        self.added += 1;
        self.ends.push(End { at, added: self.added, key });
        Ok(key)
    }

    /// Lets `delta` pass, and hands back the data of those that finished, in order of finishing
    /// and then of adding. They are removed whether or not the iterator is used.
    pub fn update(&mut self, delta: Time) -> Result<impl ExactSizeIterator<Item = Data>> {
        self.now = self.later(delta, "the time step")?;
        while self.ends.peek().is_some_and(|end| end.at <= self.now) {
            let entry = self.ends.pop().and_then(|end| self.entries.remove(end.key));
            self.finished.extend(entry.map(|entry| entry.data));
        }
        Ok(self.finished.drain(..))
    }

    fn later(&self, by: Time, what: &str) -> Result<Time::Clock> {
        Time::after(self.now, by).ok_or_else(|| {
            Error::invalid(what, format!("is {by:?}: negative, not finite or too long"))
        })
    }

    /// Stops an animation and returns its data, if it was still running.
    pub fn cancel(&mut self, key: ControllerKey) -> Option<Data> {
        let entry = self.entries.remove(key)?;
        if self.ends.len() > 2 * self.entries.len() + 32 {
            self.ends.retain(|end| self.entries.contains_key(end.key));
        }
        Some(entry.data)
    }

    /// One running animation.
    pub fn get(&self, key: ControllerKey) -> Option<Running<Time, &Data>> {
        let Entry { start, duration, data } = self.entries.get(key)?;
        Some(Running { key, now: self.now, start: *start, duration: *duration, data })
    }

    /// The running animations, in no particular order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Running<Time, &Data>> {
        let now = self.now;
        let (keys, entries) = self.entries.as_slices();
        keys.iter().zip(entries).map(move |(&key, Entry { start, duration, data })| Running {
            key,
            now,
            start: *start,
            duration: *duration,
            data,
        })
    }

    /// Like [`iter`](Self::iter), with data that can be changed.
    pub fn iter_mut(&mut self) -> impl ExactSizeIterator<Item = Running<Time, &mut Data>> {
        let now = self.now;
        let (keys, entries) = self.entries.as_mut_slices();
        keys.iter().zip(entries).map(move |(&key, Entry { start, duration, data })| Running {
            key,
            now,
            start: *start,
            duration: *duration,
            data,
        })
    }

    /// How many are running.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether none is running.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }
}

/// A running entry of an [`AnimationController`], with a reference to its data.
#[derive(Clone, Copy)]
pub struct Running<Time: TimeValue, DataRef> {
    key: ControllerKey,
    now: Time::Clock,
    start: Time::Clock,
    duration: Time,
    data: DataRef,
}

impl<Time: TimeValue, DataRef> Running<Time, DataRef> {
    /// Its key.
    pub fn key(&self) -> ControllerKey {
        self.key
    }

    /// How long it has run.
    pub fn elapsed(&self) -> Time {
        Time::between(self.start, self.now)
    }

    /// How long it has left.
    pub fn remaining(&self) -> Time {
        Time::between(self.now, Time::after(self.start, self.duration).unwrap_or(self.now))
    }

    /// How far through it is, in 0..=1. One of no duration is at 1.
    #[inline]
    pub fn position(&self) -> f32 {
        // `min` turns the NaN of 0 / 0 into 1.
        self.elapsed().ratio(self.duration).min(1.0)
    }
}

impl<'a, Time: TimeValue, Data> Running<Time, &'a Data> {
    /// Its data.
    pub fn data(&self) -> &'a Data {
        self.data
    }
}

impl<Time: TimeValue, Data> Running<Time, &mut Data> {
    /// Its data.
    pub fn data(&mut self) -> &mut Data {
        self.data
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn the_finished_come_in_order_of_finishing_and_then_of_adding() {
        let mut controller = AnimationController::<u32, char>::new();
        let keys = [(30, 'a'), (10, 'b'), (20, 'c'), (10, 'd'), (0, 'e'), (99, 'f')]
            .map(|(time, data)| controller.add(time, data).unwrap());
        assert_eq!([controller.cancel(keys[2]), controller.cancel(keys[2])], [Some('c'), None]);
        assert_eq!(controller.get(keys[4]).unwrap().position(), 1.0);
        assert_eq!(controller.update(33).unwrap().collect::<String>(), "ebda");
        let last = controller.iter().next().unwrap();
        assert_eq!((last.elapsed(), last.remaining(), last.position()), (33, 66, 1.0 / 3.0));
    }

    #[test]
    fn single_precision_stays_accurate_after_ten_days() {
        let mut controller = AnimationController::<f32, ()>::new();
        (0..10 * 24 * 60).for_each(|_| drop(controller.update(60.0).unwrap()));
        let key = controller.add(0.01, ()).unwrap();
        (0..4).for_each(|_| drop(controller.update(0.001).unwrap()));
        assert!((controller.get(key).unwrap().position() - 0.4).abs() < 1e-5);
    }

    #[test]
    fn a_narrow_integer_does_not_overflow_the_clock() {
        let mut controller = AnimationController::<u8, ()>::new();
        for _ in 0..10 {
            controller.add(200, ()).unwrap();
            assert_eq!([199, 1].map(|step| controller.update(step).unwrap().len()), [0, 1]);
        }
    }

    #[test]
    fn durations_work_and_nonsense_is_refused() {
        let mut controller = AnimationController::<Duration, u32>::new();
        controller.add(Duration::from_millis(40), 7).unwrap();
        drop(controller.update(Duration::from_millis(10)).unwrap());
        controller.iter_mut().for_each(|mut entry| *entry.data() += 1);
        assert_eq!(
            controller.iter().map(|one| (*one.data(), one.position())).next(),
            Some((8, 0.25))
        );

        let mut floats = AnimationController::<f64, ()>::new();
        assert!([-1.0, f64::NAN, f64::INFINITY].iter().all(|&bad| floats.add(bad, ()).is_err()));
        assert!(floats.update(-1.0).is_err() && floats.is_empty());
        assert!(AnimationController::<i32, ()>::new().add(-1, ()).is_err());
    }

    #[test]
    fn cancelled_entries_do_not_pile_up() {
        let mut controller = AnimationController::<u32, ()>::new();
        for _ in 0..1000 {
            let key = controller.add(u32::MAX, ()).unwrap();
            controller.cancel(key);
        }
        assert!(controller.ends.len() < 40);
    }
}
