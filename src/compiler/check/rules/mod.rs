//! The rules by topic, each named for the mistake.
//!
//! Where two rules of one severity flag the same value, only the earlier here is reported.

mod cluster;
mod computed_zero;
mod debug;
mod devices;
mod fell_back_to_cpu;
mod gpu;
mod grappler;
mod ignored;
mod model;
pub mod not_carried;
mod optimizer;
pub mod serving_overwrites;
mod session;
mod threads;
mod too_new;
pub mod unused_variable;

use super::{Rule, Subject};

pub struct Topic {
    pub title: &'static str,
    /// A quick look at whether any of its rules could fire, which spares most profiles most topics.
    pub(super) concerns: fn(&Subject<'_>) -> bool,
    pub rules: &'static [Rule],
}

const PROFILES: Topic = Topic {
    title: "Profiles and commands",
    concerns: |_| true,
    rules: &[
        computed_zero::RULE,
        fell_back_to_cpu::RULE,
        too_new::RULE,
        unused_variable::RULE,
        not_carried::RULE,
        serving_overwrites::RULE,
    ],
};

/// Those that need no model.
pub(super) static TOPICS: &[Topic] = &[
    PROFILES,
    threads::TOPIC,
    devices::TOPIC,
    gpu::TOPIC,
    session::TOPIC,
    optimizer::TOPIC,
    grappler::TOPIC,
    debug::TOPIC,
    cluster::TOPIC,
    ignored::TOPIC,
];

pub(super) static MODELS: Topic = Topic {
    title: "SavedModels",
    concerns: |subject| subject.context.model.is_some(),
    rules: model::RULES,
};

pub fn topics() -> impl Iterator<Item = &'static Topic> + Clone {
    TOPICS.iter().chain([&MODELS])
}

pub fn all() -> impl Iterator<Item = &'static Rule> + Clone {
    topics().flat_map(|topic| topic.rules)
}
