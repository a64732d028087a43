//! `tfsession watch`

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;
use std::time::Instant;

use indexmap::IndexMap;

use super::outputs::{Build, Outputs, Plan};
use super::{Console, Outcome, inputs, writing};
use crate::base::{Code, Diagnostic, Sources, words};
use crate::compiler::driver::Project;
use crate::system::recording::{Reads, Recording};
use crate::system::watcher::{Ended, Watcher};
use crate::system::{System, search};
use crate::tensorflow::message::{Message, decode, difference};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  tfsession watch sessions.tfsession -o configs")]
pub struct Arguments {
    #[command(flatten)]
    build: Build,

    /// Look four times a second, for network and container mounts that send no events
    #[arg(long)]
    poll: bool,
}

pub fn run(Arguments { mut build, poll }: Arguments, console: &Console) -> Outcome {
    if build.profiles.paths.is_empty() {
        build.profiles.paths.push(inputs::one(None)?);
    }
    let mut watcher = Watcher::new(poll).map_err(|error| cannot_watch(&error))?;
    // The build under way then finishes, so that it leaves no temporary file.
    ctrlc::set_handler(watcher.stopper()).map_err(|error| cannot_watch(&error))?;
    let mut session = Session { build: &build, console, poll, last_good: IndexMap::new() };
    loop {
        let built = session.build();
        match session.await_change(&built, &mut watcher) {
            Ok(()) => {}
            Err(Ended::Stopped) => return Ok(()),
            Err(Ended::Failed(error)) => return Err(cannot_watch(&error).into()),
        }
    }
}

fn cannot_watch(cause: &dyn std::fmt::Display) -> Diagnostic {
    Code::WatchFailed
        .error(format!("cannot watch for changes: {cause}"))
        .help("`--poll` needs no events from the system")
}

struct Session<'a> {
    build: &'a Build,
    console: &'a Console,
    poll: bool,
    /// What should be on disk, by the path of each profile's first file.
    last_good: IndexMap<PathBuf, Outputs>,
}

/// What one build was made from.
struct Built {
    sources: Result<Vec<PathBuf>, Diagnostic>,
    reads: Reads,
}

impl Session<'_> {
    fn build(&mut self) -> Built {
        let start = Instant::now();
        let system = System::default();
        let recording = Recording::new(&system);
        let sources = inputs::many(&self.build.profiles.paths);
        let plan = sources
            .as_ref()
            .map(|sources| {
                Plan::make(self.build, sources, &recording, self.console, |_| Vec::new())
            })
            .map_err(Diagnostic::clone);
        let built = Built { sources, reads: recording.finish() };
        // What was read while a save was under way may be half of a file.
        if !self.is_current(&built) {
            return built;
        }
        let outcome = match plan {
            Ok(plan) => {
                let written = plan.write(self.console);
                self.remember(plan);
                written
            }
            Err(error) => {
                self.last_good.retain(|_, outputs| outputs.origin.0.exists());
                self.console.report([error], &Sources::default())
            }
        };
        let verdict = if outcome.is_ok() {
            "built"
        } else {
            "kept the last good outputs of what has errors; finished"
        };
        let files = words::count(built.reads.paths().count(), "file");
        self.console
            .note(&format!("{verdict} in {} ms; watching {files}\n", start.elapsed().as_millis()));
        built
    }

    /// Keeps a build's outputs, and prints the fields that changed.
    fn remember(&mut self, plan: Plan) {
        const MOST_LINES: usize = 100;
        let mut before = std::mem::take(&mut self.last_good);
        let mut lines = Vec::new();
        for outputs in plan.outputs {
            let key = outputs.folder.join(&outputs.files[0].path);
            if let Some(old) = before.swap_remove(&key).filter(|_| lines.len() <= MOST_LINES) {
                lines.extend(changed_fields(&old, &outputs));
            }
            self.last_good.insert(key, outputs);
        }
        // A profile that failed keeps its last outputs, but one that is gone does not.
        if plan.run.compilation.verdict.is_err() {
            let sources = profiles_by_source(&plan.run.project);
            before.retain(|_, Outputs { origin: (source, profile), .. }| {
                sources
                    .get(source)
                    .is_some_and(|names| names.as_ref().is_none_or(|it| it.contains(&**profile)))
            });
            self.last_good.extend(before);
        }
        lines.iter().take(MOST_LINES).for_each(|line| self.console.note(line));
        if lines.len() > MOST_LINES {
            self.console.note("  and more");
        }
    }

    fn is_current(&self, built: &Built) -> bool {
        built.reads.are_current(&System::default())
            && inputs::many(&self.build.profiles.paths) == built.sources
    }

    /// Returns once an input has changed. Until then it keeps the outputs as they were built.
    fn await_change(&self, built: &Built, watcher: &mut Watcher) -> Result<(), Ended> {
        let paths = &self.build.profiles.paths;
        let (searched, named): (Vec<_>, Vec<_>) = paths.iter().partition(|path| path.is_dir());
        let outputs: BTreeSet<_> = self.last_good.keys().filter_map(|it| it.parent()).collect();
        let mut told = None;
        loop {
            let folders = searched.iter().flat_map(|folder| search::folders_below(folder));
            // Watching a file in a folder also notices when the folder itself is made again.
            let ignore_files: Vec<_> = searched.iter().map(|it| it.join(".gitignore")).collect();
            let others = named.iter().copied().chain(&ignore_files).map(PathBuf::as_path);
            let is_settled =
                watcher.subscribe(built.reads.paths().chain(others), folders, &outputs)?;
            // Looking after subscribing leaves no moment in which a change could be missed.
            if !self.is_current(built) {
                return if self.poll { await_stillness(built, watcher) } else { watcher.settle() };
            }
            if !is_settled {
                continue;
            }
            let restored = writing::write(self.last_good.values(), self.console);
            restored.list(self.console);
            // The build itself has shown the first failures, and a retry repeats none.
            if told.as_ref().is_some_and(|told| *told != restored.errors) {
                self.console.show(&restored.errors, &Sources::default());
            }
            // No event says that a full disk has room again.
            watcher.wait(!told.insert(restored.errors).is_empty())?;
            if !self.poll && !self.is_current(built) {
                return Ok(());
            }
        }
    }
}

/// The profiles that each source can build, or `None` where a fault may hide some.
fn profiles_by_source(project: &Project) -> HashMap<&PathBuf, Option<HashSet<&str>>> {
    let names = |file| {
        let program = project.program(file);
        let buildable = program.profiles().filter(|(_, profile)| !profile.is_abstract);
        (!program.is_faulty()).then(|| buildable.map(|(_, it)| &*it.name.text).collect())
    };
    project.roots.iter().map(|root| (&root.path, root.file.clone().ok().and_then(names))).collect()
}

fn changed_fields(old: &Outputs, new: &Outputs) -> Vec<String> {
    let mut lines = Vec::new();
    for (at, message) in Message::BOTH.into_iter().enumerate() {
        let read = |it: &Outputs| decode::from_bytes(message.ty(), &it.messages[at]).ok();
        if old.messages[at] != new.messages[at]
            && let Some((before, after)) = read(old).zip(read(new))
        {
            let changes = difference::between(message.key(), &before, &after);
            lines.extend(changes.iter().map(|change| format!("  {}: {change}", new.title)));
        }
    }
    lines
}

/// With no events to say that a save is over, two looks must find the same.
fn await_stillness(built: &Built, watcher: &mut Watcher) -> Result<(), Ended> {
    loop {
        let seen = built.reads.again(&System::default());
        watcher.wait(false)?;
        if seen.are_current(&System::default()) {
            return Ok(());
        }
    }
}
