//! Finds the sources below a folder, and passes over only what git would.
//!
//! The user's global ignore file is not read, since it would make a build differ from CI's.

mod repository;

use std::ffi::OsStr;
use std::fs::{self, DirEntry};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use repository::Repository;

use crate::base::Diagnostic;
use crate::base::source::is_source;
use crate::machine::world::unreadable;

/// Whether a search takes a file of this name. Emacs's locks and macOS's attributes are kept
/// beside a source, under its name with a prefix.
pub fn takes_file(name: &OsStr) -> bool {
    is_source(name.as_ref()) && !matches!(name.as_encoded_bytes(), [b'.', b'#' | b'_', ..])
}

/// A Kubernetes volume links to its files, which are in `..data` and `..2027_01_02_...`.
fn takes_folder(name: &OsStr) -> bool {
    !matches!(name.as_encoded_bytes(), b".git" | b"..data" | [b'.', b'.', b'0'..=b'9', ..])
}

/// In order of name. One that is a dangling link or a pipe is among them, for its reader to refuse.
pub fn sources_below(folder: &Path) -> impl Iterator<Item = Result<PathBuf, Diagnostic>> + use<> {
    Search::of(folder).sources.into_iter()
}

/// The folder, and those below it in which a source would be found.
pub fn folders_below(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    Search::of(folder).folders.into_iter()
}

#[derive(Default)]
struct Search {
    sources: Vec<Result<PathBuf, Diagnostic>>,
    folders: Vec<PathBuf>,
}

impl Search {
    /// The folder that is named is searched even if a pattern matches it.
    fn of(folder: &Path) -> Self {
        let mut search = Self::default();
        let searched = fs::canonicalize(folder)
            .map_err(|error| unreadable(folder, &error))
            .and_then(|real| search.visit(folder, &real, Ignores::inherited_by(&real)));
        search.sources.extend(searched.err().map(Err));
        search
    }

    /// Results are spelled from `folder`, and patterns are matched against its `real` path.
    fn visit(
        &mut self,
        folder: &Path,
        real: &Path,
        mut ignores: Ignores,
    ) -> Result<(), Diagnostic> {
        self.folders.push(folder.to_owned());
        let listed = fs::read_dir(folder).and_then(Iterator::collect);
        let listed: Vec<DirEntry> = listed.map_err(|error| unreadable(folder, &error))?;
        let mut taken: Vec<_> = listed
            .into_iter()
            .map(|entry| (entry.file_name(), entry.file_type().is_ok_and(|it| it.is_dir())))
            .filter(
                |(name, is_folder)| if *is_folder { takes_folder(name) } else { takes_file(name) },
            )
            .collect();
        taken.sort();
        if !taken.is_empty() {
            ignores.enter(real);
        }
        for (name, is_folder) in taken {
            let real = real.join(&name);
            let is_ignored = ignores.matches(&real, is_folder);
            if is_ignored
                && !ignores.repository.as_ref().map_or(Ok(false), |it| it.tracks(&real))?
            {
                continue;
            }
            let path = folder.join(name);
            if !is_folder {
                self.sources.push(Ok(path));
            } else if let Err(error) =
                self.visit(&path, &real, Ignores { everything: is_ignored, ..ignores.clone() })
            {
                self.sources.push(Err(error));
            }
        }
        Ok(())
    }
}

/// What git ignores in one folder.
#[derive(Clone, Default)]
struct Ignores {
    repository: Option<Rc<Repository>>,
    /// A later one overrules those before it.
    patterns: Vec<Rc<Gitignore>>,
    /// No pattern brings back part of an ignored folder.
    everything: bool,
}

impl Ignores {
    /// From the folders above, as far as the repository's root. Outside a repository, nothing.
    fn inherited_by(folder: &Path) -> Self {
        let ancestors: Vec<_> = folder.ancestors().collect();
        let root = ancestors.iter().position(|above| Repository::at(above).is_some());
        let mut ignores = Self::default();
        ancestors[1..=root.unwrap_or(0)].iter().rev().for_each(|above| ignores.enter(above));
        ignores
    }

    fn enter(&mut self, folder: &Path) {
        if let Some(repository) = Repository::at(folder) {
            let patterns = Vec::from_iter(patterns(folder, &repository.exclude_file()));
            *self = Self { repository: Some(Rc::new(repository)), patterns, everything: false };
        }
        let file = folder.join(".gitignore");
        // Git does not follow a link here.
        if fs::symlink_metadata(&file).is_ok_and(|found| found.is_file()) {
            self.patterns.extend(patterns(folder, &file));
        }
    }

    fn matches(&self, path: &Path, is_folder: bool) -> bool {
        let mut verdicts = self.patterns.iter().rev().map(|file| file.matched(path, is_folder));
        self.everything || verdicts.find(|it| !it.is_none()).is_some_and(|it| it.is_ignore())
    }
}

fn patterns(folder: &Path, file: &Path) -> Option<Rc<Gitignore>> {
    let mut builder = GitignoreBuilder::new(folder);
    builder.allow_unclosed_class(false);
    for line in repository::text_of(file)?.trim_start_matches('\u{feff}').lines() {
        // To git, braces are plain characters, and a malformed pattern matches nothing.
        let plain = line.replace("\\{", "{").replace("\\}", "}");
        let _ = builder.add_line(None, &plain.replace('{', "\\{").replace('}', "\\}"));
    }
    builder.build().ok().map(Rc::new)
}
