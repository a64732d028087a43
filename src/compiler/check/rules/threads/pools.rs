//! How the three ways to get inter-op threads override each other, and which pool a step takes.

use rustc_hash::FxHashMap;

use crate::base::{Severity, words};
use crate::compiler::check::{Findings, Rule, Run, Subject, consumer};
use crate::tensorflow::changes::POOL_INDEX_ALWAYS_CHECKED;
use crate::tensorflow::schema::field::thread_pool_option_proto::{GLOBAL_NAME, NUM_THREADS};

pub const INTER_OP_THREADS_IGNORED: Rule = Rule {
    name: "inter-op-threads-ignored",
    severity: Severity::Warning,
    summary: "Another setting overrides the inter-op count",
    why: "Beside `session_inter_op_thread_pool`, `inter_op_parallelism_threads` only sizes the pools that \
          have no size of their own. A negative count, which runs steps on the calling thread, works \
          only in a local session with no pools and no `use_per_session_threads`.",
    bad: "inter_op_parallelism_threads = 5\nsession_inter_op_thread_pool = [{ num_threads = 3 }]",
    good: "inter_op_parallelism_threads = 5\nsession_inter_op_thread_pool = [{ num_threads = 3 }, {}]",
    run: Run::Profile(inter_op_threads_ignored),
};

fn inter_op_threads_ignored(subject: &Subject<'_>, findings: &mut Findings) {
    let inter = subject.inter();
    if inter.int() > 0 && !subject.inter_sizes_a_pool() {
        findings
            .flag(
                inter,
                "sizes no pool",
                "TensorFlow ignores the inter-op count beside these pools",
            )
            .also(subject.pools(), "each has its own size")
            .help("remove it, or leave `num_threads` out of a pool that should take it");
    } else if inter.int() < 0 && !subject.is_local() {
        let consumer = consumer::title(subject.context.consumer);
        findings
            .flag(inter, "read as 0", format!("{consumer} ignores a negative inter-op count"))
            .help("it would use every CPU; for one op at a time, write 1");
    } else if inter.int() < 0 && !subject.in_caller_mode() {
        let cause =
            if subject.pools().is_on() { subject.pools() } else { subject.per_session_threads() };
        let message =
            format!("TensorFlow ignores a negative inter-op count beside `{}`", cause.name());
        findings
            .flag(inter, "read as 0", message)
            .also(cause, "gives the session threads")
            .help("to run a step on the calling thread, write `run.inter_op_thread_pool = -1`");
    }
}

pub const PER_SESSION_THREADS_IGNORED: Rule = Rule {
    name: "per-session-threads-ignored",
    severity: Severity::Warning,
    summary: "Listed pools replace `use_per_session_threads`",
    why: "Where pools are listed, TensorFlow makes those and no other. A listed pool is already the \
          session's own, unless it has a `global_name`.",
    bad: "use_per_session_threads = true\nsession_inter_op_thread_pool = [{ num_threads = 3 }]",
    good: "session_inter_op_thread_pool = [{ num_threads = 3 }]",
    run: Run::Profile(per_session_threads_ignored),
};

fn per_session_threads_ignored(subject: &Subject<'_>, findings: &mut Findings) {
    let flag = subject.per_session_threads();
    if flag.is_on() && subject.pools().is_on() {
        findings
            .flag(
                flag,
                "makes no pool",
                "TensorFlow ignores `use_per_session_threads` beside listed pools",
            )
            .also(subject.pools(), "these are made instead")
            .help("remove it: a pool with no `global_name` is the session's own");
    }
}

pub const POOL_NAME_CLASH: Rule = Rule {
    name: "pool-name-clash",
    severity: Severity::Error,
    summary: "One `global_name` has two sizes",
    why: "Pools with one `global_name` are one pool, and must give the same `num_threads` as written. \
          Otherwise a SavedModel fails to load, and a plain session silently runs the later pool's \
          steps on the calling thread. The same holds between the sessions of one process.",
    bad: "session_inter_op_thread_pool = [\n  { global_name = \"load\", num_threads = 2 },\n  { global_name = \"load\", num_threads = 4 },\n]",
    good: "session_inter_op_thread_pool = [\n  { global_name = \"load\", num_threads = 2 },\n  { global_name = \"serve\", num_threads = 4 },\n]",
    run: Run::Profile(pool_name_clash),
};

fn pool_name_clash(subject: &Subject<'_>, findings: &mut Findings) {
    let mut named = FxHashMap::default();
    for pool in subject.pools().items() {
        let (name, size) = (pool.get(GLOBAL_NAME), pool.get(NUM_THREADS).int());
        if !name.is_on() {
            continue;
        }
        let (first, first_size) = *named.entry(name.text()).or_insert((name, size));
        if size != first_size {
            let message = format!(
                "TensorFlow cannot give the pool {name} two sizes, and would load no SavedModel"
            );
            findings
                .flag(name, &format!("has `num_threads = {size}` here"), message)
                .also(first, &format!("and {first_size} here"))
                .help("give both the same `num_threads`, or give each its own name");
        }
    }
}

pub const NO_SUCH_POOL: Rule = Rule {
    name: "no-such-pool",
    severity: Severity::Error,
    summary: "A step asks for a pool that the session lacks",
    why: "`run.inter_op_thread_pool` counts the listed pools from 0, and -1 is the calling thread. \
          Any other number fails every step. If the session's inter-op count is negative, newer \
          releases ignore the number, so there it is a warning.",
    bad: "session_inter_op_thread_pool = [{ num_threads = 4 }]\nrun.inter_op_thread_pool = 1",
    good: "session_inter_op_thread_pool = [{ num_threads = 4 }, { num_threads = 1 }]\nrun.inter_op_thread_pool = 1",
    run: Run::Profile(no_such_pool),
};

fn no_such_pool(subject: &Subject<'_>, findings: &mut Findings) {
    let index = subject.pool_index();
    if !index.is_on() {
        return;
    }
    let pools = subject.pools().items().len().max(1);
    if (-1..pools as i64).contains(&index.int()) {
        return;
    }
    if subject.in_caller_mode() {
        let finding = if subject.may_be_in(POOL_INDEX_ALWAYS_CHECKED) {
            let deed = format!("would fail every step: there is no pool {index}");
            findings.flag_in(POOL_INDEX_ALWAYS_CHECKED, index, "picks no pool", &deed)
        } else {
            let message = "TensorFlow ignores the pool index in a session with no pools";
            findings.flag(index, "has no effect", message).only_warn_if(true)
        };
        finding
            .also(subject.inter(), "runs every step on the calling thread")
            .help("remove it, or list the pools in `session_inter_op_thread_pool`");
    } else {
        findings
            .flag(index, &format!("the session has {}", words::count(pools, "pool")), format!("TensorFlow would fail every step: there is no pool {index}"))
            .also(subject.pools(), "counted from 0")
            .help(format!(
                "write a number from -1, the calling thread, to {}, or list more pools in `session_inter_op_thread_pool`",
                pools - 1
            ));
    }
}
