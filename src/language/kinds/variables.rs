//! The kinds of one profile's variables, from their definitions and from `--set`.

use super::Kinds;
use crate::base::{Code, Diagnostic, limits, suggest, words};
use crate::language::program::layers::{Definition, Layers};
use crate::language::program::{Function, Term, TermKind};
use crate::language::syntax::outside;
use crate::language::value::{Data, Kind, Name, Operand, Value};

impl<'p> Kinds<'p, '_> {
    pub(super) fn variable(&mut self, name: &'p Name) -> Kind {
        let Some(layers) = self.layers else { return Kind::Unknown };
        if let Some(&kind) = self.found.variables.get(&*name.text) {
            return kind;
        }
        let definitions = layers.variable(&name.text);
        let text = layers.override_of(&name.text);
        if definitions.is_empty() && text.is_none() {
            self.fault = Some(match (self.errors.has_room(), &layers.program.incomplete) {
                (Err(failure), _) => failure,
                (_, Some(failure)) => failure.clone(),
                _ => self.errors.error(unknown_variable(name, layers)),
            });
            return Kind::Unknown;
        }
        // Evaluation reports a loop or too long a chain.
        if self.depth > limits::VARIABLE_CHAIN {
            return Kind::Unknown;
        }
        self.found.variables.insert(&name.text, Kind::Unknown);
        let fault = self.fault.take();
        self.depth += 1;
        let kind = match text {
            Some(text) => self.overridden(name, text, &definitions),
            None => self.defined(&definitions),
        };
        self.depth -= 1;
        // A fault in a definition stops only what really evaluates that definition.
        self.fault = fault;
        self.found.variables.insert(&name.text, kind);
        kind
    }

    /// What is common to every definition that could be the one.
    fn defined(&mut self, definitions: &[Definition<'p>]) -> Kind {
        let mut kinds = Vec::new();
        for definition in definitions {
            let Some(formula) = definition.tree.formula() else { continue };
            kinds.push(self.check(formula).unwrap_or(Kind::Unknown));
            if definition.guard.is_none() && !formula.appends {
                break;
            }
        }
        Kind::common(kinds)
    }

    fn overridden(&mut self, name: &'p Name, text: &str, definitions: &[Definition<'p>]) -> Kind {
        let unguarded = definitions.iter().find(|definition| definition.guard.is_none());
        let formula = unguarded
            .and_then(|definition| definition.tree.formula())
            .filter(|formula| formula.fault.is_none());
        let term = formula.map(|formula| &formula.term);
        let kept = match term {
            Some(Term { kind: TermKind::Call(Function::Env, arguments), .. }) => {
                arguments.get(1).map_or(Kind::Text, |default| self.operand(default).kind)
            }
            Some(term) if term.is_literal() => self.operand(term).kind,
            _ => Kind::Unknown,
        };
        let span = term.map_or(name.span, |term| term.span);
        let value = outside::read(text, kept, span).ok_or_else(|| {
            Code::InvalidSet
                .error(format!(
                    "`--set {}={}` does not give {kept}",
                    name.text,
                    words::clipped(text)
                ))
                .at(span, format!("makes `{}` {kept}", name.text))
                .help(format!("`--set` keeps a variable's kind{}", outside::example(kept)))
        });
        let data = value.and_then(|value| value.data.within_limits(span));
        let value = data.map(|data| Value::written(data, span)).map_err(|it| self.errors.error(it));
        let kind = value.as_ref().map_or(Kind::Unknown, Value::kind);
        self.found.overrides.insert(&name.text, value);
        kind
    }

    /// Points a mismatch at the definitions of the variables that have a part in it.
    pub(super) fn blame_definitions(&self, mut error: Diagnostic) -> Diagnostic {
        let (Some(layers), Some(term), Some(span), Code::WrongKind) =
            (self.layers, self.term, error.span(), error.code)
        else {
            return error;
        };
        for name in term.variables().filter(|name| span.contains(name.span)).take(2) {
            let name = &*name.text;
            let Some(formula) =
                layers.variable(name).first().and_then(|newest| newest.tree.formula())
            else {
                continue;
            };
            let (kind, defined) =
                (self.found.variables.get(name).copied().unwrap_or(Kind::Unknown), &formula.term);
            if kind == Kind::Unknown || layers.override_of(name).is_some() {
                continue;
            }
            error = error.at(defined.span, format!("makes `{name}` {kind}"));
            if let TermKind::Literal(data) = &defined.kind {
                let is_plain =
                    |it: &Data| matches!(it.kind(), Kind::Number | Kind::Amount(_) | Kind::Bool);
                error = outside::unquoted(&error, Operand::of(data, defined.span), is_plain)
                    .unwrap_or(error);
            }
        }
        error
    }
}

fn unknown_variable(name: &Name, layers: &Layers<'_>) -> Diagnostic {
    let shown = words::clipped(&name.text);
    let error = Code::UnknownVariable
        .error(format!("there is no variable `{shown}`"))
        .at(name.span, "not defined");
    match suggest::nearest(&name.text, layers.variable_names()) {
        Some(meant) => error.suggest(name.span, meant),
        None => error
            .help(format!("define it under `[vars]`, or as `vars.{shown} = ...` in the profile")),
    }
}
