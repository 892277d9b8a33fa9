//! A run over one or many files: who renders which, and what has become of each.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::claims::Claims;
use super::console;
use super::inputs::{self, Found, Input};
use super::job::{Claim, Job, Note, Supervisor};
use super::progress::Progress;
use super::report::{Record, ReportFile, Status};
use super::worker::{Ending, Worker};
use crate::error::{Error, Result};
use crate::import::references;
use crate::render::core_count;
use crate::time::Time;

pub(super) struct Batch<'a> {
    job: &'a Job<'a>,
    inputs: Vec<Input>,
    report: Option<ReportFile>,
    ledger: Mutex<Ledger>,
}

/// What the threads of a batch share.
struct Ledger {
    claims: Claims,
    /// One for each input, then one for each other thing that was found amiss.
    records: Vec<Record>,
    /// How many inputs have been dealt with.
    done: usize,
    progress: Progress,
}

impl<'a> Batch<'a> {
    pub fn new(job: &'a Job<'a>, found: Found) -> Result<Self> {
        let Found { assets: inputs, failed, foreign, others } = found;
        let (flags, report) = (job.flags, job.flags.get::<PathBuf>("report"));
        // One file's export guards that file's own inputs.
        let guarded = inputs.iter().filter(|_| inputs.len() > 1 || report.is_some());
        let read = guarded.flat_map(|input| references(&input.path, &flags.import_options()));
        let mut claims = Claims::new(read.chain(flags.all("audio")));
        let resumes = flags.is_given("skip-existing");
        let report =
            report.map(|path| ReportFile::new(path, others, resumes, &mut claims)).transpose()?;

        let mut records: Vec<_> = inputs.iter().map(|input| Record::new(&input.path)).collect();
        let refusal = if flags.is_given("strict") { Status::Failed } else { Status::Unsupported };
        for (status, list) in [(refusal, foreign), (Status::Failed, failed)] {
            for (path, error) in list {
                let level = if status == Status::Failed { "error" } else { "warning" };
                console::say(format_args!("{level}: {error}"));
                records.push(Record {
                    status,
                    errors: vec![error.to_string()],
                    ..Record::new(&path)
                });
            }
        }
        let ledger = Ledger { claims, records, done: 0, progress: Progress::new("files") };
        Ok(Self { job, inputs, report, ledger: ledger.into() })
    }

    fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.ledger.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Renders every file. Workers are other processes, so each can be stopped or can crash alone.
    pub fn run(self, has_workers: bool) -> Result<()> {
        let flags = self.job.flags;
        if has_workers && (self.inputs.len() > 1 || flags.is_given("deadline")) {
            return super::interrupt::while_writing(|cancel| {
                self.run_in_workers(&cancel);
                self.conclude()
            });
        }
        let is_alone = !inputs::are_many(&flags.all("file")) && !flags.is_given("all-clips");
        for (index, input) in self.inputs.iter().enumerate() {
            let mut entry = Entry::new(&self, index);
            let mut errors = self.job.run(input, None, &mut entry);
            // The caller shows a lone file's error, and chooses the exit status by it.
            let last = if is_alone { errors.pop() } else { None };
            entry.close(Ending::Done(console::failures(&errors)));
            if let Some(error) = last {
                self.ledger().records[index].fail(console::failures(std::slice::from_ref(&error)));
                self.write_report()?;
                return Err(error);
            }
        }
        self.conclude()
    }

