//! Diagnostics as the protocol has them, and the quick fixes that they carry.

use std::collections::{BTreeMap, HashMap};

use gen_lsp_types::{
    self as types, CodeAction, CodeActionParams, Location, TextEdit, Uri, WorkspaceEdit,
};

use super::workspace::Workspace;
use super::{Reply, positions};
use crate::base::{Diagnostic, Fix, Span, words};
use crate::compiler::driver::Project;

/// The diagnostics, each under the file that holds its main label.
pub fn by_file(workspace: &Workspace) -> BTreeMap<Uri, Vec<types::Diagnostic>> {
    let mut files = BTreeMap::<_, Vec<_>>::new();
    for (uri, diagnostic, _) in all(workspace) {
        files.entry(uri).or_default().push(diagnostic);
    }
    files
}

/// Each with its file, and its fix if it has one.
fn all(workspace: &Workspace) -> Vec<(Uri, types::Diagnostic, Option<TextEdit>)> {
    let Project { sources, roots, .. } = &workspace.project;
    let mut uris = HashMap::new();
    for span in workspace.diagnostics.iter().flat_map(|it| &it.labels).map(|label| label.span) {
        uris.entry(span.file).or_insert_with(|| workspace.buffers.uri_of(&sources[span.file].path));
    }
    let locate = |span: Span| {
        let range = positions::range(&sources[span.file], span.range());
        Some(Location { uri: uris.get(&span.file)?.clone()?, range })
    };
    // One with no place goes to the file that it says cannot be read, or else to the first.
    let start_of_its_file = |error: &Diagnostic| {
        let root =
            roots.iter().find(|root| root.file.as_ref().err() == Some(error)).or(roots.first())?;
        Some(Location { uri: workspace.buffers.uri_of(&root.path)?, range: Default::default() })
    };
    let placed = workspace.diagnostics.iter().filter_map(|diagnostic| {
        let Location { uri, range } =
            diagnostic.span().map_or_else(|| start_of_its_file(diagnostic), locate)?;
        let edit = |fix: &Fix| {
            Some(TextEdit { range: locate(fix.span)?.range, new_text: fix.replacement.clone() })
        };
        let mut converted = convert(diagnostic, range, locate);
        converted.related_information.take_if(|_| !workspace.client.related_information);
        Some((uri, converted, diagnostic.fix.as_ref().and_then(edit)))
    });
    placed.collect()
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
    let CodeActionParams { text_document, range, context, .. } = params;
    let has_fixes = |kinds: Vec<_>| kinds.contains(&types::CodeActionKind::QuickFix);
    if !workspace.client.action_literals || !context.only.is_none_or(has_fixes) {
        return Ok(Vec::new());
    }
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
            is_preferred: workspace.client.preferred_actions.then_some(true),
            edit: Some(edit),
            ..Default::default()
        })
    };
    Ok(here.filter_map(action).collect())
}
