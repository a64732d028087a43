//! Which kinds of value each place in the schema takes.

use crate::language::value::Kind;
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
