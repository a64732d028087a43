//! The `env` function.

use std::ffi::OsStr;

use super::trace::Input;
use super::{Attempt, Evaluator};
use crate::base::{Code, Diagnostic, Span, words};
use crate::language::kinds::signature;
use crate::language::program::{Function, Term};
use crate::language::syntax::outside::{example, read};
use crate::language::value::{Data, Kind, Operand, Value};

impl<'p> Evaluator<'p> {
    pub(super) fn env(&mut self, arguments: &'p [Term], span: Span) -> Attempt<Value> {
        let names = self.value(&arguments[0])?;
        self.spend(names.items().len(), span)?;
        for name in names.items() {
            let operand = Operand::of(&name.data, arguments[0].span);
            signature::function(Function::Env, &[operand])?;
            let Data::Text(name) = &name.data else {
                return Err(operand.refused("`env`", "names").into());
            };
            let text = self.world.env(name).filter(|text| !text.is_empty());
            let is_secret = text.is_some() && self.layers.program.is_secret(name);
            self.depend(Input::Environment { name: name.clone(), is_secret });
            let Some(text) = text else { continue };
            let kind = arguments.get(1).map_or(Ok(Kind::Text), |default| self.kind_of(default))?;
            let Some(value) = text.to_str().and_then(|text| read(text, kind, span)) else {
                return Err(self.errors.error(invalid(name, &text, is_secret, kind, span)).into());
            };
            self.read_secret |= is_secret;
            self.spend(value.data.bulk(), span)?;
            return Ok(Value::written(value.data.within_limits(span)?, span));
        }
        match arguments.get(1) {
            Some(default) => self.value(default),
            None => {
                let listed =
                    words::names(names.items().iter().filter_map(|name| name.data.as_word()), "or");
                let error = Code::MissingEnvironment
                    .error(format!("no environment variable {listed} is set"));
                let help = "set it, or give a default: `env(\"NAME\", default)`";
                Err(self.errors.error(error.at(span, "unset or empty").help(help)).into())
            }
        }
    }

    /// A default is evaluated only where nothing else shows its kind.
    fn kind_of(&mut self, term: &'p Term) -> Attempt<Kind> {
        self.spend(term.walk().count(), term.span)?;
        match self.kinds.kind_of(term, self.layers) {
            Kind::Unknown => Ok(self.value(term)?.kind()),
            known => Ok(known),
        }
    }
}

fn invalid(name: &str, text: &OsStr, is_secret: bool, kind: Kind, span: Span) -> Diagnostic {
    let problem = match text.to_str() {
        None => "is not UTF-8 text".to_owned(),
        Some(_) if is_secret => format!("is not {kind}"),
        Some(text) => format!("is \"{}\", which is not {kind}", words::clipped(text)),
    };
    Code::InvalidEnvironment
        .error(format!("environment variable `{name}` {problem}"))
        .at(span, "read here")
        .help(format!("it is read as its default's kind{}", example(kind)))
}
