//! Finds the mismatches of kinds that show without a machine, in branches taken or not.
//!
//! Every formula is checked when it is bound. Those that read variables are checked again for each
//! profile, whose layers give the variables their kinds.

pub mod devices;
mod facts;
pub mod fill;
mod infer;
mod place;
pub mod share;
pub mod signature;
mod target;
mod variables;

use rustc_hash::FxHashMap;

use crate::base::{Code, Diagnostic, Report, Reported, Span, limits};
use crate::language::program::layers::Layers;
use crate::language::program::{Formula, OrderedMap, Target, Term, TermKind};
use crate::language::syntax::ast::Binary;
use crate::language::value::{Data, Kind, Operand, Value};
use crate::tensorflow::message::{Form, locate};

pub struct Kinds<'p, 'e> {
    /// `None` while binding, when any variable may be of any kind.
    layers: Option<&'p Layers<'p>>,
    errors: &'e mut Report,
    found: Found<'p>,
    /// How many variables are being looked into.
    depth: usize,
    /// The term of the formula being checked, and its first fault.
    term: Option<&'p Term>,
    fault: Option<Reported>,
}

/// What checking one profile showed.
#[derive(Default)]
pub struct Found<'p> {
    variables: OrderedMap<&'p str, Kind>,
    /// The values that `--set` gives.
    pub overrides: FxHashMap<&'p str, Result<Value, Reported>>,
    /// The formulas that have faults here.
    pub faults: FxHashMap<Span, Reported>,
}

/// Checks everything that a profile's layers say about variables.
pub fn of_profile<'p>(layers: &'p Layers<'p>, errors: &mut Report) -> Found<'p> {
    let mut kinds = Kinds { layers: Some(layers), ..Kinds::without_variables(errors) };
    for layer in layers.layers.iter().filter(|layer| layer.reads_variables) {
        for formula in layer.formulas().filter(|formula| formula.reads_variables) {
            let _ = kinds.check(formula);
        }
    }
    kinds.found
}

impl<'p> Found<'p> {
    /// The kind of a term of this profile, as far as it shows without evaluating it.
    pub fn kind_of(&mut self, term: &'p Term, layers: &'p Layers<'p>) -> Kind {
        let mut known_errors = Report::default();
        let found = std::mem::take(self);
        let mut kinds =
            Kinds { layers: Some(layers), found, ..Kinds::without_variables(&mut known_errors) };
        let kind = kinds.operand(term).kind;
        *self = kinds.found;
        kind
    }
}

impl<'p, 'e> Kinds<'p, 'e> {
    pub fn without_variables(errors: &'e mut Report) -> Self {
        Self { layers: None, errors, found: Found::default(), depth: 0, term: None, fault: None }
    }

    /// Returns the kind of the formula's value.
    pub fn check(&mut self, formula: &'p Formula) -> Result<Kind, Reported> {
        let term = &formula.term;
        if let (Some(fault), Some(_)) = (&formula.fault, self.layers) {
            // Binding has reported all that it could see, which leaves only the variables.
            let outer = self.fault.take();
            term.variables().for_each(|name| _ = self.variable(name));
            self.fault = outer;
            return Err(fault.clone());
        }
        let outer = (self.term.replace(term), self.fault.take());
        let kind = match formula.target {
            Target::Field(place) if formula.appends && !matches!(place.form(), Form::List) => {
                let message =
                    format!("`+=` appends to a list, but {place} takes {}", place.takes());
                let error = Code::WrongKind.error(message);
                self.fail(error.at(term.span, "cannot be appended").help("write `=`"))
            }
            _ => self.suit(term, formula.target, formula.appends),
        };
        let fault = self.fault.take();
        (self.term, self.fault) = outer;
        let Some(fault) = fault else { return Ok(kind) };
        self.found.faults.insert(term.span, fault.clone());
        Err(fault)
    }

    fn fail(&mut self, error: Diagnostic) -> Kind {
        let error = self.blame_definitions(error);
        self.fault.get_or_insert(self.errors.error(error));
        Kind::Unknown
    }

