//! How `virtual_devices` must agree with itself and with the GPUs in use.

use super::Options;
use crate::base::{Severity, words};
use crate::compiler::check::gpus::ordinals;
use crate::compiler::check::{Findings, Rule, Run, Subject};
use crate::tensorflow::schema::field::gpu_options_experimental::NUM_VIRTUAL_DEVICES_PER_GPU;
use crate::tensorflow::schema::field::gpu_options_experimental_virtual_devices::{
    DEVICE_ORDINAL, MEMORY_LIMIT_MB, PRIORITY,
};

pub const FRACTION_WITH_VIRTUAL_DEVICES: Rule = Rule {
    name: "fraction-with-virtual-devices",
    severity: Severity::Error,
    summary: "Memory is limited both by a fraction and by sizes",
    why: "TensorFlow refuses a memory fraction beside `virtual_devices`, which `gpu_memory` writes too.",
    bad: "devices = 1\ngpu_memory = 8GiB\ngpu_options.per_process_gpu_memory_fraction = 50%",
    good: "devices = 1\ngpu_memory = min(8GiB, memory / 2)",
    run: Run::Profile(fraction_with_virtual_devices),
};

fn fraction_with_virtual_devices(subject: &Subject<'_>, findings: &mut Findings) {
    for options in Options::both(subject) {
        if options.fraction().number() > 0.0 && options.virtual_devices().is_on() {
            findings
                .flag(
                    options.fraction(),
                    "one limit",
                    "TensorFlow would refuse a memory fraction beside virtual devices",
                )
                .also(options.virtual_devices(), "another")
                .help("keep one of the two; `unset` removes an inherited one");
        }
    }
}

pub const VIRTUAL_DEVICE_COUNT: Rule = Rule {
    name: "virtual-device-count",
    severity: Severity::Error,
    summary: "`virtual_devices` does not have one entry for each GPU",
    why: "Each entry describes one visible GPU, and its `memory_limit_mb` lists the parts of that GPU. \
          With more or fewer entries than GPUs, or more than `device_count.GPU`, the session fails.",
    bad: "devices = 1\ngpu_options.experimental.virtual_devices = [\n  { memory_limit_mb = [4GiB] },\n  { memory_limit_mb = [4GiB] },\n]",
    good: "devices = 1\ngpu_memory = [4GiB, 4GiB]",
    run: Run::Profile(virtual_device_count),
};

fn virtual_device_count(subject: &Subject<'_>, findings: &mut Findings) {
    for options in Options::both(subject).filter(|options| options.virtual_devices().is_on()) {
        let entries = options.virtual_devices();
        let count = entries.items().len();
        let Ok(listed) = ordinals(options.list().text()) else { continue };
        let (gpus, cause) = if !listed.is_empty() && listed.len() != count {
            (listed.len(), options.list())
        } else if options.is_pluggable() || fell_back_for_want_of_gpus(subject) {
            continue;
        } else if let Some(bound) = subject.gpu_bound().filter(|&bound| bound < count) {
            (bound, subject.device_count("GPU"))
        } else {
            // TensorFlow compares before `device_count.GPU` cuts the list short.
            match subject.visible_gpus().map_or(0, |gpus| gpus.len()) {
                gpus if gpus == 0 || gpus == count => continue,
                gpus => (gpus, options.list()),
            }
        };
        let gpus = words::count(gpus, "GPU");
        findings
            .flag(
                entries,
                &format!("describes {}", words::count(count, "GPU")),
                format!("TensorFlow would fail to start: it has {gpus} to split"),
            )
            .also(cause, &format!("gives it {gpus}"))
            .help(
                "write one entry for each visible GPU, or let `devices` and \
                 `gpu_memory` write them",
            );
    }
}

/// Then the GPU count of 0 is written only where TensorFlow reads no GPU option.
fn fell_back_for_want_of_gpus(subject: &Subject<'_>) -> bool {
    subject.evaluated.devices.as_ref().is_some_and(|devices| devices.instead_of.is_some())
        && subject.context.machine.gpus().is_ok_and(<[_]>::is_empty)
}

