//! Thread counts and pools.

mod counts;
mod defaults;
mod pools;
mod run_handler;

use super::{Scope, Topic};
use crate::compiler::check::{Subject, View};
use crate::tensorflow::schema::field::run_options;

pub const TOPIC: Topic = Topic {
    title: "Threads",
    scope: Scope::Always,
    rules: &[
        run_handler::NEGATIVE_THREADS,
        counts::NEGATIVE_THREADS,
        counts::TOO_MANY_THREADS,
        counts::MORE_THREADS_THAN_CPUS,
        defaults::POOL_IGNORES_QUOTA,
        pools::INTER_OP_THREADS_IGNORED,
        pools::PER_SESSION_THREADS_IGNORED,
        pools::POOL_NAME_CLASH,
        pools::NO_SUCH_POOL,
        run_handler::IGNORED,
    ],
};

impl<'a> Subject<'a> {
    fn pool_index(&self) -> View<'a> {
        self.run.get(run_options::INTER_OP_THREAD_POOL)
    }

    /// The setting that makes a step run on the thread that calls it, if one does.
    pub(super) fn step_on_caller(&self) -> Option<View<'a>> {
        if self.in_caller_mode() {
            return Some(self.inter());
        }
        Some(self.pool_index()).filter(|index| index.int() == -1)
    }
}
