//! Reads a message as TensorFlow does, where a field that is not set has its zero value.

use std::cell::Cell;

use crate::message::{Content, Key, Node, Origin};
use crate::schema::Field;
use crate::source::Span;

/// A place in a message, set or not. Reaching a failed value silences the rule that is reading.
#[derive(Clone, Copy)]
pub struct View<'a> {
    node: Option<&'a Node>,
    saw_failure: &'a Cell<bool>,
}

impl<'a> View<'a> {
    pub(super) fn new(node: &'a Node, saw_failure: &'a Cell<bool>) -> Self {
        Self { node: Some(node), saw_failure }
    }

    fn at(self, node: Option<&'a Node>) -> Self {
        let failed = node.is_some_and(|node| matches!(node.content, Content::Failed));
        self.saw_failure.set(self.saw_failure.get() || failed);
        Self { node: node.filter(|_| !failed), ..self }
    }

    pub fn get(self, field: &'static Field) -> Self {
        self.at(self.node.and_then(|node| node.get(&Key::Field(field))))
    }

    /// As [`Self::get`], for a rule that judges each value alone: a failed one just counts as not set.
    pub fn get_or_skip(self, field: &'static Field) -> Self {
        let silenced = self.saw_failure.get();
        let view = self.get(field);
        self.saw_failure.set(silenced);
        view
    }

    pub fn items(self) -> impl Iterator<Item = Self> + Clone {
        self.node.map_or(&[][..], Node::items).iter().map(move |item| self.at(Some(item)))
    }

    /// `None` where the profile does not set it.
    pub fn node(self) -> Option<&'a Node> {
        self.node
    }

    pub fn origin(self) -> Option<Origin> {
        self.node?.origin
    }

    /// Where its value is written.
    pub fn span(self) -> Option<Span> {
        Some(self.origin()?.value)
    }

    /// Any numeric field's value.
    pub fn number(self) -> f64 {
        match self.node.map(|node| &node.content) {
            Some(&Content::Int(number)) => number as f64,
            Some(&Content::Uint(number)) => number as f64,
            Some(&Content::Float(number)) => number.into(),
            Some(&Content::Double(number)) => number,
            _ => 0.0,
        }
    }
}
