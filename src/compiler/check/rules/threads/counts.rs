//! Thread counts that are out of range, anywhere or on this machine.

use crate::base::{Severity, Span, words};
use crate::compiler::check::{Findings, Rule, Run, Subject, View};
use crate::language::program::Consumer;
use crate::machine::Fact;
use crate::tensorflow::changes::NEGATIVE_SIZE_ABORTS;
use crate::tensorflow::variables::{
    self, INTER_OP_THREADS, INTRA_OP_THREADS, OPENMP_THREADS, Variable,
};

/// Eigen's pools count their waiting threads in 14 bits, and keep the top value for themselves.
const POOL_LIMIT: i64 = 16_383;

pub const NEGATIVE_THREADS: Rule = Rule {
    name: "negative-threads",
    severity: Severity::Error,
    summary: "An intra-op count or a pool's size is below 0",
    why: "Only `inter_op_parallelism_threads` may be negative. Older releases abort on a negative \
          intra-op count or pool size. The newest reads it as 0, so there it is a warning. But \
          Python's `Session` refuses a negative intra-op count, so for a session that stays an \
          error.",
    bad: "intra_op_parallelism_threads = -1",
    good: "intra_op_parallelism_threads = cpu.count",
    run: Run::Profile(negative_threads),
};

fn negative_threads(subject: &Subject<'_>, findings: &mut Findings) {
    const HELP: &str = "write a number of threads, such as `cpu.count`, or leave it out";
    let intra = subject.as_written().intra();
    let is_refused = intra.int() < 0
        && matches!(subject.context.consumer, Consumer::Session | Consumer::Remote)
        && !subject.is_in(NEGATIVE_SIZE_ABORTS);
    if is_refused {
        let message = "Python's `Session` refuses a negative intra-op thread count";
        findings.flag(intra, "below 0", message).help(HELP);
    }
    let intra = (!is_refused).then(|| Count::intra(subject));
    let sizes = intra.into_iter().chain(subject.pool_sizes().map(Count::of_inter_op));
    for size in sizes.filter(|size| size.threads < 0).map(|size| size.place) {
        if subject.may_be_in(NEGATIVE_SIZE_ABORTS) {
            let deed = "would abort as it builds a pool of negative size";
            findings.flag_in(NEGATIVE_SIZE_ABORTS, size, "below 0", deed).help(HELP);
        } else {
            let message = "TensorFlow gives a pool of negative size the default size";
            findings.flag(size, "below 0", message).only_warn_if(true).help(HELP);
        }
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
    for count in counts(subject).filter(|count| count.threads >= POOL_LIMIT) {
        let message = format!("TensorFlow would hang or crash as it starts {}", count.in_words());
        findings
            .flag(count.place, &format!("a pool holds at most {}", POOL_LIMIT - 1), message)
            .help("for one thread on each CPU, write `cpu.count`");
    }
}

pub const MORE_THREADS_THAN_CPUS: Rule = Rule {
    name: "more-threads-than-cpus",
    severity: Severity::Warning,
    summary: "A pool has more threads than the process has CPUs",
    why: "TensorFlow never lowers a thread count to fit the machine. The extra threads take turns on \
          the same CPUs, and under a container's quota they get the whole process throttled. Two \
          inter-op threads are accepted anywhere. The rule reads the variables of `environment` that size \
          a pool too. Allow it for a graph whose ops mostly wait.",
    bad: "intra_op_parallelism_threads = 64",
    good: "intra_op_parallelism_threads = min(64, cpu.count)",
    run: Run::Profile(more_threads_than_cpus),
};

fn more_threads_than_cpus(subject: &Subject<'_>, findings: &mut Findings) {
    let machine = subject.context.machine;
    let openmp = Count::of_variable(subject, &OPENMP_THREADS, 1);
    for count in counts(subject).chain(openmp) {
        if count.threads > count.always_fine
            && let Some(cpus) = machine.count(Fact::CpuCount)
            && count.threads as u64 > cpus
        {
            let cpus = words::count(cpus as usize, "CPU");
            let starter = if Some(count) == openmp { "OpenMP" } else { "TensorFlow" };
            let message = format!("{starter} would start {} to share {cpus}", count.in_words());
            let asked = if count.is_secret { "...".to_owned() } else { count.threads.to_string() };
            findings
                .flag(count.place, &format!("a process on {} has {cpus}", machine.title()), message)
                .help(format!("let the machine set the bound: `min({asked}, cpu.count)`"));
        }
    }
}

/// The size of a pool, from a field or from the profile's `environment`.
#[derive(Clone, Copy, PartialEq)]
struct Count {
    threads: i64,
    place: Option<Span>,
    /// So many suit even one CPU.
    always_fine: i64,
    is_secret: bool,
}

impl Count {
    fn of_inter_op(field: View<'_>) -> Self {
        Self { threads: field.int(), place: field.place(), always_fine: 2, is_secret: false }
    }

    fn of_variable(subject: &Subject<'_>, variable: &Variable, always_fine: i64) -> Option<Self> {
        let written =
            subject.variable(variable.name).filter(|_| subject.is_in(variable.releases))?;
        let threads = variables::whole(&written.text)?;
        Some(Self { threads, place: Some(written.span), always_fine, is_secret: written.is_secret })
    }

    /// The variable counts where the field is 0.
    fn or_variable(self, subject: &Subject<'_>, variable: &Variable) -> Self {
        let standing_in = || Self::of_variable(subject, variable, self.always_fine);
        if self.threads == 0 { standing_in().unwrap_or(self) } else { self }
    }

    fn intra(subject: &Subject<'_>) -> Self {
        Self { always_fine: 1, ..Self::of_inter_op(subject.intra()) }
            .or_variable(subject, &INTRA_OP_THREADS)
    }

    fn in_words(self) -> String {
        if self.is_secret { "too many threads".into() } else { format!("{} threads", self.threads) }
    }
}

/// The counts that size one of TensorFlow's own pools.
fn counts<'a>(subject: &Subject<'a>) -> impl Iterator<Item = Count> + use<'a> {
    let inter = || Count::of_inter_op(subject.inter()).or_variable(subject, &INTER_OP_THREADS);
    let inter = subject.inter_sizes_a_pool().then(inter);
    let listed = subject.pool_sizes().map(Count::of_inter_op);
    [Count::intra(subject)].into_iter().chain(inter).chain(listed)
}
