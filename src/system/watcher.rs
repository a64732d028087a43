//! Sleeps until files may have changed. Whether they really did is for the caller to find out.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{
    Config, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _,
};

use crate::base::source;

const POLL: Duration = Duration::from_millis(250);
/// A save is several events. It is taken to be over after this long without one.
const QUIET: Duration = Duration::from_millis(8);
/// A folder that is never quiet must not put a rebuild off for ever, nor a file that stays open.
const BURST: Duration = Duration::from_millis(200);
const SLOW_WRITER: Duration = Duration::from_secs(2);

enum Signal {
    Event(notify::Result<Event>),
    Stop,
}

pub struct Watcher {
    /// `None` when polling.
    notify: Option<RecommendedWatcher>,
    signals: Receiver<Signal>,
    sender: Sender<Signal>,
    folders: BTreeSet<PathBuf>,
    /// Those of them that are watched only for a folder on the way to a file.
    passages: BTreeSet<PathBuf>,
    /// The files of interest, by their real paths, and those that a program has begun to write.
    files: HashSet<PathBuf>,
    half_written: HashSet<PathBuf>,
    /// The real paths of the folders in which a write to any file is of interest.
    outputs: HashSet<PathBuf>,
}

pub enum Ended {
    /// The user has asked to stop.
    Stopped,
    Failed(notify::Error),
}

