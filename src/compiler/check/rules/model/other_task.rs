use super::{must_be_placed, placements, requests};
use crate::base::{Diagnostic, Severity};
use crate::compiler::check::{Findings, Rule, Run, Subject, View};
use crate::language::program::Consumer;
use crate::tensorflow::device_name::DeviceName;
use crate::tensorflow::message::Key;
use crate::tensorflow::saved_model::placement::Placement;
use crate::tensorflow::schema::field::{cluster_def, config_proto, job_def};

pub const RULE: Rule = Rule {
    name: "model-other-task",
    severity: Severity::Error,
    summary: "The model asks for a job or task that the session lacks",
    why: "A local session is always `/job:localhost/replica:0/task:0`, and soft placement never \
          moves a node to another job or task. A graph that asks for one does not load; a function \
          that does loads, and fails when it is called.",
    bad: "# With `check --model`, on a model that has a node on `/job:worker`:\n\
          allow_soft_placement = true",
    good: "# With `check --model`, on a model that has a node on `/job:worker`:\n\
           consumer = \"remote\"",
    run: Run::Profile(run),
};

const LOCAL: DeviceName<'_> =
    DeviceName { job: Some("localhost"), replica: Some(0), task: Some(0), kind: None, id: None };

fn run(subject: &Subject<'_>, findings: &mut Findings) {
    if placements(subject).is_empty() {
        return;
    }
    let cluster = subject.config.get(config_proto::CLUSTER_DEF);
    let consumer = subject.context.consumer;
    let is_present = |name: DeviceName<'_>| match consumer {
        Consumer::Session
        | Consumer::Serving
        | Consumer::Eager
        | Consumer::Triton
        | Consumer::Keras => name.overlaps(&LOCAL),
        Consumer::Remote if cluster.get(cluster_def::JOB).is_on() => is_in(cluster, name),
        // The cluster is the one that the server was started with.
        Consumer::Remote | Consumer::Server => true,
    };
    let absent = placements(subject)
        .iter()
        .filter(|it| DeviceName::full(&it.device).is_some_and(|name| !is_present(name)));
    // An eager context can join a cluster after it is made.
    let (fatal, doubtful): (Vec<_>, Vec<_>) = absent.partition(|it| {
        !matches!(consumer, Consumer::Eager | Consumer::Keras) && must_be_placed(subject, it)
    });
    for (severity, placements) in [(Severity::Error, fatal), (Severity::Warning, doubtful)] {
        if !placements.is_empty() {
            findings.add(report(subject, severity, &placements));
        }
    }
}

fn is_in(cluster: View<'_>, name: DeviceName<'_>) -> bool {
    cluster.get(cluster_def::JOB).items().any(|job| {
        let mut tasks = job.get(job_def::TASKS).entries();
        name.job.is_none_or(|wanted| wanted == job.get(job_def::NAME).text())
            && tasks.any(|(index, _)| name.task.is_none_or(|wanted| *index == Key::Int(wanted)))
    })
}

fn report(subject: &Subject<'_>, severity: Severity, placements: &[&Placement]) -> Diagnostic {
    let message = format!("the model asks for {}, on a task that is absent", requests(placements));
    let mut finding = Diagnostic::new(severity, RULE.code(), message);
    let cluster = subject.config.get(config_proto::CLUSTER_DEF).origin().map(|origin| origin.key);
    let remedy = if subject.context.consumer == Consumer::Remote {
        finding = finding.at(cluster.unwrap_or(subject.context.profile), "has no such task");
        "add the task to `cluster_def`"
    } else {
        if let Some(span) = cluster {
            finding = finding.at(span, "only a remote session uses this");
        }
        finding = finding.at(subject.context.profile, format!("runs as `{LOCAL}` alone"));
        "run it on a cluster, with `consumer = \"remote\"`"
    };
    let soft = subject.config.get(config_proto::ALLOW_SOFT_PLACEMENT);
    if let Some(span) = soft.span().filter(|_| soft.is_on()) {
        finding = finding.at(span, "moves nodes only within their task");
    }
    let mut help = format!("export the model without its devices, or {remedy}");
    if placements.iter().all(|placement| !placement.served) {
        help += match severity {
            Severity::Error => {
                "\nno signature runs these nodes, so a local session can skip them with \
                 `graph_options.place_pruned_graph = true`, which also turns Grappler off"
            }
            Severity::Warning => {
                "\nno signature runs these nodes, so the model can still be served"
            }
        };
    }
    finding.help(help)
}
