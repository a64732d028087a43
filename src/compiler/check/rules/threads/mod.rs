//! Thread counts and pools.

mod counts;
mod pools;
mod run_handler;

use super::{Scope, Topic};
use crate::compiler::check::{Subject, View};
use crate::tensorflow::schema::field::{config_proto, run_options, thread_pool_option_proto};

pub const TOPIC: Topic = Topic {
    title: "Threads",
    scope: Scope::Always,
    rules: &[
        run_handler::NEGATIVE_THREADS,
        counts::NEGATIVE_THREADS,
        counts::TOO_MANY_THREADS,
        counts::MORE_THREADS_THAN_CPUS,
        pools::INTER_OP_THREADS_IGNORED,
        pools::PER_SESSION_THREADS_IGNORED,
        pools::POOL_NAME_CLASH,
        pools::NO_SUCH_POOL,
        run_handler::IGNORED,
    ],
};

impl<'a> Subject<'a> {
    fn intra(&self) -> View<'a> {
        self.config.get(config_proto::INTRA_OP_PARALLELISM_THREADS)
    }

    fn inter(&self) -> View<'a> {
        self.config.get(config_proto::INTER_OP_PARALLELISM_THREADS)
    }

    fn pools(&self) -> View<'a> {
        self.config.get(config_proto::SESSION_INTER_OP_THREAD_POOL)
    }

    fn pool_sizes(&self) -> impl Iterator<Item = View<'a>> + use<'a> {
        self.pools().items().map(|pool| pool.get(thread_pool_option_proto::NUM_THREADS))
    }

    fn per_session_threads(&self) -> View<'a> {
        self.config.get(config_proto::USE_PER_SESSION_THREADS)
    }

    fn pool_index(&self) -> View<'a> {
        self.run.get(run_options::INTER_OP_THREAD_POOL)
    }

    /// Listed pools replace the inter-op pool, and take its size only where they have none.
    fn inter_sizes_a_pool(&self) -> bool {
        !self.pools().is_on() || self.pool_sizes().any(|size| size.int() <= 0)
    }

    /// Caller mode: the session has no pool to give its steps to.
    fn in_caller_mode(&self) -> bool {
        self.inter().int() < 0
            && self.is_local()
            && !self.pools().is_on()
            && !self.per_session_threads().is_on()
    }

    /// The setting that makes a step run on the thread that calls it, if one does.
    pub(super) fn step_on_caller(&self) -> Option<View<'a>> {
        if self.in_caller_mode() {
            return Some(self.inter());
        }
        Some(self.pool_index()).filter(|index| index.int() == -1)
    }
}
