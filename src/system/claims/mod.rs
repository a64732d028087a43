//! Claims: the GPU memory that has been handed to a process, which may not have allocated it yet.
//!
//! Reading them takes nothing. A [`Claimant`] holds the folder's lock from that reading until it
//! has claimed, so that choosing and claiming are one step.

mod balance;
mod claim;
mod folder;

use std::sync::{Mutex, OnceLock};

pub use balance::Load;
pub use claim::Claim;
use folder::{Folder, Lock, SETTING};

use super::processes::Processes;
use crate::base::{Bytes, Code, Diagnostic};
use crate::machine::Gpu;

/// The process that a compile is for.
#[derive(Clone, Copy)]
pub struct Claimant {
    pub id: u32,
    /// Whether the claim is also for the processes that it starts, as `exec`'s is.
    pub covers_children: bool,
}

/// The claims on this host, as they stood when first asked for.
#[derive(Default)]
pub struct Ledger {
    claimant: Option<Claimant>,
    processes: Processes,
    /// `None` where claims are turned off.
    opened: OnceLock<Option<Result<Opened, String>>>,
    lock: Mutex<Option<Result<Lock, String>>>,
}

struct Opened {
    folder: Folder,
    claims: Vec<Claim>,
}

impl Ledger {
    pub fn for_claimant(claimant: Claimant) -> Self {
        Self { claimant: Some(claimant), ..Self::default() }
    }

    /// Those on one GPU, oldest process first.
    pub fn on(&self, gpu: &Gpu) -> Vec<&Claim> {
        let claims = self.opened().into_iter().flatten().flat_map(|opened| &opened.claims);
        claims.filter(|claim| Some(&claim.gpu) == gpu.uuid.as_ref()).collect()
    }

    /// Why claims cannot be read, if they cannot.
    pub fn fault(&self) -> Option<&str> {
        self.opened()?.as_ref().err().map(String::as_str)
    }

    /// The GPU as it stands for this process, once the others have what they claimed.
    pub fn adjust(&self, load: Load<'_>) -> Gpu {
        let viewer = self.claimant.map_or(std::process::id(), |claimant| claimant.id);
        balance::of(load, &self.on(load.gpu), viewer, &self.processes).gpu
    }

    /// Records what was handed out, and lets the next process choose. Gives a warning where that
    /// cannot be done.
    pub fn claim(&self, wanted: &[(Load<'_>, Bytes)]) -> Option<Diagnostic> {
        let opened = if wanted.is_empty() { None } else { self.opened() };
        let lock = self.lock.lock().expect("no holder panics").take();
        let recorded = opened?.as_ref().map_err(String::clone).and_then(|opened| {
            wanted.iter().try_for_each(|&(load, bytes)| self.record(&opened.folder, load, bytes))
        });
        let cause = recorded.err().or(lock?.err())?;
        Some(
            Code::NotClaimed.warning(format!("other jobs may choose the same GPU: {cause}")).help(
                format!("set `{SETTING}` to a folder that every job can write to, or to `off`"),
            ),
        )
    }

    fn record(&self, folder: &Folder, load: Load<'_>, bytes: Bytes) -> Result<(), String> {
        let claimant = self.claimant.expect("only a claimant's machine claims");
        let (gpu, standing) = (load.gpu, self.on(load.gpu));
        let earlier = standing.iter().filter(|claim| claim.holder == claimant.id);
        // TensorFlow never gives memory back, so a later, smaller claim changes nothing.
        if earlier.clone().any(|claim| claim.bytes >= bytes) {
            return Ok(());
        }
        let process = self.processes.get(claimant.id);
        folder.add(&Claim {
            holder: claimant.id,
            started: process.ok_or("`/proc` does not show this process")?.started,
            covers_children: claimant.covers_children
                || earlier.clone().any(|it| it.covers_children),
            gpu: gpu.uuid.clone().ok_or_else(|| format!("{gpu}, has no UUID to be claimed by"))?,
            bytes,
            unclaimed_use: balance::of(load, &standing, claimant.id, &self.processes).unclaimed_use,
        })?;
        earlier.for_each(|claim| folder.remove(claim));
        Ok(())
    }

    fn opened(&self) -> Option<&Result<Opened, String>> {
        let open = |folder: Folder| {
            *self.lock.lock().expect("no holder panics") = self.claimant.map(|_| folder.lock());
            let (mut claims, ended): (Vec<_>, Vec<_>) =
                folder.claims()?.into_iter().partition(|claim| claim.stands(&self.processes));
            if self.claimant.is_some() {
                ended.iter().for_each(|claim| folder.remove(claim));
            }
            claims.sort_by_key(|claim| (claim.started, claim.holder));
            Ok(Opened { folder, claims })
        };
        self.opened.get_or_init(|| Some(Folder::chosen()?.and_then(open))).as_ref()
    }
}
