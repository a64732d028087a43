//! One claim, which is all in the name of an empty file. So no one's file is ever read or written.

use crate::base::Bytes;
use crate::system::processes::Processes;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Claim {
    /// The process's ID, and when it started.
    pub holder: u32,
    pub started: u64,
    pub covers_children: bool,
    /// The GPU's UUID.
    pub gpu: String,
    pub bytes: Bytes,
    /// The memory in use under no claim when this one was made.
    pub unclaimed_use: Bytes,
}

impl Claim {
    pub(super) fn name(&self) -> String {
        let Self { holder, started, covers_children, gpu, bytes, unclaimed_use } = self;
        format!("{holder}.{started}.{covers_children}.{gpu}.{}.{}", bytes.0, unclaimed_use.0)
    }

    pub(super) fn parse(name: &str) -> Option<Self> {
        let [holder, started, covers_children, gpu, bytes, unclaimed_use] =
            name.split('.').collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let claim = Self {
            holder: holder.parse().ok()?,
            started: started.parse().ok()?,
            covers_children: covers_children.parse().ok()?,
            gpu: gpu.to_owned(),
            bytes: Bytes(bytes.parse().ok()?),
            unclaimed_use: Bytes(unclaimed_use.parse().ok()?),
        };
        (claim.name() == name).then_some(claim)
    }

    /// Whether its process still runs.
    pub(super) fn stands(&self, processes: &Processes) -> bool {
        match processes.get(self.holder) {
            Some(process) => process.started == self.started && !process.has_ended,
            None => is_hidden(self.holder),
        }
    }
}

/// With `hidepid`, `/proc` leaves out other users' processes. Signal 0 still finds them.
#[cfg(unix)]
fn is_hidden(id: u32) -> bool {
    use rustix::process::{Pid, test_kill_process};
    let id = i32::try_from(id).ok().and_then(Pid::from_raw);
    id.is_some_and(|id| test_kill_process(id) == Err(rustix::io::Errno::PERM))
}

#[cfg(not(unix))]
fn is_hidden(_: u32) -> bool {
    false
}
