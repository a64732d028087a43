//! The machine that this process runs on. Nothing is read until a fact is asked for.

#[cfg(target_os = "linux")]
mod linux;
pub mod nvidia;
#[cfg(not(target_os = "linux"))]
mod portable;

use std::path::PathBuf;
use std::sync::OnceLock;

#[cfg(target_os = "linux")]
use linux::Host;
use nvidia::{Survey, Visibility};
#[cfg(not(target_os = "linux"))]
use portable::Host;

use crate::machine::{Fact, FactValue, Gpu, Machine};

#[derive(Default)]
pub struct LiveMachine {
    host: Host,
    facts: [OnceLock<Option<FactValue>>; Fact::COUNT],
    survey: OnceLock<Result<Survey, String>>,
}

impl LiveMachine {
    /// Why `cpu.count` is what it is.
    pub fn cpu_limits(&self) -> CpuLimits {
        self.host.cpu_limits()
    }

    /// Everything that the NVIDIA driver reports, hidden GPUs included.
    pub fn survey(&self) -> Result<&Survey, &str> {
        let survey = self.survey.get_or_init(|| nvidia::survey(&Visibility::from_environment()));
        survey.as_ref().map_err(String::as_str)
    }

    fn read(&self, fact: Fact) -> Option<FactValue> {
        let count = |count: usize| FactValue::Count(count as u64);
        let text = |text: &str| FactValue::Text(text.to_owned());
        match fact {
            Fact::CpuCount => Some(count(self.cpu_limits().count())),
            Fact::CpuCores => Some(count(self.host.cores()?.min(self.cpu_limits().count()))),
            Fact::CpuSockets => self.host.sockets().map(count),
            Fact::CpuNumaNodes => self.host.numa_nodes().map(count),
            Fact::CpuArch => Some(text(std::env::consts::ARCH)),
            Fact::CpuModel => self.host.model().map(FactValue::Text),
            Fact::CpuFeatures => self.host.features().map(FactValue::Words),
            Fact::HostName => gethostname::gethostname().to_str().map(text),
            Fact::HostOs => Some(text(std::env::consts::OS)),
            Fact::HostCpus => self.host.online_cpus().map(count),
            Fact::HostMemory => self.host.memory().map(FactValue::Size),
        }
    }
}

impl Machine for LiveMachine {
    fn name(&self) -> Option<&str> {
        None
    }

    fn fact(&self, fact: Fact) -> Option<FactValue> {
        self.facts[fact as usize].get_or_init(|| self.read(fact)).clone()
    }

    fn gpus(&self) -> Result<&[Gpu], &str> {
        // People hide every GPU to get away from a broken driver, so it is not even loaded.
        if Visibility::from_environment().hides_everything() {
            return Ok(&[]);
        }
        Ok(&self.survey()?.gpus)
    }

    fn may_have_gpus(&self) -> bool {
        !Visibility::from_environment().hides_everything() && nvidia::may_be_installed()
    }
}

/// What stands between this process and every CPU of the host.
#[derive(Clone, Debug, PartialEq)]
pub struct CpuLimits {
    /// How many CPUs the affinity mask holds. A cpuset acts through that mask.
    pub affinity: usize,
    /// The tightest quota of the process's cgroup and its ancestors.
    pub quota: Option<Quota>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Quota {
    pub cpus: f64,
    pub file: PathBuf,
}

impl CpuLimits {
    pub fn count(&self) -> usize {
        let quota = self.quota.as_ref().map_or(usize::MAX, |quota| quota.cpus as usize);
        self.affinity.min(quota).max(1)
    }
}
