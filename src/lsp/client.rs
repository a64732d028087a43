//! What the client says that it understands. It is sent nothing else.

use gen_lsp_types::{MarkupContent, MarkupKind};
use serde_json::Value;

#[derive(Clone, Copy)]
pub struct Client {
    pub hover: Markup,
    pub documentation: Markup,
    pub nested_symbols: bool,
    pub related_information: bool,
    pub diagnostic_versions: bool,
    /// Whether a code action may hold its own edit, as each of ours does.
    pub action_literals: bool,
    pub preferred_actions: bool,
    pub prepares_rename: bool,
    pub refreshes_hints: bool,
}

#[derive(Clone, Copy)]
pub enum Markup {
    Markdown,
    Plain,
}

impl Client {
    pub fn new(capabilities: &Value) -> Self {
        let document = &capabilities["textDocument"];
        let diagnostics = &document["publishDiagnostics"];
        Self {
            hover: Markup::among(&document["hover"]["contentFormat"]),
            documentation: Markup::among(
                &document["completion"]["completionItem"]["documentationFormat"],
            ),
            nested_symbols: document["documentSymbol"]["hierarchicalDocumentSymbolSupport"] == true,
            related_information: diagnostics["relatedInformation"] == true,
            diagnostic_versions: diagnostics["versionSupport"] == true,
            action_literals: document["codeAction"]["codeActionLiteralSupport"].is_object(),
            preferred_actions: document["codeAction"]["isPreferredSupport"] == true,
            prepares_rename: document["rename"]["prepareSupport"] == true,
            refreshes_hints: capabilities["workspace"]["inlayHint"]["refreshSupport"] == true,
        }
    }
}

impl Markup {
    /// A client lists the one that it prefers first.
    fn among(formats: &Value) -> Self {
        if formats[0] == "markdown" { Self::Markdown } else { Self::Plain }
    }

    /// As plain text, our Markdown only loses its horizontal lines and the double backticks.
    pub fn content(self, markdown: String) -> MarkupContent {
        match self {
            Self::Markdown => MarkupContent { kind: MarkupKind::Markdown, value: markdown },
            Self::Plain => {
                let text = markdown.replace("\n\n---", "");
                let parts = text.split("``").enumerate();
                let value =
                    parts.map(|(at, it)| if at % 2 == 1 { it.trim() } else { it }).collect();
                MarkupContent { kind: MarkupKind::PlainText, value }
            }
        }
    }
}
