//! A rank's share of the cores.

use super::launcher::SRUN;
use super::{Part, Rank, Share, Variables};
use crate::base::words;

/// A process's CPUs, beside those of its launcher and of the other ranks.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Binding {
    /// The CPUs in its affinity mask, and the physical cores among them.
    pub cpus: usize,
    pub cores: usize,
    /// The CPUs that the launcher had to give out.
    pub pool: usize,
    /// The whole CPUs of a cgroup's quota, which the ranks have between them.
    pub quota: Option<usize>,
    /// The other ranks that were seen bound to some of its CPUs, and to none of them.
    pub beside: usize,
    pub apart: usize,
}

pub fn share(rank: &Rank, binding: &Binding, variables: Variables<'_>) -> Share {
    let sharers = sharers(rank, binding, variables);
    let (cores, part) = (words::count(binding.cores, "core"), binding.cores / sharers);
    let ranks = |count| words::count(count, "rank");
    let (part, how) = match binding.quota {
        Some(quota) if quota / rank.count < part => {
            let cpus = words::count(quota, "CPU");
            (quota / rank.count, format!("a quota of {cpus} for {}", ranks(rank.count)))
        }
        _ if rank.count == 1 => (part, format!("{cores} for one process")),
        _ if sharers == 1 => (part, format!("bound to {cores} of its own")),
        _ => (part, format!("{cores} shared by {}", ranks(sharers))),
    };
    Share { part: Part::Number(part.max(1)), reason: format!("{how}; {rank}") }
}

/// How many ranks run on this one's CPUs, itself included.
fn sharers(rank: &Rank, binding: &Binding, variables: Variables<'_>) -> usize {
    let Binding { cpus, pool, beside, apart, .. } = *binding;
    if let Some(listed) = listed_by_srun(rank, variables) {
        listed
    } else if 1 + beside + apart == rank.count {
        1 + beside
    } else if apart > 0 || rank.is_said_bound(variables) {
        // A launcher deals its ranks out evenly over places of one size.
        rank.count.div_ceil((pool / cpus.max(1)).max(1)).max(1 + beside)
    } else {
        rank.count
    }
}

/// `srun` lists the mask of each task on the node, and starts over where the list is short.
fn listed_by_srun(rank: &Rank, variables: Variables<'_>) -> Option<usize> {
    let list = variables("SLURM_CPU_BIND_LIST").filter(|_| rank.is_under(&SRUN))?;
    let digits = |mask: &str| -> Option<Vec<u32>> {
        mask.strip_prefix("0x")?.chars().rev().map(|digit| digit.to_digit(16)).collect()
    };
    let masks: Vec<_> = list.split(',').map(digits).collect::<Option<_>>()?;
    let own = &masks[rank.index % masks.len()];
    let overlaps = |other: &[u32]| own.iter().zip(other).any(|(a, b)| a & b != 0);
    let tasks_with = |at: usize| rank.count.saturating_sub(at).div_ceil(masks.len());
    let sharing = masks.iter().enumerate().filter(|(_, mask)| overlaps(mask));
    Some(sharing.map(|(at, _)| tasks_with(at)).sum::<usize>().max(1))
}
