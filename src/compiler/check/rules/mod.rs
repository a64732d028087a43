//! The rules by topic, each named for the mistake.
//!
//! Where two rules of one severity flag the same value, only the earlier here is reported.

mod cluster;
mod computed_zero;
mod debug;
mod devices;
mod environment;
mod fell_back_to_cpu;
mod gpu;
mod grappler;
mod ignored;
mod lacking;
mod model;
mod optimizer;
mod outputs;
mod process;
mod session;
mod threads;
mod unused_variable;
mod variable_changes_kind;

pub use ignored::IGNORED_BY_CONSUMER;

use super::subject::Path;
use super::{Rule, Subject};
use crate::base::{Code, Diagnostic, suggest, words};
use crate::language::value::Name;

pub struct Topic {
    pub title: &'static str,
    pub(super) scope: Scope,
    pub rules: &'static [Rule],
}

/// The profiles that a topic's rules look at.
pub(super) enum Scope {
    Always,
    /// Its rules find nothing unless one of these is set, which spares most profiles most topics.
    /// A debug build runs them all the same, and panics if one does.
    Fields(&'static [Path]),
    /// Its rules are true only of these.
    When(fn(&Subject<'_>) -> bool),
}

const PROFILES: Topic = Topic {
    title: "Profiles",
    scope: Scope::Always,
    rules: &[
        computed_zero::RULE,
        fell_back_to_cpu::RULE,
        unused_variable::RULE,
        variable_changes_kind::RULE,
    ],
};

/// About what is lost on the way to the program, so only for a profile that is otherwise sound.
pub(super) static OUTPUTS: Topic =
    Topic { title: "Outputs", scope: Scope::Always, rules: outputs::RULES };

/// Those that need no model.
pub(super) static TOPICS: &[Topic] = &[
    PROFILES,
    lacking::TOPIC,
    threads::TOPIC,
    devices::TOPIC,
    gpu::TOPIC,
    session::TOPIC,
    optimizer::TOPIC,
    grappler::TOPIC,
    debug::TOPIC,
    cluster::TOPIC,
    ignored::TOPIC,
    environment::TOPIC,
];

pub(super) static MODELS: Topic = Topic {
    title: "SavedModels",
    scope: Scope::When(|subject| subject.context.model.is_some()),
    rules: model::RULES,
};

pub(super) static PROCESSES: Topic = process::TOPIC;

pub fn topics() -> impl Iterator<Item = &'static Topic> + Clone {
    TOPICS.iter().chain([&PROCESSES, &OUTPUTS, &MODELS])
}

pub fn all() -> impl Iterator<Item = &'static Rule> + Clone {
    topics().flat_map(|topic| topic.rules)
}

/// The error for a name in `allow` that is no rule's.
pub fn unknown(name: &Name) -> Option<Diagnostic> {
    let names = || all().map(|rule| rule.name);
    names().all(|known| known != &*name.text).then(|| {
        let message = format!("there is no rule \"{}\"", words::clipped(&name.text));
        let error = Code::UnknownRule.error(message).at(name.span, "unknown rule");
        match suggest::nearest(&name.text, names()) {
            Some(meant) => error.suggest(name.span, &format!("\"{meant}\"")),
            None => error.help(
                "`tfsession rules` lists them; errors of syntax, names and kinds \
                 cannot be silenced",
            ),
        }
    })
}
