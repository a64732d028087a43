//! Text from the environment and from `--set`, which is read as a literal and never as an
//! expression.

use crate::base::{Diagnostic, Span};
use crate::language::syntax;
use crate::language::value::{Data, Kind, Operand, Value};

/// `None` where the text is no literal of that kind. Kinds with no literal take any, or a string.
pub fn read(text: &str, kind: Kind, span: Span) -> Option<Value> {
    let as_is = || Value::written(Data::text(text), span);
    match kind {
        Kind::Text => Some(as_is()),
        Kind::EnumName => Some(Value::written(Data::EnumName(text.trim().into()), span)),
        Kind::Unknown | Kind::Gpus => Some(syntax::literal(text, span).unwrap_or_else(as_is)),
        Kind::List(_) => syntax::literal(text, span).filter(|value| value.kind().fits(Kind::LIST)),
        _ => syntax::literal(text, span).filter(|value| value.kind() == kind),
    }
}

/// Offers to drop a string's quotes, where its text is a literal that `suits`.
pub fn unquoted(
    error: &Diagnostic,
    found: Operand<'_>,
    suits: impl Fn(&Data) -> bool,
) -> Option<Diagnostic> {
    let Some(Data::Text(text)) = found.data else { return None };
    let help = format!("write `{}`, without quotes", text.trim());
    suits(&syntax::literal(text, found.span)?.data)
        .then(|| error.clone().help(help).fix(found.span, text.trim()))
}

/// How to write a literal of a kind, to end a sentence with.
pub fn example(kind: Kind) -> &'static str {
    match kind {
        Kind::Bool => ": write `true` or `false`",
        Kind::Number => ": write it as `4` or `0.5`",
        Kind::SIZE => ": write it with its unit, as `8GiB`",
        Kind::DURATION => ": write it with its unit, as `30s`",
        Kind::List(_) => ": write it in brackets, as `[1, 2]` or `[\"a\"]`",
        _ => "",
    }
}
