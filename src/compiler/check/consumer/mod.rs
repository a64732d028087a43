//! What each consumer does with a profile's settings.
//!
//! One that is given a whole message has rows in `dropped`, for the fields that it passes over. One
//! that builds its own has an entry in `carried`, for the few that it takes.

mod carried;
mod dropped;
pub mod keras;

use std::cell::Cell;

use super::subject::RUN;
use super::{Context, Output, Subject, View};
use crate::base::Span;
use crate::language::program::Consumer;
use crate::tensorflow::message::{Key, Node};
use crate::tensorflow::schema::Field;

/// A setting that a consumer will not obey.
pub struct Ignored<'a> {
    /// One in `RunOptions` starts with [`RUN`].
    pub path: Vec<&'static Field>,
    pub value: View<'a>,
    pub help: &'static str,
}

impl Ignored<'_> {
    /// As a profile writes it.
    pub fn key(&self) -> String {
        self.path.iter().map(|field| field.name).collect::<Vec<_>>().join(".")
    }
}

pub fn ignored<'a>(subject: &Subject<'a>) -> Vec<Ignored<'a>> {
    let subject = subject.as_written();
    let mut found = Vec::new();
    dropped::find(&subject, &mut found);
    carried::find_the_rest(&subject, &mut found);
    found
}

/// The two messages with what the consumer ignores blanked out, if there is any such thing.
pub fn obeyed(subject: &Subject<'_>) -> Option<(Node, Node)> {
    let mut messages = None;
    for Ignored { path, .. } in ignored(subject) {
        let written = || (subject.evaluated.config.clone(), subject.evaluated.run.clone());
        let (config, run) = messages.get_or_insert_with(written);
        let (message, fields) = if path[0] == RUN { (run, &path[1..]) } else { (config, &*path) };
        let keys: Vec<_> = fields.iter().copied().map(Key::Field).collect();
        message.set(&keys, Node::empty());
    }
    messages
}

/// As [`Ignored`], for those outside the rules.
pub struct Unobeyed {
    /// As a profile writes it.
    pub key: String,
    pub place: Option<Span>,
    pub help: &'static str,
}

impl Output<'_> {
    /// What would be lost on `consumer`, whichever the profile names.
    pub fn ignored_by(&self, consumer: Consumer) -> Vec<Unobeyed> {
        let saw_failure = Cell::new(false);
        let subject =
            Subject::new(&self.checked, Context { consumer, ..self.context }, &saw_failure);
        let unobeyed =
            |it: Ignored<'_>| Unobeyed { key: it.key(), place: it.value.place(), help: it.help };
        ignored(&subject).into_iter().map(unobeyed).collect()
    }
}

/// How messages refer to a consumer.
pub fn title(consumer: Consumer) -> &'static str {
    match consumer {
        Consumer::Session => "a local session",
        Consumer::Serving => "TF Serving",
        Consumer::Remote => "a remote session",
        Consumer::Server => "a server",
        Consumer::Eager => "an eager context",
        Consumer::Triton => "Triton",
        Consumer::Keras => "`tfsession.apply`",
    }
}
