//! The kinds that each operator, function and selector takes and gives.
//!
//! Binding asks with what it can see without a machine, and evaluation asks again with values.

use crate::base::{Code, Diagnostic, Dimension};
use crate::language::program::{Function, Selector};
use crate::language::syntax::ast::{Binary, Unary};
use crate::language::syntax::outside;
use crate::language::value::{Data, Kind, Operand};

type Inferred = Result<Kind, Diagnostic>;

const QUANTITIES: [Kind; 3] = [Kind::Number, Kind::SIZE, Kind::DURATION];
const ORDERED: [Kind; 4] = [Kind::Number, Kind::SIZE, Kind::DURATION, Kind::Text];
/// What can stand for devices.
pub const DEVICES: [Kind; 4] = [Kind::Gpus, Kind::Text, Kind::Number, Kind::LIST];

fn expect(operand: Operand<'_>, kinds: &[Kind], receiver: &str, takes: &str) -> Inferred {
    if operand.kind.fits_any(kinds) {
        Ok(operand.kind)
    } else {
        Err(operand.refused(&format!("`{receiver}`"), takes))
    }
}

/// `receiver` is as a message would name it.
pub fn condition(operand: Operand<'_>, receiver: &str) -> Inferred {
    if operand.kind.fits(Kind::Bool) {
        return Ok(Kind::Bool);
    }
    let error = operand.refused(receiver, "a condition");
    Err(match operand.kind {
        Kind::Gpus => error.help("ask whether there are any: `.count > 0`"),
        Kind::Number => error.help("compare it with something: `> 0`"),
        Kind::Text => error
            .help("compare it with `==`, or give `env` a boolean default: `env(\"NAME\", false)`"),
        _ => error,
    })
}

pub fn unary(operator: Unary, operand: Operand<'_>) -> Inferred {
    match operator {
        Unary::Not => condition(operand, "`not`"),
        Unary::Negate => expect(operand, &QUANTITIES, "-", "a number, a size or a duration"),
    }
}

pub fn binary(operator: Binary, left: Operand<'_>, right: Operand<'_>) -> Inferred {
    binary_kind(operator, left.kind, right.kind).ok_or_else(|| {
        let message = format!(
            "`{}` cannot be used between {} and {}",
            operator.symbol(),
            left.kind,
            right.kind
        );
        let error = Code::WrongKind.error(message).at(
            left.span.to(right.span),
            format!("{} {} {}", left.kind, operator.symbol(), right.kind),
        );
        match operator {
            Binary::Or | Binary::And => {
                error.help("`and` and `or` join conditions, and `or` also gives GPUs a fallback")
            }
            Binary::Matches => {
                error.help("`~` looks for whole words in a string: `name ~ \"A100\"`")
            }
            Binary::In if right.kind == Kind::Text => {
                error.help("`in` looks in a list; for words in a string, write `text ~ \"words\"`")
            }
            Binary::Multiply | Binary::Divide | Binary::FloorDivide => error,
            _ => reconcile(error, left, right),
        }
    })
}

fn binary_kind(operator: Binary, left: Kind, right: Kind) -> Option<Kind> {
    let both = |kinds: &[Kind]| left.fits(right) && left.fits_any(kinds) && right.fits_any(kinds);
    let known = if left == Kind::Unknown { right } else { left };
    match operator {
        Binary::Or if left == Kind::Gpus || left == Kind::Unknown && right != Kind::Bool => {
            (right.fits_any(&DEVICES)).then_some(left)
        }
        Binary::Or | Binary::And => both(&[Kind::Bool]).then_some(Kind::Bool),
        Binary::Equal | Binary::NotEqual => left.fits(right).then_some(Kind::Bool),
        Binary::Less | Binary::LessOrEqual | Binary::Greater | Binary::GreaterOrEqual => {
            both(&ORDERED).then_some(Kind::Bool)
        }
        Binary::Matches => both(&[Kind::Text]).then_some(Kind::Bool),
        Binary::In => right.fits(Kind::list_of(left)).then_some(Kind::Bool),
        Binary::Add if matches!(known, Kind::List(_)) => {
            (left.fits(Kind::LIST) && right.fits(Kind::LIST)).then(|| Kind::common([known, right]))
        }
        Binary::Add => both(&ORDERED).then_some(known),
        Binary::Subtract | Binary::Remainder => both(&QUANTITIES).then_some(known),
        Binary::Multiply | Binary::Divide | Binary::FloorDivide => {
            let multiplies = operator == Binary::Multiply;
            match (left, right) {
                _ if !left.fits_any(&QUANTITIES) || !right.fits_any(&QUANTITIES) => None,
                (_, Kind::Number) => Some(left),
                (Kind::Unknown, _) | (_, Kind::Unknown) => Some(Kind::Unknown),
                (Kind::Number, _) => multiplies.then_some(right),
                _ => (!multiplies && left == right).then_some(Kind::Number),
            }
        }
    }
}

