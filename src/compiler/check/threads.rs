//! Which thread pools a config gives TensorFlow, and what sizes them.

use std::cell::Cell;

use super::{Output, Subject, View};
use crate::language::program::Consumer;
use crate::machine::Fact;
use crate::tensorflow::schema::Field;
use crate::tensorflow::schema::field::{config_proto, thread_pool_option_proto};
use crate::tensorflow::variables::{self, INTER_OP_THREADS, INTRA_OP_THREADS, Variable};

/// One of the two counts that size pools.
pub struct Sizing {
    pub kind: &'static str,
    pub field: &'static Field,
    /// It stands in for the field where that is 0.
    pub variable: &'static Variable,
    /// An expression that suits most programs.
    pub usual: &'static str,
}

pub static INTRA_OP: Sizing = Sizing {
    kind: "intra-op",
    field: config_proto::INTRA_OP_PARALLELISM_THREADS,
    variable: &INTRA_OP_THREADS,
    usual: "cpu.count",
};

pub static INTER_OP: Sizing = Sizing {
    kind: "inter-op",
    field: config_proto::INTER_OP_PARALLELISM_THREADS,
    variable: &INTER_OP_THREADS,
    usual: "min(2, cpu.count)",
};

impl<'a> Subject<'a> {
    pub(super) fn intra(&self) -> View<'a> {
        self.config.get(INTRA_OP.field)
    }

    pub(super) fn inter(&self) -> View<'a> {
        self.config.get(INTER_OP.field)
    }

    pub(super) fn pools(&self) -> View<'a> {
        self.config.get(config_proto::SESSION_INTER_OP_THREAD_POOL)
    }

    pub(super) fn pool_sizes(&self) -> impl Iterator<Item = View<'a>> + use<'a> {
        self.pools().items().map(|pool| pool.get(thread_pool_option_proto::NUM_THREADS))
    }

    pub(super) fn per_session_threads(&self) -> View<'a> {
        self.config.get(config_proto::USE_PER_SESSION_THREADS)
    }

    /// Listed pools replace the inter-op pool, and take its size only where they have none.
    pub(super) fn inter_sizes_a_pool(&self) -> bool {
        !self.pools().is_on() || self.pool_sizes().any(|size| size.int() <= 0)
    }

    /// Whether the session takes the inter-op pool that the process has for all its sessions.
    pub(super) fn shares_inter_op_pool(&self) -> bool {
        self.is_local() && !self.pools().is_on() && !self.per_session_threads().is_on()
    }

    /// Caller mode: the session has no pool to give its steps to.
    pub(super) fn in_caller_mode(&self) -> bool {
        self.inter().int() < 0 && self.shares_inter_op_pool()
    }

    /// A variable as TensorFlow will see it: from the profile, or else from the machine.
    pub(super) fn seen_variable(&self, variable: &Variable) -> Option<String> {
        let own = self.environment(variable.name).map(str::to_owned);
        let text = own.or_else(|| self.context.machine.variable(variable.name));
        text.filter(|_| self.is_in(variable.releases))
    }

    /// The count that the field or else its variable asks for. It is 0 for the default.
    pub(super) fn threads(&self, sizing: &Sizing) -> i64 {
        match self.config.get(sizing.field).int() {
            0 => self
                .seen_variable(sizing.variable)
                .and_then(|it| variables::whole(&it))
                .unwrap_or(0),
            threads => threads,
        }
    }

    /// The counts that are left to `cpu.visible`, and size a pool in this process.
    pub(super) fn default_pools(&self) -> Vec<&'static Sizing> {
        if self.context.consumer == Consumer::Remote {
            return Vec::new();
        }
        let in_use = [Some(&INTRA_OP), self.inter_sizes_a_pool().then_some(&INTER_OP)];
        in_use.into_iter().flatten().filter(|sizing| self.threads(sizing) == 0).collect()
    }
}

impl Output<'_> {
    /// The key of each count that is left at its default, and what that comes to.
    pub fn default_threads(&self) -> Vec<(&'static str, u64)> {
        let saw_failure = Cell::new(false);
        let pools = Subject::new(&self.checked, self.context, &saw_failure).default_pools();
        let sized = |pool: &Sizing| Some((pool.field.name, self.machine.count(Fact::CpuVisible)?));
        pools.into_iter().filter_map(sized).collect()
    }
}
