//! Gathers a compile's diagnostics: those that concern the request, each fault once, in source order.

use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Compiled, Profiles, Request};
use crate::base::diagnostic::{Diagnostic, Severity};
use crate::base::source::{Sources, Span};
use crate::compiler::check::rules::unused_variable;
use crate::language::program::{ProfileId, Program};

pub(super) struct Report<'a> {
    program: &'a Program,
    request: &'a Request,
    diagnostics: Vec<Diagnostic>,
    /// Where each fault is in `diagnostics`. One in a base shows in every child, perhaps in other words.
    known: FxHashMap<(crate::base::diagnostic::Code, Severity, Vec<Span>), usize>,
    /// Whether something stops every profile, and which profiles are stopped by a fault of their own.
    all_stopped: bool,
    stopped: FxHashSet<ProfileId>,
}

impl<'a> Report<'a> {
    pub fn new(program: &'a Program, request: &'a Request) -> Self {
        let mut report = Self {
            program,
            request,
            diagnostics: Vec::new(),
            known: FxHashMap::default(),
            all_stopped: false,
            stopped: FxHashSet::default(),
        };
        program.faults.iter().for_each(|fault| report.add(fault.clone()));
        report
    }

    /// Adds a problem that concerns every profile.
    pub fn add(&mut self, diagnostic: Diagnostic) {
        self.all_stopped |= diagnostic.severity >= self.request.fatal();
        self.add_alone(diagnostic);
    }

    /// Adds a problem that stops nothing but what it arose in.
    pub fn add_alone(&mut self, mut diagnostic: Diagnostic) {
        let spans: Vec<_> = diagnostic.labels.iter().map(|label| label.span).collect();
        if spans.is_empty() {
            return self.diagnostics.push(diagnostic);
        }
        match self.known.entry((diagnostic.code, diagnostic.severity, spans)) {
            Entry::Occupied(known) => {
                let arises_in = &mut self.diagnostics[*known.get()].arises_in;
                // One that was found without evaluating holds everywhere, and names no profile.
                if !arises_in.is_empty() && arises_in.last() != diagnostic.arises_in.last() {
                    arises_in.append(&mut diagnostic.arises_in);
                }
            }
            Entry::Vacant(slot) => {
                slot.insert(self.diagnostics.len());
                self.diagnostics.push(diagnostic);
            }
        }
    }

    fn add_in(&mut self, profile: ProfileId, diagnostic: Diagnostic) {
        if diagnostic.severity >= self.request.fatal() {
            self.stopped.insert(profile);
        }
        self.add_alone(diagnostic);
    }

    /// Adds what binding found in these profiles and their ancestors, or everywhere if none was chosen.
    pub fn add_faults_of(&mut self, selected: &[ProfileId]) {
        let program = self.program;
        let mut concerned =
            vec![matches!(self.request.profiles, Profiles::All); program.profiles.len()];
        let mut pending = selected.to_vec();
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut concerned[id], true) {
                pending
                    .extend(program.profiles[id].extends.iter().filter_map(|(_, parent)| *parent));
            }
        }
        for (id, profile) in program.profiles.iter().enumerate().filter(|(id, _)| concerned[*id]) {
            profile.faults.iter().for_each(|fault| self.add_in(id, fault.clone()));
        }

        let unused = unused_variable::find(program);
        let allows = |id: ProfileId| program.allowed(id).contains(&unused_variable::RULE.name);
        if unused.is_empty() || !selected.is_empty() && selected.iter().all(|&id| allows(id)) {
            return;
        }
        for (owner, warning) in unused {
            match owner {
                None => self.add(warning),
                Some(id) if concerned[id] && !allows(id) => self.add_in(id, warning),
                Some(_) => {}
            }
        }
    }

    /// Whether nothing found so far stops a profile from being written.
    pub fn is_sound(&self, profile: ProfileId) -> bool {
        !self.all_stopped
            && self.program.profiles[profile].lineage.iter().all(|id| !self.stopped.contains(id))
    }

    /// Adds what compiling one profile found. With `several`, each says which profile that was.
    pub fn add_from<T>(
        &mut self,
        compiled: &Compiled<T>,
        diagnostics: Vec<Diagnostic>,
        several: bool,
    ) {
        for mut diagnostic in diagnostics {
            if several {
                let profile = &self.program.profiles[compiled.profile].name.text;
                let machine = compiled.machine.name().map(|name| format!(" on {name}"));
                diagnostic.arises_in.push(format!("{profile}{}", machine.unwrap_or_default()));
            }
            self.add_alone(diagnostic);
        }
    }

    pub fn finish(mut self, sources: &Sources) -> Vec<Diagnostic> {
        // Whatever else seems wrong on a line that could not be parsed tends to follow from that.
        let line = |span: Span| (span.file, sources[span.file].line_of(span.start as usize));
        let syntax_errors: FxHashSet<_> = self.program.syntax_errors.iter().copied().collect();
        let broken_lines: FxHashSet<_> = syntax_errors.iter().map(|&span| line(span)).collect();
        if !broken_lines.is_empty() {
            let follows =
                |span: Span| broken_lines.contains(&line(span)) && !syntax_errors.contains(&span);
            self.diagnostics.retain(|diagnostic| !diagnostic.span().is_some_and(follows));
        }
        if self.request.deny_warnings {
            self.diagnostics
                .iter_mut()
                .for_each(|diagnostic| diagnostic.severity = Severity::Error);
        }
        self.diagnostics.sort_by_key(Diagnostic::span);
        self.diagnostics
    }
}
