//! Finds a rank's launcher and its fellow ranks in `/proc`, to see whose CPUs are whose.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use super::{Cpus, Host, allowed_cpus};
use crate::machine::rank::{Binding, Rank};
use crate::system::processes::Processes;

/// How long a bound rank waits for the others to be started and bound.
const PATIENCE: Duration = Duration::from_millis(250);
const PAUSE: Duration = Duration::from_millis(10);

impl Host {
    /// Fills in what the process with this ID shares with its launcher and the other ranks.
    pub fn neighbours(&self, id: u32, rank: &Rank, alone: Binding) -> Binding {
        let Some(variable) = rank.launcher.map(|it| it.index).filter(|_| rank.count > 1) else {
            return alone;
        };
        let afresh = || Job { processes: Processes::below(&self.root), variable };
        let job = afresh();
        let is_outside = |&id: &u32| job.index(id) != Some(rank.index);
        let launcher = job.processes.lineage(id).skip(1).find(is_outside);
        let Some((launcher, pool)) = launcher.and_then(|id| Some((id, job.cpus(id)?))) else {
            return alone;
        };
        let own = self.affinity();
        // With one core, or with the launcher's own mask, the others change nothing.
        if alone.cores <= 1 || *own == pool {
            return Binding { pool: pool.len(), ..alone };
        }
        let (mut others, deadline) = (BTreeMap::new(), Instant::now() + PATIENCE);
        loop {
            afresh().look(launcher, &pool, &mut others);
            others.retain(|&index, _| index != rank.index && index < rank.count);
            if others.len() + 1 == rank.count || Instant::now() > deadline {
                break;
            }
            std::thread::sleep(PAUSE);
        }
        let apart = others.values().filter(|cpus| cpus.is_disjoint(own)).count();
        Binding { pool: pool.len(), beside: others.len() - apart, apart, ..alone }
    }
}

struct Job<'a> {
    processes: Processes,
    /// The variable that holds a rank's place.
    variable: &'a str,
}

impl Job<'_> {
    /// Adds the CPUs of each rank below `launcher` that is bound.
    fn look(&self, launcher: u32, pool: &Cpus, ranks: &mut BTreeMap<usize, Cpus>) {
        let is_below = |&id: &u32| self.processes.lineage(id).skip(1).any(|it| it == launcher);
        let bound = |id| Some((id, self.cpus(id).filter(|cpus| cpus != pool)?));
        for (id, cpus) in self.processes.all().filter_map(bound).filter(|(id, _)| is_below(id)) {
            if let Some(index) = self.index(id) {
                ranks.entry(index).or_default().extend(cpus);
            }
        }
    }

    fn index(&self, id: u32) -> Option<usize> {
        let environment = self.processes.file(id, "environ")?;
        let mut pairs = environment.split(|&byte| byte == 0).flat_map(str::from_utf8);
        pairs.find_map(|pair| pair.strip_prefix(self.variable)?.strip_prefix('='))?.parse().ok()
    }

    fn cpus(&self, id: u32) -> Option<Cpus> {
        allowed_cpus(&String::from_utf8_lossy(&self.processes.file(id, "status")?))
    }
}
