//! The tasks that lead collectives and the coordination service.

use super::jobs::tasks;
use crate::base::Severity;
use crate::compiler::check::{Findings, Rule, Run, Subject};
use crate::language::program::Consumer;
use crate::tensorflow::device_name::DeviceName;
use crate::tensorflow::schema::field::config_proto_experimental::{
    COLLECTIVE_GROUP_LEADER, COORDINATION_CONFIG,
};
use crate::tensorflow::schema::field::coordination_service_config::{
    FORCE_DISABLE, SERVICE_LEADER, SERVICE_TYPE,
};

const SPELLING: &str = "write the task's full name: `\"/job:NAME/replica:0/task:0\"`";

pub const INVALID_GROUP_LEADER: Rule = Rule {
    name: "invalid-group-leader",
    severity: Severity::Error,
    summary: "`collective_group_leader` is not a task's full name",
    why: "Each task compares the leader with its own name as text. Unless it is spelled \
          `/job:NAME/replica:R/task:T` and is in the cluster, the server starts, and the first \
          collective across tasks hangs or aborts. In a client's config it is a warning.",
    bad: "consumer = \"server\"\nexperimental.collective_group_leader = \"/job:worker/task:0\"",
    good: "consumer = \"server\"\nexperimental.collective_group_leader = \"/job:worker/replica:0/task:0\"",
    run: Run::Profile(invalid_group_leader),
};

fn invalid_group_leader(subject: &Subject<'_>, findings: &mut Findings) {
    let leader = subject.experimental(COLLECTIVE_GROUP_LEADER);
    if !leader.is_on() {
        return;
    }
    let (label, help) = match task_named(leader.text()) {
        None => ("names no task", SPELLING.to_owned()),
        Some(task) if task.to_string() != leader.text() => {
            ("not spelled in full", format!("write `\"{task}\"`"))
        }
        Some(task) if is_missing(subject, task) => {
            ("not in `cluster_def`", "name one of its tasks".to_owned())
        }
        Some(_) => return,
    };
    findings
        .flag(leader, label, "TensorFlow would hang or abort at the first collective across tasks")
        .only_warn_if(subject.context.consumer == Consumer::Remote)
        .help(help);
}

pub const INVALID_COORDINATION: Rule = Rule {
    name: "invalid-coordination",
    severity: Severity::Error,
    summary: "The coordination service aborts as it starts",
    why: "Any `service_type` turns the service on. When collective ops are then enabled, \
          `force_disable` aborts the process, and so does a `service_leader` that is not in the \
          cluster.",
    bad: "consumer = \"eager\"\nexperimental.coordination_config = { service_type = \"standalone\", force_disable = true }",
    good: "consumer = \"eager\"\nexperimental.coordination_config = { force_disable = true }",
    run: Run::Profile(invalid_coordination),
};

fn invalid_coordination(subject: &Subject<'_>, findings: &mut Findings) {
    const MESSAGE: &str = "TensorFlow would abort as it starts the coordination service";
    let config = subject.experimental(COORDINATION_CONFIG);
    let (service, leader) = (config.get(SERVICE_TYPE), config.get(SERVICE_LEADER));
    if !service.is_on() || subject.context.consumer == Consumer::Remote {
        return;
    }
    if config.get(FORCE_DISABLE).is_on() {
        findings
            .flag(config.get(FORCE_DISABLE), "forbids it", MESSAGE)
            .also(service, "turns it on")
            .help("remove one of the two");
    }
    if leader.is_on() && task_named(leader.text()).is_none_or(|task| is_missing(subject, task)) {
        findings.flag(leader, "names no task of the cluster", MESSAGE).help(SPELLING);
    }
}

/// The task that a name stands for, with every part filled in.
fn task_named(text: &str) -> Option<DeviceName<'_>> {
    let name = DeviceName::full(text).filter(|name| name.job.is_some())?;
    Some(DeviceName {
        replica: name.replica.or(Some(0)),
        task: name.task.or(Some(0)),
        kind: None,
        id: None,
        ..name
    })
}

/// Whether the profile describes a cluster that lacks the task.
fn is_missing(subject: &Subject<'_>, wanted: DeviceName<'_>) -> bool {
    let mut tasks = tasks(&subject.as_written()).peekable();
    tasks.peek().is_some()
        && !tasks.any(|task| (Some(task.job), Some(task.index)) == (wanted.job, wanted.task))
}
