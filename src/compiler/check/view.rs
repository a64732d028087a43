//! Reads a message as TensorFlow does, where a field that is not set has its zero value.

use std::cell::Cell;
use std::fmt;

use crate::base::{Span, words};
use crate::tensorflow::message::{Content, Key, Node, Origin};
use crate::tensorflow::schema::Field;

/// A place in a message, set or not. Reaching a failed value silences the rule that is reading.
#[derive(Clone, Copy)]
pub struct View<'a> {
    node: Option<&'a Node>,
    name: &'static str,
    saw_failure: &'a Cell<bool>,
}

impl<'a> View<'a> {
    pub(super) fn new(node: &'a Node, saw_failure: &'a Cell<bool>) -> Self {
        Self { node: Some(node), name: "", saw_failure }
    }

    fn at(self, node: Option<&'a Node>) -> Self {
        if node.is_some_and(|node| matches!(node.content, Content::Failed)) {
            self.saw_failure.set(true);
            return self.absent();
        }
        Self { node, ..self }
    }

    pub(super) fn absent(self) -> Self {
        Self { node: None, ..self }
    }

    pub fn get(self, field: &'static Field) -> Self {
        Self { name: field.name, ..self.at(self.node.and_then(|node| node.field(&[field]))) }
    }

    /// As [`Self::get`], for a rule that judges each value alone: a failed one just counts as not
    /// set.
    pub fn get_or_skip(self, field: &'static Field) -> Self {
        self.below(&[field])
    }

    /// As [`Self::get_or_skip`], for each field of a path in turn.
    pub(super) fn below(self, path: &[&'static Field]) -> Self {
        let node = self.node.and_then(|node| node.field(path));
        let node = node.filter(|node| !matches!(node.content, Content::Failed));
        Self { node, name: path.last().map_or(self.name, |field| field.name), ..self }
    }

    /// One entry of a map with string keys.
    pub fn entry(self, name: &str) -> Self {
        let mut entries = self.node.map_or(&[][..], Node::entries).iter();
        let entry = entries.find(|(key, _)| matches!(key, Key::Text(other) if &**other == name));
        self.at(entry.map(|(_, node)| node))
    }

    /// A map's entries, or the fields that are set in a message.
    pub fn entries(self) -> impl Iterator<Item = (&'a Key, Self)> + Clone {
        self.node.map_or(&[][..], Node::entries).iter().map(move |(key, node)| {
            let name = if let Key::Field(field) = key { field.name } else { self.name };
            (key, Self { name, ..self.at(Some(node)) })
        })
    }

    pub fn items(self) -> impl ExactSizeIterator<Item = Self> + Clone {
        self.node.map_or(&[][..], Node::items).iter().map(move |item| self.at(Some(item)))
    }

    /// The name of the field that it is, or is an item of.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// `None` where the profile does not set it.
    pub fn node(self) -> Option<&'a Node> {
        self.node
    }

    /// Whether it holds anything but zero, false or nothing. For a boolean, whether it is true.
    pub fn is_on(self) -> bool {
        self.node.is_some_and(|node| !node.is_zero())
    }

    /// As [`Self::is_on`], but a message counts only if something in it is on.
    pub fn is_used(self) -> bool {
        fn is_used(node: &Node) -> bool {
            match node.entries() {
                fields @ [(Key::Field(_), _), ..] => fields.iter().any(|(_, node)| is_used(node)),
                _ => !node.is_zero() && !matches!(node.content, Content::Failed),
            }
        }
        self.node.is_some_and(is_used)
    }

    /// Whether the profile sets it, even to zero.
    pub fn is_set(self) -> bool {
        self.node.is_some()
    }

    pub fn origin(self) -> Option<Origin> {
        self.node?.origin
    }

    /// Where its value is written.
    pub fn span(self) -> Option<Span> {
        Some(self.origin()?.value)
    }

    /// Where a label about it goes: on a single value, or on the key of a list or table.
    pub fn place(self) -> Option<Span> {
        let origin = self.origin()?;
        let is_single = !matches!(self.node?.content, Content::List(_) | Content::Table(_));
        Some(if is_single { origin.value } else { origin.key })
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

    /// A signed integer field's value.
    pub fn int(self) -> i64 {
        match self.node.map(|node| &node.content) {
            Some(&Content::Int(number)) => number,
            _ => 0,
        }
    }

    /// A string, or the name of an enum's value. Either is empty where it is not set.
    pub fn text(self) -> &'a str {
        match self.node.map(|node| &node.content) {
            Some(Content::Text(text)) => text,
            Some(Content::Enum(value)) => value.name,
            _ => "",
        }
    }
}

/// As a profile writes it, cut short if it is long.
impl fmt::Display for View<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.node.map_or(Ok(()), |node| f.write_str(&words::clipped(&node.to_string())))
    }
}
