//! What is lost between a sound profile and its program.

mod formats;
mod serving;
mod variables;

use crate::base::{Diagnostic, Span, words};
use crate::compiler::check::Rule;

pub const RULES: &[Rule] = &[
    formats::LOST_IN_FORMATS,
    variables::NOT_CARRIED,
    variables::MASK_RENUMBERS,
    serving::OVERWRITES,
    serving::FORBIDS_XLA,
    serving::TOO_OLD,
];

const MOST_LABELS: usize = 8;

/// Settings, each with its place and its key.
type Settings = [(Span, String)];

fn names(settings: &Settings) -> String {
    words::names(settings.iter().map(|(_, name)| name), "and")
}

fn labelled(finding: Diagnostic, settings: &Settings, label: &str) -> Diagnostic {
    settings.iter().take(MOST_LABELS).fold(finding, |finding, (span, _)| finding.at(*span, label))
}
