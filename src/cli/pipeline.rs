//! Runs batches over threads, bounded and in order.
//!
//! Each thread reads a batch, works on it, and waits for its turn to write. A batch never changes
//! cores, memory is one batch a thread, and a result is written while another thread waits for input.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

use anyhow::Result;

use super::collector::Collector;
use super::input::batch::Batch;
use super::input::batches::Batches;
use super::input::sources;
use super::options::Options;
use super::overlap;
use super::report::Reporter;
use super::status::Status;
use super::worker::Worker;

/// Threads start after this many batches, so that a short run does not pay for them.
const SOLO_BATCHES: usize = 4;
/// More would only wait for the one that reads and the one that writes.
const MAX_THREADS: usize = 32;

struct Pipeline<'o> {
    options: &'o Options,
    /// Each with the number of its next batch.
    input: Mutex<(Batches<'o>, u64)>,
    output: Mutex<(Result<Collector<'o>>, u64)>,
    turn_passed: Condvar,
    failed: AtomicBool,
}

pub fn run(options: &Options) -> Result<Status> {
    let mut reporter = Reporter::new(options);
    let sources = overlap::safe_sources(options, &mut reporter)?;
    let progress = reporter.track(|| sources::total_size(&sources));
    let collector = Collector::new(options, &sources, reporter)?;
    let pipeline = Pipeline {
        options,
        input: Mutex::new((Batches::new(options, sources, progress), 0)),
        output: Mutex::new((Ok(collector), 0)),
        turn_passed: Condvar::new(),
        failed: AtomicBool::new(false),
    };

    if pipeline.work(SOLO_BATCHES) {
        let jobs =
            options.jobs.unwrap_or_else(|| thread::available_parallelism().map_or(1, NonZeroUsize::get));
        thread::scope(|scope| {
            for _ in 1..jobs.min(MAX_THREADS) {
                // If the system has no thread to spare, those that it did give do the work.
                thread::Builder::new().spawn_scoped(scope, || pipeline.work(usize::MAX)).ok();
            }
            pipeline.work(usize::MAX);
        });
    }
    let (collector, _) = pipeline.output.into_inner().unwrap_or_else(PoisonError::into_inner);
    collector?.finish()
}

impl Pipeline<'_> {
    /// Handles up to `limit` batches, and says whether there may be more.
    fn work(&self, limit: usize) -> bool {
        let (mut worker, mut batch) = (Worker::new(self.options), Batch::default());
        for _ in 0..limit {
            let (input, number) = {
                let (batches, next) = &mut *lock(&self.input);
                let Some(input) =
                    (!self.failed.load(Ordering::Relaxed)).then(|| batches.next(&mut batch)).flatten()
                else {
                    return false;
                };
                (input, std::mem::replace(next, *next + 1))
            };
            let outcome = worker.process(&input, &batch);

            let waiting = self.turn_passed.wait_while(lock(&self.output), |(_, turn)| *turn != number);
            let (state, turn) = &mut *waiting.unwrap_or_else(PoisonError::into_inner);
            if let Ok(collector) = state
                && let Err(error) = collector.collect(&input, &mut batch, outcome)
            {
                *state = Err(error);
                self.failed.store(true, Ordering::Relaxed);
            }
            *turn += 1;
            self.turn_passed.notify_all();
        }
        true
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
