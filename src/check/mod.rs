//! Holds the two messages against each other, the machine, the consumer and the release.
//!
//! Only this stage can make a [`Checked`], and only that can be written out.

pub mod device_name;
mod gpus;
pub mod rules;
mod view;

use std::cell::Cell;

pub use view::View;

use crate::diagnostic::{Diagnostic, Severity};
use crate::evaluate::Evaluated;
use crate::machine::Machine;
use crate::program::Consumer;
use crate::saved_model::SavedModel;
use crate::schema::Release;
use crate::source::Span;
use crate::world::World;

/// A named check, which `allow` can silence. Its text is its reference page, and its examples are tests.
pub struct Rule {
    pub name: &'static str,
    /// Of the worst that it reports.
    pub severity: Severity,
    /// The mistake in a few words, with no full stop.
    pub summary: &'static str,
    /// What TensorFlow would do, and so why it matters.
    pub why: &'static str,
    /// The lines of a profile that the rule fires on, and of one that is clean. A first line
    /// that is a comment says what else they need, such as a release or a command.
    pub bad: &'static str,
    pub good: &'static str,
    pub run: fn(&Subject<'_>, &mut Findings),
}

/// What the messages are held against.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    /// The profile's name in its header, for a finding that has no line of its own.
    pub profile: Span,
    pub consumer: Consumer,
    /// The file's `tensorflow` key, if it has one.
    pub release: Option<(Release, Span)>,
    /// Asking it for its GPUs loads their driver, so ask only about a config that mentions them.
    pub machine: &'a dyn Machine,
    pub world: &'a dyn World,
    /// The model given to `check --model`.
    pub model: Option<&'a SavedModel>,
}

/// What a rule looks at.
pub struct Subject<'a> {
    pub config: View<'a>,
    pub run: View<'a>,
    pub evaluated: &'a Evaluated,
    pub context: Context<'a>,
}

/// Collects what one rule finds, under its name.
pub struct Findings {
    rule: &'static str,
    found: Vec<Diagnostic>,
}

impl Findings {
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Severity::Error, self.rule, message)
    }

    pub fn warning(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Severity::Warning, self.rule, message)
    }

    pub fn add(&mut self, finding: Diagnostic) {
        self.found.push(finding);
    }
}

/// A profile's result, with no error in it.
#[derive(Debug)]
pub struct Checked(Evaluated);

impl std::ops::Deref for Checked {
    type Target = Evaluated;

    fn deref(&self) -> &Evaluated {
        &self.0
    }
}

impl Checked {
    /// The same result for a process whose `CUDA_VISIBLE_DEVICES` is the selected GPUs.
    pub fn under_own_mask(self) -> Self {
        let config = crate::lower::under_own_mask(&self.0);
        Self(Evaluated { config, ..self.0 })
    }
}

/// Runs the rules that are not `allowed`, and adds their findings to `diagnostics`.
///
/// `sound` says whether the earlier stages found nothing wrong, and a finding of `fatal` severity
/// or more withholds the result too.
pub fn check(
    evaluated: Evaluated,
    context: Context<'_>,
    allowed: &[&str],
    sound: bool,
    fatal: Severity,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Checked> {
    let saw_failure = Cell::new(false);
    let subject = Subject {
        config: View::new(&evaluated.config, &saw_failure),
        run: View::new(&evaluated.run, &saw_failure),
        evaluated: &evaluated,
        context,
    };
    for rule in rules::all().filter(|rule| !allowed.contains(&rule.name)) {
        let mut findings = Findings { rule: rule.name, found: Vec::new() };
        (rule.run)(&subject, &mut findings);
        // A verdict that rests on a failed value would be a follow-on error.
        if !saw_failure.take() {
            diagnostics.append(&mut findings.found);
        }
    }
    (sound && diagnostics.iter().all(|diagnostic| diagnostic.severity < fatal))
        .then_some(Checked(evaluated))
}
