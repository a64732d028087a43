//! The kind of a term, from the kinds of its parts.

use super::{Kinds, misplaced_unset};
use crate::base::limits;
use crate::language::kinds::{share, signature};
use crate::language::program::{Term, TermKind};
use crate::language::value::{Data, Kind, Operand};

impl<'p> Kinds<'p, '_> {
    pub(super) fn condition(&mut self, term: &'p Term) {
        let checked = signature::condition(self.operand(term), "`if`");
        self.accept(checked);
    }

    pub(super) fn operand(&mut self, term: &'p Term) -> Operand<'p> {
        match &term.kind {
            TermKind::Literal(data) if !matches!(data, Data::Unset) => Operand::of(data, term.span),
            _ => {
                Operand { kind: limits::descend(|| self.infer(term)), span: term.span, data: None }
            }
        }
    }

    fn infer(&mut self, term: &'p Term) -> Kind {
        let checked = match &term.kind {
            TermKind::Literal(_) => Err(misplaced_unset(term.span)),
            TermKind::Variable(name) => Ok(self.variable(name)),
            TermKind::Fact(fact) => Ok(fact.kind()),
            TermKind::Rank(fact) => Ok(fact.kind()),
            TermKind::Gpus | TermKind::Devices => Ok(Kind::Gpus),
            TermKind::Attribute(attribute) => Ok(attribute.kind()),
            TermKind::List(items) => {
                Ok(Kind::list_of(Kind::common(items.iter().map(|item| self.operand(item).kind))))
            }
            TermKind::Table(entries) => {
                entries.iter().for_each(|(_, value)| self.loose_entry(value));
                Ok(Kind::Table)
            }
            TermKind::Unary(operator, operand) => {
                signature::unary(*operator, self.operand(operand))
            }
            TermKind::Binary(operator, sides) => {
                let (left, right) = (self.operand(&sides[0]), self.operand(&sides[1]));
                share::compared(*operator, sides, [left.data, right.data])
                    .and_then(|()| signature::binary(*operator, left, right))
            }
            TermKind::If(parts) => {
                self.condition(&parts[0]);
                Ok(Kind::common([self.operand(&parts[1]).kind, self.operand(&parts[2]).kind]))
            }
            TermKind::Call(function, arguments) => {
                let arguments: Vec<_> =
                    arguments.iter().map(|argument| self.operand(argument)).collect();
                signature::function(*function, &arguments)
            }
            TermKind::Select(selector, _, parts) => {
                let (base, argument) =
                    (self.operand(&parts[0]), parts.get(1).map(|part| self.operand(part)));
                signature::selected(*selector, base)
                    .and_then(|_| signature::selector(*selector, argument))
            }
            TermKind::Index(parts) => {
                signature::index(self.operand(&parts[0]), self.operand(&parts[1]))
            }
            TermKind::Failed(_) => Ok(Kind::Unknown),
        };
        self.accept(checked)
    }

    /// The value of a key in a table whose field is not known yet. It may be `unset`.
    fn loose_entry(&mut self, term: &'p Term) {
        match &term.kind {
            TermKind::Literal(_) => {}
            TermKind::If(parts) => {
                self.condition(&parts[0]);
                parts[1..].iter().for_each(|branch| limits::descend(|| self.loose_entry(branch)));
            }
            _ => _ = self.operand(term),
        }
    }
}
