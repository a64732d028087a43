//! `build --check`: whether the files on disk are what `build` would write.

use std::collections::{BTreeSet, HashSet};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::outputs::{Build, File, Plan};
use super::{Console, Outcome, changes};
use crate::base::{Code, Diagnostic, Sources};
use crate::compiler::emit::Format;
use crate::machine::world;
use crate::system::{System, atomic, search};
use crate::tensorflow::message::{Message, Node, difference};
use crate::tools::import;

pub fn check(plan: &Plan, build: &Build, console: &Console) -> Outcome {
    let compiled = plan.run.report(console);
    let mut errors = plan.errors.clone();
    for outputs in &plan.outputs {
        errors.extend(outputs.files.iter().filter_map(|file| outdated(&outputs.folder, file)));
    }
    // With `-p` or with errors, what seems to belong to no profile may belong to one not compiled.
    if compiled.is_ok() && plan.errors.is_empty() && build.profiles.takes_all() {
        let stray = |path: PathBuf| {
            stale(&path, "belongs to no profile").help("delete it: `build` never deletes anything")
        };
        errors.extend(strays(plan, build).into_iter().map(stray));
    }
    let fresh = console.report(errors, &Sources::default());
    plan.run.summarise("compiled", console);
    compiled.and(fresh).inspect(|()| console.note("every output is up to date"))
}

fn stale(path: &Path, problem: &str) -> Diagnostic {
    Code::StaleOutput.error(format!("`{}` {problem}", path.display()))
}

fn outdated(folder: &Path, file: &File) -> Option<Diagnostic> {
    const REBUILD: &str = "run `tfsession build` without `--check`";
    let path = &folder.join(&file.path);
    Some(match atomic::read_output(folder, &file.path) {
        Ok(old) if old == file.rendered.bytes => return None,
        Ok(old) => stale(path, "is out of date")
            .help(format!("{}\n{REBUILD}", what_differs(path, &old, file))),
        Err(error) if error.kind() == ErrorKind::NotFound => {
            stale(path, "is missing").help(REBUILD)
        }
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

/// The files that `build` once wrote and no profile would write now.
fn strays(plan: &Plan, build: &Build) -> Vec<PathBuf> {
    let expected =
        plan.outputs.iter().flat_map(|it| it.files.iter().map(|file| it.folder.join(&file.path)));
    let expected: HashSet<_> = expected.collect();
    let mut folders: BTreeSet<_> =
        plan.run.project.roots.iter().map(|root| build.folder_for(&root.path)).collect();
    folders.extend(orphaned_folders(build));
    // A machine named on the command line is built into the folder itself, and says nothing of the
    // others.
    let depth = if build.profiles.names_a_machine() { 1 } else { 2 };
    let files = folders
        .iter()
        .flat_map(|folder| entries(folder, depth))
        .filter(|it| it.file_type().is_some_and(|it| it.is_file()));
    let paths = files.map(ignore::DirEntry::into_path).filter(|path| !expected.contains(path));
    paths
        .filter(|path| build.formats.iter().any(|&format| is_output(path, format) == Some(true)))
        .collect()
}

/// A file of the user's own may be named like an output, so its contents must be like one too.
fn is_output(path: &Path, format: Format) -> Option<bool> {
    let name = path.file_name()?;
    let message = format.named_like(name.to_str()?)?;
    let bytes = atomic::read_output(path.parent()?, name.as_ref()).ok()?;
    format
        .has_our_marks(&String::from_utf8_lossy(&bytes))
        .or_else(|| Some(format.would_write(&decoded(path, &bytes, message)?, &bytes)))
}

/// Each `NAME.out` with no source beside it, in the folders that were searched for sources.
fn orphaned_folders(build: &Build) -> Vec<PathBuf> {
    let searched = match &build.profiles.paths[..] {
        _ if build.output.is_some() => Vec::new(),
        [] => vec![PathBuf::from(".")],
        paths => paths
            .iter()
            .filter(|path| path.is_dir())
            .flat_map(|path| search::folders_below(path))
            .collect(),
    };
    let folders = searched
        .iter()
        .flat_map(|folder| entries(folder, 1))
        .filter(|it| it.file_type().is_some_and(|it| it.is_dir()));
    let paths = folders.map(|it| it.path().strip_prefix(".").unwrap_or(it.path()).to_owned());
    paths
        .filter(|it| {
            it.extension().is_some_and(|it| it == "out") && !it.with_extension("tfsession").exists()
        })
        .collect()
}

fn entries(folder: &Path, depth: usize) -> impl Iterator<Item = ignore::DirEntry> + use<> {
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.standard_filters(false)
        .max_depth(Some(depth))
        .sort_by_file_name(Ord::cmp)
        .build()
        .flatten()
}
