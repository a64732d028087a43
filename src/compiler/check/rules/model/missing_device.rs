use std::collections::BTreeMap;

use super::{must_be_placed, placements, requests};
use crate::base::{Diagnostic, Severity, Span, words};
use crate::compiler::check::{Findings, Rule, Run, Subject, View};
use crate::language::program::Consumer;
use crate::tensorflow::device_name::DeviceName;
use crate::tensorflow::saved_model::placement::Placement;
use crate::tensorflow::schema::field::{config_proto, gpu_options, graph_options, rewriter_config};

pub const RULE: Rule = Rule {
    name: "model-missing-device",
    severity: Severity::Error,
    summary: "The model asks for a device that the session lacks",
    why: "Without soft placement, a model does not load if a node of its graph asks for a device \
          that the session lacks. A node in a function is usually moved to another device anyway, \
          so that is a warning. With `function_optimization` off it is an error too.",
    bad: "# With `check --model`, on a model that has a node on `/device:CPU:1`:\n\
          device_count.CPU = 1",
    good: "# With `check --model`, on a model that has a node on `/device:CPU:1`:\n\
           allow_soft_placement = true",
    run: Run::Profile(run),
};

fn run(subject: &Subject<'_>, findings: &mut Findings) {
    // A remote session has its servers' devices, and Python's eager mode always places softly.
    let is_local = matches!(subject.context.consumer, Consumer::Session | Consumer::Serving);
    if placements(subject).is_empty() || !is_local {
        return;
    }
    let soft = subject.config.get(config_proto::ALLOW_SOFT_PLACEMENT);
    let unhelped = soft.span().unwrap_or(subject.context.profile);
    let mut malformed = Vec::new();
    let mut lacking = BTreeMap::<_, Vec<_>>::new();
    for placement in placements(subject) {
        match DeviceName::full(&placement.device) {
            None if must_be_placed(subject, placement) => malformed.push(placement),
            Some(name) if !soft.is_on() && !has_device(subject, name) => {
                let line = limit_on(subject, name).unwrap_or(unhelped);
                lacking.entry((severity(subject, placement), line)).or_default().push(placement);
            }
            _ => {}
        }
    }
    if !malformed.is_empty() {
        let message =
            format!("the model asks for {}, which is no device name", requests(&malformed));
        let error = findings.error(message).at(subject.context.profile, "no setting can mend this");
        findings.add(error.help("export the model again, with names such as `/device:GPU:0`"));
    }
    for ((severity, line), placements) in lacking {
        let message =
            format!("the model asks for {}, which the session lacks", requests(&placements));
        let mut finding =
            Diagnostic::new(severity, RULE.code(), message).at(line, inventory(subject));
        if let Some(span) = soft.span() {
            finding = finding.at(span, "so no node may move");
        }
        if let Some(span) = inlining_turned_off(subject).and_then(View::span)
            && placements.iter().any(|placement| placement.in_function)
        {
            finding = finding.at(span, "so a function's nodes are not moved either");
        }
        findings.add(finding.help(help(subject, severity, &placements)));
    }
}

fn cpus<'a>(subject: &Subject<'a>) -> View<'a> {
    subject.config.get(config_proto::DEVICE_COUNT).entry("CPU")
}

/// Where the number of GPUs is unknown, it is taken to be enough.
fn has_device(subject: &Subject<'_>, name: DeviceName<'_>) -> bool {
    let Ok(id) = usize::try_from(name.id.unwrap_or(0)) else { return false };
    let as_cpu = || (id as i64) < cpus(subject).int().max(1);
    let as_gpu = || subject.logical_gpus().is_none_or(|count| id < count);
    match name.kind {
        Some("CPU") => as_cpu(),
        Some("GPU") => as_gpu(),
        Some(_) => false,
        None => as_cpu() || as_gpu(),
    }
}

/// The setting that decides how many devices of this type there are.
fn limit_on(subject: &Subject<'_>, name: DeviceName<'_>) -> Option<Span> {
    match name.kind? {
        "CPU" => cpus(subject).span(),
        "GPU" => {
            let options = subject.config.get(config_proto::GPU_OPTIONS);
            let count = subject.config.get(config_proto::DEVICE_COUNT).entry("GPU");
            let limits = [count, options.get(gpu_options::VISIBLE_DEVICE_LIST)];
            subject.filter_hiding_gpus().into_iter().chain(limits).find_map(View::span)
        }
        _ => None,
    }
}

fn severity(subject: &Subject<'_>, placement: &Placement) -> Severity {
    let is_moved = placement.in_function && inlining_turned_off(subject).is_none();
    if must_be_placed(subject, placement) && !is_moved {
        Severity::Error
    } else {
        Severity::Warning
    }
}

/// A function's nodes are placed strictly only where Grappler's default pipeline runs without
/// its function pass. With no Grappler at all, or a list of passes, they are moved.
fn inlining_turned_off<'a>(subject: &Subject<'a>) -> Option<View<'a>> {
    let options =
        subject.config.get(config_proto::GRAPH_OPTIONS).get(graph_options::REWRITE_OPTIONS);
    let toggle = options.get(rewriter_config::FUNCTION_OPTIMIZATION);
    let pipeline_runs = !options.get(rewriter_config::DISABLE_META_OPTIMIZER).is_on()
        && !options.get(rewriter_config::OPTIMIZERS).is_on()
        && options.get(rewriter_config::MIN_GRAPH_NODES).int() <= 0;
    let is_off = matches!(toggle.text(), "OFF" | "EXPERIMENTAL_MLIR" | "EXPERIMENTAL_BOTH");
    (is_off && pipeline_runs).then_some(toggle)
}

fn inventory(subject: &Subject<'_>) -> String {
    let cpus = words::count(cpus(subject).int().max(1) as usize, "CPU device");
    let gpus = subject.logical_gpus().map(|count| words::count(count, "GPU device"));
    let devices = words::list([cpus].into_iter().chain(gpus), "and");
    format!("the session has {devices} on {}", subject.context.machine.title())
}

fn help(subject: &Subject<'_>, severity: Severity, placements: &[&Placement]) -> String {
    let mut lines = vec!["set `allow_soft_placement = true` to let the nodes move".to_owned()];
    let names = || placements.iter().filter_map(|placement| DeviceName::full(&placement.device));
    let needed = |kind| {
        let ids = names().filter(|name| name.kind == Some(kind)).map(|name| name.id.unwrap_or(0));
        ids.filter_map(|id| usize::try_from(id).ok()).max().map(|id| id + 1)
    };
    if let Some(count) = needed("CPU") {
        lines.push(format!("or set `device_count.CPU = {count}`"));
    }
    if let Some(count) = needed("GPU") {
        let machine = subject.context.machine;
        lines.push(if machine.name().is_none() && !machine.may_have_gpus() {
            "or, if the profile is for a machine with GPUs, name that with `--machine`".to_owned()
        } else {
            format!("or give the session {}", words::count(count, "GPU"))
        });
    }
    if severity == Severity::Warning {
        lines.push(if placements.iter().any(|placement| placement.served) {
            "TensorFlow usually moves a function's nodes anyway, but that rests on Grappler".into()
        } else {
            "no signature runs these nodes, so the model can still be served".into()
        });
    }
    lines.join("\n")
}
