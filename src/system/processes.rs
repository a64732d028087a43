//! Other processes, as Linux's `/proc` shows them. Elsewhere none is found.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use rustc_hash::FxHashMap;

/// A loop can appear where IDs are reused during a walk.
const MOST_ANCESTORS: usize = 256;

/// Each process is read once, since many share their ancestors.
pub struct Processes {
    /// The folder that holds `proc`.
    root: PathBuf,
    known: Mutex<FxHashMap<u32, Option<Process>>>,
}

impl Default for Processes {
    fn default() -> Self {
        Self::below(Path::new("/"))
    }
}

#[derive(Clone, Copy)]
pub struct Process {
    pub parent: u32,
    /// In ticks since boot. It tells a process from a later one with the same ID.
    pub started: u64,
    /// Whether it has ended, and only waits for its parent to notice.
    pub has_ended: bool,
}

impl Processes {
    pub fn below(root: &Path) -> Self {
        Self { root: root.to_owned(), known: Mutex::default() }
    }

    pub fn file(&self, id: u32, name: &str) -> Option<Vec<u8>> {
        kernel_file(&self.root.join(format!("proc/{id}/{name}")))
    }

    pub fn get(&self, id: u32) -> Option<Process> {
        *self.known.lock().expect("no reader panics").entry(id).or_insert_with(|| self.read(id))
    }

    fn read(&self, id: u32) -> Option<Process> {
        let stat = self.file(id, "stat")?;
        // The program's name comes first, in brackets, and may hold anything.
        let rest = stat.rsplit(|&byte| byte == b')').next()?;
        let fields: Vec<&str> = str::from_utf8(rest).ok()?.split_whitespace().take(20).collect();
        Some(Process {
            parent: fields.get(1)?.parse().ok()?,
            started: fields.get(19)?.parse().ok()?,
            // A first thread that has ended shows as a zombie while the others run on.
            has_ended: matches!(fields[0], "Z" | "X") && matches!(fields[17], "0" | "1"),
        })
    }

    /// A process, then its parent, and so on.
    pub fn lineage(&self, id: u32) -> impl Iterator<Item = u32> {
        let parent = move |&id: &u32| Some(self.get(id)?.parent).filter(|&parent| parent > 0);
        std::iter::successors(Some(id), parent).take(MOST_ANCESTORS)
    }

    pub fn all(&self) -> impl Iterator<Item = u32> {
        let entries = fs::read_dir(self.root.join("proc")).into_iter().flatten().flatten();
        entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok())
    }
}

pub fn kernel_file(path: &Path) -> Option<Vec<u8>> {
    // These files report no size, and each small read makes the kernel produce their text again.
    let mut bytes = Vec::with_capacity(4096);
    fs::File::open(path).ok()?.take(u64::MAX).read_to_end(&mut bytes).ok().map(|_| bytes)
}
