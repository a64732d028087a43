//! `build --check`: whether the files on disk are what `build` would write.

mod on_disk;

use std::io::ErrorKind;
use std::path::Path;

pub use on_disk::{Found, OnDisk};

use super::outputs::{Build, Plan};
use super::{Console, Outcome, changes};
use crate::base::{Code, Diagnostic, Sources, words};
use crate::compiler::emit::File;
use crate::machine::world;
use crate::system::{System, atomic};
use crate::tensorflow::message::{Message, Node, difference};
use crate::tools::import;

pub fn check(plan: &Plan, on_disk: &OnDisk, build: &Build, console: &Console) -> Outcome {
    const REBUILD: &str = "run `tfsession build` without `--check`";
    let compiled = plan.run.report(console);
    let mut errors = plan.errors.clone();
    for outputs in &plan.outputs {
        let folder = &outputs.folder;
        errors.extend(outputs.files.iter().filter_map(|file| outdated(folder, file, REBUILD)));
        errors.extend(outputs.found.iter().filter_map(|found| left_behind(folder, found)));
    }
    // With `-p` or with errors, what seems to belong to no profile may belong to one not compiled.
    if compiled.is_ok() && plan.errors.is_empty() && build.profiles.takes_all() {
        let stray = |path| {
            stale(path, "belongs to no profile").help("delete it: `build` never deletes anything")
        };
        errors.extend(on_disk.strays(plan).map(stray));
    }
    let mut temporaries = on_disk.temporaries();
    errors.extend(temporaries.next().map(|first| {
        let files = words::count(1 + temporaries.count(), "file");
        stale(first, "was left by a build that was killed")
            .help(format!("delete the {files} named `.tfsession-*.tmp`"))
    }));
    let fresh = console.report(errors, &Sources::default());
    plan.run.summarise("compiled", console);
    compiled.and(fresh).inspect(|()| console.note("every output is up to date"))
}

fn stale(path: &Path, problem: &str) -> Diagnostic {
    Code::StaleOutput.error(format!("`{}` {problem}", path.display()))
}

/// A plain `build` would not mend it, since its format is not among those asked for.
fn left_behind(folder: &Path, found: &Found) -> Option<Diagnostic> {
    match &found.expected {
        Ok(file) => {
            let name = file.format.name();
            let remedy = format!("add `{name}` to the profile's `formats` and build, or delete it");
            outdated(folder, file, &remedy)
        }
        Err(error) => {
            Some(stale(&folder.join(&found.path), "can no longer be built").help(&*error.message))
        }
    }
}

fn outdated(folder: &Path, file: &File, remedy: &str) -> Option<Diagnostic> {
    let path = &folder.join(&file.path);
    Some(match atomic::read_output(folder, &file.path) {
        Ok(old) if old == file.rendered.bytes => return None,
        Ok(old) => stale(path, "is out of date")
            .help(format!("{}\n{remedy}", what_differs(path, &old, file))),
        Err(error) if error.kind() == ErrorKind::NotFound => stale(path, "is missing").help(remedy),
        Err(error) => stale(path, &format!("cannot be read: {}", world::cause(&error))),
    })
}

fn what_differs(path: &Path, old: &[u8], file: &File) -> String {
    let (old_text, new) = (String::from_utf8_lossy(old), &file.rendered.bytes);
    match file.format.has_our_marks(&old_text) {
        _ if file.format.holds_environment() => {
            "its lines are not shown, since they may hold secrets".to_owned()
        }
        Some(false) => "tfsession did not write it".to_owned(),
        Some(true) => {
            let patch = changes::of_text(
                &path.display().to_string(),
                &old_text,
                &String::from_utf8_lossy(new),
            );
            anstream::adapter::strip_str(&patch).to_string().trim_end().to_owned()
        }
        None => match decoded(path, old, file.message).zip(decoded(path, new, file.message)) {
            None => "it is not a message that can be read".to_owned(),
            Some((old, new)) => match &difference::between(file.message.key(), &old, &new)[..] {
                [] => "its fields are the same, in other bytes".to_owned(),
                fields => fields.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"),
            },
        },
    }
}

/// `None` where the bytes are not such a message, in the form that `path` suggests.
fn decoded(path: &Path, bytes: &[u8], message: Message) -> Option<Node> {
    let input = import::Input { path, bytes, world: &System::default() };
    Some(import::read(&input, None, message, &mut Sources::default()).ok()?.tree)
}
