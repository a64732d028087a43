//! Remembers what was read from disk, so that a later change to it can be told from mere activity.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use crate::machine::Machine;
use crate::machine::world::World;

/// A [`World`] that notes each file asked for, whether or not it could be read.
pub struct Recording<'a> {
    world: &'a dyn World,
    reads: Mutex<Reads>,
}

/// Files, each with a digest of what reading it gave.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Reads(BTreeMap<PathBuf, u64>);

impl<'a> Recording<'a> {
    pub fn new(world: &'a dyn World) -> Self {
        Self { world, reads: Mutex::default() }
    }

    pub fn finish(self) -> Reads {
        self.reads.into_inner().expect("no reader panics")
    }
}

impl Reads {
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.0.keys().map(PathBuf::as_path)
    }

    /// What reading the same files gives now.
    pub fn again(&self, world: &dyn World) -> Self {
        Self(
            self.0
                .keys()
                .map(|path| (path.clone(), digest(world, path, &world.read(path))))
                .collect(),
        )
    }

    /// Whether reading each file again gives what it gave before.
    pub fn are_current(&self, world: &dyn World) -> bool {
        self.again(world) == *self
    }
}

/// Where a link leads counts too, since a file's imports start from there.
fn digest(world: &dyn World, path: &Path, read: &io::Result<Vec<u8>>) -> u64 {
    let mut hasher = DefaultHasher::new();
    world.identify(path).ok().hash(&mut hasher);
    read.as_ref().map_err(io::Error::kind).hash(&mut hasher);
    hasher.finish()
}

impl World for Recording<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let read = self.world.read(path);
        let digest = digest(self.world, path, &read);
        // The first digest stays, so a file that changed between two reads is not current.
        self.reads.lock().expect("no reader panics").0.entry(path.to_owned()).or_insert(digest);
        read
    }

    fn identify(&self, path: &Path) -> io::Result<PathBuf> {
        self.world.identify(path)
    }

    fn env(&self, name: &str) -> Option<OsString> {
        self.world.env(name)
    }

    fn live_machine(&self) -> Arc<dyn Machine> {
        self.world.live_machine()
    }
}
