//! The facts about a machine's CPUs and host.

use crate::source::Span;
use crate::units::{Bytes, Dimension};
use crate::value::{Data, Kind, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Fact {
    CpuCount,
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
    pub const COUNT: usize = 11;

    const TABLE: [(Self, &str, Kind, &str); Self::COUNT] = [
        (
            Self::CpuCount,
            "cpu.count",
            Kind::Number,
            "The CPUs that this process may use, after its affinity mask and cgroup quotas.",
        ),
        (Self::CpuCores, "cpu.cores", Kind::Number, "The physical cores among `cpu.count`."),
        (
            Self::CpuSockets,
            "cpu.sockets",
            Kind::Number,
            "The sockets among the CPUs that this process may use.",
        ),
        (
            Self::CpuNumaNodes,
            "cpu.numa_nodes",
            Kind::Number,
            "The NUMA nodes among the CPUs that this process may use.",
        ),
        (Self::CpuArch, "cpu.arch", Kind::Text, "The architecture, such as `x86_64`."),
        (Self::CpuModel, "cpu.model", Kind::Text, "The CPU's model name."),
        (
            Self::CpuFeatures,
            "cpu.features",
            Kind::List(&Kind::Text),
            "The CPU's features in Linux's spelling, such as `avx2`.",
        ),
        (Self::HostName, "host.name", Kind::Text, "The host's name."),
        (Self::HostOs, "host.os", Kind::Text, "`linux`, `macos` or `windows`."),
        (Self::HostCpus, "host.cpus", Kind::Number, "Every online CPU, whatever the limits."),
        (
            Self::HostMemory,
            "host.memory",
            Kind::SIZE,
            "RAM, or the cgroup's limit where that is lower.",
        ),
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

    pub fn kind(self) -> Kind {
        Self::TABLE[self as usize].2
    }

    pub fn description(self) -> &'static str {
        Self::TABLE[self as usize].3
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FactValue {
    Count(u64),
    Size(Bytes),
    Text(String),
    Words(Vec<String>),
}

impl FactValue {
    /// As a value of the expression at `span`.
    pub fn to_data(&self, span: Span) -> Data {
        match self {
            Self::Count(count) => Data::whole(*count),
            Self::Size(size) => Data::Amount(Dimension::Size, size.0.into()),
            Self::Text(text) => Data::text(text),
            Self::Words(words) => Data::list(
                words.iter().map(|word| Value::computed(Data::text(word), span)).collect(),
            ),
        }
    }
}
