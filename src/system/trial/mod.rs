//! Runs a model on the user's TensorFlow, in a process of its own: thread pools are fixed by a
//! process's first session, and a crash or a hang must not take the command with it.
//!
//! The child is this executable again. It reads its job on standard input, and answers on
//! standard output.

mod c_api;
pub mod child;
pub mod library;
mod process;
mod session;
mod wire;

use std::path::Path;
use std::sync::Mutex;
use std::thread;
use std::time::Instant;

use process::Process;
pub use process::catch_interrupts;

use crate::compiler::emit::launch;
use crate::tools::measure::proto::{Job, Observation};
use crate::tools::measure::{Failure, Launch, Limits};

/// The hidden subcommand that is the child.
pub const SUBCOMMAND: &str = "__trial";
const MESSAGES: [&str; 2] = [launch::CONFIG, launch::RUN];

enum Trial<'a> {
    Paused(Process<'a>),
    Over(Result<Observation, Failure>),
}

/// Runs one trial for each launch, and has up to `loaders` of them load the model at once.
///
/// Once all are loaded they take short turns, one at a time. A shared machine's speed changes from
/// one second to the next, and this way each meets the same changes.
pub fn run(
    library: &Path,
    job: &Job,
    launches: &[&Launch],
    loaders: usize,
    limits: Limits,
) -> Vec<Result<Observation, Failure>> {
    let deadline = Instant::now() + limits.time_left;
    let load = |launch| match Process::start(library, job, launch, limits.patience) {
        Ok(process) => process.next_answer(deadline),
        Err(failure) => Trial::Over(Err(failure)),
    };
    let mut trials: Vec<_> = launches.iter().map(|_| None).collect();
    let waiting = Mutex::new(launches.iter().zip(&mut trials));
    let next = || waiting.lock().ok()?.next();
    thread::scope(|scope| {
        for _ in 0..loaders.min(launches.len()) {
            scope.spawn(|| {
                std::iter::from_fn(next).for_each(|(launch, trial)| *trial = Some(load(launch)));
            });
        }
    });

    let mut trials: Vec<_> = trials.into_iter().flatten().collect();
    while trials.iter().any(|trial| matches!(trial, Trial::Paused(_))) {
        let take_turn = |trial| match trial {
            Trial::Paused(process) => Process::resume(process).next_answer(deadline),
            over => over,
        };
        trials = trials.into_iter().map(take_turn).collect();
    }
    let outcome = |trial| if let Trial::Over(outcome) = trial { Some(outcome) } else { None };
    trials.into_iter().filter_map(outcome).collect()
}
