//! The one door to the outside: files, the environment and the hardware.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::machine::Machine;

pub trait World: Sync {
    /// A file's bytes. It stops reading soon after [`crate::limits::FILE_BYTES`].
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// The one path that every spelling of this file shares.
    fn identify(&self, path: &Path) -> io::Result<PathBuf>;

    fn env(&self, name: &str) -> Option<OsString>;

    /// The machine that this process runs on.
    fn live_machine(&self) -> Arc<dyn Machine>;
}
