//! Settings that TensorFlow accepts and does not act on. Each case is a row of a table.

mod idle;
mod prerequisites;

use super::{Scope, Topic};
use crate::base::Severity;
use crate::compiler::check::consumer::{Ignored, keras};
use crate::compiler::check::subject::RUN;
use crate::compiler::check::{Findings, Route, Rule, Run, Subject, consumer};
use crate::language::program::Consumer;

pub const TOPIC: Topic = Topic {
    title: "Settings with no effect",
    scope: Scope::Always,
    rules: &[
        IGNORED_BY_CONSUMER,
        idle::NO_EFFECT,
        idle::DEPENDS_ON_CALLER,
        prerequisites::NEEDS_ANOTHER_SETTING,
    ],
};

pub const IGNORED_BY_CONSUMER: Rule = Rule {
    name: "ignored-by-consumer",
    severity: Severity::Warning,
    summary: "The profile's `consumer` does not read the field",
    why: "Each kind of program accepts some fields and then ignores them. A local session, for \
          one, ignores what is meant for clusters, and TF Serving ignores `run`. Remove the field, \
          or name the right `consumer`. No other rule checks a field that the consumer ignores.",
    bad: "cluster_def.job = [{ name = \"worker\", tasks.0 = \"localhost:2222\" }]",
    good: "consumer = \"remote\"\ncluster_def.job = [{ name = \"worker\", tasks.0 = \"localhost:2222\" }]",
    run: Run::Profile(ignored_by_consumer),
};

fn ignored_by_consumer(subject: &Subject<'_>, findings: &mut Findings) {
    // `apply` names them in a warning of its own.
    if *subject.context.delivery.route == Route::Applied {
        return;
    }
    if subject.context.consumer == Consumer::Keras
        && let Some(list) = keras::reordered_gpus(subject)
    {
        findings
            .flag(list, "is not in CUDA's order", "`tfsession.apply` cannot reorder GPUs")
            .help("end the selector with `.sort(index)`, or run under `tfsession exec`, whose mask keeps the order");
    }
    if subject.is_obeyed_whole() {
        return;
    }
    for Ignored { path, value, help } in consumer::ignored(subject) {
        let consumer = consumer::title(subject.context.consumer);
        if path == [RUN] {
            for (_, value) in value.entries().filter(|(_, value)| value.is_used()) {
                let message =
                    format!("{consumer} takes no `RunOptions`, so `run.{}` is lost", value.name());
                findings.flag(value, "has no effect", message).help(help);
            }
        } else {
            findings
                .flag(value, "has no effect", format!("{consumer} ignores `{}`", value.name()))
                .help(help);
        }
    }
}
