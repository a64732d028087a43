//! Grappler's settings that are not about picking passes.

use super::Grappler;
use crate::base::Severity;
use crate::compiler::check::{Findings, Rule, Run, Subject, View};
use crate::tensorflow::schema::field::auto_parallel_options::{ENABLE, NUM_REPLICAS};
use crate::tensorflow::schema::field::rewriter_config::{
    AUTO_PARALLEL, FAIL_ON_OPTIMIZER_ERRORS, META_OPTIMIZER_TIMEOUT_MS,
};

pub const GRAPPLER_DISABLED: Rule = Rule {
    name: "grappler-disabled",
    severity: Severity::Warning,
    summary: "Grappler is off, so the setting does nothing",
    why: "`disable_meta_optimizer` turns Grappler off, and so does `place_pruned_graph`. \
          TensorFlow then ignores the rest of `rewrite_options`, the lists included. The rule \
          accepts settings that only turn something off.",
    bad: "graph_options.rewrite_options.disable_meta_optimizer = true\ngraph_options.rewrite_options.debug_stripper = ON",
    good: "graph_options.rewrite_options.optimizers = [\"debug_stripper\"]",
    run: Run::Profile(grappler_disabled),
};

fn grappler_disabled(subject: &Subject<'_>, findings: &mut Findings) {
    let grappler = Grappler::of(subject);
    if !grappler.disabled().is_on() {
        return;
    }
    let turns_off = |value: View<'_>| {
        value.name().contains("disable_") || matches!(value.text(), "OFF" | "NO_MEM_OPT")
    };
    for (_, value) in
        grappler.options.entries().filter(|&(_, value)| value.is_used() && !turns_off(value))
    {
        findings
            .flag(
                value,
                "has no effect",
                format!("TensorFlow ignores `{}` while Grappler is off", value.name()),
            )
            .also(grappler.disabled(), "turns it off")
            .help("remove one of the two; to run a few passes only, list them in `optimizers`");
    }
}

pub const TOO_FEW_REPLICAS: Rule = Rule {
    name: "too-few-replicas",
    severity: Severity::Error,
    summary: "`auto_parallel` runs with fewer than 2 replicas",
    why: "The pass aborts the process unless `num_replicas` is at least 2, whatever the graph. In a remote \
          session it takes the master down.",
    bad: "graph_options.rewrite_options.auto_parallel.enable = true",
    good: "graph_options.rewrite_options.auto_parallel = { enable = true, num_replicas = 2 }",
    run: Run::Profile(too_few_replicas),
};

fn too_few_replicas(subject: &Subject<'_>, findings: &mut Findings) {
    let Some(grappler) =
        Grappler::configured(subject).filter(|grappler| grappler.runs("autoparallel"))
    else {
        return;
    };
    let options = grappler.options.get(AUTO_PARALLEL);
    let replicas = options.get(NUM_REPLICAS);
    if replicas.int() < 2 {
        let cause = grappler.listing("autoparallel").unwrap_or(options.get(ENABLE));
        findings
            .flag(
                cause,
                "runs the pass",
                format!(
                    "TensorFlow would abort: `auto_parallel.num_replicas` is {}",
                    replicas.int()
                ),
            )
            .also(replicas, "must be at least 2")
            .help("set `num_replicas` to 2 or more, or do not run the pass");
    }
}

pub const GRAPPLER_TIMEOUT_OVERFLOW: Rule = Rule {
    name: "grappler-timeout-overflow",
    severity: Severity::Warning,
    summary: "A huge `meta_optimizer_timeout_ms` expires at once",
    why: "Grappler turns the timeout into microseconds in 64 bits. A number that overflows can put the \
          deadline in the past, and the graph then runs unoptimized.",
    bad: "graph_options.rewrite_options.meta_optimizer_timeout_ms = 9223372036854775807",
    good: "graph_options.rewrite_options.meta_optimizer_timeout_ms = unset",
    run: Run::Profile(grappler_timeout_overflow),
};

fn grappler_timeout_overflow(subject: &Subject<'_>, findings: &mut Findings) {
    let timeout = subject.rewriter(META_OPTIMIZER_TIMEOUT_MS);
    if timeout.int() > i64::MAX / 1000 {
        findings
            .flag(
                timeout,
                "overflows",
                "Grappler's deadline may wrap into the past, so that no pass runs",
            )
            .help("for no limit, leave it out");
    }
}

pub const OPTIMIZER_ERRORS_NEVER_FAIL: Rule = Rule {
    name: "optimizer-errors-never-fail",
    severity: Severity::Warning,
    summary: "`fail_on_optimizer_errors` does not fail the step",
    why: "When a pass fails, TensorFlow logs it, throws away the work of every other pass, and runs the \
          graph unoptimized. Without the setting it skips only the pass that failed.",
    bad: "graph_options.rewrite_options.fail_on_optimizer_errors = true",
    good: "graph_options.rewrite_options.fail_on_optimizer_errors = false",
    run: Run::Profile(optimizer_errors_never_fail),
};

fn optimizer_errors_never_fail(subject: &Subject<'_>, findings: &mut Findings) {
    let strict = subject.rewriter(FAIL_ON_OPTIMIZER_ERRORS);
    if strict.is_on() {
        findings
            .flag(
                strict,
                "never fails a step",
                "after an error in a pass, TensorFlow would run the graph unoptimized",
            )
            .help("remove it, and look for such errors in the log");
    }
}
