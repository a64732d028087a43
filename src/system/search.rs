//! Finds the sources below a folder.

use std::path::{Path, PathBuf};

pub fn is_source(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("tfsession"))
}

/// In order of name, without what is hidden or ignored.
pub fn sources_below(
    folder: &Path,
) -> impl Iterator<Item = Result<PathBuf, ignore::Error>> + use<> {
    let paths = walk(folder).map(|entry| entry.map(ignore::DirEntry::into_path));
    paths.filter(|path| path.as_ref().map_or(true, |path| is_source(path) && path.is_file()))
}

/// The folder, and those below it in which a source would be found.
pub fn folders_below(folder: &Path) -> impl Iterator<Item = PathBuf> {
    walk(folder)
        .flatten()
        .filter(|entry| entry.file_type().is_some_and(|kind| kind.is_dir()))
        .map(ignore::DirEntry::into_path)
}

fn walk(folder: &Path) -> ignore::Walk {
    // A user's own global ignores would make a build differ from CI's.
    ignore::WalkBuilder::new(folder)
        .require_git(false)
        .git_global(false)
        .sort_by_file_name(Ord::cmp)
        .build()
}