impl Watcher {
    pub fn new(poll: bool) -> notify::Result<Self> {
        let (sender, signals) = mpsc::channel();
        let events = sender.clone();
        // Plain reads are left out, or our own would wake us.
        let config =
            Config::default().with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE);
        let notify = (!poll)
            .then(|| {
                RecommendedWatcher::new(move |event| _ = events.send(Signal::Event(event)), config)
            })
            .transpose()?;
        Ok(Self {
            notify,
            signals,
            sender,
            folders: BTreeSet::new(),
            passages: BTreeSet::new(),
            files: HashSet::new(),
            half_written: HashSet::new(),
            outputs: HashSet::new(),
        })
    }

    /// A function that makes [`Self::wait`] give up, for a signal handler.
    pub fn stopper(&self) -> impl Fn() + Send + use<> {
        let sender = self.sender.clone();
        move || _ = sender.send(Signal::Stop)
    }

    /// Watches these files, whether they exist or not, the entries of these folders, and the
    /// files in the `outputs` folders.
    ///
    /// Returns whether the folders are those watched before. If not, more may have appeared in the
    /// new ones before their watch began, and the caller must subscribe again.
    pub fn subscribe<'a>(
        &mut self,
        files: impl Iterator<Item = &'a Path>,
        folders: impl Iterator<Item = PathBuf>,
        outputs: &BTreeSet<&Path>,
    ) -> Result<bool, Ended> {
        let Some(notify) = &mut self.notify else { return Ok(true) };
        let mut wanted: BTreeSet<_> =
            folders.filter_map(|folder| fs::canonicalize(folder).ok()).collect();
        self.files.clear();
        let here = std::env::current_dir().unwrap_or_default();
        let mut is_absolute = outputs.iter().any(|folder| folder.is_absolute());
        for file in files {
            is_absolute |= file.is_absolute();
            self.files.extend(fs::canonicalize(file));
            add_deciding_folders(&here.join(file), &mut wanted, &mut 64);
        }
        self.outputs =
            outputs.iter().filter_map(|it| fs::canonicalize(here.join(it)).ok()).collect();
        for folder in outputs {
            add_deciding_folders(&here.join(folder).join("any"), &mut wanted, &mut 64);
        }
        // Renaming a folder further up replaces a file too. Above the working folder, a relative
        // path is not affected.

        let above = wanted.iter().flat_map(|folder| {
            folder.ancestors().skip(1).take_while(|above| is_absolute || above.starts_with(&here))
        });
        self.passages =
            above.filter(|above| !wanted.contains(*above)).map(Path::to_owned).collect();
        wanted.extend(self.passages.iter().cloned());
        for gone in self.folders.difference(&wanted) {
            // A folder that was deleted has lost its watch already.
            let _ = notify.unwatch(gone);
        }
        // Even those watched before, since one that was deleted and made again is a new folder.
        for folder in &wanted {
            match notify.watch(folder, RecursiveMode::NonRecursive) {
                Err(error) if matches!(error.kind, notify::ErrorKind::MaxFilesWatch) => {
                    return Err(Ended::Failed(error));
                }
                // It has just gone, or may not be listed: reading its files will say what matters.
                Err(_) | Ok(()) => {}
            }
        }
        Ok(std::mem::replace(&mut self.folders, wanted) == self.folders)
    }

    /// Returns once something has happened, and whoever did it seems to have finished.
    /// With `briefly`, it also returns after a while in which nothing has.
    pub fn wait(&mut self, briefly: bool) -> Result<(), Ended> {
        let patience = if briefly || self.notify.is_none() { POLL } else { Duration::MAX };
        let start = Instant::now();
        while let Ok(signal) = self.signals.recv_timeout(patience.saturating_sub(start.elapsed())) {
            if self.matters(signal)? {
                return self.settle();
            }
        }
        Ok(())
    }

    /// Returns once no save seems to be under way.
    pub fn settle(&mut self) -> Result<(), Ended> {
        let start = Instant::now();
        let mut last = start;
        loop {
            let deadline = if self.half_written.is_empty() {
                (last + QUIET).min(start + BURST)
            } else {
                start + SLOW_WRITER
            };
            let signal = deadline
                .checked_duration_since(Instant::now())
                .and_then(|left| self.signals.recv_timeout(left).ok());
            let Some(signal) = signal else {
                self.half_written.clear();
                return Ok(());
            };
            if self.matters(signal)? {
                last = Instant::now();
            }
        }
    }

    fn matters(&mut self, signal: Signal) -> Result<bool, Ended> {
        let event = match signal {
            Signal::Stop => return Err(Ended::Stopped),
            Signal::Event(Err(_)) => return Ok(true),
            Signal::Event(Ok(event)) => event,
        };
        let is_bystander = |path: &PathBuf| {
            !self.folders.contains(path)
                && path.parent().is_some_and(|parent| self.passages.contains(parent))
        };
        if !event.paths.is_empty() && event.paths.iter().all(is_bystander) {
            return Ok(false);
        }
        let is_ours = |path: &&PathBuf| {
            self.files.contains(*path) || source::is_source(path) || path.ends_with(".gitignore")
        };
        let ours = event.paths.iter().find(is_ours);
        Ok(match (event.kind, ours) {
            // A cut-off source can be a valid one, so its writer is waited for. Only Linux reports
            // the close.
            (EventKind::Modify(ModifyKind::Data(_)), Some(path)) if cfg!(target_os = "linux") => {
                self.half_written.insert(path.clone());
                true
            }
            (
                EventKind::Access(AccessKind::Close(_))
                | EventKind::Remove(_)
                | EventKind::Modify(ModifyKind::Name(_)),
                Some(path),
            ) => {
                self.half_written.remove(path);
                true
            }
            (EventKind::Modify(ModifyKind::Data(_)) | EventKind::Access(_), None) => {
                let is_written =
                    event.kind != EventKind::Access(AccessKind::Close(AccessMode::Read));
                is_written
                    && event
                        .paths
                        .iter()
                        .filter_map(|it| it.parent())
                        .any(|it| self.outputs.contains(it))
            }
            _ => true,
        })
    }
}

/// Adds the folders whose entries decide what a path leads to: the one that holds it or would, and
/// the one that holds each link on the way. Editors save by renaming over a file, and Kubernetes
/// updates a ConfigMap by swapping a link that is not the file's own.
fn add_deciding_folders(path: &Path, folders: &mut BTreeSet<PathBuf>, links_left: &mut u32) {
    folders.extend(
        path.ancestors()
            .skip(1)
            .find_map(|folder| fs::canonicalize(folder).ok().filter(|folder| folder.is_dir())),
    );
    for step in path.ancestors() {
        if let (Ok(target), Some(parent), 1..) = (fs::read_link(step), step.parent(), *links_left) {
            *links_left -= 1;
            folders.extend(fs::canonicalize(parent));
            add_deciding_folders(&parent.join(target), folders, links_left);
        }
    }
}
