//! Holds the two messages against each other, the machine, the consumer and the release.
//!
//! Only this stage can make a [`Checked`], and only that can be written out.

mod consumer;
mod delivery;
mod demand;
mod findings;
mod footprint;
mod gpus;
pub mod rules;
mod subject;
mod threads;
mod view;

use std::cell::Cell;
use std::cmp::Reverse;
use std::path::Path;

pub use delivery::{Delivery, Route};
pub use findings::Findings;
pub use footprint::Footprint;
use rules::{Scope, Topic};
pub use subject::Subject;
pub use view::View;

use crate::base::{Code, Diagnostic, Report, Reported, Severity, Span};
use crate::compiler::evaluate::Evaluated;
use crate::language::program::layers::Layers;
use crate::language::program::{Consumer, ProfileId, Program};
use crate::machine::Machine;
use crate::tensorflow::message::{Message, Node};
use crate::tensorflow::saved_model::SavedModel;
use crate::tensorflow::schema::{Release, Releases};

/// A named check, which `allow` can silence. Its text is its reference page, and its examples are
/// tests.
pub struct Rule {
    pub name: &'static str,
    /// Of the worst that it reports.
    pub severity: Severity,
    /// The mistake in a few words, with no full stop.
    pub summary: &'static str,
    /// What TensorFlow would do, and so why it matters.
    pub why: &'static str,
    /// The lines of a profile that the rule fires on, and of one that is clean, on
    /// `examples/machines/workstation.toml`. A first line that is a comment says what else they
    /// need.
    pub bad: &'static str,
    pub good: &'static str,
    pub run: Run,
}

/// What a rule looks at.
pub enum Run {
    Profile(fn(&Subject<'_>, &mut Findings)),
    /// A profile, for a mistake that only these releases punish.
    In(Releases, fn(&Subject<'_>, &mut Findings)),
    /// Two profiles whose sessions share a process.
    Pair(fn([&Footprint; 2], &dyn Machine, &mut Findings)),
    /// Every program of the run at once.
    Project(fn(&[&Program<'_>]) -> Vec<ProjectFinding>),
}

/// With its profile, if it is in one.
pub type ProjectFinding = (Option<ProfileId>, Diagnostic);

impl Rule {
    pub fn code(&self) -> Code {
        Code::Rule { name: self.name, summary: self.summary }
    }

    pub fn releases(&self) -> Releases {
        if let Run::In(releases, _) = self.run { releases } else { Releases::ALL }
    }
}

/// What the messages are held against.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    /// The profile's name in its header, for a finding that has no line of its own.
    pub profile: Span,
    pub consumer: Consumer,
    /// The release at hand, or else the one in the file's `tensorflow` key, with that key's place.
    pub release: Option<(Release, Option<Span>)>,
    /// Asking it for its GPUs loads their driver, so ask only about a config that mentions them.
    pub machine: &'a dyn Machine,
    pub layers: &'a Layers<'a>,
    pub delivery: Delivery<'a>,
    /// The model given to `check --model`.
    pub model: Option<&'a SavedModel>,
}

impl Context<'_> {
    /// The release that decides the errors: the named one, or else the newest.
    pub fn release(&self) -> Release {
        self.release.map_or(Release::NEWEST, |(release, _)| release)
    }
}

/// A profile's result, with no error in it.
#[derive(Debug)]
pub struct Checked(Evaluated);

impl Checked {
    pub fn message(&self, message: Message) -> &Node {
        match message {
            Message::Config => &self.config,
            Message::Run => &self.run,
        }
    }
}

impl std::ops::Deref for Checked {
    type Target = Evaluated;

    fn deref(&self) -> &Evaluated {
        &self.0
    }
}

/// Runs the rules that are not `allowed`. It fails if `report` does, for any stage's fault.
pub fn check(
    evaluated: Evaluated,
    context: Context<'_>,
    allowed: &[&str],
    report: &mut Report,
) -> Result<Checked, Reported> {
    let saw_failure = Cell::new(false);
    let written = Subject::new(&evaluated, context, &saw_failure);
    let obeyed = consumer::obeyed(&written);
    saw_failure.set(false);
    let subject = written.obeying(obeyed.as_ref(), &saw_failure);
    let apply = |topic: &Topic, subject: &Subject<'_>, found: &mut Vec<Diagnostic>| {
        let is_idle = match topic.scope {
            Scope::Always => false,
            Scope::Fields(paths) => !subject.has_any(paths),
            Scope::When(applies) if applies(subject) => false,
            Scope::When(_) => return,
        };
        if is_idle && !cfg!(debug_assertions) {
            return;
        }
        for rule in topic.rules.iter().filter(|rule| !allowed.contains(&rule.name)) {
            let run = match rule.run {
                Run::Profile(run) => run,
                Run::In(releases, run) if subject.may_be_in(releases) => run,
                _ => continue,
            };
            let mut findings = Findings::new(rule, context.release.map(|(release, _)| release));
            run(subject, &mut findings);
            let findings = findings.into_found();
            // A verdict that rests on a failed value would be a follow-on error.
            if !saw_failure.take() && !findings.is_empty() {
                assert!(!is_idle, "`{}` is outside its topic's scope", rule.name);
                found.extend(findings);
            }
        }
    };
    let mut found = Vec::new();
    rules::TOPICS.iter().for_each(|topic| apply(topic, &subject, &mut found));
    // A value gets one finding: the first of the most severe.
    found.sort_by_key(|finding| (finding.span(), Reverse(finding.severity)));
    found.dedup_by_key(|finding| finding.span());
    apply(&rules::MODELS, &written, &mut found);
    report.extend(found.drain(..));
    report.verdict()?;
    apply(&rules::OUTPUTS, &written, &mut found);
    report.extend(found);
    report.verdict().map(|()| Checked(evaluated))
}

/// A profile that compiled without errors.
pub struct Output<'a> {
    pub name: &'a str,
    /// The file that defines it, and the one that was asked for, which may only import that.
    pub source: &'a Path,
    pub root: &'a Path,
    pub package: Option<&'a str>,
    pub consumer: Consumer,
    pub machine: &'a dyn Machine,
    /// Whether that is one of the profile's own `machines`.
    pub machine_is_declared: bool,
    pub checked: Checked,
    /// The rules that the profile silences.
    pub allowed: &'a [&'a str],
    pub context: Context<'a>,
}

impl Output<'_> {
    /// Puts a question to the profile as a rule would see it, with every field.
    pub fn ask<T>(&self, question: impl FnOnce(&Subject<'_>) -> T) -> T {
        question(&Subject::new(&self.checked, self.context, &Cell::new(false)))
    }
}
