//! Sets a GPU's claims against what is allocated on it, so that nothing is counted twice.

use super::Claim;
use crate::base::Bytes;
use crate::machine::{Access, Gpu};
use crate::system::hardware::nvidia::User;
use crate::system::processes::Processes;

/// A GPU as the driver reports it, with the processes that use it where the driver lists them.
#[derive(Clone, Copy)]
pub struct Load<'a> {
    pub gpu: &'a Gpu,
    pub users: Option<&'a [User]>,
}

pub struct Balance {
    pub gpu: Gpu,
    /// The memory in use under no claim.
    pub unclaimed_use: Bytes,
}

/// The GPU as it stands for the process `viewer`. `claims` come oldest first.
pub fn of(load: Load<'_>, claims: &[&Claim], viewer: u32, processes: &Processes) -> Balance {
    let Load { gpu, users } = load;
    let used = gpu.free.map_or(0, |free| gpu.memory.0.saturating_sub(free.0));
    let family = Family { claims, processes };
    let nested = family.nested();
    let inherited = family.covering(viewer);
    let is_own = |at: usize| claims[at].holder == viewer || inherited == Some(at);
    let sizes: Vec<u64> = (claims.iter().zip(nested))
        .map(|(claim, nested)| claim.bytes.min(gpu.memory).0.saturating_sub(nested))
        .collect();
    let allocated = family.allocated(users).unwrap_or_else(|| by_growth(claims, &sizes, used));

    let (mut promised, mut returned, mut covered) = (0, 0, 0);
    for (at, (size, allocated)) in sizes.into_iter().zip(allocated).enumerate() {
        covered += size.min(allocated);
        if claims[at].holder == viewer {
            returned += size.min(allocated);
        } else if !is_own(at) {
            promised += size.saturating_sub(allocated);
        }
    }
    let free = gpu.free.map(|free| Bytes((free.0 + returned).saturating_sub(promised)));
    let is_only_user = users.is_some_and(|all| matches!(all, [only] if only.id == viewer));
    let access = match gpu.access {
        Access::Exclusive | Access::MaybeTaken if !(0..claims.len()).all(is_own) => Access::Taken,
        Access::Taken if is_only_user => Access::Exclusive,
        access => access,
    };
    Balance {
        gpu: Gpu { free: free.min(Some(gpu.memory)), access, ..gpu.clone() },
        unclaimed_use: Bytes(used.saturating_sub(covered)),
    }
}

/// Where the driver does not say who has what, as under WSL or in a container: what has come into
/// use since the newest claim was made is taken for the claimants'.
fn by_growth(claims: &[&Claim], sizes: &[u64], used: u64) -> Vec<u64> {
    let mut growth = used.saturating_sub(claims.last().map_or(0, |it| it.unclaimed_use.0));
    let take = |&size: &u64| {
        let part = growth.min(size);
        growth -= part;
        part
    };
    sizes.iter().map(take).collect()
}

/// Which process works under which claim. A claim is known by its place in `claims`.
struct Family<'a> {
    claims: &'a [&'a Claim],
    processes: &'a Processes,
}

impl Family<'_> {
    fn held_by(&self, id: u32) -> Option<usize> {
        self.claims.iter().position(|claim| claim.holder == id)
    }

    /// The claim of the nearest ancestor that made one for its children.
    fn covering(&self, id: u32) -> Option<usize> {
        self.claims.iter().find(|claim| claim.covers_children && claim.holder != id)?;
        let held = self.processes.lineage(id).skip(1).filter_map(|id| self.held_by(id));
        held.into_iter().find(|&at| self.claims[at].covers_children)
    }

    /// For each claim, how much of it its descendants have claimed again.
    fn nested(&self) -> Vec<u64> {
        let mut nested = vec![0u64; self.claims.len()];
        // The oldest process descends from none of the others.
        for claim in self.claims.iter().skip(1) {
            if let Some(outer) = self.covering(claim.holder) {
                nested[outer] = nested[outer].saturating_add(claim.bytes.0);
            }
        }
        nested
    }

    /// What is allocated under each claim, if the driver's list of processes can tell.
    fn allocated(&self, users: Option<&[User]>) -> Option<Vec<u64>> {
        let mut allocated = vec![0u64; self.claims.len()];
        let users = users.filter(|users| !users.is_empty() && !self.claims.is_empty())?;
        for user in users {
            let bytes = user.memory?.0;
            if let Some(at) = self.processes.lineage(user.id).find_map(|id| self.held_by(id)) {
                allocated[at] = allocated[at].saturating_add(bytes);
            }
        }
        // In a container the driver gives the host's IDs, which name no process here.
        let are_ours = allocated.iter().any(|&bytes| bytes > 0)
            || users.iter().all(|user| self.processes.get(user.id).is_some());
        are_ours.then_some(allocated)
    }
}
