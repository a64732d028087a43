//! Spreads independent work over threads, where there is enough of it to pay for them.

use std::num::NonZero;
use std::sync::Mutex;
use std::thread;

/// Starting a thread costs about as much as compiling this many profiles.
const BATCH: usize = 64;

/// For many small items. The results are in their order.
pub fn map<T: Send, R: Send>(
    items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator + Send>,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    map_in_batches(items, BATCH, work)
}

/// Each thread takes `batch` items at a time, so that a slow one holds up no others.
pub fn map_in_batches<T: Send, R: Send>(
    items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator + Send>,
    batch: usize,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let items = items.into_iter();
    let count = items.len();
    let threads = match count / batch {
        0 | 1 => return items.map(work).collect(),
        most => thread::available_parallelism().map_or(1, NonZero::get).min(most),
    };
    let queue = Mutex::new((0, items));
    let next_batch = || {
        let (taken, items) = &mut *queue.lock().expect("no worker panics");
        *taken += 1;
        Some((*taken, items.take(batch).collect::<Vec<_>>())).filter(|(_, items)| !items.is_empty())
    };
    let worker = || {
        let batches = std::iter::from_fn(next_batch);
        batches
            .map(|(number, items)| (number, items.into_iter().map(&work).collect::<Vec<_>>()))
            .collect::<Vec<_>>()
    };
    let mut batches = thread::scope(|scope| {
        // A container may refuse us more threads, and then those that we have do the work.
        let helpers: Vec<_> = (1..threads)
            .filter_map(|_| thread::Builder::new().spawn_scoped(scope, worker).ok())
            .collect();
        let mut batches = worker();
        batches.extend(
            helpers.into_iter().flat_map(|helper| helper.join().expect("no worker panics")),
        );
        batches
    });
    batches.sort_unstable_by_key(|(number, _)| *number);
    let mut results = Vec::with_capacity(count);
    results.extend(batches.into_iter().flat_map(|(_, results)| results));
    results
}
