//! Runs batches over threads, bounded and in order.
//!
//! One thread reads, several work, and the caller's thread writes. A fixed number of slots go round between
//! them, which bounds the memory, and a result is written while the reader waits for more input.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::thread::{self, Builder};

use anyhow::{Context, Result};
use crossbeam_channel::{Receiver, Sender, bounded, unbounded};

use super::collector::Collector;
use super::input::batch::{Batch, OpenInput};
use super::input::batches::Batches;
use super::input::sources;
use super::options::Options;
use super::overlap;
use super::report::Reporter;
use super::status::Status;
use super::worker::{BatchOutcome, Worker};

/// Threads start after this many batches, so that a short run does not pay for them.
const SOLO_BATCHES: usize = 4;
/// More would only wait for the one that reads and the one that writes.
const MAX_WORKERS: usize = 32;
const NO_THREAD: &str = "cannot start a thread; --jobs 1 needs none";

/// The buffers for one batch, used again and again.
#[derive(Default)]
struct Slot {
    batch: Batch,
    outcome: BatchOutcome,
}

type Filled = (Arc<OpenInput>, Slot);
/// A batch, and where it goes when it is done.
type Job = (Filled, Sender<Filled>);

pub fn run(options: &Options) -> Result<Status> {
    let mut reporter = Reporter::new(options);
    let sources = overlap::safe_sources(options, &mut reporter)?;
    let progress = reporter.track(|| sources::total_size(&sources));
    let mut collector = Collector::new(options, &sources, reporter)?;
    let mut batches = Batches::new(options, sources, progress);

    let workers = || {
        let cores = || thread::available_parallelism().map_or(1, NonZeroUsize::get);
        options.jobs.unwrap_or_else(cores).min(MAX_WORKERS)
    };
    let (mut worker, mut slot) = (Worker::new(options)?, Slot::default());
    for count in 0.. {
        let Some(input) = batches.next(&mut slot.batch) else { break };
        if (count == SOLO_BATCHES || slot.batch.is_large()) && workers() > 1 {
            run_on_threads(options, (input, slot), batches, &mut collector, workers())?;
            break;
        }
        let outcome = worker.process(&input, &slot.batch);
        collector.collect(&input, &mut slot.batch, outcome)?;
    }
    collector.finish()
}

fn run_on_threads(
    options: &Options,
    first: Filled,
    batches: Batches,
    collector: &mut Collector,
    workers: usize,
) -> Result<()> {
    // The channels close when this closure returns, which ends the threads.
    thread::scope(|scope| {
        let (free_sender, free) = unbounded();
        let (job_sender, jobs) = unbounded();
        let (order_sender, in_order) = unbounded();
        // One for each worker, one being read and one being written, with `first`.
        (0..workers + 1).for_each(|_| drop(free_sender.send(Slot::default())));
        for jobs in std::iter::repeat_n(jobs, workers) {
            let worker = Worker::new(options)?;
            Builder::new().spawn_scoped(scope, || work(worker, jobs)).context(NO_THREAD)?;
        }
        Builder::new()
            .spawn_scoped(scope, || read(first, batches, free, job_sender, order_sender))
            .context(NO_THREAD)?;

        for done in in_order {
            let (input, mut slot) = done.recv()?;
            collector.collect(&input, &mut slot.batch, &mut slot.outcome)?;
            free_sender.send(slot).ok();
        }
        Ok(())
    })
}

fn read(
    first: Filled,
    mut batches: Batches,
    free: Receiver<Slot>,
    jobs: Sender<Job>,
    order: Sender<Receiver<Filled>>,
) {
    let rest = free.into_iter().map_while(|mut slot| Some((batches.next(&mut slot.batch)?, slot)));
    for filled in std::iter::once(first).chain(rest) {
        let (done_sender, done) = bounded(1);
        if order.send(done).is_err() || jobs.send((filled, done_sender)).is_err() {
            return;
        }
    }
}

fn work(mut worker: Worker, jobs: Receiver<Job>) {
    for ((input, mut slot), done) in jobs {
        std::mem::swap(worker.process(&input, &slot.batch), &mut slot.outcome);
        done.send((input, slot)).ok();
    }
}