/// Adds the likely way to make two operands one kind.
fn reconcile(error: Diagnostic, a: Operand<'_>, b: Operand<'_>) -> Diagnostic {
    for (odd, other) in [(b, a), (a, b)] {
        match (odd.data, odd.kind, other.kind) {
            (Some(Data::Number(number)), _, Kind::Amount(dimension)) => {
                let unit = match dimension {
                    Dimension::Size if number.to_f64() < 256.0 => "GiB",
                    Dimension::Size => "MiB",
                    Dimension::Duration => "ms",
                };
                return error
                    .help(format!("give the number a unit, as in `{number}{unit}`"))
                    .fix(odd.span, format!("{number}{unit}"));
            }
            (_, Kind::Number, Kind::Amount(_)) => {
                return error.help(
                    "give the number a unit by multiplying it, as in `n * 1GiB` or `n * 1s`",
                );
            }
            _ if let Some(error) = outside::unquoted(&error, odd, |it| it.kind() == other.kind) => {
                return error;
            }
            (Some(Data::EnumName(word)), _, Kind::Text) => {
                return error.rewrite(odd.span, &format!("\"{word}\""));
            }
            _ => {}
        }
    }
    match (a.kind, b.kind) {
        (Kind::Text, Kind::Number) | (Kind::Number, Kind::Text) => {
            error.help("convert one side with `str(...)` or `int(...)`")
        }
        (Kind::Gpus, Kind::Number) => error.help("`.count` gives the number of GPUs"),
        _ => error,
    }
}

/// `+=`, which gives a list.
pub fn append(operand: Operand<'_>) -> Inferred {
    expect(operand, &[Kind::LIST], "+=", "a list")
        .map_err(|error| error.help("`+=` appends a list to a list; use `=` to set anything else"))
}

pub fn index(base: Operand<'_>, position: Operand<'_>) -> Inferred {
    expect(base, &[Kind::LIST, Kind::Gpus], "[...]", "a list or GPUs before it")?;
    whole_number(position, "a position", 0)?;
    Ok(match base.kind {
        Kind::List(item) => *item,
        other => other,
    })
}

/// A count or a position, which is known where the operand's value is.
pub fn whole_number(
    operand: Operand<'_>,
    receiver: &str,
    least: usize,
) -> Result<Option<usize>, Diagnostic> {
    match operand.data {
        Some(Data::Number(number)) => match number.integer() {
            Some(whole) if whole >= least as i128 => {
                Ok(Some(whole.try_into().unwrap_or(usize::MAX)))
            }
            _ => Err(Code::OutOfRange
                .error(format!("{receiver} must be a whole number, {least} or more"))
                .at(operand.span, format!("this is {number}"))),
        },
        _ if operand.kind.fits(Kind::Number) => Ok(None),
        _ if operand.kind == Kind::Text => {
            Err(operand.refused(receiver, "a number").help("`int(...)` reads a number from text"))
        }
        _ => Err(operand.refused(receiver, "a number")),
    }
}

pub fn function(function: Function, arguments: &[Operand<'_>]) -> Inferred {
    let (name, first) = (function.name(), arguments[0]);
    match function {
        Function::Min | Function::Max => {
            let mut known = first;
            for &argument in arguments {
                expect(argument, &QUANTITIES, name, "numbers, sizes or durations")?;
                if !argument.kind.fits(known.kind) {
                    let error = argument.refused(
                        &format!("`{name}`"),
                        &format!("arguments of one kind, here {}", known.kind),
                    );
                    return Err(reconcile(error.at(known.span, known.label()), known, argument));
                }
                known = if known.kind == Kind::Unknown { argument } else { known };
            }
            Ok(known.kind)
        }
        Function::Floor | Function::Ceil => expect(first, &QUANTITIES, name, "a number"),
        Function::Str => expect(
            first,
            &[Kind::Text, Kind::Number, Kind::Bool],
            name,
            "a string, a whole number or a boolean",
        )
        .and(Ok(Kind::Text)),
        Function::Int => match expect(first, &[Kind::Text], name, "a string") {
            Err(error) if first.kind == Kind::Number => {
                Err(error.help("it is a number already; `floor(...)` rounds one down"))
            }
            checked => checked.and(Ok(Kind::Number)),
        },
        Function::Env => {
            expect(
                first,
                &[Kind::Text, Kind::List(&Kind::Text)],
                name,
                "a name in quotes or a list of them",
            )?;
            Ok(arguments.get(1).map_or(Kind::Text, |default| default.kind))
        }
    }
}

/// What stands before a selector.
pub fn selected(selector: Selector, base: Operand<'_>) -> Inferred {
    expect(base, &[Kind::Gpus], selector.name(), "GPUs before it")
}

pub fn selector(selector: Selector, argument: Option<Operand<'_>>) -> Inferred {
    let name = selector.name();
    let Some(argument) = argument else {
        return Ok(if let Selector::Attribute(attribute) = selector {
            attribute.kind()
        } else {
            Kind::Number
        });
    };
    match selector {
        Selector::Where => condition(argument, "`where`").and(Ok(Kind::Gpus)),
        Selector::All => condition(argument, "`all`"),
        Selector::Any => condition(argument, "`any`"),
        Selector::Sort if argument.kind == Kind::Bool => Ok(Kind::Gpus),
        Selector::Sort => {
            expect(argument, &ORDERED, name, "a number, a size or a string").and(Ok(Kind::Gpus))
        }
        Selector::Take | Selector::Exactly => {
            whole_number(argument, "a number of GPUs", 1).and(Ok(Kind::Gpus))
        }
        _ => expect(argument, &QUANTITIES, name, "a number or a size"),
    }
}
