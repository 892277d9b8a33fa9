//! Timers with data attached, for programs that need no scene.

mod heap;
mod time_value;

pub use time_value::TimeValue;

use std::fmt;

use slotmap::{DefaultKey, SlotMap};

use self::heap::SequenceHeap;
use crate::error::{Error, Result};
use crate::math::Ease;
use crate::math::processor::{prefetch, widely};

/// An entry of an [`AnimationController`]. Once the entry is over, the key finds nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ControllerKey(DefaultKey);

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
    /// For each key, its place in the four lists that follow.
    places: SlotMap<DefaultKey, Place>,
    keys: Vec<ControllerKey>,
    starts: Vec<Time::Clock>,
    durations: Vec<Time>,
    data: Vec<Data>,
    /// It may hold ends of cancelled entries, which are passed over.
    ends: SequenceHeap<Time::Clock, ControllerKey>,
    added: u64,
    /// Kept for their memory: both are empty between updates.
    due: Vec<(Time::Clock, ControllerKey)>,
    finished: Vec<Data>,
}

#[derive(Clone, Copy)]
struct Place {
    index: u32,
    /// How many were added before it.
    added: u64,
}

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
            places: SlotMap::with_key(),
            keys: Vec::new(),
            starts: Vec::new(),
            durations: Vec::new(),
            data: Vec::new(),
            ends: SequenceHeap::new(),
            added: 0,
            due: Vec::new(),
            finished: Vec::new(),
        }
    }

    /// Starts an animation now. One of no duration finishes at the next update.
    ///
    /// # Errors
    ///
    /// If the duration is negative or not finite.
    pub fn add(&mut self, duration: Time, data: Data) -> Result<ControllerKey> {
        let at = self.later(duration, "the duration")?;
        let place = Place { index: self.keys.len() as u32, added: self.added };
        let key = ControllerKey(self.places.insert(place));
        self.keys.push(key);
        self.starts.push(self.now);
        self.durations.push(duration);
        self.data.push(data);
        self.added += 1;
        self.ends.push(at, key);
        Ok(key)
    }

    /// Lets `delta` pass, and hands back the data of those that finished, in order of finishing
    /// and then of adding. They are removed whether or not the iterator is used.
    ///
    /// # Errors
    ///
    /// If `delta` is negative or not finite.
    pub fn update(&mut self, delta: Time) -> Result<impl ExactSizeIterator<Item = Data>> {
        self.now = self.later(delta, "the time step")?;
        let mut due = std::mem::take(&mut self.due);
        self.ends.take_until(self.now, |end, key| due.push((end, key)));
        due.sort_unstable_by_key(|entry| entry.0);
        for tied in due.chunk_by_mut(|a, b| a.0 == b.0) {
            tied.sort_unstable_by_key(|entry| self.places.get(entry.1.0).map(|place| place.added));
        }
        for batch in due.chunks(32) {
            self.read_ahead(batch.iter().map(|entry| entry.1));
            for &(_, key) in batch {
                if let Some(data) = self.remove(key) {
                    self.finished.push(data);
                }
            }
        }
        due.clear();
        self.due = due;
        Ok(self.finished.drain(..))
    }

    /// Fetches what removing these will touch, so that the waits for memory overlap.
    fn read_ahead(&self, keys: impl Iterator<Item = ControllerKey>) {
        for (key, last) in keys.zip(self.keys.iter().rev()) {
            self.places.get(last.0).map(prefetch);
            if let Some(at) = self.places.get(key.0).map(|place| place.index as usize) {
                prefetch(&self.keys[at]);
                prefetch(&self.starts[at]);
                prefetch(&self.durations[at]);
                prefetch(&self.data[at]);
            }
        }
    }

    fn later(&self, by: Time, what: &str) -> Result<Time::Clock> {
        Time::after(self.now, by).ok_or_else(|| {
            Error::invalid(what, format!("is {by:?}: negative, not finite or too long"))
        })
    }

    /// Stops an animation and returns its data, if it was still running.
    pub fn cancel(&mut self, key: ControllerKey) -> Option<Data> {
        let data = self.remove(key)?;
        if self.ends.len() > 2 * self.len() + 32 {
            self.ends.retain(|key| self.places.contains_key(key.0));
        }
        Some(data)
    }

    fn remove(&mut self, key: ControllerKey) -> Option<Data> {
        let index = self.places.remove(key.0)?.index;
        let at = index as usize;
        self.keys.swap_remove(at);
        self.starts.swap_remove(at);
        self.durations.swap_remove(at);
        if let Some(&moved) = self.keys.get(at) {
            self.places[moved.0].index = index;
        }
        Some(self.data.swap_remove(at))
    }

    /// One running animation.
    pub fn get(&self, key: ControllerKey) -> Option<Running<Time, &Data>> {
        let at = self.places.get(key.0)?.index as usize;
        Some(Running {
            key,
            now: self.now,
            start: self.starts[at],
            duration: self.durations[at],
            data: &self.data[at],
        })
    }

    /// The running animations, in no particular order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Running<Time, &Data>> {
        running(self.now, &self.keys, &self.starts, &self.durations, self.data.iter())
    }

    /// Like [`iter`](Self::iter), with data that can be changed.
    pub fn iter_mut(&mut self) -> impl ExactSizeIterator<Item = Running<Time, &mut Data>> {
        running(self.now, &self.keys, &self.starts, &self.durations, self.data.iter_mut())
    }

    /// Calls `write` with each running animation's data and its position after `ease`. Positions
    /// are worked out many at a time, which makes this the fastest way to drive a great many.
    pub fn for_each_eased(&mut self, ease: Ease, mut write: impl FnMut(&mut Data, f32)) {
        const BATCH: usize = 256;
        let (now, mut batch) = (self.now, [0.0; BATCH]);
        let timings = self.starts.chunks(BATCH).zip(self.durations.chunks(BATCH));
        for ((starts, durations), data) in timings.zip(self.data.chunks_mut(BATCH)) {
            let positions = &mut batch[..data.len()];
            widely(
                #[inline(always)]
                || {
                    for ((to, &start), &duration) in positions.iter_mut().zip(starts).zip(durations)
                    {
                        *to = position(Time::between(start, now), duration);
                    }
                },
            );
            ease.apply_to_all(positions);
            data.iter_mut().zip(positions).for_each(|(data, position)| write(data, *position));
        }
    }

    /// How many are running.
    pub fn len(&self) -> usize {
        self.keys.len()
    }

    /// Whether none is running.
    pub fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }
}

