//! The editor's unsaved texts, laid over the disk.

use std::collections::HashMap;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gen_lsp_types::{TextDocumentContentChangeEvent as Change, Uri};

use super::positions;
use crate::base::Source;
use crate::machine::Machine;
use crate::machine::world::World;
use crate::system::System;

#[derive(Default)]
pub struct Buffers {
    /// By [`Buffers::identity`].
    pub open: HashMap<PathBuf, Buffer>,
    pub system: System,
}

pub struct Buffer {
    pub uri: Uri,
    pub version: i32,
    pub text: String,
}

impl Buffer {
    pub fn apply(&mut self, change: Change) {
        match change {
            Change::TextDocumentContentChangeWholeDocument(whole) => self.text = whole.text,
            Change::TextDocumentContentChangePartial(part) => {
                let source = Source::new(Path::new(""), std::mem::take(&mut self.text));
                let replaced = positions::bytes(&source, part.range);
                self.text = source.text;
                self.text.replace_range(replaced, &part.text);
            }
        }
    }
}

/// A document that has never been saved is named by its URI.
pub fn path_of(uri: &Uri) -> PathBuf {
    uri.to_file_path()
        .ok()
        .filter(|_| uri.scheme() == "file")
        .unwrap_or_else(|| uri.as_str().into())
}

impl Buffers {
    /// The one path that every spelling of a file shares, whether or not it is on disk yet.
    pub fn identity(&self, path: &Path) -> PathBuf {
        let unsaved = || Some(self.system.identify(path.parent()?).ok()?.join(path.file_name()?));
        self.system.identify(path).ok().or_else(unsaved).unwrap_or_else(|| path.to_owned())
    }

    /// As the client spells it, where it has the file open.
    pub fn uri_of(&self, path: &Path) -> Option<Uri> {
        let identity = self.identity(path);
        self.open
            .get(&identity)
            .map(|buffer| buffer.uri.clone())
            .or_else(|| Uri::from_file_path(identity).ok())
    }
}

impl World for Buffers {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        match self.open.get(&self.identity(path)).map(|buffer| &buffer.text) {
            // A client that sends a byte-order mark counts it as a column, as it does a space.
            Some(text) => Ok(text
                .strip_prefix('\u{feff}')
                .map_or_else(|| text.clone(), |rest| format!(" {rest}"))
                .into_bytes()),
            None => self.system.read(path),
        }
    }

    fn identify(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(self.identity(path))
    }

    fn env(&self, name: &str) -> Option<OsString> {
        self.system.env(name)
    }

    fn live_machine(&self) -> Arc<dyn Machine> {
        self.system.live_machine()
    }
}
