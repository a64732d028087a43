//! The one message tree that rules, formats, `explain` and `diff` all read.
//!
//! Messages and maps are both tables, sorted by field number or map key.

pub mod binary;
#[cfg(feature = "cli")]
pub mod decode;
pub mod difference;
pub mod json;
pub mod lacking;
pub mod locate;
mod place;
pub mod text;
mod which;

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

pub use place::{Form, Place};
pub use which::Message;

use crate::base::{Span, spelling};
use crate::tensorflow::schema::{EnumValue, Field, Shape, Type};

#[derive(Clone, Debug)]
pub struct Node {
    pub content: Content,
    /// `None` in a message that was decoded from bytes.
    pub origin: Option<Origin>,
}

/// Where the user wrote a value.
#[derive(Clone, Copy, Debug)]
pub struct Origin {
    /// The last part of the key. A list's item has its own span here.
    pub key: Span,
    pub value: Span,
    /// Whether arithmetic or a machine fact made it, rather than someone typing it.
    pub computed: bool,
}

impl Origin {
    pub fn at(span: Span) -> Self {
        Self { key: span, value: span, computed: false }
    }

    /// From the key to the end of the value.
    pub fn setting(self) -> Span {
        self.key.to(self.value)
    }
}

#[derive(Clone, Debug)]
pub enum Content {
    Bool(bool),
    Int(i64),
    Uint(u64),
    Float(f32),
    Double(f64),
    Text(Arc<str>),
    Bytes(Arc<[u8]>),
    Enum(&'static EnumValue),
    List(Vec<Node>),
    Table(Vec<(Key, Node)>),
    /// Its fault has been reported, so whatever reads it stays quiet.
    Failed,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Key {
    Field(&'static Field),
    Int(i32),
    Text(Arc<str>),
}

/// Only keys of one table are ever compared, and those are of one variant.
impl Ord for Key {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Field(a), Self::Field(b)) => a.number.cmp(&b.number),
            (Self::Int(a), Self::Int(b)) => a.cmp(b),
            (Self::Text(a), Self::Text(b)) => a.cmp(b),
            _ => Ordering::Equal,
        }
    }
}

impl PartialOrd for Key {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// As a profile writes it.
impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Field(field) => f.write_str(field.name),
            Self::Int(number) => write!(f, "{number}"),
            Self::Text(text) if spelling::is_bare_key(text) => f.write_str(text),
            Self::Text(text) => f.write_str(&spelling::quoted(text)),
        }
    }
}

pub struct Leaf<'a> {
    pub path: String,
    pub node: &'a Node,
    /// Whether it reaches the bytes, which a plain field's zero does not.
    pub is_written: bool,
}

impl Node {
    pub fn new(content: Content, origin: Origin) -> Self {
        Self { content, origin: Some(origin) }
    }

    /// A message with nothing set.
    pub const fn empty() -> Self {
        Self { content: Content::Table(Vec::new()), origin: None }
    }

    /// A table's entries. Anything else has none.
    pub fn entries(&self) -> &[(Key, Self)] {
        match &self.content {
            Content::Table(entries) => entries,
            _ => &[],
        }
    }

    /// A list's items. Anything else has none.
    pub fn items(&self) -> &[Self] {
        match &self.content {
            Content::List(items) => items,
            _ => &[],
        }
    }

    pub fn get(&self, key: &Key) -> Option<&Self> {
        let entries = self.entries();
        entries.binary_search_by(|(other, _)| other.cmp(key)).ok().map(|at| &entries[at].1)
    }

    pub fn find(&self, path: &[Key]) -> Option<&Self> {
        path.iter().try_fold(self, Self::get)
    }

    pub fn field(&self, path: &[&'static Field]) -> Option<&Self> {
        // A message has few fields set, so comparing addresses beats a binary search.
        path.iter().try_fold(self, |node, field| {
            let mut entries = node.entries().iter();
            Some(&entries.find(|(key, _)| matches!(key, Key::Field(other) if other == field))?.1)
        })
    }

    /// Each value that one line can set, with its dotted key after `prefix`. A list is one value.
    pub fn leaves(&self, prefix: &str) -> Vec<Leaf<'_>> {
        let mut leaves = Vec::new();
        for (key, node) in self.entries() {
            let path = format!("{prefix}{key}");
            if node.entries().is_empty() {
                let is_written = !matches!(key, Key::Field(field) if !node.is_written_in(field));
                leaves.push(Leaf { path, node, is_written });
            } else {
                leaves.extend(node.leaves(&format!("{path}.")));
            }
        }
        leaves
    }

    /// Puts a node at a path, and makes the tables on the way.
    pub fn set(&mut self, path: &[Key], node: Self) {
        let Some((key, rest)) = path.split_first() else { return *self = node };
        let Content::Table(entries) = &mut self.content else { return };
        let at = entries.binary_search_by(|(other, _)| other.cmp(key)).unwrap_or_else(|at| {
            entries.insert(at, (key.clone(), Self { origin: node.origin, ..Self::empty() }));
            at
        });
        entries[at].1.set(rest, node);
    }

    /// The fields of a message that reach its bytes: proto3 leaves out a plain field's zero value.
    pub fn written_fields(&self) -> impl Iterator<Item = (&'static Field, &Self)> {
        self.entries().iter().filter_map(|(key, node)| match key {
            Key::Field(field) if node.is_written_in(field) => Some((*field, node)),
            _ => None,
        })
    }

    fn is_written_in(&self, field: &Field) -> bool {
        match (field.shape, field.ty) {
            (Shape::Oneof, _) | (Shape::Single, Type::Message(_)) => true,
            _ => !self.is_zero(),
        }
    }

    /// Whether it is zero, false or empty. As in protobuf, `-0.0` is not zero.
    pub fn is_zero(&self) -> bool {
        match &self.content {
            Content::Bool(truth) => !truth,
            Content::Int(number) => *number == 0,
            Content::Uint(number) => *number == 0,
            Content::Float(number) => number.to_bits() == 0,
            Content::Double(number) => number.to_bits() == 0,
            Content::Text(text) => text.is_empty(),
            Content::Bytes(bytes) => bytes.is_empty(),
            Content::Enum(value) => value.number == 0,
            Content::List(items) => items.is_empty(),
            Content::Table(entries) => entries.is_empty(),
            Content::Failed => false,
        }
    }
}

/// As a literal that fills its field with the same value.
impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.content {
            Content::Bool(truth) => write!(f, "{truth}"),
            Content::Int(number) => write!(f, "{number}"),
            Content::Uint(number) => write!(f, "{number}"),
            Content::Float(number) => f.write_str(&format!("{number:?}").to_lowercase()),
            Content::Double(number) => f.write_str(&format!("{number:?}").to_lowercase()),
            Content::Text(text) => f.write_str(&spelling::quoted(text)),
            Content::Bytes(bytes) => match str::from_utf8(bytes) {
                Ok(text) if !text.contains(char::is_control) => {
                    f.write_str(&spelling::quoted(text))
                }
                _ => write!(f, "{bytes:?}"),
            },
            Content::Enum(value) => f.write_str(value.name),
            Content::List(items) => {
                write!(f, "[{}]", items.iter().map(Self::to_string).collect::<Vec<_>>().join(", "))
            }
            Content::Table(entries) if entries.is_empty() => f.write_str("{}"),
            Content::Table(entries) => {
                let entries = entries.iter().map(|(key, node)| format!("{key} = {node}"));
                write!(f, "{{ {} }}", entries.collect::<Vec<_>>().join(", "))
            }
            Content::Failed => f.write_str("(has an error)"),
        }
    }
}
