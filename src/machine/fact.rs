//! The facts about a machine's CPUs and host.

use crate::base::Bytes;
use crate::base::spelling::quoted;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Fact {
    CpuCount,
    CpuVisible,
    CpuCores,
    CpuSockets,
    CpuNumaNodes,
    CpuArch,
    CpuModel,
    CpuFeatures,
    HostName,
    HostOs,
    HostCpus,
    HostMemory,
}

impl Fact {
    pub const COUNT: usize = 12;

    const TABLE: [(Self, &str, &str); Self::COUNT] = [
        (
            Self::CpuCount,
            "cpu.count",
            "The CPUs that this process may use, after its affinity mask and cgroup quotas.",
        ),
        (
            Self::CpuVisible,
            "cpu.visible",
            "The CPUs in the affinity mask, by which TensorFlow sizes its default pools whatever the quota.",
        ),
        (Self::CpuCores, "cpu.cores", "The physical cores among `cpu.count`."),
        (Self::CpuSockets, "cpu.sockets", "The sockets among the CPUs that this process may use."),
        (
            Self::CpuNumaNodes,
            "cpu.numa_nodes",
            "The NUMA nodes among the CPUs that this process may use.",
        ),
        (Self::CpuArch, "cpu.arch", "The architecture, such as `x86_64`."),
        (Self::CpuModel, "cpu.model", "The CPU's model name."),
        (
            Self::CpuFeatures,
            "cpu.features",
            "The CPU's features in Linux's spelling, such as `avx2`.",
        ),
        (Self::HostName, "host.name", "The host's name."),
        (Self::HostOs, "host.os", "`linux`, `macos` or `windows`."),
        (Self::HostCpus, "host.cpus", "Every online CPU, whatever the limits."),
        (Self::HostMemory, "host.memory", "RAM, or the cgroup's limit where that is lower."),
    ];

    pub fn all() -> impl Iterator<Item = Self> + Clone {
        Self::TABLE.iter().map(|row| row.0)
    }

    /// As a profile writes it.
    pub fn name(self) -> &'static str {
        Self::TABLE[self as usize].1
    }

    /// The part of its name after `cpu.` or `host.`, if it is in that group.
    pub fn name_in(self, group: &str) -> Option<&'static str> {
        self.name().strip_prefix(group)?.strip_prefix('.')
    }

    pub fn description(self) -> &'static str {
        Self::TABLE[self as usize].2
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FactValue {
    Count(u64),
    /// As its shortest digits, so that a utilization of 0.1 equals `10%`.
    Decimal(String),
    Size(Bytes),
    Text(String),
    Words(Vec<String>),
}

/// For people, with memory in MiB.
impl std::fmt::Display for FactValue {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Count(count) => write!(f, "{count}"),
            Self::Decimal(digits) => f.write_str(digits),
            Self::Size(size) => write!(f, "{size}"),
            Self::Text(text) => f.write_str(&quoted(text)),
            Self::Words(words) => write!(f, "{words:?}"),
        }
    }
}
