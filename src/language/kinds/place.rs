//! Which kinds of value each place in the schema takes.

use super::fill::choices;
use crate::base::{Diagnostic, words};
use crate::language::syntax::outside;
use crate::language::value::{Data, Kind, Operand};
use crate::tensorflow::message::{Form, Place};
use crate::tensorflow::schema::Type;

impl Place {
    /// Whether some value of this kind can fill it.
    pub fn admits(self, kind: Kind) -> bool {
        match (self.form(), kind) {
            (_, Kind::Unknown) | (Form::Map(_) | Form::Message(_), Kind::Table) => true,
            (Form::List, Kind::List(item)) => self.item().admits(*item),
            (Form::Scalar(Type::Bool), _) => kind == Kind::Bool,
            (Form::Scalar(Type::String), _) => kind == Kind::Text,
            (Form::Scalar(Type::Bytes), _) => {
                kind.fits_any(&[Kind::Text, Kind::List(&Kind::Number)])
            }
            (Form::Scalar(Type::Enum(ty)), Kind::Bool) => {
                ty.value("ON").and(ty.value("OFF")).is_some()
            }
            (Form::Scalar(Type::Enum(_)), _) => matches!(kind, Kind::EnumName | Kind::Text),
            (Form::Scalar(_), Kind::Amount(dimension)) => {
                self.field.unit.is_some_and(|unit| unit.dimension == dimension)
            }
            (Form::Scalar(_), _) => kind == Kind::Number,
            _ => false,
        }
    }

    /// What it takes, in words: "a whole number", "a list of strings".
    pub fn takes(self) -> String {
        let (one, many) = match self.field.ty {
            Type::Bool => ("`true` or `false`", "booleans"),
            Type::Float | Type::Double => ("a number", "numbers"),
            Type::Int32 | Type::Int64 | Type::Uint32 | Type::Uint64 => {
                ("a whole number", "whole numbers")
            }
            Type::String => ("a string", "strings"),
            Type::Bytes => ("a string or a list of bytes", "strings"),
            Type::Enum(_) => ("an enum name", "enum names"),
            Type::Message(_) => ("a table", "tables"),
        };
        match (self.form(), self.field.unit) {
            (Form::List, _) => format!("a list of {many}"),
            (Form::Map(_), _) => format!("a table of {many}"),
            (_, Some(unit)) => {
                format!("{} or {one} of {}", Kind::Amount(unit.dimension), unit.name)
            }
            (_, None) => one.to_owned(),
        }
    }
}

/// The error for a value of a kind that [`Place::admits`] refused.
pub fn mismatch(place: Place, found: Operand<'_>) -> Diagnostic {
    let error = found.refused(&place.to_string(), &place.takes());
    if let Some(error) = outside::unquoted(&error, found, |data| place.admits(data.kind())) {
        return error;
    }
    let name = place.field.name;
    match (place.form(), found.data) {
        (Form::Scalar(ty), _) => advise_scalar(error, ty, place.admits(Kind::Number), found),
        (Form::List, Some(data)) if place.item().admits(found.kind) => {
            error.rewrite(found.span, &format!("[{}]", words::clipped(&data.to_string())))
        }
        (Form::List, _) if found.kind == Kind::Table && place.item().is_table() => error
            .help(format!("write `{name} = [{{ ... }}]`, or a `[[...]]` section for each item")),
        (Form::List, _) => error,
        (Form::Message(message), _) if message.fields.len() <= 10 => {
            let keys = words::names(message.fields.iter().map(|field| field.name), "or");
            error.help(format!("set a key below it: {keys}"))
        }
        _ => error.help(format!("set its keys one by one: `{name}.KEY = ...`")),
    }
}

fn advise_scalar(error: Diagnostic, ty: Type, is_numeric: bool, found: Operand<'_>) -> Diagnostic {
    let span = found.span;
    match (ty, found.data, found.kind) {
        (Type::Enum(ty), data, _) => {
            let number =
                if let Some(Data::Number(number)) = data { number.integer() } else { None };
            match ty.values.iter().find(|value| Some(value.number.into()) == number) {
                Some(value) => error.rewrite(span, value.name),
                None => error.help(format!("the {}", choices(ty))),
            }
        }
        (Type::Bool, Some(data), _) => match &*data.to_string().trim_matches('"').to_lowercase() {
            "true" | "on" | "yes" | "1" => error.rewrite(span, "true"),
            "false" | "off" | "no" | "0" => error.rewrite(span, "false"),
            _ => error,
        },
        (Type::String, Some(Data::EnumName(word)), _) => {
            let text = format!("\"{word}\"");
            let help = format!(
                "write `{text}` for that text, or `env({text})` for the environment variable"
            );
            error.help(help).fix(span, text)
        }
        (Type::String, Some(Data::Number(number)), _) => {
            error.rewrite(span, &format!("\"{number}\""))
        }
        (Type::String, None, Kind::Number) => error.help("`str(...)` gives a number's text"),
        (_, None, Kind::Text) if is_numeric => {
            error.help("`int(...)` reads a number from text, and so does `env(\"NAME\", 1)`")
        }
        (_, _, Kind::Gpus) if is_numeric => error.help("`.count` gives their number"),
        _ => error,
    }
}
