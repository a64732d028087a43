//! Forces new files' bytes onto the disk, so that a power cut after a rename cannot leave the new
//! name with none of them.

use std::fs::File;
use std::io;

/// Files that are written, and may not be on disk until [`Unflushed::flush`].
#[derive(Default)]
pub struct Unflushed {
    #[cfg(target_os = "linux")]
    file_systems: linux::FileSystems,
}

impl Unflushed {
    pub fn add(&self, file: &File) -> io::Result<()> {
        #[cfg(target_os = "linux")]
        if self.file_systems.will_flush(file)? {
            return Ok(());
        }
        file.sync_data()
    }

    pub fn flush(self) -> io::Result<()> {
        #[cfg(target_os = "linux")]
        self.file_systems.flush()?;
        Ok(())
    }
}

/// Linux can flush a whole file system with `syncfs`, which is far faster than a call for each file.
#[cfg(target_os = "linux")]
mod linux {
    use std::collections::BTreeMap;
    use std::collections::btree_map::Entry;
    use std::fs::File;
    use std::io;
    use std::os::unix::fs::MetadataExt;
    use std::sync::Mutex;
    use std::sync::atomic::{AtomicUsize, Ordering};

    /// `syncfs` also waits for other programs' writes, so a small build does without it.
    const FEW_FILES: usize = 64;

    #[derive(Default)]
    pub struct FileSystems {
        files: AtomicUsize,
        /// An open file on each device, or `None` where `syncfs` cannot be trusted.
        by_device: Mutex<BTreeMap<u64, Option<File>>>,
    }

    impl FileSystems {
        pub fn will_flush(&self, file: &File) -> io::Result<bool> {
            if self.files.fetch_add(1, Ordering::Relaxed) < FEW_FILES {
                return Ok(false);
            }
            let device = file.metadata()?.dev();
            Ok(match self.by_device.lock().expect("no worker panics").entry(device) {
                Entry::Occupied(known) => known.get().is_some(),
                Entry::Vacant(new) => {
                    let kernel = rustix::system::uname();
                    let is_trusted =
                        reports_failures(&kernel.release().to_string_lossy()) && is_local(file)?;
                    new.insert(is_trusted.then(|| file.try_clone()).transpose()?).is_some()
                }
            })
        }

        pub fn flush(self) -> io::Result<()> {
            let by_device = self.by_device.into_inner().expect("no worker panics");
            Ok(by_device.values().flatten().try_for_each(rustix::fs::syncfs)?)
        }
    }

    /// `syncfs` hides a failed write before Linux 5.8, and before 5.11 on a container's overlay.
    fn reports_failures(kernel: &str) -> bool {
        let numbers =
            kernel.split(|it: char| !it.is_ascii_digit()).map_while(|it| it.parse::<u32>().ok());
        numbers.ge([5, 11])
    }

    /// On NFS, FUSE and the like, only syncing a file is sure to reach the server and hear from it.
    fn is_local(file: &File) -> io::Result<bool> {
        use libc::{
            BTRFS_SUPER_MAGIC as BTRFS, EXT4_SUPER_MAGIC as EXT4, OVERLAYFS_SUPER_MAGIC as OVERLAY,
            TMPFS_MAGIC as TMPFS, XFS_SUPER_MAGIC as XFS,
        };
        // The numbers have 32 bits, in types that differ from one C library to another.
        let kind = rustix::fs::fstatfs(file)?.f_type as u32;
        Ok([EXT4, XFS, BTRFS, TMPFS, OVERLAY].map(|it| it as u32).contains(&kind))
    }

    #[test]
    fn only_a_kernel_that_reports_failed_writes_is_trusted() {
        for old in ["3.10.0-1160.el7.x86_64", "4.18.0-553.el8", "5.4.0-42", "5.10.209", "", "x"] {
            assert!(!reports_failures(old), "{old}");
        }
        for new in ["5.11.0", "5.15.0-91-generic", "6.1.0-18-amd64", "7.0"] {
            assert!(reports_failures(new), "{new}");
        }
    }
}
