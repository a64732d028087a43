//! The machine that this process runs on. Nothing is read until a fact is asked for.

#[cfg(target_os = "linux")]
mod linux;
pub mod nvidia;
#[cfg(not(target_os = "linux"))]
mod portable;

use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::Duration;

#[cfg(target_os = "linux")]
use linux::Host;
use nvidia::{Survey, Visibility};
#[cfg(not(target_os = "linux"))]
use portable::Host;

use crate::base::{Bytes, Diagnostic};
use crate::compiler::check::Output;
use crate::machine::rank::{Binding, Rank};
use crate::machine::{Fact, FactValue, Gpu, Machine};
use crate::system::claims::{Claimant, Ledger, Load};

#[derive(Default)]
pub struct LiveMachine {
    host: Host,
    facts: [OnceLock<Option<FactValue>>; Fact::COUNT],
    survey: OnceLock<Result<Survey, String>>,
    pub claims: Ledger,
    /// The survey's GPUs, less what other processes have claimed.
    gpus: OnceLock<Vec<Gpu>>,
}

/// The memory to claim on each GPU, by CUDA's ordinal.
pub struct Wanted(Vec<(usize, Bytes)>);

impl LiveMachine {
    pub fn for_claimant(claimant: Claimant) -> Self {
        Self { claims: Ledger::for_claimant(claimant), ..Self::default() }
    }

    /// What to claim for an output. One for a machine file takes nothing here.
    pub fn wanted(&self, output: &Output<'_>) -> Wanted {
        let demand = if output.machine.name().is_none() { output.demand() } else { Vec::new() };
        Wanted(demand.into_iter().map(|(gpu, bytes)| (gpu.index, bytes)).collect())
    }

    /// Makes the claim. Gives a warning where it cannot be kept.
    pub fn claim(&self, wanted: &Wanted) -> Option<Diagnostic> {
        let surveyed = |&(index, bytes): &(usize, Bytes)| {
            let survey = self.survey().expect("the GPU is from it");
            (load(survey, &survey.gpus[index]), bytes)
        };
        self.claims.claim(&Vec::from_iter(wanted.0.iter().map(surveyed)))
    }

    /// Why `cpu.count` is what it is.
    pub fn cpu_limits(&self) -> CpuLimits {
        self.host.cpu_limits()
    }

    /// What the quota has cost its cgroup so far, where there is one and the kernel counts.
    pub fn throttling(&self) -> Option<Throttling> {
        self.host.throttling()
    }

    /// The memory that is free now, or the cgroup's limit where that is lower.
    pub fn spare_memory(&self) -> Option<Bytes> {
        Some(self.host.available_memory()?.min(self.host.memory()?))
    }

    /// Everything that the NVIDIA driver reports, hidden GPUs included.
    pub fn survey(&self) -> Result<&Survey, &str> {
        let survey = self.survey.get_or_init(|| {
            nvidia::survey(&Visibility::from_environment(), || self.host.available_memory())
        });
        survey.as_ref().map_err(String::as_str)
    }

    fn read(&self, fact: Fact) -> Option<FactValue> {
        let count = |count: usize| FactValue::Count(count as u64);
        let text = |text: &str| FactValue::Text(text.to_owned());
        match fact {
            Fact::CpuCount => Some(count(self.cpu_limits().count())),
            Fact::CpuVisible => Some(count(self.host.visible_cpus().max(1))),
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
        // The driver is slow, so it is asked before the claims are locked.
        let survey = self.survey()?;
        let adjusted = |gpu| self.claims.adjust(load(survey, gpu));
        Ok(self.gpus.get_or_init(|| survey.gpus.iter().map(adjusted).collect()))
    }

    fn variable(&self, name: &str) -> Option<String> {
        std::env::var(name).ok()
    }

    fn binding(&self, rank: &Rank) -> Option<Binding> {
        let CpuLimits { affinity, quota } = self.cpu_limits();
        let alone = Binding {
            cpus: affinity,
            cores: self.host.cores()?.min(affinity),
            pool: self.host.online_cpus().unwrap_or(affinity),
            quota: quota.map(|quota| quota.cpus as usize),
            ..Binding::default()
        };
        Some(self.host.neighbours(std::process::id(), rank, alone))
    }

    fn may_have_gpus(&self) -> bool {
        !Visibility::from_environment().hides_everything() && nvidia::may_be_installed()
    }
}

fn load<'a>(survey: &'a Survey, gpu: &'a Gpu) -> Load<'a> {
    Load { gpu, users: survey.users(gpu) }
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

/// A quota is given out afresh for each period, which is usually 100 ms.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Throttling {
    /// The periods in which the cgroup ran, and those in which it used the quota up.
    pub periods: u64,
    pub throttled: u64,
    /// Summed over the CPUs.
    pub waited: Duration,
}

impl CpuLimits {
    /// Why the count is what it is, on a host with this many CPUs online.
    pub fn reason(&self, online: Option<u64>) -> String {
        match (&self.quota, online) {
            (Some(quota), _) if quota.cpus < self.affinity as f64 => {
                let cpus = (quota.cpus * 1000.0).floor() / 1000.0;
                format!("a cgroup quota of {cpus} CPUs, set in {}", quota.file.display())
            }
            (_, Some(online)) if online > self.affinity as u64 => {
                format!("the affinity mask or cpuset allows {} of {online} CPUs", self.affinity)
            }
            _ => "every online CPU; no affinity mask or cgroup quota lowers it".to_owned(),
        }
    }

    pub fn count(&self) -> usize {
        let quota = self.quota.as_ref().map_or(usize::MAX, |quota| quota.cpus as usize);
        self.affinity.min(quota).max(1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quota_is_the_reason_only_where_it_is_the_tighter_limit() {
        let quota = Some(Quota { cpus: 2.5, file: "pod/cpu.max".into() });
        let because = |affinity| CpuLimits { affinity, quota: quota.clone() }.reason(Some(96));
        assert_eq!(because(96), "a cgroup quota of 2.5 CPUs, set in pod/cpu.max");
        assert_eq!(because(2), "the affinity mask or cpuset allows 2 of 96 CPUs");
    }
}
