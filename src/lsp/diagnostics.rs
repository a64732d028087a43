//! Diagnostics as the protocol has them, and the quick fixes that they carry.

use std::collections::{BTreeMap, HashMap, HashSet};

use gen_lsp_types::{
    self as types, CodeAction, CodeActionParams, Location, TextEdit, Uri, WorkspaceEdit,
};

use super::workspace::Workspace;
use super::{Reply, positions};
use crate::base::diagnostic::{Diagnostic, words};
use crate::base::source::{FileId, Span};
use crate::compiler::check::rules::unused_variable;
use crate::compiler::driver::Analysis;

/// Every root's diagnostics, each once, under the file that holds its main label.
pub fn by_file(workspace: &Workspace) -> BTreeMap<Uri, Vec<types::Diagnostic>> {
    let mut files = BTreeMap::<_, Vec<_>>::new();
    for (uri, diagnostic, _) in all(workspace) {
        files.entry(uri).or_default().push(diagnostic);
    }
    files
}

/// Each with its file, and its fix if it has one.
fn all(workspace: &Workspace) -> Vec<(Uri, types::Diagnostic, Option<TextEdit>)> {
    let mut seen = HashSet::new();
    let mut found = Vec::new();
    for analysis in workspace
        .roots
        .values()
        .map(|root| &root.analysis)
        .filter(|analysis| !analysis.diagnostics.is_empty())
    {
        let uris: HashMap<FileId, Uri> = analysis
            .sources
            .iter()
            .filter_map(|(id, source)| Some((id, workspace.buffers.uri_of(&source.path)?)))
            .collect();
        let locate = |span: Span| {
            Some(Location {
                uri: uris.get(&span.file)?.clone(),
                range: positions::range(&analysis.sources[span.file], span.range()),
            })
        };
        for diagnostic in analysis
            .diagnostics
            .iter()
            .filter(|diagnostic| !is_read_by_an_importer(diagnostic, analysis, workspace))
        {
            let span =
                diagnostic.span().or(analysis.program.root.map(|file| Span::new(file, 0..0)));
            let Some(Location { uri, range }) = span.and_then(locate) else { continue };
            if seen.insert((uri.clone(), range, diagnostic.code)) {
                let fix = diagnostic.fix.as_ref().and_then(|fix| {
                    Some(TextEdit {
                        range: locate(fix.span)?.range,
                        new_text: fix.replacement.clone(),
                    })
                });
                found.push((uri, convert(diagnostic, range, locate), fix));
            }
        }
    }
    found
}

/// A shared file's variable is in use if it is for any file that loads it.
fn is_read_by_an_importer(
    diagnostic: &Diagnostic,
    analysis: &Analysis<()>,
    workspace: &Workspace,
) -> bool {
    let Some(span) = diagnostic.span().filter(|_| diagnostic.code == unused_variable::RULE.code())
    else {
        return false;
    };
    let (name, file) = (
        analysis.sources.text(span),
        workspace.buffers.identity(&analysis.sources[span.file].path),
    );
    workspace.roots.values().any(|root| {
        root.depends_on.contains(&file) && root.analysis.program.variables_read.contains(name)
    })
}

fn convert(
    diagnostic: &Diagnostic,
    range: types::Range,
    locate: impl Fn(Span) -> Option<Location>,
) -> types::Diagnostic {
    let others = diagnostic.labels.iter().skip(1);
    let related = others.filter_map(|label| {
        Some(types::DiagnosticRelatedInformation {
            location: locate(label.span)?,
            message: label.message.clone(),
        })
    });
    let lines: Vec<_> =
        [Some(diagnostic.message.clone()), diagnostic.advice()].into_iter().flatten().collect();
    types::Diagnostic {
        range,
        severity: Some(if diagnostic.is_error() {
            types::DiagnosticSeverity::Error
        } else {
            types::DiagnosticSeverity::Warning
        }),
        code: Some(types::Code::String(diagnostic.code.to_string())),
        source: Some("tfsession".to_owned()),
        message: types::Message::String(lines.join("\n")),
        related_information: Some(related.collect()),
        ..Default::default()
    }
}

pub fn quick_fixes(workspace: &Workspace, params: CodeActionParams) -> Reply<Vec<CodeAction>> {
    let CodeActionParams { text_document, range, .. } = params;
    let touches = |found: &types::Range| found.start <= range.end && range.start <= found.end;
    let here = all(workspace)
        .into_iter()
        .filter(|(uri, diagnostic, _)| *uri == text_document.uri && touches(&diagnostic.range));
    let action = |(uri, diagnostic, fix): (Uri, _, Option<TextEdit>)| {
        let fix = fix?;
        let title = match fix.new_text.as_str() {
            "" => "Remove it".to_owned(),
            " " | "\n" => "Replace it with plain white space".to_owned(),
            text => format!("Write `{}`", words::clipped(text.trim())),
        };
        let edit = WorkspaceEdit {
            changes: Some(HashMap::from([(uri, vec![fix])])),
            ..Default::default()
        };
        Some(CodeAction {
            title,
            kind: Some(types::CodeActionKind::QuickFix),
            diagnostics: Some(vec![diagnostic]),
            is_preferred: Some(true),
            edit: Some(edit),
            ..Default::default()
        })
    };
    Ok(here.filter_map(action).collect())
}
