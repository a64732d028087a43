//! The facts about a machine's CPUs and host.

use crate::units::Bytes;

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
    pub const ALL: [Self; 11] = [
        Self::CpuCount,
        Self::CpuCores,
        Self::CpuSockets,
        Self::CpuNumaNodes,
        Self::CpuArch,
        Self::CpuModel,
        Self::CpuFeatures,
        Self::HostName,
        Self::HostOs,
        Self::HostCpus,
        Self::HostMemory,
    ];

    /// As a profile writes it.
    pub fn name(self) -> &'static str {
        match self {
            Self::CpuCount => "cpu.count",
            Self::CpuCores => "cpu.cores",
            Self::CpuSockets => "cpu.sockets",
            Self::CpuNumaNodes => "cpu.numa_nodes",
            Self::CpuArch => "cpu.arch",
            Self::CpuModel => "cpu.model",
            Self::CpuFeatures => "cpu.features",
            Self::HostName => "host.name",
            Self::HostOs => "host.os",
            Self::HostCpus => "host.cpus",
            Self::HostMemory => "host.memory",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FactValue {
    Count(u64),
    Size(Bytes),
    Text(String),
    Words(Vec<String>),
}
