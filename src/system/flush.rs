//! Forces new files' bytes onto the disk, so that a power cut after a rename cannot leave the new
//! name with none of them.

use std::fs::File;
use std::io;

/// The files of one build. None may be renamed into place before [`Batch::finish`].
#[derive(Default)]
pub struct Batch {
    #[cfg(target_os = "linux")]
    postponed: linux::Postponed,
}

impl Batch {
    /// Takes a file that has been written.
    pub(super) fn add(&self, file: &File) -> io::Result<()> {
        #[cfg(target_os = "linux")]
        if self.postponed.takes(file)? {
            return Ok(());
        }
        file.sync_data()
    }

    pub(super) fn finish(self) -> io::Result<()> {
        #[cfg(target_os = "linux")]
        self.postponed.flush()?;
        Ok(())
    }
}

/// Linux can flush a whole file system in one call, which is far faster than a call for each file.
#[cfg(target_os = "linux")]
mod linux {
    use std::collections::BTreeMap;
    use std::collections::btree_map::Entry;
    use std::fs::File;
    use std::io;
    use std::os::unix::fs::MetadataExt;
    use std::sync::Mutex;
    use std::sync::atomic::{AtomicUsize, Ordering};

    /// That call also waits for other programs' writes, so a small build does without it.
    const FEW_FILES: usize = 64;

    #[derive(Default)]
    pub struct Postponed {
        offered: AtomicUsize,
        /// An open file on each device, or `None` where the call would not reach the disk.
        file_systems: Mutex<BTreeMap<u64, Option<File>>>,
    }

    impl Postponed {
        pub fn takes(&self, file: &File) -> io::Result<bool> {
            if self.offered.fetch_add(1, Ordering::Relaxed) < FEW_FILES {
                return Ok(false);
            }
            let device = file.metadata()?.dev();
            let mut file_systems = self.file_systems.lock().expect("no worker panics");
            Ok(match file_systems.entry(device) {
                Entry::Occupied(known) => known.get().is_some(),
                Entry::Vacant(new) => {
                    // The kernel does not pass it on to a FUSE server.
                    let is_fuse = rustix::fs::fstatfs(file)?.f_type == libc::FUSE_SUPER_MAGIC;
                    new.insert(if is_fuse { None } else { Some(file.try_clone()?) }).is_some()
                }
            })
        }

        pub fn flush(self) -> io::Result<()> {
            let file_systems = self.file_systems.into_inner().expect("no worker panics");
            Ok(file_systems.values().flatten().try_for_each(rustix::fs::syncfs)?)
        }
    }
}
