//! `build --check`: whether the files on disk are what `build` would write.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::outputs::{File, Plan, Target};
use super::{Console, Outcome, changes};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::Sources;
use crate::compiler::emit::Format;
use crate::machine::world;
use crate::system::{System, atomic};
use crate::tensorflow::message::difference::Difference;
use crate::tensorflow::message::{Message, difference};
use crate::tools::import;

pub fn check(plan: &Plan<'_>, console: &Console) -> Outcome {
    let compiled = plan.batch.report(console);
    let (targets, mut errors) = plan.targets();
    for target in &targets {
        errors.extend(
            target
                .files()
                .iter()
                .filter_map(|file| outdated(&target.base, &target.folder.join(&file.name), file)),
        );
    }
    // With `-p` or with errors, what seems to belong to no profile may belong to one not compiled.
    if compiled.is_ok() && plan.build.profiles.takes_all() {
        errors.extend(strays(plan, &targets).iter().map(|path| {
            Diagnostic::error(
                Code::StaleOutput,
                format!("`{}` belongs to no profile", path.display()),
            )
            .help("delete it: `build` never deletes anything")
        }));
    }
    let fresh = console.report(&errors, &Sources::default());
    plan.batch.summarise("compiled", console);
    compiled.and(fresh).inspect(|()| console.note("every output is up to date"))
}

fn outdated(base: &Path, path: &Path, file: &File) -> Option<Diagnostic> {
    let stale = |problem: &str| {
        Diagnostic::error(Code::StaleOutput, format!("`{}` {problem}", path.display()))
    };
    let rebuild = "run `tfsession build` without `--check`";
    match atomic::read_output(base, path.strip_prefix(base).expect("it was joined to the base")) {
        Ok(old) if old == file.bytes => None,
        Ok(old) => Some(
            stale("is out of date").help(format!("{}\n{rebuild}", what_differs(path, &old, file))),
        ),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
            Some(stale("is missing").help(rebuild))
        }
        Err(error) => Some(stale(&format!("cannot be read: {}", world::cause(&error)))),
    }
}

fn what_differs(path: &Path, old: &[u8], file: &File) -> String {
    // Source code and scripts hold more than one message, and show its fields as text.
    let holds_one_message = file.format.files("").len() > 1;
    match holds_one_message.then(|| changed_fields(path, file.message, old, &file.bytes)).flatten()
    {
        Some(fields) if !fields.is_empty() => {
            fields.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n")
        }
        Some(_) => "its fields are the same, in other bytes".to_owned(),
        None if file.format == Format::Binary => "it is not a message that can be read".to_owned(),
        None => {
            let [old, new] = [old, &file.bytes].map(String::from_utf8_lossy);
            let patch = changes::of_text(&path.display().to_string(), &old, &new);
            anstream::adapter::strip_str(&patch).to_string().trim_end().to_owned()
        }
    }
}

/// `None` where the bytes are not such a message, in the form that `path` suggests.
pub fn changed_fields(
    path: &Path,
    message: Message,
    old: &[u8],
    new: &[u8],
) -> Option<Vec<Difference>> {
    let world = &System::default();
    let read = |bytes| {
        import::read(&import::Input { path, bytes, world }, None, message, &mut Sources::default())
            .ok()
    };
    Some(difference::between(message.key(), &read(old)?.tree, &read(new)?.tree))
}

/// The files in the output folders that look like outputs, but that no profile would write.
fn strays(plan: &Plan<'_>, targets: &[Target<'_>]) -> Vec<PathBuf> {
    let formats = &plan.build.formats;
    let paths_of = |target: &Target<'_>| {
        target.files().iter().map(|file| target.folder.join(&file.name)).collect::<Vec<_>>()
    };
    let expected: HashSet<_> = targets.iter().flat_map(paths_of).collect();
    let mut folders: Vec<_> =
        plan.sources.iter().map(|source| plan.build.folder_for(source)).collect();
    folders.dedup();
    // A machine named on the command line is built into the folder itself, and says nothing of the others.
    let depth = if plan.build.profiles.names_a_machine() { 1 } else { 2 };
    let entries = folders.iter().flat_map(|folder| {
        ignore::WalkBuilder::new(folder)
            .standard_filters(false)
            .max_depth(Some(depth))
            .sort_by_file_name(Ord::cmp)
            .build()
    });
    let outputs = entries.flatten().filter(|entry| {
        formats.iter().any(|format| format.could_have_written(&entry.file_name().to_string_lossy()))
    });
    outputs
        .map(ignore::DirEntry::into_path)
        .filter(|path| path.is_file() && !expected.contains(path))
        .collect()
}
