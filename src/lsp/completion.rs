//! `textDocument/completion`

use gen_lsp_types::{
    self as types, CompletionItem, CompletionItemKind as Kind, CompletionList,
    TextDocumentPositionParams,
};

use super::client::Markup;
use super::workspace::Workspace;
use super::{Reply, positions};
use crate::tools::ide::completion;
use crate::tools::ide::completion::{Sort, Word};

pub fn complete(
    workspace: &Workspace,
    params: TextDocumentPositionParams,
) -> Reply<CompletionList> {
    let document = workspace.document(&params.text_document.uri)?;
    let source = document.source;
    let offset = positions::offset(source, params.position);
    let (typed, words) = completion::at(
        &source.text,
        document.file,
        offset,
        &workspace.project.program(document.file),
    )
    .unwrap_or_default();
    let range = positions::range(source, typed.clone());
    let item = |(position, word): (usize, Word)| CompletionItem {
        kind: Some(kind(word.sort)),
        documentation: Some(word.documentation()).filter(|text| !text.is_empty()).map(|text| {
            match workspace.client.documentation {
                markup @ Markup::Markdown => {
                    types::Documentation::MarkupContent(markup.content(text))
                }
                Markup::Plain => types::Documentation::String(text),
            }
        }),
        // The choice and the order are ours: some clients would keep only what starts as typed.
        sort_text: Some(format!("{position:03}")),
        filter_text: (!word.text.starts_with(&source.text[typed.clone()]))
            .then(|| format!("{} {}", &source.text[typed.clone()], word.text)),
        text_edit: Some(types::CompletionItemTextEdit::TextEdit(types::TextEdit {
            range,
            new_text: word.text.clone(),
        })),
        detail: Some(word.detail).filter(|detail| !detail.is_empty()),
        label: word.text,
        ..Default::default()
    };
    Ok(CompletionList {
        is_incomplete: true,
        items: words.into_iter().enumerate().map(item).collect(),
        ..Default::default()
    })
}

fn kind(sort: Sort) -> Kind {
    match sort {
        Sort::Field => Kind::Field,
        Sort::Keyword => Kind::Keyword,
        Sort::Choice => Kind::EnumMember,
        Sort::Profile => Kind::Class,
        Sort::Variable => Kind::Variable,
        Sort::Fact => Kind::Constant,
        Sort::Function => Kind::Function,
    }
}
