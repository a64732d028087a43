//! Collects what one rule finds, under its name.

use super::{Rule, View};
use crate::base::{Diagnostic, Severity, spelling, suggest};

pub struct Findings {
    rule: &'static Rule,
    found: Vec<Diagnostic>,
}

/// A finding that has been added, and can still be given more detail.
pub struct Finding<'a>(&'a mut Diagnostic);

impl Findings {
    pub(super) fn new(rule: &'static Rule) -> Self {
        Self { rule, found: Vec::new() }
    }

    pub(super) fn into_found(self) -> Vec<Diagnostic> {
        self.found
    }

    /// Adds a finding of the rule's own severity about one value.
    pub fn flag(
        &mut self,
        value: View<'_>,
        label: &str,
        message: impl Into<String>,
    ) -> Finding<'_> {
        let finding = Diagnostic::new(self.rule.severity, self.rule.code(), message);
        Finding(self.found.push_mut(finding)).also(value, label)
    }

    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.rule.code().error(message)
    }

    pub fn warning(&self, message: impl Into<String>) -> Diagnostic {
        self.rule.code().warning(message)
    }

    pub fn add(&mut self, finding: Diagnostic) {
        self.found.push(finding);
    }
}

impl Finding<'_> {
    /// Labels another value, if the profile sets it.
    pub fn also(self, value: View<'_>, label: &str) -> Self {
        if let Some(span) = value.place() {
            *self.0 = self.0.clone().at(span, label);
        }
        self
    }

    /// Makes it a warning where TensorFlow would survive.
    pub fn only_warn_if(self, survives: bool) -> Self {
        if survives {
            self.0.severity = Severity::Warning;
        }
        self
    }

    pub fn help(self, help: impl Into<String>) {
        self.0.help = Some(help.into());
    }

    /// Offers the choice that is nearest to a mistyped string, or else gives `help`.
    pub fn suggest<'c>(
        self,
        typed: &str,
        choices: impl IntoIterator<Item = &'c str>,
        help: impl Into<String>,
    ) {
        match suggest::nearest(typed, choices) {
            Some(meant) => self.help(format!("did you mean `{}`?", spelling::quoted(meant))),
            None => self.help(help),
        }
    }
}
