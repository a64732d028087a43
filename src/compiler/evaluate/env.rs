//! The `env` function.

use super::trace::Input;
use super::{Evaluator, Outcome};
use crate::base::diagnostic::{Code, Diagnostic, words};
use crate::base::source::Span;
use crate::language::kinds::signature;
use crate::language::program::{Function, Term};
use crate::language::syntax::outside::{example, read};
use crate::language::value::{Data, Kind, Operand, Value};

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
                    Code::InvalidEnvironment,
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
                    Code::MissingEnvironment,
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
}
