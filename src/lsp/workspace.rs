//! The files that are being analysed: those open in the editor, and those that import them.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use gen_lsp_types::{self as types, PublishDiagnosticsParams, Uri};
use lsp_server::ErrorCode;

use super::buffers::{Buffer, Buffers, path_of};
use super::{Refusal, Reply, diagnostics};
use crate::base::source::{FileId, Source};
use crate::compiler::driver::{Analysis, Project, Request};
use crate::system::recording::{Reads, Recording};
use crate::system::{System, search};

pub struct Workspace {
    pub buffers: Buffers,
    folders: Vec<PathBuf>,
    /// Each file that is compiled, by its identity.
    pub roots: BTreeMap<PathBuf, Root>,
    /// The roots to compile again, or for the first time.
    outdated: BTreeSet<PathBuf>,
    /// Whether the folders must be searched again for files that import the open ones.
    importers_unknown: bool,
    published: HashMap<Uri, (Option<i32>, Vec<types::Diagnostic>)>,
    has_news: bool,
}

pub struct Root {
    pub analysis: Analysis<()>,
    reads: Reads,
    /// The identity of each file that it read or looked for.
    pub depends_on: BTreeSet<PathBuf>,
}

/// A document that a request is about.
pub struct Document<'a> {
    pub path: PathBuf,
    pub analysis: &'a Analysis<()>,
    pub file: FileId,
    pub source: &'a Source,
}

impl Workspace {
    pub fn new(initialize: &serde_json::Value) -> Self {
        let listed = initialize["workspaceFolders"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|folder| &folder["uri"]);
        let uris =
            listed.chain([&initialize["rootUri"]]).filter_map(|uri| Uri::parse(uri.as_str()?).ok());
        let folders: BTreeSet<_> = uris.map(|uri| path_of(&uri)).collect();
        Self {
            buffers: Buffers::default(),
            folders: folders.into_iter().collect(),
            roots: BTreeMap::new(),
            outdated: BTreeSet::new(),
            importers_unknown: false,
            published: HashMap::new(),
            has_news: false,
        }
    }

    fn identity(&self, uri: &Uri) -> PathBuf {
        self.buffers.identity(&path_of(uri))
    }

    pub fn open(&mut self, uri: Uri, version: i32, text: String) {
        let path = self.identity(&uri);
        self.published.remove(&uri);
        self.buffers.open.insert(path.clone(), Buffer { uri, version, text });
        self.importers_unknown = true;
        self.touch(&path);
    }

    pub fn change(
        &mut self,
        uri: &Uri,
        version: i32,
        changes: Vec<types::TextDocumentContentChangeEvent>,
    ) {
        let path = self.identity(uri);
        if let Some(buffer) = self.buffers.open.get_mut(&path) {
            buffer.version = version;
            changes.into_iter().for_each(|change| buffer.apply(change));
            self.touch(&path);
        }
    }

    pub fn close(&mut self, uri: &Uri) {
        let path = self.identity(uri);
        self.buffers.open.remove(&path);
        self.roots.retain(|_, root| {
            root.depends_on.iter().any(|file| self.buffers.open.contains_key(file))
        });
        self.outdated.remove(&path);
        self.has_news = true;
        self.touch(&path);
    }

    fn touch(&mut self, path: &Path) {
        let dependants = self.roots.iter().filter(|(_, root)| root.depends_on.contains(path));
        self.outdated.extend(dependants.map(|(root, _)| root.clone()));
        // A machine file may be open too, and is no source.
        if self.buffers.open.contains_key(path)
            && path.extension().is_none_or(|extension| extension != "toml")
        {
            self.outdated.insert(path.to_owned());
        }
    }

    pub fn notice_disk_changes(&mut self) {
        let changed = self.roots.iter().filter(|(_, root)| !root.reads.are_current(&self.buffers));
        self.outdated.extend(changed.map(|(path, _)| path.clone()));
    }

    /// Reads the disk and the live machine again.
    pub fn look_afresh(&mut self) {
        self.buffers.system = System::default();
        self.outdated.extend(self.roots.keys().cloned());
    }

    /// Compiles what is outdated.
    pub fn refresh(&mut self) {
        if std::mem::take(&mut self.importers_unknown) {
            let open: Vec<_> = self.buffers.open.keys().cloned().collect();
            let importers = self.projects_with(&open).into_iter().map(|(path, _)| path);
            self.outdated.extend(importers.filter(|path| !self.roots.contains_key(path)));
        }
        for path in std::mem::take(&mut self.outdated) {
            let recording = Recording::new(&self.buffers);
            let analysis = Project::load(&recording, &self.spelling(&path)).compile(
                &recording,
                &Request::default(),
                |_, _| Some(()),
            );
            let reads = recording.finish();
            let depends_on = reads.paths().map(|read| self.buffers.identity(read)).collect();
            self.roots.insert(path, Root { analysis, reads, depends_on });
            self.has_news = true;
        }
    }

    /// A file's path as the client has it, since its imports are relative to that.
    fn spelling(&self, identity: &Path) -> PathBuf {
        self.buffers
            .open
            .get(identity)
            .map_or_else(|| identity.to_owned(), |buffer| path_of(&buffer.uri))
    }

    pub fn load(&self, identity: &Path) -> Project {
        Project::load(&self.buffers, &self.spelling(identity))
    }

    /// Each source, open or in the workspace's folders, that is one of these files or imports one.
    pub fn projects_with(&self, files: &[PathBuf]) -> Vec<(PathBuf, Project)> {
        let on_disk =
            self.folders.iter().flat_map(|folder| search::sources_below(folder)).flatten();
        let candidates: BTreeSet<_> = on_disk
            .map(|path| self.buffers.identity(&path))
            .chain(self.roots.keys().cloned())
            .collect();
        let loads_one = |project: &Project| {
            project
                .sources
                .iter()
                .any(|(_, source)| files.contains(&self.buffers.identity(&source.path)))
        };
        candidates
            .into_iter()
            .map(|path| (self.load(&path), path))
            .filter(|(project, _)| loads_one(project))
            .map(|(project, path)| (path, project))
            .collect()
    }

    pub fn document(&self, uri: &Uri) -> Reply<Document<'_>> {
        let path = self.identity(uri);
        let unknown = || {
            Refusal(
                ErrorCode::InvalidParams,
                format!("{uri} is not an open source that can be read"),
            )
        };
        let analysis = &self.roots.get(&path).ok_or_else(unknown)?.analysis;
        let file = analysis.program.root.ok_or_else(unknown)?;
        Ok(Document { path, analysis, file, source: &analysis.sources[file] })
    }

    /// The diagnostics of each file for which the client has not seen the latest.
    pub fn unpublished(&mut self) -> Vec<PublishDiagnosticsParams> {
        if !std::mem::take(&mut self.has_news) {
            return Vec::new();
        }
        let mut current = diagnostics::by_file(self);
        let known =
            self.published.keys().chain(self.buffers.open.values().map(|buffer| &buffer.uri));
        known.for_each(|uri| _ = current.entry(uri.clone()).or_default());
        let mut news = Vec::new();
        for (uri, diagnostics) in current {
            let version = self
                .buffers
                .open
                .values()
                .find(|buffer| buffer.uri == uri)
                .map(|buffer| buffer.version);
            let latest = (version, diagnostics);
            if self.published.get(&uri) != Some(&latest) {
                news.push(PublishDiagnosticsParams {
                    uri: uri.clone(),
                    version,
                    diagnostics: latest.1.clone(),
                });
                self.published.insert(uri, latest);
            }
        }
        news
    }
}
