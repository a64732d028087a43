//! The files that the output folders hold, and which of them are outputs.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::decoded;
use crate::base::{Diagnostic, Report};
use crate::cli::outputs::{Build, Plan, below};
use crate::compiler::check::Output;
use crate::compiler::emit::{File, Format};
use crate::system::{atomic, search};

pub struct OnDisk {
    paths: BTreeSet<PathBuf>,
}

/// A profile's file in a format that this build would not write.
#[derive(Clone)]
pub struct Found {
    /// Relative to the output folder.
    pub path: PathBuf,
    /// What it should hold, or why its format can no longer hold the profile.
    pub expected: Result<File, Diagnostic>,
}

impl OnDisk {
    pub fn list(build: &Build, sources: &[PathBuf]) -> Self {
        let mut folders: BTreeSet<_> = sources.iter().map(|it| build.folder_for(it)).collect();
        folders.extend(orphaned_folders(build));
        // A machine named on the command line is built into the folder itself, and says nothing of
        // the others.
        let depth = if build.profiles.names_a_machine() { 1 } else { 2 };
        let files = folders.iter().flat_map(|folder| entries(folder, depth));
        let files = files.filter(|it| it.file_type().is_some_and(|it| !it.is_dir()));
        Self { paths: files.map(ignore::DirEntry::into_path).collect() }
    }

    /// The files that bear a profile's name in the other formats.
    pub fn of(&self, output: &Output<'_>, build: &Build) -> Vec<Found> {
        let folder = build.folder_for(output.root);
        let below = below(output.machine.name(), output.machine_is_declared);
        let mut found = Vec::new();
        for format in Format::offered().filter(|&it| !output.context.delivery.has(it)) {
            for (name, message) in format.files(output.name) {
                let path = below.join(name);
                if !self.paths.contains(&folder.join(&path)) {
                    continue;
                }
                let old = atomic::read_output(&folder, &path).unwrap_or_default();
                let old = String::from_utf8_lossy(&old);
                // People call their own files `serve.env`, in a folder that is not ours alone.
                let is_shared = build.output.is_some() && format.holds_environment();
                if is_shared && old.contains('=') && format.has_our_marks(&old) == Some(false) {
                    continue;
                }
                let package = build.package().or(output.package).or(format.package_in(&old));
                let expected = format
                    .render(output, message, package, &mut Report::new(false))
                    .map(|rendered| File { path: path.clone(), format, message, rendered });
                found.push(Found { path, expected: expected.map_err(|it| it.error().clone()) });
            }
        }
        found
    }

    pub fn temporaries(&self) -> impl Iterator<Item = &Path> {
        self.paths.iter().map(PathBuf::as_path).filter(|path| atomic::is_temporary(path))
    }

    /// The files that `build` once wrote and no profile would write now.
    pub fn strays(&self, plan: &Plan) -> impl Iterator<Item = &Path> {
        let owned = plan.outputs.iter().flat_map(|outputs| {
            let files = outputs.files.iter().map(|file| &file.path);
            files.chain(outputs.found.iter().map(|it| &it.path)).map(|it| outputs.folder.join(it))
        });
        let owned: HashSet<_> = owned.collect();
        let others = self.paths.iter().filter(move |path| !owned.contains(*path));
        others.map(PathBuf::as_path).filter(|path| {
            !path.is_symlink() && Format::offered().any(|it| is_output(path, it) == Some(true))
        })
    }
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
