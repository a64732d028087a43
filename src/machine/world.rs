//! The one door to the outside: files, the environment and the hardware.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::limits;
use crate::base::source::{FileId, Sources, Span};
use crate::machine::Machine;

pub trait World: Sync {
    /// A file's bytes. It stops reading soon after [`crate::base::limits::FILE_BYTES`].
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// The one path that every spelling of this file shares.
    fn identify(&self, path: &Path) -> io::Result<PathBuf>;

    fn env(&self, name: &str) -> Option<OsString>;

    /// The machine that this process runs on.
    fn live_machine(&self) -> Arc<dyn Machine>;
}

/// Reads a text file into `sources`. `named_at` is where another file asks for it, if one does.
pub fn read_source(
    world: &dyn World,
    sources: &mut Sources,
    path: &Path,
    named_at: Option<Span>,
) -> Result<FileId, Diagnostic> {
    add_source(world.read(path), sources, path, named_at)
}

/// As [`read_source`], for bytes that have been read already.
pub fn add_source(
    bytes: io::Result<Vec<u8>>,
    sources: &mut Sources,
    path: &Path,
    named_at: Option<Span>,
) -> Result<FileId, Diagnostic> {
    let refuse = |code, cause: &str| {
        let error = Diagnostic::error(code, format!("cannot read `{}`: {cause}", path.display()));
        named_at.into_iter().fold(error, |error, span| error.at(span, "asked for here"))
    };
    let bytes = bytes.map_err(|error| {
        let error = refuse(Code::UnreadableFile, &cause(&error));
        if named_at.is_some() && path.extension().is_none() {
            error.help("write the file's whole name, with its extension")
        } else {
            error
        }
    })?;
    if bytes.len() as u64 > limits::FILE_BYTES {
        return Err(refuse(Code::LimitExceeded, "it is larger than the limit of 32 MiB"));
    }
    if bytes.contains(&0) {
        let error = refuse(Code::NotUtf8, "it is UTF-16 or binary, not UTF-8 text");
        return Err(error.help(
            "save it as UTF-8; in PowerShell, use `Set-Content -Encoding utf8` instead of `>`",
        ));
    }
    String::from_utf8(bytes).map(|text| sources.add(path, text)).map_err(|error| {
        let valid = String::from_utf8_lossy(&error.as_bytes()[..error.utf8_error().valid_up_to()]);
        let offset = valid.strip_prefix('\u{feff}').unwrap_or(&valid).len();
        let file = sources.add(path, String::from_utf8_lossy(error.as_bytes()).into_owned());
        Diagnostic::error(Code::NotUtf8, format!("`{}` is not UTF-8 text", path.display()))
            .at(
                Span::new(file, offset..offset + '\u{fffd}'.len_utf8()),
                "the first byte that is not",
            )
            .help("save the file as UTF-8")
    })
}

pub fn unreadable(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::error(
        Code::UnreadableFile,
        format!("cannot read `{}`: {}", path.display(), cause(error)),
    )
}

/// Why a file could not be used: in our words for the common causes, and else in the system's.
pub fn cause(error: &io::Error) -> String {
    let ours = match error.kind() {
        _ if error.get_ref().is_some() => return error.to_string(),
        io::ErrorKind::NotFound => "there is no such file",
        io::ErrorKind::IsADirectory => "it is a folder",
        io::ErrorKind::NotADirectory => "part of its path is not a folder",
        io::ErrorKind::PermissionDenied => "permission denied",
        io::ErrorKind::ReadOnlyFilesystem => "the file system is read-only",
        io::ErrorKind::StorageFull => "the disk is full",
        _ => return error.to_string(),
    };
    ours.to_owned()
}
