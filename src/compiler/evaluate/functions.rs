//! The functions that depend on nothing but their arguments.

use std::cmp::Ordering;

use super::operators::{magnitude, order, quantity};
use crate::base::{Code, Diagnostic, Span, words};
use crate::language::kinds::signature;
use crate::language::program::Function;
use crate::language::value::number::floor;
use crate::language::value::{Data, Operand, Value};

pub(super) fn call(
    function: Function,
    arguments: &[Value],
    span: Span,
) -> Result<Value, Diagnostic> {
    let kind =
        signature::function(function, &arguments.iter().map(Operand::from).collect::<Vec<_>>())?;
    let first = &arguments[0];
    let word = || first.data.as_word().ok_or_else(|| not_a_word(first));
    let data = match function {
        Function::Min => extreme(arguments, Ordering::Less)?,
        Function::Max => extreme(arguments, Ordering::Greater)?,
        Function::Floor => quantity(Some(floor(magnitude(first)?).into()), kind, span)?,
        Function::Ceil => quantity(Some((-floor(-magnitude(first)?)).into()), kind, span)?,
        Function::Int => {
            let text = &word()?;
            let whole: i128 = text.trim().parse().map_err(|_| {
                Code::NotWhole
                    .error(format!("\"{}\" is not a whole number", words::clipped(text)))
                    .at(first.span, "`int` cannot read this")
            })?;
            return Ok(Value {
                data: Data::whole(whole),
                span,
                provenance: first.provenance.clone(),
            });
        }
        Function::Str => Data::Text(word()?),
        Function::Env => unreachable!("the evaluator reads the environment itself"),
    };
    Ok(Value::computed(data, span))
}

fn not_a_word(value: &Value) -> Diagnostic {
    Code::NotWhole
        .error("`str` takes a number only if it is whole")
        .at(value.span, format!("this is {}", value.data))
        .help("round it with `floor(...)` or `ceil(...)`")
}

/// The value that is furthest in one direction, of one or more of one kind.
pub(super) fn extreme(values: &[Value], direction: Ordering) -> Result<Data, Diagnostic> {
    let mut best = &values[0];
    for value in values {
        if order(value, best)? == direction {
            best = value;
        }
    }
    Ok(best.data.clone())
}
