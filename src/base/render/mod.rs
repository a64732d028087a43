//! Diagnostics as text: for people, for tools that read lines, as JSON, and for GitHub.

mod excerpt;
mod github;
mod human;

use serde_json::json;

use crate::base::diagnostic::{Diagnostic, words};
use crate::base::source::{Position, Sources, Span};
use crate::base::spelling::without_controls;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MessageFormat {
    #[default]
    Human,
    Short,
    Json,
    Github,
}

impl MessageFormat {
    /// Each with its name and what it is.
    pub const TABLE: [(Self, &str, &str); 4] = [
        (Self::Human, "human", "A report with the lines at fault"),
        (Self::Short, "short", "file:line:column: severity[code]: message"),
        (Self::Json, "json", "One JSON object to a line"),
        (Self::Github, "github", "Annotations for GitHub Actions"),
    ];
}

/// A diagnostic, ending in a line feed.
pub fn render(
    diagnostic: &Diagnostic,
    sources: &Sources,
    format: MessageFormat,
    colour: bool,
) -> String {
    match format {
        MessageFormat::Human => human::report(diagnostic, sources, colour),
        MessageFormat::Short => short(diagnostic, sources),
        MessageFormat::Json => without_controls(json(diagnostic, sources).to_string()) + "\n",
        MessageFormat::Github => github::annotation(diagnostic, sources),
    }
}

fn headline(diagnostic: &Diagnostic) -> String {
    format!("{}[{}]: {}", diagnostic.severity.name(), diagnostic.code, diagnostic.message)
}

fn locate(span: Span, sources: &Sources) -> (String, Position) {
    let source = &sources[span.file];
    (source.path.display().to_string(), source.position(span.start as usize))
}

fn short(diagnostic: &Diagnostic, sources: &Sources) -> String {
    let place = diagnostic.span().map(|span| locate(span, sources));
    let place = place.map(|(file, Position { line, column })| format!("{file}:{line}:{column}: "));
    let profiles = diagnostic.profiles().map(|profiles| format!(" {profiles}"));
    let line = words::printable(&format!(
        "{}{}{}",
        place.unwrap_or_default(),
        headline(diagnostic),
        profiles.unwrap_or_default()
    ));
    format!("{}\n", line.replace('\n', " "))
}

fn json(diagnostic: &Diagnostic, sources: &Sources) -> serde_json::Value {
    let label = |label: &crate::base::diagnostic::Label| {
        let (file, Position { line, column }) = locate(label.span, sources);
        json!({ "file": file, "line": line, "column": column, "message": label.message })
    };
    let labels: Vec<_> = diagnostic.labels.iter().map(label).collect();
    let main = |member| labels.first().map(|label| &label[member]);
    json!({
        "severity": diagnostic.severity.name(),
        "code": diagnostic.code,
        "message": diagnostic.message,
        "file": main("file"),
        "line": main("line"),
        "column": main("column"),
        "labels": labels,
        "help": diagnostic.help,
        "profiles": diagnostic.arises_in,
    })
}
