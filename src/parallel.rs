//! Spreads independent work over threads, where there is enough of it to pay for them.

use std::num::NonZero;
use std::thread;

/// Starting a thread costs about as much as compiling this many profiles.
const ITEMS_PER_THREAD: usize = 64;

/// The results are in the order of the items.
pub fn map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let threads = match items.len() / ITEMS_PER_THREAD {
        0 | 1 => return items.iter().map(work).collect(),
        most => thread::available_parallelism().map_or(1, NonZero::get).min(most),
    };
    let work_on = |part: &[T]| part.iter().map(&work).collect::<Vec<_>>();
    let mut parts = items.chunks(items.len().div_ceil(threads));
    thread::scope(|scope| {
        let first = parts.next().unwrap_or_default();
        // A container may refuse us more threads, and then the work is done here.
        let helpers: Vec<_> = parts
            .map(|part| {
                thread::Builder::new().spawn_scoped(scope, || work_on(part)).map_err(|_| part)
            })
            .collect();
        let mut results = work_on(first);
        for helper in helpers {
            results.extend(
                helper.map_or_else(work_on, |helper| helper.join().expect("work does not panic")),
            );
        }
        results
    })
}
