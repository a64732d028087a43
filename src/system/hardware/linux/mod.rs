//! CPU and memory facts from `/proc` and `/sys`, for the CPUs that this process may run on.

mod cgroup;
mod cpuinfo;
mod ranks;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use rustix::thread::{CpuSet, sched_getaffinity};

use super::{CpuLimits, Throttling};
use crate::base::Bytes;
use crate::system::processes::kernel_file;

type Cpus = BTreeSet<usize>;

pub struct Host {
    /// The folder that holds `proc` and `sys`.
    root: PathBuf,
    affinity: OnceLock<Cpus>,
    limits: OnceLock<CpuLimits>,
}

impl Default for Host {
    fn default() -> Self {
        Self { root: "/".into(), affinity: OnceLock::new(), limits: OnceLock::new() }
    }
}

impl Host {
    pub fn cpu_limits(&self) -> CpuLimits {
        let read =
            || CpuLimits { affinity: self.visible_cpus(), quota: cgroup::cpu_quota(&self.root) };
        self.limits.get_or_init(read).clone()
    }

    pub fn visible_cpus(&self) -> usize {
        self.affinity().len()
    }

    pub fn throttling(&self) -> Option<Throttling> {
        cgroup::throttling(&self.cpu_limits().quota?)
    }

    /// Counted by lists of siblings, since `core_id` repeats across sockets and Arm clusters.
    /// Where a sandbox shows no topology, each CPU is a core.
    pub fn cores(&self) -> Option<usize> {
        Some(self.distinct("thread_siblings_list").unwrap_or(self.affinity().len()).max(1))
    }

    pub fn sockets(&self) -> Option<usize> {
        Some(self.distinct("physical_package_id").unwrap_or(1).max(1))
    }

    /// A kernel without NUMA lists no nodes, which counts as one.
    pub fn numa_nodes(&self) -> Option<usize> {
        let nodes = fs::read_dir(self.root.join("sys/devices/system/node")).into_iter().flatten();
        let nodes = nodes.flatten().filter_map(|node| cpu_list(&node.path().join("cpulist")));
        Some(nodes.filter(|cpus| !cpus.is_disjoint(self.affinity())).count().max(1))
    }

    pub fn model(&self) -> Option<String> {
        cpuinfo::Processor::first(&self.root)?.model()
    }

    pub fn features(&self) -> Option<Vec<String>> {
        cpuinfo::Processor::first(&self.root)?.features()
    }

    pub fn online_cpus(&self) -> Option<usize> {
        self.online().map(|cpus| cpus.len())
    }

    pub fn memory(&self) -> Option<Bytes> {
        let ram = self.meminfo("MemTotal:")?;
        Some(Bytes(cgroup::memory_limit(&self.root).map_or(ram, |limit| limit.min(ram))))
    }

    pub fn available_memory(&self) -> Option<Bytes> {
        self.meminfo("MemAvailable:").map(Bytes)
    }

    fn meminfo(&self, label: &str) -> Option<u64> {
        let meminfo = read(&self.root.join("proc/meminfo"))?;
        let size = meminfo.lines().find_map(|line| line.strip_prefix(label))?;
        size.strip_suffix("kB")?.trim().parse::<u64>().ok()?.checked_mul(1024)
    }

    fn online(&self) -> Option<Cpus> {
        cpu_list(&self.root.join("sys/devices/system/cpu/online"))
    }

    fn affinity(&self) -> &Cpus {
        self.affinity.get_or_init(|| match sched_getaffinity(None) {
            Ok(mask) => (0..CpuSet::MAX_CPU).filter(|&cpu| mask.is_set(cpu)).collect(),
            // The call fails on a host with room for more CPUs than a `CpuSet` has.
            Err(_) => self.affinity_from_status().unwrap_or_default(),
        })
    }

    fn affinity_from_status(&self) -> Option<Cpus> {
        let status = read(&self.root.join("proc/self/status"))?;
        Some(&allowed_cpus(&status)? & &self.online()?)
    }

    /// How many different values a topology file has among the CPUs in the affinity mask.
    fn distinct(&self, file: &str) -> Option<usize> {
        let path = |cpu| self.root.join(format!("sys/devices/system/cpu/cpu{cpu}/topology/{file}"));
        let values = self.affinity().iter().map(|cpu| read(&path(cpu)));
        Some(values.collect::<Option<BTreeSet<_>>>()?.len())
    }
}

/// A kernel file's text. Paths in it need not be UTF-8, and must not hide the other lines.
fn read(path: &Path) -> Option<String> {
    Some(String::from_utf8_lossy(&kernel_file(path)?).trim().to_owned())
}

/// The affinity mask in a process's `status`.
fn allowed_cpus(status: &str) -> Option<Cpus> {
    parse_cpu_list(status.lines().find_map(|line| line.strip_prefix("Cpus_allowed_list:"))?.trim())
}

fn cpu_list(path: &Path) -> Option<Cpus> {
    parse_cpu_list(&read(path)?)
}

/// Reads `0-3,8`.
fn parse_cpu_list(list: &str) -> Option<Cpus> {
    let mut cpus = Cpus::new();
    for range in list.split_terminator(',') {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        cpus.extend(first.parse::<usize>().ok()?..=last.parse().ok()?);
    }
    Some(cpus)
}
