//! `device_count`, and the device types that it and the filters may name.

use crate::base::spelling::quoted;
use crate::base::{Severity, words};
use crate::compiler::check::{Findings, Rule, Run, Subject, View};
use crate::tensorflow::device_name::DeviceName;
use crate::tensorflow::message::Key;
use crate::tensorflow::schema::field::{config_proto, config_proto_experimental};

const DEVICE_TYPES: [&str; 6] = ["CPU", "GPU", "TPU", "TPU_SYSTEM", "XLA_CPU", "XLA_GPU"];

/// A CPU device takes about 2.6 KiB in 2.22.1, so more than this take gigabytes before any step.
const MOST_CPU_DEVICES: i64 = 1_000_000;

pub const NO_CPU_DEVICE: Rule = Rule {
    name: "no-cpu-device",
    severity: Severity::Error,
    summary: "`device_count.CPU` is 0 or less",
    why: "TensorFlow cannot start without a CPU device, even where every op runs on a GPU.",
    bad: "device_count.CPU = 0",
    good: "device_count.CPU = 1",
    run: Run::Profile(no_cpu_device),
};

fn no_cpu_device(subject: &Subject<'_>, findings: &mut Findings) {
    let cpus = subject.device_count("CPU");
    if cpus.is_set() && cpus.int() <= 0 {
        findings
            .flag(cpus, "must be at least 1", "TensorFlow would fail to start with no CPU device")
            .help("leave it out: ops go to a GPU first wherever there is one");
    }
}

pub const TOO_MANY_CPU_DEVICES: Rule = Rule {
    name: "too-many-cpu-devices",
    severity: Severity::Error,
    summary: "`device_count.CPU` is above a million",
    why: "The GPU count is only an upper bound, but `device_count.CPU` is not. TensorFlow creates \
          that many devices, at a few KiB each, and aborts when memory runs out.",
    bad: "device_count.CPU = 2_000_000_000",
    good: "device_count.CPU = 1",
    run: Run::Profile(too_many_cpu_devices),
};

fn too_many_cpu_devices(subject: &Subject<'_>, findings: &mut Findings) {
    let cpus = subject.device_count("CPU");
    if cpus.int() > MOST_CPU_DEVICES {
        let message =
            format!("TensorFlow would run out of memory as it creates {cpus} CPU devices");
        findings
            .flag(cpus, "not an upper bound", message)
            .help("leave it out: one CPU device uses every core");
    }
}

pub const CPU_DEVICES_ARE_NOT_CORES: Rule = Rule {
    name: "cpu-devices-are-not-cores",
    severity: Severity::Warning,
    summary: "`device_count.CPU` is used as a core count",
    why: "`device_count.CPU` makes logical devices that all share one thread pool. It neither adds \
          nor limits threads, and an op runs on `CPU:1` only if the graph puts it there. The rule \
          accepts a literal 2. It accepts any count with `use_numa_affinity`, or under `check \
          --model`.",
    bad: "device_count.CPU = 8",
    good: "intra_op_parallelism_threads = 8",
    run: Run::Profile(cpu_devices_are_not_cores),
};

fn cpu_devices_are_not_cores(subject: &Subject<'_>, findings: &mut Findings) {
    let cpus = subject.device_count("CPU");
    let plausible = if cpus.origin().is_some_and(|origin| origin.computed) { 1 } else { 2 };
    if cpus.int() > plausible
        && subject.context.model.is_none()
        && !subject.experimental(config_proto_experimental::USE_NUMA_AFFINITY).is_on()
    {
        let message =
            format!("TensorFlow would make {cpus} CPU devices that share one thread pool");
        findings.flag(cpus, "not a number of cores", message).help(format!(
            "to use {cpus} cores, write `intra_op_parallelism_threads = {cpus}`; \
             if the graph places ops on these devices, allow this rule"
        ));
    }
}

pub const NEGATIVE_GPU_COUNT: Rule = Rule {
    name: "negative-gpu-count",
    severity: Severity::Warning,
    summary: "`device_count.GPU` is below 0",
    why: "`CUDA_VISIBLE_DEVICES=-1` hides every GPU, but a negative `device_count.GPU` does the \
          opposite: TensorFlow uses them all.",
    bad: "device_count.GPU = -1",
    good: "devices = \"cpu\"",
    run: Run::Profile(negative_gpu_count),
};

fn negative_gpu_count(subject: &Subject<'_>, findings: &mut Findings) {
    let gpus = subject.device_count("GPU");
    if gpus.int() < 0 {
        findings
            .flag(gpus, "no bound at all", "TensorFlow reads a negative GPU count as every GPU")
            .help("for none, write `devices = \"cpu\"`; for all, leave it out");
    }
}

pub const UNKNOWN_DEVICE_TYPE: Rule = Rule {
    name: "unknown-device-type",
    severity: Severity::Warning,
    summary: "No device has this type",
    why: "Device types are in capitals. TensorFlow ignores a count for any other spelling, and a filter \
          for one matches nothing. Allow the rule for a type that a plugin provides.",
    bad: "device_count.cpu = 2",
    good: "device_count.CPU = 2",
    run: Run::Profile(unknown_device_type),
};

fn unknown_device_type(subject: &Subject<'_>, findings: &mut Findings) {
    let mut judge = |value: View<'_>, kind: &str, effect: &str| {
        if !DEVICE_TYPES.contains(&kind) {
            let shown = quoted(&words::clipped(kind));
            let message = format!("TensorFlow has no device type {shown}, so {effect}");
            findings.flag(value, "for an unknown type", message).help(
                match DEVICE_TYPES.iter().find(|known| known.eq_ignore_ascii_case(kind)) {
                    Some(meant) => format!("types are in capitals: write `{meant}`"),
                    None => format!(
                        "without a plugin, the types are {}",
                        words::names(DEVICE_TYPES, "and")
                    ),
                },
            );
        }
    };
    for (key, count) in subject.config.get(config_proto::DEVICE_COUNT).entries() {
        if let Key::Text(kind) = key {
            judge(count, kind, "it ignores this count");
        }
    }
    for filter in subject.config.get(config_proto::DEVICE_FILTERS).items() {
        if let Some(kind) = DeviceName::parse(filter.text()).and_then(|name| name.kind) {
            judge(filter, kind, "this filter matches nothing");
        }
    }
}
