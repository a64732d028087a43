//! The requests that concern one document alone: hover, inlay hints, symbols and formatting.

use gen_lsp_types::{self as types, DocumentSymbol, Hover, InlayHint, TextEdit};
use serde_json::{Value, json};

use super::workspace::{Document, Workspace};
use super::{Reply, positions};
use crate::base::Source;
use crate::tools::ide::outline;
use crate::tools::ide::outline::Role;
use crate::tools::{format, ide};

pub fn hover(
    workspace: &mut Workspace,
    params: types::TextDocumentPositionParams,
) -> Reply<Option<Hover>> {
    let Document { root, file, source } = workspace.document(&params.text_document.uri)?;
    let offset = positions::offset(source, params.position);
    let found = ide::hover::at(&mut workspace.project, root, offset, &workspace.buffers);
    Ok(found.map(|(word, text)| Hover {
        contents: types::Contents::MarkupContent(workspace.client.hover.content(text)),
        range: Some(positions::range(&workspace.project.sources[file], word)),
    }))
}

pub fn inlay_hints(
    workspace: &mut Workspace,
    params: types::InlayHintParams,
) -> Reply<Vec<InlayHint>> {
    let Document { root, file, source } = workspace.document(&params.text_document.uri)?;
    let range = positions::bytes(source, params.range);
    let hints = ide::hints::within(&mut workspace.project, root, range, &workspace.buffers);
    let hint = |(offset, label)| InlayHint {
        position: positions::position(&workspace.project.sources[file], offset),
        label: types::Label::String(label),
        padding_left: Some(true),
        padding_right: None,
        kind: None,
        text_edits: None,
        tooltip: None,
        data: None,
    };
    Ok(hints.into_iter().map(hint).collect())
}

pub fn symbols(workspace: &Workspace, params: types::DocumentSymbolParams) -> Reply<Value> {
    let uri = params.text_document.uri;
    let document = workspace.document(&uri)?;
    let symbols = convert(outline::of(&document.source.text, document.file), document.source);
    Ok(if workspace.client.nested_symbols {
        json!(symbols)
    } else {
        json!(flat(&symbols, None, &uri))
    })
}

/// The older form, in which each symbol names the one that holds it.
fn flat(symbols: &[DocumentSymbol], container: Option<&str>, uri: &types::Uri) -> Vec<Value> {
    let mut list = Vec::new();
    for DocumentSymbol { name, kind, range, children, .. } in symbols {
        let location = json!({ "uri": uri, "range": range });
        let symbol = list.push_mut(json!({ "name": name, "kind": kind, "location": location }));
        container.into_iter().for_each(|container| symbol["containerName"] = container.into());
        list.extend(flat(children.as_deref().unwrap_or_default(), Some(name), uri));
    }
    list
}

#[allow(deprecated, reason = "the type has no default, so its `deprecated` member must be named")]
fn convert(items: Vec<outline::Landmark>, source: &Source) -> Vec<DocumentSymbol> {
    let symbol = |item: outline::Landmark| DocumentSymbol {
        name: item.name,
        detail: item.detail,
        kind: match item.role {
            Role::Section => types::SymbolKind::Class,
            Role::Setting => types::SymbolKind::Field,
            Role::Variable => types::SymbolKind::Variable,
        },
        range: positions::range(source, item.whole.range()),
        selection_range: positions::range(source, item.heading.range()),
        children: Some(convert(item.children, source)),
        tags: None,
        deprecated: None,
    };
    items.into_iter().map(symbol).collect()
}

/// A text with syntax errors is left alone.
pub fn format(
    workspace: &Workspace,
    params: types::DocumentFormattingParams,
) -> Reply<Vec<TextEdit>> {
    let document = workspace.document(&params.text_document.uri)?;
    let source = document.source;
    let changed = format::format_source(&source.text, document.file)
        .ok()
        .filter(|formatted| *formatted != source.text);
    Ok(changed
        .map(|new_text| TextEdit {
            range: positions::range(source, 0..source.text.len()),
            new_text,
        })
        .into_iter()
        .collect())
}
