//! How many CPUs this process may use, and what its quota does to TensorFlow.

use super::Finding;
use crate::base::{Code, words};
use crate::machine::{Fact, Machine};
use crate::system::hardware::{LiveMachine, Throttling};

const SIZE_THE_POOLS: &str = "size the pools by the quota: `intra_op_parallelism_threads = cpu.count` and \
     `inter_op_parallelism_threads = min(2, cpu.count)`";

pub fn examine(machine: &LiveMachine) -> Vec<Finding> {
    let limits = machine.cpu_limits();
    let cpus = words::count(limits.count(), "CPU");
    let reason = limits.reason(machine.count(Fact::HostCpus));
    let count = Finding::ok(Code::Cpus, format!("this process may use {cpus} ({reason})"));
    let excess = <dyn Machine>::default_pool_excess(machine).map(|(visible, _)| {
        let message = format!("TensorFlow ignores the quota: a default pool has {visible} threads");
        Finding::note(Code::CpuQuota, message, SIZE_THE_POOLS)
    });
    [count].into_iter().chain(excess).chain(machine.throttling().map(throttling)).collect()
}

fn throttling(Throttling { periods, throttled, waited }: Throttling) -> Finding {
    if throttled == 0 {
        return Finding::ok(Code::Throttling, "the quota has not throttled this cgroup so far");
    }
    let share = 100.0 * throttled as f64 / periods.max(throttled) as f64;
    let message = format!(
        "the quota has throttled this cgroup in {throttled} of {periods} periods so far \
         ({share:.1}%), for {:.1} s in all",
        waited.as_secs_f64()
    );
    Finding::note(Code::Throttling, message, format!("raise the quota, or {SIZE_THE_POOLS}"))
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::super::Status;
    use super::*;

    #[test]
    fn throttling_is_a_note_once_it_has_happened() {
        let waited = Duration::from_millis(2500);
        let after = |throttled| throttling(Throttling { periods: 400, throttled, waited });
        assert_eq!([after(0).status, after(50).status], [Status::Ok, Status::Note]);
        assert!(after(50).message.ends_with("50 of 400 periods so far (12.5%), for 2.5 s in all"));
    }
}
