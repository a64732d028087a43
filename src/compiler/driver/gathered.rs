//! The diagnostics of a whole compile: each fault once, in source order.

use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Compiled, machines};
use crate::base::{Code, Diagnostic, Report, Reported, Severity, Sources, Span};
use crate::language::program::Modules;

/// What makes two diagnostics one fault. One in a base shows in every child, perhaps in other
/// words.
#[derive(PartialEq, Eq, Hash)]
enum Identity {
    Placed(Code, Severity, Vec<Span>),
    Unplaced(Diagnostic),
}

pub(super) struct Gathered {
    denies_warnings: bool,
    diagnostics: Vec<Diagnostic>,
    positions: FxHashMap<Identity, usize>,
    verdict: Result<(), Reported>,
}

impl Gathered {
    pub fn new(denies_warnings: bool) -> Self {
        let (diagnostics, positions) = Default::default();
        Self { denies_warnings, diagnostics, positions, verdict: Ok(()) }
    }

    pub fn error(&mut self, error: Diagnostic) -> Reported {
        let failure = Report::default().error(error);
        self.fail(&failure);
        failure
    }

    /// Returns the first failure among them.
    pub fn add_all(
        &mut self,
        diagnostics: impl IntoIterator<Item = Diagnostic>,
    ) -> Option<Reported> {
        let mut first = None;
        for diagnostic in diagnostics {
            match Report::new(self.denies_warnings).add(diagnostic.clone()) {
                Some(failure) => {
                    self.fail(&failure);
                    first.get_or_insert(failure);
                }
                None => self.insert(diagnostic),
            }
        }
        first
    }

    /// Adds what compiling one profile found. With `several`, each says which profile that was.
    pub fn add_from<T>(
        &mut self,
        compiled: &Compiled<T>,
        modules: &Modules,
        report: &Report,
        several: bool,
    ) {
        let profile = &modules.profiles[compiled.profile].name;
        for found in report.diagnostics() {
            let mut diagnostic = match compiled.machine.name() {
                None => machines::mention_declared(found, &modules.machines(compiled.profile)),
                Some(_) => found.clone(),
            };
            if several {
                let machine = compiled.machine.name().map(|name| format!(" on {name}"));
                diagnostic.arises_in.push(format!(
                    "{}{}",
                    profile.text,
                    machine.unwrap_or_default()
                ));
            }
            self.insert(diagnostic);
        }
        if let Err(failure) = &compiled.product {
            self.fail(failure);
        }
    }

    /// Makes sure that a failure's error is shown, whichever report it was made in.
    pub fn fail(&mut self, failure: &Reported) {
        self.insert(failure.error().clone());
        if self.verdict.is_ok() {
            self.verdict = Err(failure.clone());
        }
    }

    fn insert(&mut self, diagnostic: Diagnostic) {
        let spans: Vec<_> = diagnostic.labels.iter().map(|label| label.span).collect();
        let identity = if spans.is_empty() {
            let mut anywhere = diagnostic.clone();
            anywhere.arises_in.clear();
            Identity::Unplaced(anywhere)
        } else {
            Identity::Placed(diagnostic.code, diagnostic.severity, spans)
        };
        match self.positions.entry(identity) {
            Entry::Occupied(known) => {
                let known = &mut self.diagnostics[*known.get()];
                // One that was found without evaluating holds everywhere, and names no profile.
                if !known.arises_in.is_empty()
                    && known.arises_in.last() != diagnostic.arises_in.last()
                {
                    known.arises_in.extend_from_slice(&diagnostic.arises_in);
                }
            }
            Entry::Vacant(slot) => {
                slot.insert(self.diagnostics.len());
                self.diagnostics.push(diagnostic);
            }
        }
    }

    pub fn finish(
        mut self,
        modules: &Modules,
        sources: &Sources,
    ) -> (Vec<Diagnostic>, Result<(), Reported>) {
        // Whatever else seems wrong on a line that could not be parsed tends to follow from that.
        let line = |span: Span| (span.file, sources[span.file].line_of(span.start as usize));
        let syntax_errors: FxHashSet<_> =
            modules.files.iter().flat_map(|module| &module.syntax_errors).copied().collect();
        let broken_lines: FxHashSet<_> = syntax_errors.iter().map(|&span| line(span)).collect();
        if !broken_lines.is_empty() {
            let follows =
                |span: Span| broken_lines.contains(&line(span)) && !syntax_errors.contains(&span);
            self.diagnostics.retain(|diagnostic| !diagnostic.span().is_some_and(follows));
        }
        self.diagnostics.sort_by_key(Diagnostic::span);
        (self.diagnostics, self.verdict)
    }
}
