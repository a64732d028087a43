//! Replaces files so that a reader sees the old bytes or the new, never a part.
//!
//! That matters more than usual here: an empty or cut-off file is a valid config.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::base::diagnostic::{Code, Diagnostic};
use crate::machine::world;

/// New contents, whole on disk beside their destination. Dropping this removes them.
pub struct Staged {
    temporary: TempPath,
    destination: PathBuf,
}

/// Replaces a file unless it already holds these bytes. Returns whether it did.
pub fn write(path: &Path, bytes: &[u8]) -> Result<bool, Diagnostic> {
    // A device or a pipe, such as /dev/stdout, must be written to rather than replaced.
    if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
        return fs::write(path, bytes).map(|()| true).map_err(|error| unwritable(path, &error));
    }
    stage(path, bytes)?.map_or(Ok(false), |staged| staged.commit().map(|()| true))
}

/// Makes a new file, and fails rather than replace one.
pub fn create(path: &Path, bytes: &[u8]) -> Result<(), Diagnostic> {
    let exists = || {
        Diagnostic::error(
            Code::OutputConflict,
            format!("`{}` exists already, so it was left alone", path.display()),
        )
    };
    let staged = stage(path, bytes)?.ok_or_else(exists)?;
    staged.temporary.persist_noclobber(&staged.destination).map_err(|failed| {
        match failed.error.kind() {
            io::ErrorKind::AlreadyExists => exists(),
            _ => unwritable(path, &failed.error),
        }
    })
}

/// `None` where the file already holds these bytes.
pub fn stage(path: &Path, bytes: &[u8]) -> Result<Option<Staged>, Diagnostic> {
    try_stage(path, bytes).map_err(|error| unwritable(path, &error))
}

fn try_stage(path: &Path, bytes: &[u8]) -> io::Result<Option<Staged>> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(fs::Metadata::is_dir) {
        return Err(io::ErrorKind::IsADirectory.into());
    }
    if let Some(existing) = &existing
        && existing.is_file()
        && existing.len() == bytes.len() as u64
        && fs::read(path).is_ok_and(|old| old == bytes)
    {
        return Ok(None);
    }
    // Through a symbolic link, so that the link stays one.
    let destination = match (&existing, fs::read_link(path)) {
        (Some(_), Ok(_)) => fs::canonicalize(path)?,
        (None, Ok(target)) => path.with_file_name("").join(target),
        (_, Err(_)) => path.to_owned(),
    };
    let folder = destination
        .parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."));
    if existing.is_none() {
        fs::create_dir_all(folder).map_err(|error| {
            if error.kind() == io::ErrorKind::AlreadyExists {
                io::ErrorKind::NotADirectory.into()
            } else {
                error
            }
        })?;
    }
    // Created as any file is, since tempfile's own would be private to its owner.
    let mut file = tempfile::Builder::new()
        .prefix(".tfsession-")
        .suffix(".tmp")
        .make_in(folder, |path| fs::File::create_new(path))?;
    if let Some(existing) = existing.filter(fs::Metadata::is_file) {
        file.as_file().set_permissions(existing.permissions())?;
    }
    if !bytes.is_empty() {
        file.as_file_mut().write_all(bytes)?;
        // Otherwise a power cut could leave the new name with none of its bytes.
        file.as_file().sync_data()?;
    }
    Ok(Some(Staged { temporary: file.into_temp_path(), destination }))
}

impl Staged {
    pub fn commit(self) -> Result<(), Diagnostic> {
        self.temporary
            .persist(&self.destination)
            .map_err(|failed| unwritable(&self.destination, &failed.error))
    }
}

fn unwritable(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::error(
        Code::UnwritableFile,
        format!("cannot write `{}`: {}", path.display(), world::cause(error)),
    )
}
