//! Holds the two messages against each other, the machine, the consumer and the release.
//!
//! Only this stage can make a [`Checked`], and only that can be written out.

mod consumer;

mod findings;
mod gpus;
pub mod rules;
mod subject;
mod view;

use std::cell::Cell;
use std::cmp::Reverse;

pub use findings::Findings;
use rules::Topic;
pub use subject::Subject;
pub use view::View;

use crate::base::diagnostic::{Code, Diagnostic, Severity};
use crate::base::source::Span;
use crate::compiler::evaluate::Evaluated;
use crate::language::program::Consumer;
use crate::machine::Machine;
use crate::machine::world::World;
use crate::tensorflow::message::{Leaf, Message, Node};
use crate::tensorflow::saved_model::SavedModel;
use crate::tensorflow::schema::Release;

/// A named check, which `allow` can silence. Its text is its reference page, and its examples are tests.
pub struct Rule {
    pub name: &'static str,
    /// Of the worst that it reports.
    pub severity: Severity,
    /// The mistake in a few words, with no full stop.
    pub summary: &'static str,
    /// What TensorFlow would do, and so why it matters.
    pub why: &'static str,
    /// The lines of a profile that the rule fires on, and of one that is clean, on
    /// `examples/machines/workstation.toml`. A first line that is a comment says what else they need.
    pub bad: &'static str,
    pub good: &'static str,
    pub run: fn(&Subject<'_>, &mut Findings),
}

impl Rule {
    pub fn code(&self) -> Code {
        Code::Rule { name: self.name, summary: self.summary }
    }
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

/// A profile's result, with no error in it.
#[derive(Debug)]
pub struct Checked(Evaluated);

impl Checked {
    /// The settings of both messages, by their keys in a profile.
    pub fn leaves(&self) -> impl Iterator<Item = Leaf<'_>> {
        self.config.leaves("").into_iter().chain(self.run.leaves("run."))
    }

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
    let written = Subject::new(&evaluated, context, &saw_failure);
    let obeyed = consumer::obeyed(&written);
    saw_failure.set(false);
    let subject = match &obeyed {
        Some((config, run)) => Subject {
            config: View::new(config, &saw_failure),
            run: View::new(run, &saw_failure),
            ..written
        },
        None => written,
    };
    let apply = |topic: &Topic, subject: &Subject<'_>, found: &mut Vec<Diagnostic>| {
        if !(topic.concerns)(subject) {
            return;
        }
        for rule in topic.rules.iter().filter(|rule| !allowed.contains(&rule.name)) {
            let mut findings = Findings::new(rule);
            (rule.run)(subject, &mut findings);
            // A verdict that rests on a failed value would be a follow-on error.
            if !saw_failure.take() {
                found.extend(findings.into_found());
            }
        }
    };
    let mut found = Vec::new();
    rules::TOPICS.iter().for_each(|topic| apply(topic, &subject, &mut found));
    // A value gets one finding: the first of the most severe.
    found.sort_by_key(|finding| (finding.span(), Reverse(finding.severity)));
    found.dedup_by_key(|finding| finding.span());
    apply(&rules::MODELS, &written, &mut found);
    diagnostics.append(&mut found);
    (sound && diagnostics.iter().all(|diagnostic| diagnostic.severity < fatal))
        .then_some(Checked(evaluated))
}

/// A profile that compiled without errors.
pub struct Output<'a> {
    pub name: &'a str,
    pub consumer: Consumer,
    pub machine: &'a dyn Machine,
    pub checked: Checked,
}
