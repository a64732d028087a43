//! The files that are being analysed: those open in the editor, and those that import them.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use gen_lsp_types::{self as types, PublishDiagnosticsParams, Uri};
use lsp_server::ErrorCode;

use super::buffers::{Buffer, Buffers, path_of};
use super::client::Client;
use super::{Refusal, Reply, diagnostics};
use crate::base::{Diagnostic, FileId, Source, source};
use crate::compiler::check::Route;
use crate::compiler::driver::{Project, Request};
use crate::system::recording::{Reads, Recording};
use crate::system::{System, search};
use crate::tensorflow::schema::Release;

pub struct Workspace {
    pub client: Client,
    pub buffers: Buffers,
    folders: Vec<PathBuf>,
    /// The identity of each file that is compiled.
    roots: BTreeSet<PathBuf>,
    pub project: Project,
    request: Request,
    pub diagnostics: Vec<Diagnostic>,
    /// What the last compile read or looked for, and whether any of that has changed.
    reads: Reads,
    is_outdated: bool,
    /// Whether the folders must be searched again for files that import the open ones.
    importers_unknown: bool,
    published: HashMap<Uri, (Option<i32>, Vec<types::Diagnostic>)>,
    has_news: bool,
    /// Whether a hint may have changed in a document that the client has no cause to ask about.
    pub hints_are_stale: bool,
}

/// A document that a request is about.
pub struct Document<'a> {
    /// Its place among the project's roots.
    pub root: usize,
    pub file: FileId,
    pub source: &'a Source,
}

impl Workspace {
    pub fn new(initialize: &serde_json::Value, release: Option<Release>) -> Self {
        let listed = initialize["workspaceFolders"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|folder| &folder["uri"]);
        let uris =
            listed.chain([&initialize["rootUri"]]).filter_map(|uri| Uri::parse(uri.as_str()?).ok());
        let folders: BTreeSet<_> = uris.map(|uri| path_of(&uri)).collect();
        Self {
            client: Client::new(&initialize["capabilities"]),
            buffers: Buffers::default(),
            folders: folders.into_iter().collect(),
            roots: BTreeSet::new(),
            project: Project::default(),
            request: Request { release, route: Route::Foreseen, ..Request::default() },
            diagnostics: Vec::new(),
            reads: Reads::default(),
            is_outdated: false,
            importers_unknown: false,
            published: HashMap::new(),
            has_news: false,
            hints_are_stale: false,
        }
    }

    fn identity(&self, uri: &Uri) -> PathBuf {
        self.buffers.identity(&path_of(uri))
    }

    pub fn open(&mut self, uri: Uri, version: i32, text: String) {
        let path = self.identity(&uri);
        self.published.remove(&uri);
        self.buffers.open.insert(path, Buffer { uri, version, text });
        (self.importers_unknown, self.is_outdated) = (true, true);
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
            self.is_outdated = true;
            self.hints_are_stale |= self.buffers.open.len() > 1;
        }
    }

    pub fn close(&mut self, uri: &Uri) {
        let path = self.identity(uri);
        self.buffers.open.remove(&path);
        self.hints_are_stale = true;
        (self.importers_unknown, self.is_outdated) = (true, true);
    }

    pub fn notice_disk_changes(&mut self) {
        if !self.reads.are_current(&self.buffers) {
            (self.is_outdated, self.hints_are_stale) = (true, true);
        }
    }

    /// Reads the disk and the live machine again.
    pub fn look_afresh(&mut self) {
        self.buffers.system = System::default();
        (self.is_outdated, self.hints_are_stale) = (true, true);
    }

    /// Compiles again, if anything has changed.
    pub fn refresh(&mut self) {
        if std::mem::take(&mut self.importers_unknown) {
            // A machine file may be open too, and is no source.
            let is_source = |path: &&PathBuf| path.extension().is_none_or(|it| it != "toml");
            let open: Vec<_> = self.buffers.open.keys().cloned().collect();
            self.roots = open.iter().filter(is_source).cloned().collect();
            let (project, importers) = self.importers_of(&open);
            self.roots.extend(
                importers
                    .into_iter()
                    .map(|file| self.buffers.identity(&project.sources[file].path)),
            );
        }
        if std::mem::take(&mut self.is_outdated) {
            let recording = Recording::new(&self.buffers);
            self.project = Project::load(&recording, &self.spellings(&self.roots));
            self.diagnostics =
                self.project.compile(&recording, &self.request, |_, _| Ok(())).diagnostics;
            (self.reads, self.has_news) = (recording.finish(), true);
        }
    }

    /// Answers a request about a document. A source that is not open is read from disk, and is
    /// compiled for this answer alone, so that none of its diagnostics is published.
    pub fn about<T>(&mut self, uri: Option<Uri>, answer: impl FnOnce(&mut Self) -> T) -> T {
        self.refresh();
        let path = uri.map(|uri| self.identity(&uri));
        let Some(path) = path.filter(|it| source::is_source(it) && !self.roots.contains(it)) else {
            return answer(self);
        };
        self.roots.insert(path.clone());
        self.is_outdated = true;
        self.refresh();
        let answered = answer(self);
        self.roots.remove(&path);
        self.is_outdated = true;
        answered
    }

    /// The files' paths as the client has them, which is how messages should name them.
    fn spellings(&self, identities: &BTreeSet<PathBuf>) -> Vec<PathBuf> {
        let spelling = |path: &PathBuf| {
            self.buffers.open.get(path).map_or(path.clone(), |it| path_of(&it.uri))
        };
        identities.iter().map(spelling).collect()
    }

    /// Every source, open or in the workspace's folders, and those of them that are one of these
    /// files or import one.
    pub fn importers_of(&self, files: &[PathBuf]) -> (Project, Vec<FileId>) {
        let on_disk =
            self.folders.iter().flat_map(|folder| search::sources_below(folder)).flatten();
        let all =
            on_disk.map(|path| self.buffers.identity(&path)).chain(self.roots.iter().cloned());
        let project = Project::load(&self.buffers, &self.spellings(&all.collect()));
        let is_wanted: Vec<_> = project
            .sources
            .iter()
            .map(|(_, it)| files.contains(&self.buffers.identity(&it.path)))
            .collect();
        let loads_one =
            |&root: &FileId| project.program(root).files.iter().any(|it| is_wanted[it.index()]);
        let roots = project.roots.iter().filter_map(|root| root.file.clone().ok());
        let importers = roots.filter(loads_one).collect();
        (project, importers)
    }

    pub fn document(&self, uri: &Uri) -> Reply<Document<'_>> {
        let path = self.identity(uri);
        let unknown =
            || Refusal(ErrorCode::InvalidParams, format!("{uri} is not a source that can be read"));
        let root = self.roots.iter().position(|root| *root == path).ok_or_else(unknown)?;
        let file = self.project.roots[root].file.clone().map_err(|_| unknown())?;
        Ok(Document { root, file, source: &self.project.sources[file] })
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
                    version: version.filter(|_| self.client.diagnostic_versions),
                    diagnostics: latest.1.clone(),
                });
                self.published.insert(uri, latest);
            }
        }
        news
    }
}