fn running<Time: TimeValue, DataRef>(
    now: Time::Clock,
    keys: &[ControllerKey],
    starts: &[Time::Clock],
    durations: &[Time],
    data: impl ExactSizeIterator<Item = DataRef>,
) -> impl ExactSizeIterator<Item = Running<Time, DataRef>> {
    let entries = keys.iter().zip(starts).zip(durations).zip(data);
    entries.map(move |(((&key, &start), &duration), data)| Running {
        key,
        now,
        start,
        duration,
        data,
    })
}

#[inline]
fn position<Time: TimeValue>(elapsed: Time, duration: Time) -> f32 {
    // The NaN of 0 / 0 fails the comparison, and so becomes 1.
    let ratio = elapsed.ratio(duration);
    if ratio < 1.0 { ratio } else { 1.0 }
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
        position(self.elapsed(), self.duration)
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

impl<Time: TimeValue, Data> fmt::Debug for AnimationController<Time, Data> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AnimationController").field("len", &self.len()).finish_non_exhaustive()
    }
}

impl<Time: TimeValue, DataRef: fmt::Debug> fmt::Debug for Running<Time, DataRef> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Running")
            .field("elapsed", &self.elapsed())
            .field("data", &self.data)
            .finish_non_exhaustive()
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
    fn easing_in_batches_gives_each_entry_its_own_value() {
        let mut controller = AnimationController::<f32, (f32, f32)>::new();
        (2..600).for_each(|seconds| _ = controller.add(seconds as f32, (seconds as f32, 0.0)));
        drop(controller.update(1.0).unwrap());
        controller.for_each_eased(Ease::QuadIn, |data, value| data.1 = value);
        let error = |entry: Running<f32, &(f32, f32)>| {
            (entry.data().1 * entry.data().0.powi(2) - 1.0).abs()
        };
        assert!(controller.len() == 598 && controller.iter().all(|entry| error(entry) < 1e-5));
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
