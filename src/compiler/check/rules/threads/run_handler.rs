//! The run-handler pool, which a step may take in place of the session's.

use crate::base::Severity;
use crate::compiler::check::{Findings, Rule, Run, Subject, View};
use crate::tensorflow::schema::field::run_options_experimental::USE_RUN_HANDLER_POOL;

pub const NEGATIVE_THREADS: Rule = Rule {
    name: "run-handler-negative-threads",
    severity: Severity::Error,
    summary: "A negative count sizes the run-handler pool",
    why: "The run-handler pool takes its size from the intra-op count and the first listed pool, with no \
          check. If either is negative, the first step aborts the process.",
    bad: "session_inter_op_thread_pool = [{ num_threads = -1 }]\nrun.experimental.use_run_handler_pool = true",
    good: "session_inter_op_thread_pool = [{ num_threads = 2 }]\nrun.experimental.use_run_handler_pool = true",
    run: Run::Profile(negative_threads),
};

fn negative_threads(subject: &Subject<'_>, findings: &mut Findings) {
    let flag = subject.run_experimental(USE_RUN_HANDLER_POOL);
    if !flag.is_on() || displaced_by(subject).is_some() {
        return;
    }
    let sizes = [subject.intra()].into_iter().chain(subject.pool_sizes().take(1));
    for size in sizes.filter(|size| size.int() < 0) {
        findings
            .flag(size, "below 0", "TensorFlow would abort as it builds the run-handler pool")
            .also(flag, "takes its size from there")
            .help("write a number of threads, or leave it out");
    }
}

pub const IGNORED: Rule = Rule {
    name: "run-handler-ignored",
    severity: Severity::Warning,
    summary: "The step does not run on the run-handler pool",
    why: "TensorFlow ignores `use_run_handler_pool` if `use_per_session_threads` is on, or if the \
          step runs on any listed pool but the first. If the step runs on the calling thread, the \
          pool is built, but a graph on one device gives it no inter-op work.",
    bad: "use_per_session_threads = true\nrun.experimental.use_run_handler_pool = true",
    good: "run.experimental.use_run_handler_pool = true",
    run: Run::Profile(ignored),
};

fn ignored(subject: &Subject<'_>, findings: &mut Findings) {
    let flag = subject.run_experimental(USE_RUN_HANDLER_POOL);
    if flag.is_on()
        && let Some(cause) = displaced_by(subject).or_else(|| subject.step_on_caller())
    {
        findings
            .flag(flag, "loses", "TensorFlow would not schedule the step on the run-handler pool")
            .also(cause, "decides where it runs")
            .help(format!("remove this, or `{}`", cause.name()));
    }
}

/// The setting that keeps TensorFlow from building the pool at all.
fn displaced_by<'a>(subject: &Subject<'a>) -> Option<View<'a>> {
    let later_pool =
        || Some(subject.pool_index()).filter(|index| index.int() > 0 && subject.pools().is_on());
    Some(subject.per_session_threads()).filter(|flag| flag.is_on()).or_else(later_pool)
}
