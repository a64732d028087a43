//! `run.debug_options`: the tensors that a step dumps.

mod ops;
mod urls;
mod watches;

use rustc_hash::FxHashMap;

use super::{Scope, Topic};
use crate::compiler::check::subject::RUN;
use crate::compiler::check::{Subject, View};
use crate::tensorflow::schema::field::{debug_options, debug_tensor_watch as watch, run_options};

pub const TOPIC: Topic = Topic {
    title: "Debug watches",
    scope: Scope::Fields(&[&[RUN, run_options::DEBUG_OPTIONS]]),
    rules: &[
        watches::INVALID_WATCH_SLOT,
        watches::WATCH_IGNORED,
        ops::MALFORMED_DEBUG_OP,
        ops::INVALID_DEBUG_ATTRIBUTE,
        ops::UNKNOWN_DEBUG_OP,
        ops::DEBUG_OP_TOO_NEW,
        urls::INVALID_DEBUG_URL,
        urls::DEBUG_URL_NEEDS_LISTENER,
        urls::RELATIVE_DEBUG_FOLDER,
    ],
};

#[derive(Clone, Copy)]
struct Watch<'a> {
    whole: View<'a>,
    node: View<'a>,
    slot: View<'a>,
    ops: View<'a>,
    urls: View<'a>,
}

/// Why TensorFlow attaches a watch to no tensor, and so checks neither its ops nor its URLs.
enum Idle<'a> {
    Incomplete,
    NoSuchNode,
    OnlyWildcards,
    ReplacedBy(Watch<'a>),
}

impl<'a> Watch<'a> {
    fn all(subject: &Subject<'a>) -> impl Iterator<Item = Self> + Clone + use<'a> {
        let watches =
            subject.run.get(run_options::DEBUG_OPTIONS).get(debug_options::DEBUG_TENSOR_WATCH_OPTS);
        watches.items().map(|whole| Self {
            whole,
            node: whole.get(watch::NODE_NAME),
            slot: whole.get(watch::OUTPUT_SLOT),
            ops: whole.get(watch::DEBUG_OPS),
            urls: whole.get(watch::DEBUG_URLS),
        })
    }

    /// Each watch, with what keeps it idle if anything does.
    fn judged(subject: &Subject<'a>) -> Vec<(Self, Option<Idle<'a>>)> {
        let complete = Self::all(subject).enumerate().filter(|(_, watch)| watch.is_complete());
        let last: FxHashMap<_, _> =
            complete.map(|(at, watch)| (watch.tensor(), (at, watch))).collect();
        let any_is_named = last.values().any(|(_, watch)| !watch.is_wildcard());
        let judge = |(at, watch): (usize, Self)| {
            let idle = match last.get(&watch.tensor()) {
                _ if !watch.is_complete() => Some(Idle::Incomplete),
                _ if !watch.could_match() => Some(Idle::NoSuchNode),
                _ if !any_is_named => Some(Idle::OnlyWildcards),
                // The ops and URLs of wildcards add up.
                Some(&(later, winner)) if later != at && !watch.is_wildcard() => {
                    Some(Idle::ReplacedBy(winner))
                }
                _ => None,
            };
            (watch, idle)
        };
        Self::all(subject).enumerate().map(judge).collect()
    }

    fn attached(subject: &Subject<'a>) -> impl Iterator<Item = Self> + use<'a> {
        Self::judged(subject)
            .into_iter()
            .filter_map(|(watch, idle)| idle.is_none().then_some(watch))
    }

    fn tensor(self) -> (&'a str, i64) {
        (self.node.text(), self.slot.int())
    }

    fn is_complete(self) -> bool {
        self.ops.is_on() && self.urls.is_on()
    }

    fn is_wildcard(self) -> bool {
        self.node.text() == "*"
    }

    /// TensorFlow compares whole names, and no node's name has these characters.
    fn could_match(self) -> bool {
        self.is_wildcard() || self.node.is_on() && !self.node.text().contains([':', '*', '^', ' '])
    }

    fn tolerates_failures(self) -> bool {
        self.whole.get(watch::TOLERATE_DEBUG_OP_CREATION_FAILURES).is_on()
    }
}
