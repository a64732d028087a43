//! Memory limits, written as a fraction or as virtual devices.

use std::borrow::Cow;

use super::Options;
use crate::base::Severity;
use crate::compiler::check::{Findings, Rule, Run, Subject, View};
use crate::machine::{Attribute, Gpu};
use crate::tensorflow::schema::field::gpu_options::ALLOW_GROWTH;
use crate::tensorflow::schema::field::gpu_options_experimental_virtual_devices::MEMORY_LIMIT_MB;

/// A smaller share comes to less than 1 MiB even of a GPU with 1 TiB.
const LEAST_FRACTION: f64 = 1.0 / (1 << 20) as f64;

/// The CUDA context took 530 MiB on an H100. Smaller GPUs need less, so only half is insisted on.
const CONTEXT_MIB: f64 = 256.0;

pub const INVALID_MEMORY_FRACTION: Rule = Rule {
    name: "invalid-memory-fraction",
    severity: Severity::Error,
    summary: "The memory fraction is not a usable share",
    why: "TensorFlow does not check the fraction. With a negative one it takes most of the GPU, \
          and with a tiny one the first step runs out of memory. A fraction above 1 turns on \
          unified memory, but is usually a percentage written without `%`. So the rule accepts it \
          only with `use_unified_memory`.",
    bad: "gpu_options.per_process_gpu_memory_fraction = 40",
    good: "devices = 1\ngpu_options.per_process_gpu_memory_fraction = 40%",
    run: Run::Profile(invalid_memory_fraction),
};

fn invalid_memory_fraction(subject: &Subject<'_>, findings: &mut Findings) {
    for options in Options::both(subject) {
        let fraction = options.fraction();
        let share = fraction.number();
        let mut help = Cow::from("write a share above 0 and below 1, such as `40%`");
        let effect = if !share.is_finite() || share < 0.0 {
            "fail to allocate it, and then take most of the GPU"
        } else if share > 0.0 && share < LEAST_FRACTION {
            "run out of memory in the first step"
        } else if share > 1.0 && !options.unified_memory().is_on() {
            if (2.0..100.0).contains(&share) {
                help = format!("for a percentage, write `{share}%`").into();
            }
            help.to_mut().push_str(
                "; to go beyond the GPU's memory, set `experimental.use_unified_memory` beside it",
            );
            "spill into the host's memory"
        } else {
            continue;
        };
        let message = format!("with a memory fraction of {fraction}, TensorFlow would {effect}");
        findings.flag(fraction, "not a usable share", message).help(help);
    }
}

pub const INVALID_MEMORY_LIMIT: Rule = Rule {
    name: "invalid-memory-limit",
    severity: Severity::Error,
    summary: "A virtual device has less than 1 MiB",
    why: "`memory_limit_mb` is rounded down to whole MiB. With 0, the first step runs out of memory. With \
          a negative limit, TensorFlow takes most of the GPU.",
    bad: "devices = 1\ngpu_options.experimental.virtual_devices = [{ memory_limit_mb = [0.5] }]",
    good: "devices = 1\ngpu_memory = 50%",
    run: Run::Profile(invalid_memory_limit),
};

fn invalid_memory_limit(subject: &Subject<'_>, findings: &mut Findings) {
    let entries = Options::both(subject).flat_map(|options| options.virtual_devices().items());
    for limit in entries.flat_map(|entry| entry.get(MEMORY_LIMIT_MB).items()) {
        let effect = match limit.number() {
            0.0..1.0 => "run out of memory in the first step",
            1.0..f64::INFINITY => continue,
            _ => "fail to allocate it, and then take most of the GPU",
        };
        findings
            .flag(
                limit,
                "not a usable size",
                format!("with a limit of {limit} MiB, TensorFlow would {effect}"),
            )
            .help(
                "write a size, such as `4GiB`; an entry with no limits takes nearly the whole GPU",
            );
    }
}

