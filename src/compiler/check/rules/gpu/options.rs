//! The allocator, the memory that is kept back, and copy streams.

use super::Options;
use crate::base::Severity;
use crate::compiler::check::{Findings, Rule, Run, Subject};
use crate::machine::{Attribute, Gpu};
use crate::tensorflow::schema::field::gpu_options::ALLOCATOR_TYPE;
use crate::tensorflow::schema::field::gpu_options_experimental::NUM_DEV_TO_DEV_COPY_STREAMS;
use crate::tensorflow::schema::field::gpu_options_experimental_virtual_devices::MEMORY_LIMIT_MB;

pub const RESERVE_OVERRIDES_FRACTION: Rule = Rule {
    name: "reserve-overrides-fraction",
    severity: Severity::Warning,
    summary: "`gpu_system_memory_size_in_mb` displaces the memory fraction",
    why: "With `gpu_system_memory_size_in_mb`, TensorFlow takes all free memory but that much, whatever \
          the fraction says.",
    bad: "gpu_options.per_process_gpu_memory_fraction = 25%\ngpu_options.experimental.gpu_system_memory_size_in_mb = 1GiB",
    good: "gpu_options.experimental.gpu_system_memory_size_in_mb = 1GiB",
    run: Run::Profile(reserve_overrides_fraction),
};

fn reserve_overrides_fraction(subject: &Subject<'_>, findings: &mut Findings) {
    for options in Options::both(subject) {
        if options.reserve().int() > 0 && options.fraction().number() > 0.0 {
            findings
                .flag(
                    options.fraction(),
                    "has no effect",
                    "TensorFlow would take all free memory but the reserve, not this fraction",
                )
                .also(options.reserve(), "wins")
                .help("keep one of the two");
        }
    }
}

pub const RESERVE_IGNORED: Rule = Rule {
    name: "reserve-ignored",
    severity: Severity::Warning,
    summary: "`gpu_system_memory_size_in_mb` keeps nothing back",
    why: "TensorFlow ignores a reserve that is negative or more than the GPU has free, and then \
          takes nearly all the memory. It also ignores the reserve if every GPU has limits of its \
          own.",
    bad: "gpu_options.experimental.gpu_system_memory_size_in_mb = 4GiB",
    good: "devices = gpus.where(free > 8GiB)\ngpu_options.experimental.gpu_system_memory_size_in_mb = 4GiB",
    run: Run::Profile(reserve_ignored),
};

fn reserve_ignored(subject: &Subject<'_>, findings: &mut Findings) {
    const MESSAGE: &str = "TensorFlow would ignore `gpu_system_memory_size_in_mb`";
    for options in Options::both(subject).filter(|options| options.reserve().is_on()) {
        let (reserve, entries) = (options.reserve(), options.virtual_devices());
        let lacks_room =
            |gpu: &&Gpu| reserve.int() as u64 > gpu.free.unwrap_or(gpu.memory).mebibytes();
        if reserve.int() < 0 {
            findings
                .flag(reserve, "below 0", MESSAGE)
                .help("write the size to keep free, or leave it out");
        } else if entries.is_on() && entries.items().all(|entry| entry.get(MEMORY_LIMIT_MB).is_on())
        {
            findings
                .flag(reserve, "has no effect", MESSAGE)
                .also(entries, "sets the limits")
                .help("keep one of the two");
        } else if !options.is_pluggable()
            && let Some(gpu) = subject.gpus_in_use().into_iter().flatten().find(lacks_room)
        {
            findings.flag(reserve, "more than is free", MESSAGE).help(format!(
                "{}; keep back less, or leave that GPU out",
                gpu.describe(&[Attribute::Free])
            ));
        }
    }
}

pub const NO_UNIFIED_MEMORY: Rule = Rule {
    name: "no-unified-memory",
    severity: Severity::Error,
    summary: "The GPU is too old for unified memory",
    why: "Unified memory needs compute capability 6.0. On an older GPU the session fails.",
    bad: "# With a GPU of compute capability 5.2:\ngpu_options.experimental.use_unified_memory = true",
    good: "# With a GPU of compute capability 5.2:\ngpu_options.experimental.use_unified_memory = gpus.all(compute >= 6.0)",
    run: Run::Profile(no_unified_memory),
};

fn no_unified_memory(subject: &Subject<'_>, findings: &mut Findings) {
    let unified = Options::of_gpus(subject).unified_memory();
    if unified.is_on()
        && let Some(gpu) =
            subject.gpus_in_use().into_iter().flatten().find(|gpu| gpu.compute.major < 6)
    {
        let message =
            format!("TensorFlow would fail to start: GPU {} has no unified memory", gpu.index);
        findings.flag(unified, "needs compute capability 6.0", message).help(format!(
            "{}; leave it out with `devices = gpus.where(compute >= 6.0)`",
            gpu.describe(&[Attribute::Compute])
        ));
    }
}

pub const UNKNOWN_ALLOCATOR: Rule = Rule {
    name: "unknown-allocator",
    severity: Severity::Error,
    summary: "`allocator_type` is not `BFC`",
    why: "`BFC`, in capitals, is the only allocator that this field can name, and it is the default. Any \
          other text fails the session wherever there is a GPU.",
    bad: "gpu_options.allocator_type = \"cuda_malloc_async\"",
    good: "gpu_options.experimental.use_cuda_malloc_async = true",
    run: Run::Profile(unknown_allocator),
};

fn unknown_allocator(subject: &Subject<'_>, findings: &mut Findings) {
    for allocator in Options::both(subject).map(|options| options.0.get(ALLOCATOR_TYPE)) {
        if !matches!(allocator.text(), "" | "BFC") {
            findings
                .flag(allocator, "only `\"BFC\"` exists", format!("TensorFlow would fail to start: it has no allocator {allocator}"))
                .suggest(allocator.text(), ["BFC"], "leave it out; for CUDA's own allocator, set `experimental.use_cuda_malloc_async` in this table");
        }
    }
}

pub const COPY_STREAMS_OUT_OF_RANGE: Rule = Rule {
    name: "copy-streams-out-of-range",
    severity: Severity::Warning,
    summary: "`num_dev_to_dev_copy_streams` is not from 0 to 4",
    why: "TensorFlow logs a number outside 0 to 4, and uses one stream.",
    bad: "gpu_options.experimental.num_dev_to_dev_copy_streams = 8",
    good: "gpu_options.experimental.num_dev_to_dev_copy_streams = 4",
    run: Run::Profile(copy_streams_out_of_range),
};

fn copy_streams_out_of_range(subject: &Subject<'_>, findings: &mut Findings) {
    for streams in
        Options::both(subject).map(|options| options.experimental(NUM_DEV_TO_DEV_COPY_STREAMS))
    {
        if !(0..=4).contains(&streams.int()) {
            findings
                .flag(
                    streams,
                    "out of range",
                    format!("TensorFlow would use 1 copy stream, not {streams}"),
                )
                .help("write a number from 1 to 4");
        }
    }
}
