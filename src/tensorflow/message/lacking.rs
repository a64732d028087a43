//! Finds the fields and enum values of a message that a release does not have.

use super::{Content, Key, Node};
use crate::base::Span;
use crate::tensorflow::schema::{Ended, Release};

pub struct Lacking {
    pub name: &'static str,
    pub span: Option<Span>,
    pub cause: Cause,
}

pub enum Cause {
    AddedIn(Release),
    Ended(&'static Ended),
}

/// Visits each that reaches the bytes, and nothing below it.
pub fn each(node: &Node, release: Release, visit: &mut impl FnMut(Lacking)) {
    let cause = |since, ended: Option<&'static Ended>| match ended {
        Some(ended) if ended.last < release => Some(Cause::Ended(ended)),
        _ => (since > release).then_some(Cause::AddedIn(since)),
    };
    match &node.content {
        Content::Enum(value) => {
            if let Some(cause) = cause(value.since, value.ended) {
                visit(Lacking { name: value.name, span: node.origin.map(|it| it.value), cause });
            }
        }
        Content::List(items) => items.iter().for_each(|item| each(item, release, visit)),
        Content::Table(entries) => {
            for (key, node) in entries.iter() {
                let Key::Field(field) = key else {
                    each(node, release, visit);
                    continue;
                };
                match cause(field.since, field.ended) {
                    _ if !node.is_written_in(field) || matches!(node.content, Content::Failed) => {}
                    Some(cause) => visit(Lacking {
                        name: field.name,
                        span: node.origin.map(|it| it.key),
                        cause,
                    }),
                    None => each(node, release, visit),
                }
            }
        }
        _ => {}
    }
}
