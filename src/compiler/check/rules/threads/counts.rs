//! Thread counts that are out of range, anywhere or on this machine.

use crate::base::{Severity, words};
use crate::compiler::check::{Findings, Rule, Run, Subject, View};
use crate::language::program::Consumer;
use crate::machine::{Fact, FactValue};

/// Eigen's pools count their waiting threads in 14 bits, and keep the top value for themselves.
const POOL_LIMIT: i64 = 16_383;

pub const NEGATIVE_THREADS: Rule = Rule {
    name: "negative-threads",
    severity: Severity::Error,
    summary: "An intra-op count or a pool's size is below 0",
    why: "Only `inter_op_parallelism_threads` gives a negative number a meaning. Python's `Session` \
          refuses a negative intra-op count, so for a session that is an error. Elsewhere, and in a \
          pool's `num_threads`, TensorFlow 2.22 reads it as 0, which is a warning.",
    bad: "intra_op_parallelism_threads = -1",
    good: "intra_op_parallelism_threads = cpu.count",
    run: Run::Profile(negative_threads),
};

fn negative_threads(subject: &Subject<'_>, findings: &mut Findings) {
    const HELP: &str = "write a number of threads, such as `cpu.count`, or leave it out";
    let intra = subject.as_written().intra();
    if intra.int() < 0 {
        let refused = matches!(subject.context.consumer, Consumer::Session | Consumer::Remote);
        let message = if refused {
            "Python's `Session` refuses a negative intra-op thread count"
        } else {
            "TensorFlow reads a negative intra-op thread count as 0, and uses every CPU"
        };
        findings.flag(intra, "below 0", message).only_warn_if(!refused).help(HELP);
    }
    for size in subject.pool_sizes().filter(|size| size.int() < 0) {
        let message = "TensorFlow gives a pool of negative size the default size";
        findings.flag(size, "below 0", message).only_warn_if(true).help(HELP);
    }
}

pub const TOO_MANY_THREADS: Rule = Rule {
    name: "too-many-threads",
    severity: Severity::Error,
    summary: "A pool is larger than TensorFlow can build",
    why: "TensorFlow starts every thread that it is asked for, and its pools are built for fewer than \
          16,383. Beyond that, creating the session hangs or kills the process.",
    bad: "inter_op_parallelism_threads = 2_000_000_000",
    good: "inter_op_parallelism_threads = 2",
    run: Run::Profile(too_many_threads),
};

fn too_many_threads(subject: &Subject<'_>, findings: &mut Findings) {
    for count in counts(subject).filter(|count| count.int() >= POOL_LIMIT) {
        let message = format!("TensorFlow would hang or crash as it starts {count} threads");
        findings
            .flag(count, &format!("a pool holds at most {}", POOL_LIMIT - 1), message)
            .help("for one thread on each CPU, write `cpu.count`");
    }
}

pub const MORE_THREADS_THAN_CPUS: Rule = Rule {
    name: "more-threads-than-cpus",
    severity: Severity::Warning,
    summary: "A pool has more threads than the process has CPUs",
    why: "TensorFlow never lowers a thread count to fit the machine. The extra threads take turns on \
          the same CPUs, and under a container's quota they get the whole process throttled. Two \
          inter-op threads are accepted anywhere. Allow the rule for a graph whose ops mostly wait.",
    bad: "intra_op_parallelism_threads = 64",
    good: "intra_op_parallelism_threads = min(64, cpu.count)",
    run: Run::Profile(more_threads_than_cpus),
};

fn more_threads_than_cpus(subject: &Subject<'_>, findings: &mut Findings) {
    let machine = subject.context.machine;
    for (position, count) in counts(subject).enumerate() {
        let always_fine = if position == 0 { 1 } else { 2 };
        if count.int() > always_fine
            && let Some(FactValue::Count(cpus)) = machine.fact(Fact::CpuCount)
            && count.int() as u64 > cpus
        {
            let cpus = words::count(cpus as usize, "CPU");
            let message = format!("TensorFlow would start {count} threads to share {cpus}");
            findings
                .flag(count, &format!("a process on {} has {cpus}", machine.title()), message)
                .help(format!("let the machine set the bound: `min({count}, cpu.count)`"));
        }
    }
}

/// The counts that size a pool, with the intra-op count first.
fn counts<'a>(subject: &Subject<'a>) -> impl Iterator<Item = View<'a>> + use<'a> {
    let inter = subject.inter_sizes_a_pool().then(|| subject.inter());
    [subject.intra()].into_iter().chain(inter).chain(subject.pool_sizes())
}
