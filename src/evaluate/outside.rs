//! Text from the environment and from `--set`, which is read as a literal and never as an expression.

use super::trace::Input;
use super::{Evaluator, Outcome};
use crate::diagnostic::{Diagnostic, words};
use crate::program::layers::Definition;
use crate::program::{Function, Term, TermKind, signature};
use crate::source::Span;
use crate::syntax;
use crate::value::{Data, Kind, Operand, Value};

impl<'p> Evaluator<'p> {
    pub(super) fn env(&mut self, arguments: &'p [Term], span: Span) -> Outcome<Value> {
        let names = self.value(&arguments[0])?;
        self.spend(names.items().len(), span)?;
        for name in names.items() {
            let operand = Operand::of(&name.data, arguments[0].span);
            signature::function(Function::Env, &[operand])?;
            let Data::Text(name) = &name.data else {
                return Err(operand.refused("`env`", "names").into());
            };
            self.depend(Input::Environment(name.clone()));
            let Some(text) = self.world.env(name).filter(|text| !text.is_empty()) else { continue };
            let invalid = |problem: &str| {
                Diagnostic::error(
                    "invalid-environment",
                    format!("environment variable `{name}` {problem}"),
                )
                .at(span, "read here")
            };
            let text = text.to_str().ok_or_else(|| invalid("is not UTF-8 text"))?;
            let kind = arguments.get(1).map_or(Ok(Kind::Text), |default| self.kind_of(default))?;
            let value = read(text, kind, span).ok_or_else(|| {
                invalid(&format!("is \"{}\", which is not {kind}", words::clipped(text)))
                    .help(format!("it is read as its default's kind{}", example(kind)))
            })?;
            self.spend(value.data.bulk(), span)?;
            return Ok(Value::written(value.data.within_limits(span)?, span));
        }
        match arguments.get(1) {
            Some(default) => self.value(default),
            None => {
                let listed =
                    words::names(names.items().iter().filter_map(|name| name.data.as_word()), "or");
                let error = Diagnostic::error(
                    "missing-environment",
                    format!("no environment variable {listed} is set"),
                );
                Err(error
                    .at(span, "unset or empty")
                    .help("set it, or give a default: `env(\"NAME\", default)`")
                    .into())
            }
        }
    }

    /// A default is evaluated only where nothing else shows its kind.
    fn kind_of(&mut self, term: &'p Term) -> Outcome<Kind> {
        self.spend(term.walk().count(), term.span)?;
        match self.kinds.kind_of(term, self.layers) {
            Kind::Unknown => Ok(self.value(term)?.kind()),
            known => Ok(known),
        }
    }

    /// The value that `--set` gives a variable that is read at `span`.
    pub(super) fn overridden(
        &mut self,
        name: &str,
        text: &str,
        definitions: &[Definition<'p>],
        span: Span,
    ) -> Outcome<Value> {
        let unguarded = definitions.iter().find(|definition| definition.guard.is_none());
        let formula = unguarded
            .and_then(|definition| definition.tree.formula())
            .filter(|formula| !formula.failed);
        let Some(term) = formula.map(|formula| &formula.term) else {
            return Ok(read(text, Kind::Unknown, span).expect("any text is a string"));
        };
        let kind = match &term.kind {
            TermKind::Call(Function::Env, arguments) => {
                arguments.get(1).map_or(Ok(Kind::Text), |default| self.kind_of(default))?
            }
            _ if term.is_literal() => self.kind_of(term)?,
            _ => Kind::Unknown,
        };
        let value = read(text, kind, span).ok_or_else(|| {
            Diagnostic::error(
                "invalid-set",
                format!("`--set {name}={}` does not give {kind}", words::clipped(text)),
            )
            .at(term.span, format!("makes `{name}` {kind}"))
            .help(format!("`--set` keeps a variable's kind{}", example(kind)))
        })?;
        Ok(Value::written(value.data.within_limits(span)?, span))
    }
}

/// `None` where the text is no literal of that kind. Kinds with no literal take any, or a string.
fn read(text: &str, kind: Kind, span: Span) -> Option<Value> {
    let as_is = || Value::written(Data::text(text), span);
    match kind {
        Kind::Text => Some(as_is()),
        Kind::EnumName => Some(Value::written(Data::EnumName(text.trim().into()), span)),
        Kind::Unknown | Kind::Gpus => Some(syntax::literal(text, span).unwrap_or_else(as_is)),
        Kind::List(_) => syntax::literal(text, span).filter(|value| value.kind().fits(Kind::LIST)),
        _ => syntax::literal(text, span).filter(|value| value.kind() == kind),
    }
}

fn example(kind: Kind) -> &'static str {
    match kind {
        Kind::Bool => ": write `true` or `false`",
        Kind::Number => ": write it as `4` or `0.5`",
        Kind::SIZE => ": write it with its unit, as `8GiB`",
        Kind::DURATION => ": write it with its unit, as `30s`",
        Kind::List(_) => ": write it in brackets, as `[1, 2]` or `[\"a\"]`",
        _ => "",
    }
}
