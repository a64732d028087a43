//! Evaluates a term.

use super::trace::Input;
use super::{Attempt, Evaluator, functions, operators};
use crate::base::{Code, limits};
use crate::language::kinds::{share, signature};
use crate::language::program::{Function, Term, TermKind};
use crate::language::syntax::ast::Binary;
use crate::language::value::{Data, Name, Operand, Provenance, Value};

impl<'p> Evaluator<'p> {
    pub(super) fn value(&mut self, term: &'p Term) -> Attempt<Value> {
        self.spend(1, term.span)?;
        match &term.kind {
            TermKind::Literal(data) => Ok(Value::written(data.clone(), term.span)),
            _ => limits::descend(|| self.compound(term)),
        }
    }

    /// A value that is to be part of another, so that messages about it point at `term`.
    pub(super) fn part(&mut self, term: &'p Term) -> Attempt<Value> {
        Ok(Value { span: term.span, ..self.value(term)? })
    }

    fn parts(&mut self, terms: &'p [Term]) -> Attempt<Vec<Value>> {
        // Each is evaluated even after one fails, so that one run reports them all.
        let values: Vec<_> = terms
            .iter()
            .map(|term| {
                let value = self.part(term);
                self.report(value)
            })
            .collect();
        Ok(values.into_iter().collect::<Result<_, _>>()?)
    }

    fn compound(&mut self, term: &'p Term) -> Attempt<Value> {
        let span = term.span;
        let data = match &term.kind {
            TermKind::Literal(data) => return Ok(Value::written(data.clone(), span)),
            TermKind::Failed(fault) => return Err(fault.clone().into()),
            TermKind::Variable(name) => return self.variable(name, span),
            TermKind::If(parts) => {
                let taken = if self.truth(&parts[0], "`if`")? { &parts[1] } else { &parts[2] };
                return self.value(taken);
            }
            TermKind::List(items) => {
                return Ok(Value::written(
                    Data::list(self.parts(items)?).within_limits(span)?,
                    span,
                ));
            }
            TermKind::Table(entries) => {
                return Ok(Value::written(self.table_value(entries)?.within_limits(span)?, span));
            }
            TermKind::Call(Function::Env, arguments) => return self.env(arguments, span),
            TermKind::Call(function, arguments) => {
                return Ok(functions::call(*function, &self.parts(arguments)?, span)?);
            }
            TermKind::Binary(operator @ (Binary::Or | Binary::And), sides) => {
                return self.short_circuit(*operator, sides, term);
            }
            TermKind::Binary(operator, sides) => {
                let left = self.part(&sides[0]);
                let (left, right) = (self.report(left), self.part(&sides[1]));
                let (right, left) = (right?, left?);
                self.spend(operators::cost(*operator, &left.data, &right.data), span)?;
                share::compared(*operator, sides, [Some(&left.data), Some(&right.data)])?;
                operators::binary(*operator, &left, &right, span)?
            }
            TermKind::Unary(operator, operand) => {
                operators::unary(*operator, &self.part(operand)?, span)?
            }
            TermKind::Fact(fact) => {
                self.depend(Input::Fact(*fact));
                let value = self
                    .machine
                    .fact(*fact)
                    .ok_or_else(|| self.lacks(&format!("`{}`", fact.name()), span))?;
                value.to_data(span)
            }
            TermKind::Rank(fact) => self.rank(*fact, span)?,
            TermKind::Gpus => Data::Gpus(self.all_gpus(span)?),
            TermKind::Devices => Data::Gpus(self.read_devices(span)?),
            TermKind::Attribute(attribute) => {
                // Only `gpu_memory` on a machine without GPUs reads one with none in scope.
                let Some(gpu) = self.gpu else { return Err(self.needs_gpu(span)) };
                self.attribute(*attribute, gpu, span)?
            }
            TermKind::Select(selector, step, parts) => self.select(*selector, *step, parts)?,
            TermKind::Index(parts) => self.index(parts, term)?,
        };
        Ok(Value::computed(data, span))
    }

    pub(super) fn truth(&mut self, term: &'p Term, receiver: &str) -> Attempt<bool> {
        let value = self.part(term)?;
        signature::condition(Operand::from(&value), receiver)?;
        Ok(matches!(value.data, Data::Bool(true)))
    }

    fn short_circuit(
        &mut self,
        operator: Binary,
        sides: &'p [Term; 2],
        term: &Term,
    ) -> Attempt<Value> {
        let left = self.part(&sides[0])?;
        match (&left.data, operator) {
            (Data::Bool(true), Binary::Or) | (Data::Bool(false), Binary::And) => return Ok(left),
            (Data::Gpus(gpus), Binary::Or) if !gpus.members.is_empty() => return Ok(left),
            _ => {}
        }
        let right = self.part(&sides[1])?;
        signature::binary(operator, Operand::from(&left), Operand::from(&right))?;
        Ok(match left.data {
            Data::Gpus(none) => Value { provenance: Provenance::Fallback(none), ..right },
            _ => Value::computed(right.data, term.span),
        })
    }

    fn table_value(&mut self, entries: &'p [(Name, Term)]) -> Attempt<Data> {
        let mut items = Vec::with_capacity(entries.len());
        for (name, term) in entries {
            let value = self.part(term)?;
            let is_unset = match (&value.data, &term.kind) {
                (Data::Table(kept), TermKind::Table(written)) => {
                    kept.items.is_empty() && !written.is_empty()
                }
                (data, _) => matches!(data, Data::Unset),
            };
            items.extend((!is_unset).then(|| (name.clone(), value)));
        }
        Ok(Data::table(items))
    }

    fn index(&mut self, parts: &'p [Term; 2], term: &Term) -> Attempt<Data> {
        let (base, position) = (self.part(&parts[0])?, self.part(&parts[1])?);
        signature::index(Operand::from(&base), Operand::from(&position))?;
        let at =
            signature::whole_number(Operand::from(&position), "a position", 0)?.unwrap_or_default();
        if let Data::Gpus(gpus) = &base.data {
            let step = crate::base::Span { start: base.span.end, ..term.span };
            return Ok(super::selectors::narrowed(
                gpus,
                gpus.members.get(at).copied().into_iter().collect(),
                step,
                Vec::new(),
            ));
        }
        let items = base.items();
        let item = items.get(at).ok_or_else(|| {
            Code::OutOfRange
                .error(format!("there is no item {at} in a list of {}", items.len()))
                .at(position.span, "past the end")
                .help("positions count from 0")
        })?;
        Ok(item.data.clone())
    }
}
