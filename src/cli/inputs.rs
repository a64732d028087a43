//! Finds the sources that a command line means.

use std::collections::HashSet;
use std::path::PathBuf;

use crate::base::diagnostic::{Code, Diagnostic, words};
use crate::machine::world;
use crate::system::search;
use crate::system::search::is_source;

/// The file given, or else the only source in the current folder.
pub fn one(file: Option<PathBuf>) -> Result<PathBuf, Diagnostic> {
    match file {
        // A path that names nothing, or a folder, gets its error when it is read.
        Some(file) if is_source(&file) || !file.is_file() => Ok(file),
        Some(file) => Err(Diagnostic::error(Code::NoSource, format!("`{}` does not end in `.tfsession`", file.display()))
            .help("rename it if it holds profiles; `tfsession import` reads a compiled config, and `--machine` a machine file")),
        None => only_source_here(),
    }
}

fn only_source_here() -> Result<PathBuf, Diagnostic> {
    let entries = std::fs::read_dir(".")
        .map_err(|error| unreadable(&format!("the current folder: {}", world::cause(&error))))?;
    let names = entries.flatten().map(|entry| PathBuf::from(entry.file_name()));
    // Editors keep locks such as `.#a.tfsession` beside a file.
    let mut found: Vec<_> = names
        .filter(|name| {
            is_source(name) && name.is_file() && !name.to_string_lossy().starts_with('.')
        })
        .collect();
    found.sort();
    match found.len() {
        1 => Ok(found.remove(0)),
        0 => Err(Diagnostic::error(Code::NoSource, "there is no .tfsession file in this folder")
            .help("name one, or start one with `tfsession init`")),
        several => Err(Diagnostic::error(
            Code::NoSource,
            format!("there are {several} .tfsession files in this folder"),
        )
        .help(format!(
            "name one: {}",
            words::names(found.iter().map(|name| name.display()), "or")
        ))),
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
            let found =
                found.map_err(|error| unreadable(&format!("`{}`: {error}", path.display())))?;
            files.push(found.strip_prefix(".").unwrap_or(&found).to_owned());
        }
        if files.len() == before {
            let error = Diagnostic::error(
                Code::NoSource,
                format!("there is no .tfsession file in the folder `{}`", path.display()),
            );
            return Err(
                error.help("hidden files, and those that .gitignore excludes, are passed over")
            );
        }
    }
    if paths.len() > 1 {
        let mut seen = HashSet::new();
        files
            .retain(|file| seen.insert(std::path::absolute(file).unwrap_or_else(|_| file.clone())));
    }
    Ok(files)
}

fn unreadable(what: &str) -> Diagnostic {
    Diagnostic::error(Code::UnreadableFile, format!("cannot read {what}"))
}
