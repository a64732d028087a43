//! The `cluster_def` of a remote session.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::Severity;
use crate::compiler::check::{Findings, Rule, Run, Subject, View};
use crate::tensorflow::device_name::{DeviceName, identifier};
use crate::tensorflow::message::Key;
use crate::tensorflow::schema::field::job_def::{NAME, TASKS};
use crate::tensorflow::schema::field::{cluster_def, config_proto};

pub struct Task<'a> {
    pub job: &'a str,
    pub index: i32,
    /// One `host:port` for each replica, with commas between.
    address: View<'a>,
}

fn jobs<'a>(subject: &Subject<'a>) -> View<'a> {
    subject.config.get(config_proto::CLUSTER_DEF).get(cluster_def::JOB)
}

pub fn tasks<'a>(subject: &Subject<'a>) -> impl Iterator<Item = Task<'a>> + use<'a> {
    jobs(subject).items().flat_map(|job| {
        job.get(TASKS).entries().filter_map(move |(key, address)| match key {
            &Key::Int(index) => Some(Task { job: job.get(NAME).text(), index, address }),
            _ => None,
        })
    })
}

pub const INVALID_JOB: Rule = Rule {
    name: "invalid-job",
    severity: Severity::Error,
    summary: "A job's name is malformed, or taken",
    why: "A job's name goes into device names, so it is a letter, then letters, digits and `_`, and no \
          other job has it. Otherwise the session fails, often with a message about ports or devices.",
    bad: "consumer = \"remote\"\ncluster_def.job = [{ name = \"my-job\", tasks.0 = \"localhost:2222\" }]",
    good: "consumer = \"remote\"\ncluster_def.job = [{ name = \"my_job\", tasks.0 = \"localhost:2222\" }]",
    run: Run::Profile(invalid_job),
};

fn invalid_job(subject: &Subject<'_>, findings: &mut Findings) {
    let mut seen = FxHashMap::default();
    for job in jobs(subject).items() {
        let name = job.get(NAME);
        if identifier(name.text()).is_none() {
            findings
                .flag(
                    if name.is_set() { name } else { job },
                    "needs a valid name",
                    "the session would fail to name this job's devices",
                )
                .help("a job's `name` is a letter, then letters, digits and `_`");
        } else if let Some(first) = seen.insert(name.text(), name) {
            findings
                .flag(name, "again", format!("the master would refuse two jobs named {name}"))
                .also(first, "first here")
                .help("list all of a job's tasks in one entry");
        }
    }
}

pub const INVALID_TASK: Rule = Rule {
    name: "invalid-task",
    severity: Severity::Error,
    summary: "A task's index is negative, or its address is not `host:port`",
    why: "Tasks count from 0. An address is a host and a numeric port, with no `grpc://`; several, with \
          commas between, are replicas. Anything else fails the session. A port above 65535 passes \
          TensorFlow's check, so it is a warning.",
    bad: "consumer = \"remote\"\ncluster_def.job = [{ name = \"worker\", tasks.0 = \"grpc://localhost:2222\" }]",
    good: "consumer = \"remote\"\ncluster_def.job = [{ name = \"worker\", tasks.0 = \"localhost:2222\" }]",
    run: Run::Profile(invalid_task),
};

fn invalid_task(subject: &Subject<'_>, findings: &mut Findings) {
    let port = |address: &str| {
        let (host, port) = address.rsplit_once(':')?;
        port.trim_ascii().parse::<u32>().ok().filter(|_| !host.contains('/'))
    };
    for Task { index, address, .. } in tasks(subject) {
        let mut ports =
            address.text().split(',').filter(|replica| !replica.starts_with("/bns/")).map(port);
        if index < 0 {
            findings
                .flag(
                    address,
                    "its index is below 0",
                    format!("the session would fail: no device name can hold task {index}"),
                )
                .help("number the tasks from 0");
        } else if ports.clone().any(|port| port.is_none()) {
            findings
                .flag(
                    address,
                    "not `host:port`",
                    format!("the master would refuse the address {address}"),
                )
                .help("write a host and a port number, with no scheme: `\"localhost:2222\"`");
        } else if ports.any(|port| port > Some(u16::MAX.into())) {
            findings
                .flag(
                    address,
                    "no such port",
                    "the session would hang: nothing can listen on a port above 65535",
                )
                .only_warn_if(true)
                .help("write the port that the task's server listens on");
        }
    }
}

