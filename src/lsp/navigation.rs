//! Go to definition, references and rename, for profiles and variables.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use gen_lsp_types::{self as types, Location, TextDocumentPositionParams, TextEdit, WorkspaceEdit};
use lsp_server::ErrorCode;

use super::workspace::{Document, Workspace};
use super::{Refusal, Reply, positions};
use crate::base::FileId;
use crate::compiler::driver::Project;
use crate::tools::ide::symbols;
use crate::tools::ide::symbols::{Occurrence, Symbol};

/// The occurrences of every symbol in some files, by each file's identity.
#[derive(Default)]
struct Index {
    files: BTreeMap<PathBuf, Vec<(Occurrence, Location)>>,
    /// A file with syntax errors, which may hide occurrences.
    broken: Option<PathBuf>,
}

impl Index {
    /// Adds a file and its imports.
    fn add(&mut self, project: &Project, root: FileId, workspace: &Workspace) {
        for file in project.program(root).files {
            let source = &project.sources[file];
            let identity = workspace.buffers.identity(&source.path);
            let Some(uri) = workspace
                .buffers
                .uri_of(&source.path)
                .filter(|_| !self.files.contains_key(&identity))
            else {
                continue;
            };
            let (found, whole) = symbols::occurrences(&source.text, file);
            if !whole {
                self.broken = Some(identity.clone());
            }
            let locate = |found: Occurrence| {
                let range = positions::range(source, found.span.range());
                (found, Location { uri: uri.clone(), range })
            };
            self.files.insert(identity, found.into_iter().map(locate).collect());
        }
    }

    /// A document and its imports.
    fn seen_from(document: &Document<'_>, workspace: &Workspace) -> Self {
        let mut index = Self::default();
        index.add(&workspace.project, document.file, workspace);
        index
    }

    /// As [`Self::seen_from`], and every file that can see the symbol, open or not.
    fn around(symbol: &Symbol, document: &Document<'_>, workspace: &Workspace) -> Self {
        let mut index = Self::seen_from(document, workspace);
        let names_it = index
            .files
            .iter()
            .filter(|(_, found)| found.iter().any(|(found, _)| found.symbol == *symbol));
        let files: Vec<_> = names_it.map(|(path, _)| path.clone()).collect();
        let (project, importers) = workspace.importers_of(&files);
        importers.into_iter().for_each(|file| index.add(&project, file, workspace));
        index
    }

    fn of(&self, symbol: &Symbol) -> impl Iterator<Item = &(Occurrence, Location)> {
        self.files.values().flatten().filter(move |(found, _)| found.symbol == *symbol)
    }
}

fn occurrence_at<'w>(
    workspace: &'w Workspace,
    params: &TextDocumentPositionParams,
) -> Reply<Option<(Occurrence, Document<'w>)>> {
    let document = workspace.document(&params.text_document.uri)?;
    let offset = positions::offset(document.source, params.position) as u32;
    let (found, _) = symbols::occurrences(&document.source.text, document.file);
    Ok(found
        .into_iter()
        .find(|found| (found.span.start..=found.span.end).contains(&offset))
        .map(|found| (found, document)))
}

pub fn definition(
    workspace: &Workspace,
    params: TextDocumentPositionParams,
) -> Reply<Vec<Location>> {
    let Some((Occurrence { symbol, .. }, document)) = occurrence_at(workspace, &params)? else {
        return Ok(Vec::new());
    };
    // A profile's later headers only add to it, while each of a variable's definitions may be the
    // one.
    let most = if matches!(symbol, Symbol::Profile(_)) { 1 } else { usize::MAX };
    let index = Index::seen_from(&document, workspace);
    Ok(index
        .of(&symbol)
        .filter(|(found, _)| found.defines)
        .take(most)
        .map(|(_, location)| location.clone())
        .collect())
}

pub fn references(workspace: &Workspace, params: types::ReferenceParams) -> Reply<Vec<Location>> {
    let Some((Occurrence { symbol, .. }, document)) =
        occurrence_at(workspace, &params.text_document_position_params)?
    else {
        return Ok(Vec::new());
    };
    let index = Index::around(&symbol, &document, workspace);
    Ok(index
        .of(&symbol)
        .filter(|(found, _)| params.context.include_declaration || !found.defines)
        .map(|(_, location)| location.clone())
        .collect())
}

pub fn prepare_rename(
    workspace: &Workspace,
    params: TextDocumentPositionParams,
) -> Reply<Option<types::Range>> {
    Ok(occurrence_at(workspace, &params)?
        .map(|(found, document)| positions::range(document.source, found.span.range())))
}

pub fn rename(workspace: &Workspace, params: types::RenameParams) -> Reply<WorkspaceEdit> {
    let refuse = |reason: String| Refusal(ErrorCode::RequestFailed, reason);
    let found = occurrence_at(workspace, &params.text_document_position_params)?;
    let (Occurrence { symbol, .. }, document) =
        found.ok_or_else(|| refuse("only profiles and variables can be renamed".to_owned()))?;
    let index = Index::around(&symbol, &document, workspace);
    let others = index
        .files
        .values()
        .flatten()
        .filter(|(found, _)| found.defines)
        .map(|(found, _)| &found.symbol);
    let unsafe_in = index.broken.as_ref().map(|path| {
        format!(
            "mend the syntax errors in {} first: they may hide uses of `{}`",
            path.display(),
            symbol.name()
        )
    });
    if let Some(reason) = symbol.refuses(&params.new_name, others).or(unsafe_in) {
        return Err(refuse(reason));
    }
    let mut changes = HashMap::<_, Vec<_>>::new();
    for (_, Location { uri, range }) in index.of(&symbol) {
        changes
            .entry(uri.clone())
            .or_default()
            .push(TextEdit { range: *range, new_text: params.new_name.clone() });
    }
    Ok(WorkspaceEdit { changes: Some(changes), ..Default::default() })
}