pub const VIRTUAL_DEVICE_LENGTHS: Rule = Rule {
    name: "virtual-device-lengths",
    severity: Severity::Error,
    summary: "`priority` or `device_ordinal` does not match the limits",
    why: "`priority` and `device_ordinal` each need one number for each `memory_limit_mb`. Give \
          them in every entry or in none. Otherwise the session fails.",
    bad: "devices = 1\ngpu_options.experimental.virtual_devices = [{ memory_limit_mb = [4GiB, 4GiB], priority = [-1] }]",
    good: "devices = 1\ngpu_options.experimental.virtual_devices = [{ memory_limit_mb = [4GiB, 4GiB], priority = [-1, 0] }]",
    run: Run::Profile(virtual_device_lengths),
};

fn virtual_device_lengths(subject: &Subject<'_>, findings: &mut Findings) {
    for entries in Options::both(subject).map(Options::virtual_devices) {
        for field in [PRIORITY, DEVICE_ORDINAL] {
            let mut lists = entries.items().map(|entry| entry.get(field));
            let Some(given) = lists.find(|list| list.is_on()) else { continue };
            for entry in entries.items() {
                let (list, limits) = (entry.get(field), entry.get(MEMORY_LIMIT_MB));
                let (numbers, wanted) = (list.items().len(), limits.items().len());
                if numbers == 0 {
                    findings
                        .flag(
                            entry,
                            "has none",
                            format!(
                                "TensorFlow would refuse `{}` for only some of the GPUs",
                                field.name
                            ),
                        )
                        .also(given, "given here")
                        .help("give it in every entry, or in none");
                } else if numbers != wanted {
                    let message = format!(
                        "TensorFlow would refuse a `{}` that does not match the limits",
                        field.name
                    );
                    findings
                        .flag(list, &format!("has {}", words::count(numbers, "number")), message)
                        .also(limits, &format!("has {wanted}"))
                        .help("give one number for each `memory_limit_mb`");
                }
            }
        }
    }
}

pub const PRIORITY_OUT_OF_RANGE: Rule = Rule {
    name: "priority-out-of-range",
    severity: Severity::Error,
    summary: "A virtual device's `priority` is not one that CUDA has",
    why: "CUDA's stream priorities run down from 0, and lower is more urgent. One outside the GPU's range \
          fails the session. The range ends at -5 on an H100; it depends on the GPU, so a lower number \
          is a warning.",
    bad: "devices = 1\ngpu_options.experimental.virtual_devices = [{ memory_limit_mb = [4GiB], priority = [1] }]",
    good: "devices = 1\ngpu_options.experimental.virtual_devices = [{ memory_limit_mb = [4GiB], priority = [-1] }]",
    run: Run::Profile(priority_out_of_range),
};

fn priority_out_of_range(subject: &Subject<'_>, findings: &mut Findings) {
    let entries = Options::of_gpus(subject).virtual_devices().items();
    for priority in entries.flat_map(|entry| entry.get(PRIORITY).items()) {
        if !(-5..=0).contains(&priority.int()) {
            findings
                .flag(
                    priority,
                    "out of range",
                    format!(
                        "TensorFlow would fail to start on a GPU that has no priority {priority}"
                    ),
                )
                .only_warn_if(priority.int() < 0)
                .help("write 0 for the least urgent, or -1 for more; an H100 goes down to -5");
        }
    }
}

pub const GPU_SPLIT_IGNORED: Rule = Rule {
    name: "gpu-split-ignored",
    severity: Severity::Warning,
    summary: "`num_virtual_devices_per_gpu` splits nothing",
    why: "TensorFlow ignores the number where it is negative, and beside `virtual_devices` or `gpu_memory`.",
    bad: "devices = 1\ngpu_memory = 8GiB\ngpu_options.experimental.num_virtual_devices_per_gpu = 2",
    good: "devices = 1\ngpu_memory = [4GiB, 4GiB]",
    run: Run::Profile(gpu_split_ignored),
};

fn gpu_split_ignored(subject: &Subject<'_>, findings: &mut Findings) {
    const MESSAGE: &str = "TensorFlow would ignore `num_virtual_devices_per_gpu`";
    for options in Options::both(subject) {
        let parts = options.experimental(NUM_VIRTUAL_DEVICES_PER_GPU);
        if parts.int() < 0 {
            findings
                .flag(parts, "below 0", MESSAGE)
                .help("write how many devices to make of each GPU");
        } else if parts.is_on() && options.virtual_devices().is_on() {
            findings
                .flag(parts, "has no effect", MESSAGE)
                .also(options.virtual_devices(), "decides the split")
                .help("remove it, and list the parts: `gpu_memory = [4GiB, 4GiB]`");
        }
    }
}
