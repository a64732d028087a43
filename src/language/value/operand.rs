//! What is known of a value where its kind is checked.

use super::{Data, Kind, Value};
use crate::base::{Code, Diagnostic, Span};

#[derive(Clone, Copy, Debug)]
pub struct Operand<'a> {
    pub kind: Kind,
    pub span: Span,
    /// Known for a literal, and for everything during evaluation.
    pub data: Option<&'a Data>,
}

impl<'a> Operand<'a> {
    pub fn of(data: &'a Data, span: Span) -> Self {
        Self { kind: data.kind(), span, data: Some(data) }
    }

    /// The error for giving this to `receiver`, which takes something else.
    pub fn refused(self, receiver: &str, takes: &str) -> Diagnostic {
        Code::WrongKind
            .error(format!("{receiver} takes {takes}, not {}", self.kind))
            .at(self.span, self.label())
    }

    pub fn label(self) -> String {
        format!("{} {}", if self.kind == Kind::Gpus { "these are" } else { "this is" }, self.kind)
    }
}

impl<'a> From<&'a Value> for Operand<'a> {
    fn from(value: &'a Value) -> Self {
        Self::of(&value.data, value.span)
    }
}