pub const NO_PLACE_FOR_TARGET: Rule = Rule {
    name: "no-place-for-target",
    severity: Severity::Error,
    summary: "The session's target cannot be in the cluster exactly once",
    why: "The master finds itself in `cluster_def` by the session's target, and fails unless \
          exactly one task has that address. It is an error if there are no tasks, or if every \
          address is repeated. If only some are, it is a warning, since the config does not say \
          which is the target.",
    bad: "consumer = \"remote\"\ncluster_def.job = [{ name = \"worker\", tasks = { 0 = \"localhost:2222\", 1 = \"localhost:2222\" } }]",
    good: "consumer = \"remote\"\ncluster_def.job = [{ name = \"worker\", tasks = { 0 = \"localhost:2222\", 1 = \"localhost:2223\" } }]",
    run: Run::Profile(no_place_for_target),
};

fn no_place_for_target(subject: &Subject<'_>, findings: &mut Findings) {
    if !jobs(subject).is_on() {
        return;
    }
    let mut holders: FxHashMap<&str, Vec<View<'_>>> = FxHashMap::default();
    tasks(subject)
        .for_each(|task| holders.entry(task.address.text()).or_default().push(task.address));
    if holders.is_empty() {
        findings
            .flag(jobs(subject), "has no tasks", "the master would not find itself in this cluster")
            .help("add a task with the address of the session's target");
    }
    let has_place = holders.values().any(|holders| holders.len() == 1);
    for holders in holders.values() {
        if let [first, second, ..] = holders[..] {
            findings
                .flag(
                    second,
                    "again",
                    format!("the session would fail with {second} as its target"),
                )
                .also(first, "first here")
                .only_warn_if(has_place)
                .help("give each task its own address");
        }
    }
}

pub const FILTERS_EXCLUDE_MASTER: Rule = Rule {
    name: "filters-exclude-master",
    severity: Severity::Error,
    summary: "Beside `cluster_def`, the filters leave out the master's CPU",
    why: "With a `cluster_def`, the master aborts unless the filters keep its own `CPU:0`. It is \
          an error if they keep no task's `CPU:0`. It is a warning if they leave out the first \
          task, which is usually the master.",
    bad: "consumer = \"remote\"\ncluster_def.job = [{ name = \"worker\", tasks.0 = \"localhost:2222\" }]\ndevice_filters = [\"/device:GPU:*\"]",
    good: "consumer = \"remote\"\ncluster_def.job = [{ name = \"worker\", tasks.0 = \"localhost:2222\" }]\ndevice_filters = [\"/device:GPU:*\", \"/job:worker/task:0/device:CPU:0\"]",
    run: Run::Profile(filters_exclude_master),
};

fn filters_exclude_master(subject: &Subject<'_>, findings: &mut Findings) {
    let filters = subject.config.get(config_proto::DEVICE_FILTERS);
    let Some(first) = tasks(subject).next().filter(|_| filters.is_on()) else { return };
    let Some(names) =
        filters.items().map(|filter| DeviceName::full(filter.text())).collect::<Option<Vec<_>>>()
    else {
        return;
    };
    let cpu =
        DeviceName { replica: Some(0), kind: Some("CPU"), id: Some(0), job: None, task: None };
    let kept: FxHashSet<_> =
        names.iter().filter(|name| name.overlaps(&cpu)).map(|name| (name.job, name.task)).collect();
    let is_kept = |task: &Task<'_>| {
        let (job, index) = (Some(task.job), Some(task.index));
        [(job, index), (job, None), (None, index), (None, None)]
            .iter()
            .any(|key| kept.contains(key))
    };
    if is_kept(&first) {
        return;
    }
    let keeps_another = tasks(subject).any(|task| is_kept(&task));
    let message = if keeps_another {
        format!("the master would abort if the session's target is {}", first.address)
    } else {
        "the master would abort: the filters keep no task's `CPU:0`".to_owned()
    };
    findings
        .flag(filters, "must keep the master's `CPU:0`", message)
        .also(first.address, "left out")
        .only_warn_if(keeps_another)
        .help(format!(
            "add a filter for the target's task, such as `\"/job:{}/task:{}\"`",
            first.job, first.index
        ));
}
