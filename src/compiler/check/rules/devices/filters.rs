//! `device_filters`. A remote session picks tasks with them; everything else reads only their
//! types.

use crate::base::Severity;
use crate::compiler::check::{Findings, Rule, Run, Subject, consumer};
use crate::language::program::Consumer;
use crate::tensorflow::changes::FILTERS_ARE_PARSED;
use crate::tensorflow::device_name::DeviceName;
use crate::tensorflow::schema::field::config_proto::DEVICE_FILTERS;

pub const INVALID_DEVICE_FILTER: Rule = Rule {
    name: "invalid-device-filter",
    severity: Severity::Error,
    summary: "A filter is not a device name",
    why: "A filter is some or all of `/job:NAME/replica:0/task:0/device:GPU:0`, where `*` may \
          stand for any value. A name is a letter, then letters, digits and `_`. Any other filter \
          fails the session. Older releases ignore it, so there it is a warning. In a remote \
          session it aborts the master, and so does the short form `GPU:0`.",
    bad: "device_filters = [\"device:GPU:*\"]",
    good: "device_filters = [\"/device:GPU:*\"]",
    run: Run::Profile(invalid_device_filter),
};

fn invalid_device_filter(subject: &Subject<'_>, findings: &mut Findings) {
    let is_remote = subject.context.consumer == Consumer::Remote;
    for filter in subject.config.get(DEVICE_FILTERS).items() {
        let text = filter.text();
        if DeviceName::full(text).is_some() || !is_remote && DeviceName::short(text).is_some() {
            continue;
        }
        let is_ignored = !is_remote && !subject.is_in(FILTERS_ARE_PARSED);
        let effect = match (is_remote, is_ignored) {
            (true, _) => "the master would abort on",
            (_, true) => "TensorFlow would ignore",
            _ => "TensorFlow would refuse",
        };
        let bare = text.trim().trim_matches('/');
        let mended = [format!("/{bare}"), format!("/device:{}", bare.to_uppercase())];
        let help = match mended.iter().find_map(|text| DeviceName::full(text)) {
            Some(name) if name != DeviceName::default() => format!("write `\"{name}\"`"),
            _ if text.contains(',') => "make each name an item of the list".to_owned(),
            _ => "write some or all of `/job:NAME/replica:0/task:0/device:GPU:0`; \
                  NAME is a letter, then letters, digits and `_`"
                .to_owned(),
        };
        findings
            .flag(filter, "not a full device name", format!("{effect} the filter {filter}"))
            .only_warn_if(is_ignored)
            .help(help);
    }
}

pub const FILTER_HIDES_GPUS: Rule = Rule {
    name: "filter-hides-gpus",
    severity: Severity::Warning,
    summary: "A filter for another type leaves out every GPU",
    why: "Once any filter names a device type, TensorFlow creates only the CPU and the types that are \
          named. So `/cpu:0` in a list of filters silently takes the GPUs away.",
    bad: "device_filters = [\"/cpu:0\"]",
    good: "device_filters = [\"/cpu:0\", \"/device:GPU:*\"]",
    run: Run::Profile(filter_hides_gpus),
};

fn filter_hides_gpus(subject: &Subject<'_>, findings: &mut Findings) {
    let machine = subject.context.machine;
    if let Some(filter) = subject.filter_hiding_gpus()
        && subject.context.consumer != Consumer::Remote
        && subject.gpu_bound() != Some(0)
        && machine.may_have_gpus()
    {
        let message = format!("TensorFlow would leave out every GPU of {}", machine.title());
        findings
            .flag(filter, "names a type, and no filter names `GPU`", message)
            .help("add `\"/device:GPU:*\"`; or, to run on the CPU, write `devices = \"cpu\"`");
    }
}

pub const FILTER_IGNORED: Rule = Rule {
    name: "filter-ignored",
    severity: Severity::Warning,
    summary: "A filter's job, task or id removes nothing",
    why: "Only a remote session reads the whole of a filter. Every other consumer reads only its \
          device type, so the filter cannot leave out a task or a single device.",
    bad: "device_count.CPU = 2\ndevice_filters = [\"/device:CPU:0\", \"/device:GPU:*\"]",
    good: "device_count.CPU = 1",
    run: Run::Profile(filter_ignored),
};

fn filter_ignored(subject: &Subject<'_>, findings: &mut Findings) {
    let filters = subject.config.get(DEVICE_FILTERS);
    if !filters.is_on() || subject.context.consumer == Consumer::Remote {
        return;
    }
    let consumer = consumer::title(subject.context.consumer);
    let names: Vec<_> = filters
        .items()
        .filter_map(|filter| Some((filter, DeviceName::parse(filter.text())?)))
        .collect();
    let here = DeviceName {
        job: Some("localhost"),
        replica: Some(0),
        task: Some(0),
        kind: None,
        id: None,
    };
    for (filter, _) in names.iter().filter(|(_, name)| {
        let picks_tasks = name.job.is_some() || name.replica.or(name.task).is_some();
        picks_tasks && (subject.context.consumer == Consumer::Server || !name.overlaps(&here))
    }) {
        findings
            .flag(*filter, "removes nothing", format!("{consumer} ignores a filter's job and task"))
            .help("they count only in a client's config, with `consumer = \"remote\"`");
    }
    for (kind, help) in
        [("CPU", "lower `device_count.CPU` instead"), ("GPU", "choose GPUs with `devices` instead")]
    {
        let mut of_kind =
            names.iter().filter(|(_, name)| name.kind.is_none_or(|other| other == kind));
        let Some(mut ids) = of_kind.clone().map(|(_, name)| name.id).collect::<Option<Vec<_>>>()
        else {
            continue;
        };
        let Some(&(filter, _)) = of_kind.next() else { continue };
        let devices = match kind {
            "CPU" => subject.device_count(kind).int().max(1) as usize,
            _ => subject.logical_gpus().unwrap_or(0),
        };
        ids.retain(|&id| usize::try_from(id).is_ok_and(|id| id < devices));
        ids.sort_unstable();
        ids.dedup();
        if ids.len() < devices {
            let message =
                format!("{consumer} ignores a filter's id, and would keep every {kind} device");
            findings.flag(filter, "removes nothing", message).help(help);
        }
    }
}
