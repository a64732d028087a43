//! Finds the sources that a command line means.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::base::{Code, Diagnostic, source, words};
use crate::machine::world;
use crate::system::{atomic, search};

/// The file given, or else the only source in the current folder.
pub fn one(file: Option<PathBuf>) -> Result<PathBuf, Diagnostic> {
    let Some(file) = file else { return only_source_here() };
    // A path that names nothing, or a folder, gets its error when it is read.
    if source::is_source(&file) || !file.is_file() {
        return Ok(file);
    }
    let help = "rename it if it holds profiles; `tfsession import` reads a compiled config, \
        and `--machine` a machine file";
    Err(no_source(format!("`{}` does not end in `.tfsession`", file.display()), help))
}

/// The only source in the current folder, where it is fine to have none.
pub fn one_if_any() -> Result<Option<PathBuf>, Diagnostic> {
    if sources_here()?.is_empty() { Ok(None) } else { only_source_here().map(Some) }
}

fn sources_here() -> Result<Vec<PathBuf>, Diagnostic> {
    let entries = fs::read_dir(".").map_err(|error| world::unreadable(Path::new("."), &error))?;
    let sources = entries.flatten().filter(|entry| {
        search::takes_file(&entry.file_name()) && !entry.file_type().is_ok_and(|it| it.is_dir())
    });
    Ok(sources.map(|entry| PathBuf::from(entry.file_name())).collect())
}

fn only_source_here() -> Result<PathBuf, Diagnostic> {
    let mut found = sources_here()?;
    found.sort();
    match found.len() {
        1 => Ok(found.remove(0)),
        0 => Err(no_source(
            "there is no .tfsession file in this folder",
            "name one, or start one with `tfsession init`",
        )),
        several => Err(no_source(
            format!("there are {several} .tfsession files in this folder"),
            format!("name one: {}", words::names(found.iter().map(|name| name.display()), "or")),
        )),
    }
}

/// Each file given, and the sources below each folder given, each once.
pub fn many(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Diagnostic> {
    if paths.is_empty() {
        return Ok(vec![only_source_here()?]);
    }
    let mut files = Vec::new();
    for path in paths {
        if !path.is_dir() {
            files.push(one(Some(path.clone()))?);
            continue;
        }
        let before = files.len();
        for found in search::sources_below(path) {
            let found = found?;
            files.push(found.strip_prefix(".").unwrap_or(&found).to_owned());
        }
        if files.len() == before {
            let message = format!("there is no .tfsession file in the folder `{}`", path.display());
            return Err(no_source(message, "files that git ignores are passed over"));
        }
    }
    if paths.len() > 1 {
        let mut seen = HashSet::new();
        files.retain(|file| seen.insert(in_real_folder(file).unwrap_or_else(|| file.clone())));
    }
    Ok(files)
}

/// A link to a file is not followed, since its own name decides where its outputs go.
fn in_real_folder(file: &Path) -> Option<PathBuf> {
    Some(fs::canonicalize(atomic::folder_of(file)).ok()?.join(file.file_name()?))
}

fn no_source(message: impl Into<String>, help: impl Into<String>) -> Diagnostic {
    Code::NoSource.error(message).help(help)
}
