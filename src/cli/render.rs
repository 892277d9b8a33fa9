//! `kinora render`.

use std::path::PathBuf;

use super::batch::Batch;
use super::flags::Flags;
use super::job::Job;
use super::{inputs, interrupt};
use crate::error::Result;

pub(super) fn render(flags: &Flags) -> Result<()> {
    let job = Job::new(flags, flags.all("output"))?;
    match flags.is_given("worker") {
        true => super::worker::serve(&job),
        false => run(&job, true),
    }
}

/// The same within another program, which cannot be started again as a worker.
pub(super) fn render_to(flags: &Flags, outputs: Vec<PathBuf>) -> Result<()> {
    run(&Job::new(flags, outputs)?, false)
}

fn run(job: &Job<'_>, has_workers: bool) -> Result<()> {
    interrupt::listen();
    let found = inputs::find(&job.flags.all::<PathBuf>("file"));
    Batch::new(job, found)?.run(has_workers)
}
