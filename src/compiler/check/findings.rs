//! Collects what one rule finds, under its name.

use super::{Rule, View};
use crate::base::{Diagnostic, Severity, Span, spelling, suggest};
use crate::tensorflow::schema::{Release, Releases};

pub struct Findings {
    rule: &'static Rule,
    named: Option<Release>,
    found: Vec<Diagnostic>,
}

/// A finding that has been added, and can still be given more detail.
pub struct Finding<'a> {
    diagnostic: &'a mut Diagnostic,
    /// Whether naming the release would settle it.
    is_for_older: bool,
}

/// What a label can point at.
pub trait Labelled {
    fn place(self) -> Option<Span>;
}

impl Labelled for View<'_> {
    fn place(self) -> Option<Span> {
        View::place(self)
    }
}

impl Labelled for Option<Span> {
    fn place(self) -> Option<Span> {
        self
    }
}

impl Labelled for Span {
    fn place(self) -> Option<Span> {
        Some(self)
    }
}

impl Findings {
    pub(super) fn new(rule: &'static Rule, named: Option<Release>) -> Self {
        Self { rule, named, found: Vec::new() }
    }

    pub(super) fn into_found(self) -> Vec<Diagnostic> {
        self.found
    }

    /// Adds a finding of the rule's own severity about one value.
    pub fn flag(
        &mut self,
        value: impl Labelled,
        label: &str,
        message: impl Into<String>,
    ) -> Finding<'_> {
        let finding = Diagnostic::new(self.rule.severity, self.rule.code(), message);
        Finding { diagnostic: self.found.push_mut(finding), is_for_older: false }.also(value, label)
    }

    /// As [`Self::flag`], for what only some releases do. `deed` follows their name in the message.
    ///
    /// With no release named, what the newest does not do is a warning.
    pub fn flag_in(
        &mut self,
        releases: Releases,
        value: impl Labelled,
        label: &str,
        deed: &str,
    ) -> Finding<'_> {
        let is_for_older = self.named.is_none() && !releases.contains(Release::NEWEST);
        let message = match self.named {
            Some(release) if releases != Releases::ALL => format!("TensorFlow {release} {deed}"),
            _ if is_for_older => format!("TensorFlow {releases} {deed}"),
            _ => format!("TensorFlow {deed}"),
        };
        Finding { is_for_older, ..self.flag(value, label, message).only_warn_if(is_for_older) }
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
    pub fn also(self, value: impl Labelled, label: &str) -> Self {
        if let Some(span) = value.place() {
            *self.diagnostic = self.diagnostic.clone().at(span, label);
        }
        self
    }

    /// Makes it a warning where TensorFlow would survive.
    pub fn only_warn_if(self, survives: bool) -> Self {
        if survives {
            self.diagnostic.severity = Severity::Warning;
        }
        self
    }

    pub fn help(self, help: impl Into<String>) {
        let mut help = help.into();
        if self.is_for_older {
            help.push_str("\nif you run a newer release, name it: `tensorflow = \"RELEASE\"`");
        }
        self.diagnostic.help = Some(help);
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