pub const LIMIT_ABOVE_GPU_MEMORY: Rule = Rule {
    name: "limit-above-gpu-memory",
    severity: Severity::Error,
    summary: "The limits add up to more than the GPU has",
    why: "TensorFlow accepts the limits, fails to allocate them, and tries smaller sizes until it holds \
          most of the GPU. Only `use_unified_memory` lets them go beyond its memory.",
    bad: "devices = 2\ngpu_options.experimental.virtual_devices = [{ memory_limit_mb = [8GiB, 8GiB] }]",
    good: "devices = 2\ngpu_memory = [45%, 45%]",
    run: Run::Profile(limit_above_gpu_memory),
};

fn limit_above_gpu_memory(subject: &Subject<'_>, findings: &mut Findings) {
    for Limit { gpu, mebibytes, setting } in limits(subject) {
        if mebibytes > gpu.memory.mebibytes() as f64 && mebibytes.is_finite() {
            let message =
                format!("TensorFlow cannot allocate more memory than GPU {} has", gpu.index);
            findings.flag(setting, &format!("comes to {mebibytes}MiB"), message).help(format!(
                "{}; `gpu_memory = 40%` fits any GPU",
                gpu.describe(&[Attribute::Memory])
            ));
        }
    }
}

pub const LIMIT_ABOVE_FREE_MEMORY: Rule = Rule {
    name: "limit-above-free-memory",
    severity: Severity::Warning,
    summary: "The limit does not fit in what is free on the GPU",
    why: "A limit must fit beside other processes and CUDA's own context, which takes about 530 \
          MiB on an H100. Otherwise the allocation fails, and TensorFlow settles for less than was \
          asked. A fraction of 1 never fits, so it is accepted only with `allow_growth`.",
    bad: "devices = 0\ngpu_memory = 8GiB",
    good: "devices = gpus.where(free >= 9GiB).take(1)\ngpu_memory = 8GiB",
    run: Run::Profile(limit_above_free_memory),
};

fn limit_above_free_memory(subject: &Subject<'_>, findings: &mut Findings) {
    let options = Options::of_gpus(subject);
    let grows = options.0.get(ALLOW_GROWTH).is_on();
    if options.fraction().number() == 1.0 && !grows && !options.unified_memory().is_on() {
        findings
            .flag(
                options.fraction(),
                "leaves nothing for CUDA",
                "TensorFlow would fail to allocate a whole GPU, and settle for less",
            )
            .help("leave the fraction out: TensorFlow then takes all that it safely can");
    }
    let context = if grows { 0.0 } else { CONTEXT_MIB };
    for Limit { gpu, mebibytes, setting } in limits(subject) {
        if gpu.free.is_some_and(|free| mebibytes + context > free.mebibytes() as f64) {
            let message = format!(
                "TensorFlow would get less than its limit: too little of GPU {} is free",
                gpu.index
            );
            findings.flag(setting, &format!("comes to {mebibytes}MiB"), message).help(format!(
                "{}; leave room for CUDA with `gpu_memory = free - 1GiB`, or pick a GPU with `gpus.sort(-free)`",
                gpu.describe(&[Attribute::Memory, Attribute::Free])
            ));
        }
    }
}

/// All that a config asks of one GPU.
struct Limit<'a> {
    gpu: &'a Gpu,
    mebibytes: f64,
    setting: View<'a>,
}

/// None with unified memory, which lets a limit exceed the GPU.
fn limits<'a>(subject: &Subject<'a>) -> Vec<Limit<'a>> {
    let options = Options::of_gpus(subject);
    let (fraction, entries) = (options.fraction(), options.virtual_devices());
    let has_fraction =
        fraction.number() > 0.0 && fraction.number() <= 1.0 && options.reserve().int() <= 0;
    if !(has_fraction || entries.is_on()) || options.unified_memory().is_on() {
        return Vec::new();
    }
    let gpus = subject.gpus_in_use().unwrap_or_default().into_iter();
    if !entries.is_on() {
        let share = |gpu: &Gpu| (fraction.number() * gpu.memory.mebibytes() as f64).floor();
        return gpus.map(|gpu| Limit { gpu, mebibytes: share(gpu), setting: fraction }).collect();
    }
    let limits = gpus.zip(entries.items()).map(|(gpu, entry)| {
        let setting = entry.get(MEMORY_LIMIT_MB);
        Limit { gpu, mebibytes: setting.items().map(|limit| limit.number().floor()).sum(), setting }
    });
    limits.filter(|limit| limit.setting.is_on()).collect()
}
