//! Threads that render and compress, while the caller's runs the engine and writes in order.

use std::any::Any;
use std::cell::RefCell;
use std::marker::PhantomData;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use super::exposure::FrameRenderer;
use crate::error::{Error, Result};

type Task = Box<dyn FnOnce(&mut FrameRenderer) + Send>;

pub(super) struct Pool {
    tasks: Option<Sender<Task>>,
    workers: Vec<JoinHandle<()>>,
    /// Without workers, tasks run at once with this.
    own: RefCell<FrameRenderer>,
}

/// The result of a task. It travels boxed, since a channel is a lot of code for each type.
pub(super) struct Pending<T>(Receiver<Result<Box<dyn Any + Send>>>, PhantomData<T>);

impl<T: 'static> Pending<T> {
    pub fn wait(self) -> Result<T> {
        let lost = || Error::Encoder("a thread of the export failed".into());
        Ok(*self.0.recv().map_err(|_| lost())??.downcast().map_err(|_| lost())?)
    }
}

impl Pool {
    /// Shares `threads` among `workers`. One worker is the caller itself. Each may take `max_bytes`
    /// to draw.
    pub fn new(workers: usize, threads: usize, max_bytes: u64) -> Self {
        let (tasks, queue) = channel::<Task>();
        let queue = Arc::new(Mutex::new(queue));
        let start = |_| {
            let queue = Arc::clone(&queue);
            let work = move || {
                let mut renderer = FrameRenderer::new(threads.div_ceil(workers), max_bytes);
                let next = || queue.lock().ok()?.recv().ok();
                while let Some(task) = next() {
                    task(&mut renderer);
                }
            };
            thread::Builder::new().name("kinora export".into()).spawn(work).ok()
        };
        let workers: Vec<_> = (0..workers).filter(|_| workers > 1).filter_map(start).collect();
        let tasks = (!workers.is_empty()).then_some(tasks);
        Self { tasks, workers, own: RefCell::new(FrameRenderer::new(threads, max_bytes)) }
    }

    /// How many tasks should be waiting or running, so that no worker is idle.
    pub fn depth(&self) -> usize {
        if self.workers.is_empty() { 1 } else { self.workers.len() + 2 }
    }

    pub fn spawn<T: Send + 'static>(
        &self,
        task: impl FnOnce(&mut FrameRenderer) -> Result<T> + Send + 'static,
    ) -> Pending<T> {
        let (result, pending) = channel();
        // Nobody is listening once the export has failed.
        let task = move |renderer: &mut FrameRenderer| {
            drop(result.send(task(renderer).map(|value| Box::new(value) as _)));
        };
        match &self.tasks {
            Some(tasks) => drop(tasks.send(Box::new(task))),
            None => task(&mut self.own.borrow_mut()),
        }
        Pending(pending, PhantomData)
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.tasks = None;
        // A worker's panic has already been reported, by the task that it lost.
        self.workers.drain(..).for_each(|worker| drop(worker.join()));
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;

    #[test]
    fn workers_run_side_by_side() {
        let (pool, barrier) = (Pool::new(2, 2, u64::MAX), Arc::new(Barrier::new(2)));
        let meet = |barrier: Arc<Barrier>| pool.spawn(move |_| Ok(barrier.wait().is_leader()));
        let [a, b] = [barrier.clone(), barrier].map(meet).map(|task| task.wait().unwrap());
        assert_ne!(a, b);
    }

    #[test]
    fn a_task_that_panics_is_an_error() {
        assert!(Pool::new(2, 2, u64::MAX).spawn::<()>(|_| panic!("on purpose")).wait().is_err());
    }
}
