//! `tfsession watch`

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::Instant;

use super::outputs::{Build, Plan};
use super::{Console, Outcome, inputs};
use crate::base::diagnostic::{Code, Diagnostic, words};
use crate::base::source::Sources;
use crate::system::recording::{Reads, Recording};
use crate::system::watcher::{Stopped, Watcher};
use crate::system::{System, search};
use crate::tensorflow::message::Message;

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
    let mut session = Session { build: &build, console, last_good: HashMap::new() };
    loop {
        let built = session.build();
        match built.await_change(&build, &mut watcher, poll) {
            Ok(Ok(())) => {}
            Ok(Err(Stopped)) => return Ok(()),
            Err(error) => return Err(cannot_watch(&error).into()),
        }
    }
}

fn cannot_watch(cause: &dyn std::fmt::Display) -> Diagnostic {
    Diagnostic::error(Code::WatchFailed, format!("cannot watch for changes: {cause}"))
        .help("`--poll` needs no events from the system")
}

struct Session<'a> {
    build: &'a Build,
    console: &'a Console,
    /// Each profile's last messages, by its output folder and name.
    last_good: HashMap<(PathBuf, String), [Vec<u8>; 2]>,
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
            .clone()
            .map(|sources| Plan::make(self.build, sources, &recording, self.console));
        let built = Built { sources, reads: recording.finish() };
        // What was read while a save was under way may be half of a file.
        if !built.is_current(self.build) {
            return built;
        }
        let outcome = match plan {
            Ok(plan) => {
                let written = plan.write(self.console);
                self.note_changes(&plan);
                written
            }
            Err(error) => self.console.report(&[error], &Sources::default()),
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

    fn note_changes(&mut self, plan: &Plan<'_>) {
        const MOST_LINES: usize = 100;
        let mut lines = Vec::new();
        for target in plan.targets().0 {
            let Some(rendered) = target.rendered else { continue };
            let key = (target.folder.clone(), target.profile.to_owned());
            let Some(before) = self.last_good.insert(key, rendered.messages.clone()) else {
                continue;
            };
            for ((message, before), after) in
                Message::BOTH.into_iter().zip(&before).zip(&rendered.messages)
            {
                if before != after && lines.len() <= MOST_LINES {
                    let changes =
                        super::stale::changed_fields("last.pb".as_ref(), message, before, after)
                            .unwrap_or_default();
                    lines.extend(
                        changes.iter().map(|change| format!("  {}: {change}", target.title())),
                    );
                }
            }
        }
        lines.iter().take(MOST_LINES).for_each(|line| self.console.note(line));
        if lines.len() > MOST_LINES {
            self.console.note("  and more");
        }
    }
}

impl Built {
    fn is_current(&self, build: &Build) -> bool {
        self.reads.are_current(&System::default())
            && inputs::many(&build.profiles.paths) == self.sources
    }

    /// With no events to say that a save is over, two looks must find the same.
    fn await_stillness(&self, watcher: &mut Watcher) -> Result<(), Stopped> {
        loop {
            let seen = self.reads.again(&System::default());
            watcher.wait()?;
            if seen.are_current(&System::default()) {
                return Ok(());
            }
        }
    }

    fn await_change(
        &self,
        build: &Build,
        watcher: &mut Watcher,
        poll: bool,
    ) -> notify::Result<Result<(), Stopped>> {
        let paths = &build.profiles.paths;
        loop {
            let folders = paths
                .iter()
                .filter(|path| path.is_dir())
                .flat_map(|folder| search::folders_below(folder));
            // A folder stands in by a file of its own, so that the folder above it is not watched for nothing.
            let named: Vec<_> = paths
                .iter()
                .map(|path| if path.is_dir() { path.join(".gitignore") } else { path.clone() })
                .collect();
            let files = self.reads.paths().chain(named.iter().map(PathBuf::as_path));
            let is_settled = watcher.subscribe(files, folders)?;
            // Looking after subscribing leaves no moment in which a change could be missed.
            if !self.is_current(build) {
                return Ok(if poll { self.await_stillness(watcher) } else { watcher.settle() });
            }
            if !is_settled {
                continue;
            }
            if let Err(stopped) = watcher.wait() {
                return Ok(Err(stopped));
            }
            if !poll && !self.is_current(build) {
                return Ok(Ok(()));
            }
        }
    }
}