    fn run_in_workers(&self, cancel: &AtomicBool) {
        let threads =
            self.job.flags.get("threads").map_or(core_count(), |count: u32| count as usize);
        let deadline = self.job.flags.get::<Time>("deadline");
        let deadline = deadline.map(|time| Duration::from_secs_f64(time.as_seconds_f64()));
        let queues = self.queues();
        let (count, queues) = (threads.min(queues.len()), Mutex::new(queues.into_iter()));
        let serve = || {
            let mut worker = None;
            let next = || queues.lock().ok()?.next();
            let indices = std::iter::from_fn(next).flatten();
            for index in indices.take_while(|_| !cancel.load(Ordering::Relaxed)) {
                // The last few files take over the threads of workers that have run out.
                let share = threads.div_ceil(count.min(self.inputs.len() - self.ledger().done));
                let mut entry = Entry::new(self, index);
                let task = (&self.inputs[index], share as u32);
                let ending = Worker::run(&mut worker, task, deadline, cancel, &mut entry);
                entry.close(ending);
                let Ledger { progress, done, .. } = &mut *self.ledger();
                progress.update(*done as u64, self.inputs.len() as u64);
            }
        };
        std::thread::scope(|scope| {
            // All draw on one queue, so nothing is lost if the system refuses a thread.
            (1..count).for_each(|_| _ = std::thread::Builder::new().spawn_scoped(scope, serve));
            serve();
        });
        self.ledger().progress.wipe();
    }

    /// The inputs by index. Those that may want one name share a queue, so the first always gets it.
    fn queues(&self) -> Vec<Vec<usize>> {
        let has_path = self.job.templates.iter().all(|template| template.has_path());
        let (mut queues, mut places) = (Vec::<Vec<usize>>::new(), HashMap::new());
        for (index, Input { relative, .. }) in self.inputs.iter().enumerate() {
            let name = if has_path {
                relative
            } else {
                Path::new(relative.file_name().unwrap_or_default())
            };
            let place = *places.entry(name.with_extension("")).or_insert(queues.len());
            queues.resize_with(queues.len().max(place + 1), Vec::new);
            queues[place].push(index);
        }
        queues
    }

    fn write_report(&self) -> Result<()> {
        self.report.as_ref().map_or(Ok(()), |report| report.write(&self.ledger().records))
    }

    fn conclude(&self) -> Result<()> {
        self.write_report()?;
        let records = &self.ledger().records;
        let tried = records.iter().filter(|record| record.status != Status::Unsupported);
        let failed = tried.clone().filter(|record| !record.errors.is_empty()).count();
        match failed {
            0 => Ok(()),
            _ => Err(Error::invalid(format!("{failed} of {} files", tried.count()), "failed")),
        }
    }
}

/// One input's place in the ledger, while it is being rendered.
struct Entry<'a> {
    batch: &'a Batch<'a>,
    index: usize,
    started: Instant,
}

impl<'a> Entry<'a> {
    fn new(batch: &'a Batch<'a>, index: usize) -> Self {
        Self { batch, index, started: Instant::now() }
    }

    fn close(self, ending: Ending) {
        let Ledger { records, done, progress, .. } = &mut *self.batch.ledger();
        let record = &mut records[self.index];
        let file = console::shown(&record.file);
        let (status, errors) = match ending {
            Ending::Interrupted => return,
            Ending::Done(errors) if errors.is_empty() => (record.success(), errors),
            Ending::Done(errors) => (Status::Failed, errors),
            Ending::Crashed(why) => (Status::Failed, vec![format!("{file}: {why}")]),
            Ending::Late(deadline) => {
                let problem =
                    format!("{file}: given up after {deadline:?}; allow more with --deadline");
                (Status::TimedOut, vec![problem])
            }
        };
        for error in &errors {
            progress.wipe();
            console::say(format_args!("error: {error}"));
        }
        (record.status, record.errors, record.time) = (status, errors, self.started.elapsed());
        *done += 1;
    }
}

impl Supervisor for Entry<'_> {
    fn claim(&mut self, output: &Path) -> Claim {
        self.batch.ledger().claims.claim(output)
    }

    fn note(&mut self, note: Note) {
        let Ledger { records, progress, .. } = &mut *self.batch.ledger();
        let record = &mut records[self.index];
        let mut say = |level: &str, text: &str| {
            progress.wipe();
            console::say(format_args!("{level}: {}: {text}", console::shown(&record.file)));
        };
        match note {
            Note::Hint(text) => say("hint", &text),
            Note::Warning(text) => {
                say("warning", &text);
                record.warnings.push(text);
            }
            Note::Clip(name) => record.clip = Some(name),
            Note::Output(output) => record.outputs.push(output),
        }
    }
}
