//! Fields and enum values that the release does not have.

use super::{Scope, Topic};
use crate::base::Severity;
use crate::compiler::check::{Findings, Rule, Run, Subject};
use crate::tensorflow::message::lacking::{self, Cause, Lacking};
use crate::tensorflow::schema::field::config_proto::{EXPERIMENTAL, GRAPH_OPTIONS};
use crate::tensorflow::schema::field::graph_options::REWRITE_OPTIONS;
use crate::tensorflow::schema::field::rewriter_config::CUSTOM_OPTIMIZERS;

pub const TOPIC: Topic = Topic {
    title: "Releases",
    // Only these two tables hold anything that was removed.
    scope: Scope::When(|subject| {
        subject.context.release.is_some()
            || subject
                .as_written()
                .has_any(&[&[EXPERIMENTAL], &[GRAPH_OPTIONS, REWRITE_OPTIONS, CUSTOM_OPTIMIZERS]])
    }),
    rules: &[TOO_NEW, REMOVED],
};

const TOO_NEW: Rule = Rule {
    name: "too-new",
    severity: Severity::Error,
    summary: "The named release lacks the field or value",
    why: "A release silently drops the fields that were added after it, and misreads newer enum values. \
          The file's `tensorflow` key, or `--tensorflow`, names the release that will read the output.",
    bad: "# With `tensorflow = \"2.4\"` at the top of the file:\ngraph_options.optimizer_options.cpu_global_jit = true",
    good: "# With `tensorflow = \"2.7\"` at the top of the file:\ngraph_options.optimizer_options.cpu_global_jit = true",
    run: Run::Profile(too_new),
};

fn too_new(subject: &Subject<'_>, findings: &mut Findings) {
    let Some((release, named_at)) = subject.context.release else { return };
    let and_say_so = if named_at.is_some() { " and say so in `tensorflow`" } else { "" };
    each(subject, |Lacking { name, span, cause }| {
        let Cause::AddedIn(since) = cause else { return };
        let error = findings
            .error(format!("TensorFlow {release} has no `{name}`, and would not obey it"))
            .at(span.or(named_at).unwrap_or(subject.context.profile), format!("first in {since}"))
            .help(format!("remove it, or run TensorFlow {since} or newer{and_say_so}"));
        findings.add(subject.with_release(error));
    });
}

const REMOVED: Rule = Rule {
    name: "removed",
    severity: Severity::Error,
    summary: "The release no longer has the field or value",
    why: "A release silently drops the fields that were removed before it, and misreads such enum values. \
          To write one, name a release that has it.",
    bad: "experimental.coordination_service = \"standalone\"",
    good: "# With `tensorflow = \"2.7\"` at the top of the file:\nexperimental.coordination_service = \"standalone\"",
    run: Run::Profile(removed),
};

fn removed(subject: &Subject<'_>, findings: &mut Findings) {
    each(subject, |Lacking { name, span, cause }| {
        let Cause::Ended(ended) = cause else { return };
        let error = findings
            .error(ended.describe(name))
            .at(span.unwrap_or(subject.context.profile), "no longer exists")
            .help(ended.advice);
        findings.add(subject.with_release(error));
    });
}

fn each(subject: &Subject<'_>, mut visit: impl FnMut(Lacking)) {
    for message in [&subject.evaluated.config, &subject.evaluated.run] {
        lacking::each(message, subject.release(), &mut visit);
    }
}