    fn accept(&mut self, checked: Result<Kind, Diagnostic>) -> Kind {
        checked.unwrap_or_else(|error| self.fail(error))
    }

    /// Holds a term against its target, through the branches, lists and tables that pass values on.
    fn suit(&mut self, term: &'p Term, target: Target, appends: bool) -> Kind {
        if let TermKind::If(parts) = &term.kind {
            self.condition(&parts[0]);
            let branches = [&parts[1], &parts[2]];
            return Kind::common(
                branches.map(|branch| limits::descend(|| self.suit(branch, target, appends))),
            );
        }
        let item_target = match target {
            Target::Field(place) => {
                matches!(place.form(), Form::List).then(|| Target::Field(place.item()))
            }
            Target::Devices | Target::GpuMemory => Some(target),
            _ => None,
        };
        match (&term.kind, target, item_target) {
            (TermKind::List(items), _, Some(item_target)) => {
                items.iter().for_each(|item| self.item(item, item_target));
                let whole = if appends || self.fault.is_some() {
                    Ok(())
                } else {
                    target.admit_together(items, term.span)
                };
                self.accept(whole.and(Ok(Kind::LIST)))
            }
            (TermKind::Binary(Binary::Add, sides), Target::Field(_), Some(_)) => {
                sides
                    .iter()
                    .for_each(|side| _ = limits::descend(|| self.suit(side, target, false)));
                Kind::LIST
            }
            _ => {
                let operand = match &term.kind {
                    TermKind::Literal(data) => Operand::of(data, term.span),
                    // Where a table is right, it was taken apart as keys or as a list's item.
                    TermKind::Table(_) => {
                        Operand { kind: Kind::Table, span: term.span, data: None }
                    }
                    _ => self.operand(term),
                };
                if let (TermKind::Binary(Binary::Or, sides), Target::Devices, Kind::Gpus) =
                    (&term.kind, target, operand.kind)
                    && sides[1].is_literal()
                {
                    self.suit(&sides[1], target, false);
                }
                let appended = if appends { signature::append(operand).map(drop) } else { Ok(()) };
                let admitted = match (target, &term.kind) {
                    (Target::Field(place), TermKind::Table(_)) if place.is_table() => {
                        Err(table_outside_list(term.span))
                    }
                    (Target::Variable, TermKind::Table(_)) => Err(table_outside_list(term.span)),
                    _ => target.admit(operand),
                };
                self.accept(appended.and(admitted).and(Ok(operand.kind)))
            }
        }
    }

    /// A list's item, or the value of a key inside one: the only places where a table is a value.
    fn item(&mut self, term: &'p Term, target: Target) {
        match &term.kind {
            TermKind::Literal(Data::Unset) => _ = self.fail(misplaced_unset(term.span)),
            TermKind::If(parts) => {
                self.condition(&parts[0]);
                parts[1..].iter().for_each(|branch| limits::descend(|| self.item(branch, target)));
            }
            _ => self.entry(term, target),
        }
    }

    fn entry(&mut self, term: &'p Term, target: Target) {
        let (entries, place) = match (&term.kind, target) {
            (TermKind::Table(entries), Target::Field(place)) if place.is_table() => {
                (entries, place)
            }
            _ => {
                self.suit(term, target, false);
                return;
            }
        };
        for (name, value) in entries {
            match place.child(&name.text) {
                Some((_, inner)) => limits::descend(|| self.entry(value, Target::Field(inner))),
                None => {
                    _ = self
                        .fail(locate::unknown_key(place, None, &name.text, name.span, &[]).error)
                }
            }
        }
    }
}

fn misplaced_unset(span: Span) -> Diagnostic {
    Code::MisplacedUnset
        .error("`unset` can only be the whole value of a key")
        .at(span, "not a value")
        .help("write `key = unset`, or `key = if condition then value else unset`")
}

fn table_outside_list(span: Span) -> Diagnostic {
    Code::WrongKind
        .error("a table is a value only as an item of a list")
        .at(span, "not a value here")
        .help("set its keys one by one; a guarded section sets several under one condition")
}
