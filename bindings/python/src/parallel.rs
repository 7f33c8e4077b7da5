//! A map over threads that last for one call. A pool's threads would be missing after a `fork`.

use std::sync::Mutex;
use std::thread;

/// Items are taken this many at a time, since one may cost a hundred times as much as another.
const CHUNK: usize = 16;

/// Gives the results in order. `jobs` is the most threads to use, or `None` for one on each core.
pub fn map<T: Sync, U: Send>(items: &[T], jobs: Option<usize>, work: impl Fn(&T) -> U + Sync) -> Vec<U> {
    let mut results: Vec<Vec<U>> = items.chunks(CHUNK).map(|_| Vec::new()).collect();
    let threads = match results.len() {
        0 | 1 => 1,
        chunks => chunks.min(jobs.unwrap_or_else(|| thread::available_parallelism().map_or(1, usize::from))),
    };
    let queue = Mutex::new(items.chunks(CHUNK).zip(&mut results));
    let next = || queue.lock().ok()?.next();
    let drain = || {
        while let Some((chunk, results)) = next() {
            results.extend(chunk.iter().map(&work));
        }
    };
    thread::scope(|scope| {
        for _ in 1..threads {
            // If the system has no thread to give, the others do its share.
            thread::Builder::new().spawn_scoped(scope, drain).ok();
        }
        drain();
    });
    results.into_iter().flatten().collect()
}
