//! Every place where a source names a profile or a variable. It needs only syntax.

use super::scope::Scope;
use crate::base::{FileId, Span, limits, spelling};
use crate::language::program::OwnKey;
use crate::language::syntax::Reader;
use crate::language::syntax::ast::{Entry, Expr, ExprKind, Key};
use crate::language::value::Data;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Symbol {
    Profile(String),
    Variable(String),
}

#[derive(Debug)]
pub struct Occurrence {
    pub symbol: Symbol,
    /// Inside its quotes, if it has any.
    pub span: Span,
    pub defines: bool,
}

impl Symbol {
    pub fn name(&self) -> &str {
        let (Self::Profile(name) | Self::Variable(name)) = self;
        name
    }

    /// Why it cannot take a new name among these others, if it cannot.
    pub fn refuses<'a>(
        &self,
        name: &str,
        mut others: impl Iterator<Item = &'a Self>,
    ) -> Option<String> {
        match self {
            Self::Profile(_) if !spelling::is_bare_key(name) => {
                Some("a profile's name is letters, digits, `-` and `_`".to_owned())
            }
            Self::Variable(_) if !spelling::is_identifier(name) => Some(
                "a variable's name is letters, digits and `_`, and does not start with a digit"
                    .to_owned(),
            ),
            _ => {
                let is_taken = |other: &Self| match (self, other) {
                    (Self::Profile(_), Self::Profile(taken)) => {
                        other != self && taken.eq_ignore_ascii_case(name)
                    }
                    (Self::Variable(_), Self::Variable(taken)) => other != self && taken == name,
                    _ => false,
                };
                others.any(is_taken).then(|| format!("the name `{name}` is taken"))
            }
        }
    }
}

/// In source order, and whether the text is free of syntax errors, which may hide more.
pub fn occurrences(text: &str, file: FileId) -> (Vec<Occurrence>, bool) {
    let mut search = Search { text, found: Vec::new() };
    let mut reader = Reader::new(text, file);
    for section in &mut reader {
        let mut scope = Scope::TopLevel;
        if let Some(header) = &section.header {
            scope = search.path(scope, &header.path);
            header.guard.iter().for_each(|guard| search.expr(Scope::Other, guard));
        }
        section.entries.iter().for_each(|entry| search.entry(scope, entry));
    }
    (search.found, reader.errors.is_empty())
}

struct Search<'a> {
    text: &'a str,
    found: Vec<Occurrence>,
}

impl Search<'_> {
    fn add(&mut self, symbol: Symbol, span: Span, defines: bool) {
        let quotes = self.text[span.range()]
            .bytes()
            .take_while(|byte| b"\"'".contains(byte))
            .count()
            .min(span.range().len() / 2) as u32;
        self.found.push(Occurrence {
            symbol,
            span: Span { start: span.start + quotes, end: span.end - quotes, ..span },
            defines,
        });
    }

    fn path(&mut self, scope: Scope, path: &[Key<'_>]) -> Scope {
        path.iter().fold(scope, |scope, key| {
            match scope {
                Scope::Profiles => self.add(Symbol::Profile(key.name.to_string()), key.span, true),
                Scope::Variables => {
                    self.add(Symbol::Variable(key.name.to_string()), key.span, true)
                }
                _ => {}
            }
            scope.below(&key.name)
        })
    }

    fn entry(&mut self, scope: Scope, entry: &Entry<'_>) {
        let scope = self.path(scope, &entry.path);
        self.expr(scope, &entry.value);
    }

    fn expr(&mut self, scope: Scope, expr: &Expr<'_>) {
        match &expr.kind {
            ExprKind::Literal(Data::Text(name))
                if matches!(scope, Scope::Own(OwnKey::Extends | OwnKey::Beside)) =>
            {
                self.add(Symbol::Profile(name.to_string()), expr.span, false)
            }
            ExprKind::Member(base, key) if matches!(base.kind, ExprKind::Name("vars")) => {
                self.add(Symbol::Variable(key.name.to_string()), key.span, false)
            }
            ExprKind::Table(entries) => entries.iter().for_each(|entry| self.entry(scope, entry)),
            _ => expr.parts().for_each(|part| limits::descend(|| self.expr(scope, part))),
        }
    }
}
