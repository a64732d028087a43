//! Where claims are kept.
//!
//! They lie directly in a sticky folder of root's. A folder of our own would belong to whoever
//! came first, who could then remove others' claims or put a link in its place.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::Claim;
use crate::machine::world;

pub const SETTING: &str = "TFSESSION_CLAIMS";
const DEFAULT: &str = "/dev/shm";

/// Anyone can hold the lock, so no job waits for it for ever.
const PATIENCE: Duration = Duration::from_secs(10);
const PAUSE: Duration = Duration::from_millis(2);

pub struct Folder {
    path: PathBuf,
    /// The start of each claim's name. It holds the PID namespace, outside which an ID says nothing.
    prefix: String,
}

/// It ends when it is dropped, or with its process.
pub struct Lock(File);

impl Drop for Lock {
    /// A process that another thread has just forked would keep it from ending by closing alone.
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

impl Folder {
    /// `None` where claims are turned off.
    pub fn chosen() -> Option<Result<Self, String>> {
        let path = std::env::var_os(SETTING).filter(|it| !it.is_empty()).unwrap_or(DEFAULT.into());
        let open = |path: PathBuf| {
            let namespace = fs::read_link("/proc/self/ns/pid");
            let namespace = namespace.map_err(|_| "claims need Linux's `/proc`".to_owned())?;
            let number = namespace.to_string_lossy().replace(|c: char| !c.is_ascii_digit(), "");
            Ok(Self { path, prefix: format!("tfsession-claim.{number}.") })
        };
        (path != "off").then(|| open(path.into()))
    }

    pub fn lock(&self) -> Result<Lock, String> {
        // With the dot, only a folder opens. A pipe would wait for a writer.
        let folder = File::open(self.path.join(".")).map_err(|it| self.fault("open", &it))?;
        let deadline = Instant::now() + PATIENCE;
        loop {
            match folder.try_lock() {
                Ok(()) => return Ok(Lock(folder)),
                Err(TryLockError::Error(error)) => return Err(self.fault("lock", &error)),
                Err(TryLockError::WouldBlock) if Instant::now() > deadline => {
                    let error = io::Error::other("another process keeps it locked");
                    return Err(self.fault("lock", &error));
                }
                Err(TryLockError::WouldBlock) => std::thread::sleep(PAUSE),
            }
        }
    }

    pub fn claims(&self) -> Result<Vec<Claim>, String> {
        let entries = fs::read_dir(&self.path).map_err(|it| self.fault("read", &it))?;
        let claim = |entry: fs::DirEntry| {
            Claim::parse(entry.file_name().to_str()?.strip_prefix(&self.prefix)?)
        };
        Ok(entries.flatten().filter_map(claim).collect())
    }

    /// It makes a new file or none, so it follows no link.
    pub fn add(&self, claim: &Claim) -> Result<(), String> {
        if !claim.gpu.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') {
            return Err(format!("the UUID {:?} cannot be part of a file's name", claim.gpu));
        }
        File::create_new(self.file(claim)).map(drop).map_err(|it| self.fault("write to", &it))
    }

    /// Another user's stays until that user's next claim, and counts for nothing meanwhile.
    pub fn remove(&self, claim: &Claim) {
        let _ = fs::remove_file(self.file(claim));
    }

    fn file(&self, claim: &Claim) -> PathBuf {
        self.path.join(format!("{}{}", self.prefix, claim.name()))
    }

    fn fault(&self, verb: &str, error: &io::Error) -> String {
        format!("cannot {verb} `{}`: {}", self.path.display(), world::cause(error))
    }
}
