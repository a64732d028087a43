//! Pools that a profile leaves at their default size.

use crate::base::{Severity, words};
use crate::compiler::check::{Findings, Rule, Run, Subject};

pub const POOL_IGNORES_QUOTA: Rule = Rule {
    name: "default-pool-ignores-quota",
    severity: Severity::Warning,
    summary: "A pool of the default size is far larger than the CPU quota",
    why: "TensorFlow gives each pool a thread for each CPU in the affinity mask, which is `cpu.visible`, \
          and never looks at a container's quota. The threads use the quota up early in each period, and \
          the kernel then stops the whole process until the next. The rule fires where `cpu.visible` is at \
          least 4 and at least twice `cpu.count`, unless a variable sizes the pool.",
    bad: "# With a quota of 3 CPUs on a node of 64:\nintra_op_parallelism_threads = cpu.count",
    good: "# With a quota of 3 CPUs on a node of 64:\nintra_op_parallelism_threads = cpu.count\n\
           inter_op_parallelism_threads = min(2, cpu.count)",
    run: Run::Profile(pool_ignores_quota),
};

fn pool_ignores_quota(subject: &Subject<'_>, findings: &mut Findings) {
    let machine = subject.context.machine;
    let Some((visible, cpus)) = machine.default_pool_excess() else { return };
    let pools = subject.default_pools();
    let Some(first) = pools.first() else { return };
    let kinds = words::list(pools.iter().map(|pool| pool.kind), "and");
    // It is the same whichever pools are left, so that `tune` may size one of them at a time.
    let message = format!(
        "TensorFlow would start {visible} threads in each default pool, under a quota of {} on {}",
        words::count(cpus as usize, "CPU"),
        machine.title()
    );
    let lines = pools.iter().map(|pool| format!("{} = {}", pool.field.name, pool.usual));
    let place = subject.config.get(first.field).place().unwrap_or(subject.context.profile);
    findings
        .flag(place, &format!("leaves {kinds} threads to `cpu.visible`"), message)
        .help(format!("write {}", words::names(lines, "and")));
}
