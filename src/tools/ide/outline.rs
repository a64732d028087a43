//! A source's sections and their keys, for an editor's outline.

use super::scope::Scope;
use crate::base::{FileId, Span};
use crate::language::syntax::Reader;
use crate::language::syntax::ast::{Entry, Key};

#[derive(Debug)]
pub struct Landmark {
    pub name: String,
    /// A section's guard.
    pub detail: Option<String>,
    pub role: Role,
    pub whole: Span,
    pub heading: Span,
    pub children: Vec<Landmark>,
}

#[derive(Clone, Copy, Debug)]
pub enum Role {
    Section,
    Setting,
    Variable,
}

pub fn of(text: &str, file: FileId) -> Vec<Landmark> {
    let mut items = Vec::new();
    for section in Reader::new(text, file) {
        let path = section.header.as_ref().map_or(&[][..], |header| &header.path);
        let scope = path.iter().fold(Scope::TopLevel, |scope, key| scope.below(&key.name));
        let children: Vec<_> =
            section.entries.iter().map(|entry| setting(entry, scope, text)).collect();
        let (Some(header), [first, rest @ ..]) = (&section.header, path) else {
            items.extend(children);
            continue;
        };
        let name =
            text[spanning(if first.name == "profile" && !rest.is_empty() { rest } else { path })
                .range()]
            .to_owned();
        let detail = header.guard.as_ref().map(|guard| format!("if {}", &text[guard.span.range()]));
        let whole = children.last().map_or(header.span, |last| header.span.to(last.whole));
        items.push(Landmark {
            name,
            detail,
            role: Role::Section,
            whole,
            heading: header.span,
            children,
        });
    }
    items
}

fn setting(entry: &Entry<'_>, scope: Scope, text: &str) -> Landmark {
    let is_variable =
        scope == Scope::Variables || scope.below(&entry.path[0].name) == Scope::Variables;
    let (role, heading) =
        (if is_variable { Role::Variable } else { Role::Setting }, spanning(&entry.path));
    Landmark {
        name: text[heading.range()].to_owned(),
        detail: None,
        role,
        whole: entry.span,
        heading,
        children: Vec::new(),
    }
}

fn spanning(path: &[Key<'_>]) -> Span {
    path[0].span.to(path[path.len() - 1].span)
}
