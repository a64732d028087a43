//! The kinds of one profile's variables, from their definitions and from `--set`.

use super::Kinds;
use crate::base::diagnostic::{Code, Diagnostic, suggest, words};
use crate::base::limits;
use crate::language::program::layers::{Definition, Layers};
use crate::language::program::{Function, Term, TermKind};
use crate::language::syntax;
use crate::language::syntax::outside;
use crate::language::value::{Data, Kind, Name, Value};

impl<'p> Kinds<'p, '_> {
    pub(super) fn variable(&mut self, name: &'p Name) -> Kind {
        let Some(layers) = self.layers else { return Kind::Unknown };
        if let Some(&kind) = self.found.variables.get(&*name.text) {
            return kind;
        }
        let definitions = layers.variable(&name.text);
        let text = layers.override_of(&name.text);
        if definitions.is_empty() && text.is_none() {
            self.faults += 1;
            self.errors
                .extend((!layers.program.incomplete).then(|| unknown_variable(name, layers)));
            return Kind::Unknown;
        }
        // Evaluation reports a loop or too long a chain.
        if self.depth > limits::VARIABLE_CHAIN {
            return Kind::Unknown;
        }
        self.found.variables.insert(&name.text, Kind::Unknown);
        let faults = self.faults;
        self.depth += 1;
        let kind = match text {
            Some(text) => self.overridden(name, text, &definitions),
            None => self.defined(&definitions),
        };
        self.depth -= 1;
        // A fault in a definition stops only what really evaluates that definition.
        self.faults = faults;
        self.found.variables.insert(&name.text, kind);
        kind
    }

    /// What is common to every definition that could be the one.
    fn defined(&mut self, definitions: &[Definition<'p>]) -> Kind {
        let mut kinds = Vec::new();
        for definition in definitions {
            let Some(formula) = definition.tree.formula() else { continue };
            kinds.push(if formula.failed { Kind::Unknown } else { self.check(formula) });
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
            .filter(|formula| !formula.failed);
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
            Diagnostic::error(
                Code::InvalidSet,
                format!("`--set {}={}` does not give {kept}", name.text, words::clipped(text)),
            )
            .at(span, format!("makes `{}` {kept}", name.text))
            .help(format!("`--set` keeps a variable's kind{}", outside::example(kept)))
        });
        match value.and_then(|value| value.data.within_limits(span)) {
            Ok(data) => {
                let kind = data.kind();
                self.found.overrides.insert(&name.text, Value::written(data, span));
                kind
            }
            Err(error) => self.fail(error),
        }
    }

    /// Points a mismatch in `term` at the definitions of the variables that have a part in it.
    pub(super) fn blame_definitions(&self, mut error: Diagnostic, term: &Term) -> Diagnostic {
        let (Some(layers), Some(span), Code::WrongKind) = (self.layers, error.span(), error.code)
        else {
            return error;
        };
        let reads = term.walk().filter(|part| span.contains(part.span));
        for name in reads
            .filter_map(|part| {
                if let TermKind::Variable(name) = &part.kind { Some(&*name.text) } else { None }
            })
            .take(2)
        {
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
            if let TermKind::Literal(Data::Text(text)) = &defined.kind
                && syntax::literal(text, span).is_some_and(|value| {
                    matches!(value.kind(), Kind::Number | Kind::Amount(_) | Kind::Bool)
                })
            {
                error = error
                    .help(format!("write `{text}`, without quotes"))
                    .fix(defined.span, &**text);
            }
        }
        error
    }
}

fn unknown_variable(name: &Name, layers: &Layers<'_>) -> Diagnostic {
    let shown = words::clipped(&name.text);
    let error = Diagnostic::error(Code::UnknownVariable, format!("there is no variable `{shown}`"))
        .at(name.span, "not defined");
    match suggest::nearest(&name.text, layers.variable_names()) {
        Some(meant) => error.suggest(name.span, meant),
        None => error
            .help(format!("define it under `[vars]`, or as `vars.{shown} = ...` in the profile")),
    }
}
