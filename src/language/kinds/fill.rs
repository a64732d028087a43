//! Turns a value into the content of a field, or says why it does not fit.

use num_traits::Zero;

use super::place::mismatch;
use crate::base::{Code, Diagnostic, Span, limits, suggest, words};
use crate::language::value::number::quotient;
use crate::language::value::{Data, Name, Number, Operand, Provenance, Value};
use crate::tensorflow::message::{Content, Form, Key, Node, Origin, Place, locate};
use crate::tensorflow::schema::{EnumType, EnumValue, Shape, Type};

/// `key` and `span` are where the value is set. What does not fit is reported and left `Failed`.
pub fn node(
    place: Place,
    value: &Value,
    key: Span,
    span: Span,
    errors: &mut Vec<Diagnostic>,
) -> Node {
    let content = match (place.form(), &value.data) {
        (Form::List, Data::List(list)) => {
            let item = |item: &Value| node(place.item(), item, item.span, item.span, errors);
            Content::List(list.items.iter().map(item).collect())
        }
        (Form::Map(_) | Form::Message(_), Data::Table(entries)) => {
            limits::descend(|| table(place, &entries.items, errors))
        }
        _ => scalar(place, &value.data, span).unwrap_or_else(|error| {
            errors.push(if span.contains(value.span) {
                error
            } else {
                error.at(value.span, "the value comes from here")
            });
            Content::Failed
        }),
    };
    let computed = !matches!(value.provenance, Provenance::Written);
    Node::new(content, Origin { key, value: span, computed })
}

fn table(place: Place, entries: &[(Name, Value)], errors: &mut Vec<Diagnostic>) -> Content {
    let mut filled = Vec::with_capacity(entries.len());
    let mut chosen_arm: Option<&Name> = None;
    let errors_before = errors.len();
    for (name, value) in entries {
        let Some((key, inner)) = place.child(&name.text) else {
            errors.push(locate::unknown_key(place, None, &name.text, name.span, &[]).error);
            continue;
        };
        if matches!(key, Key::Field(field) if field.shape == Shape::Oneof)
            && let Some(first) = chosen_arm.replace(name)
        {
            errors.push(two_arms(first, name));
        }
        filled.push((key, node(inner, value, name.span, value.span, errors)));
    }
    filled.sort_by(|(a, _), (b, _)| a.cmp(b));
    if errors.len() == errors_before { Content::Table(filled) } else { Content::Failed }
}

fn two_arms(first: &Name, second: &Name) -> Diagnostic {
    Code::OneofConflict
        .error(format!("only one of `{}` and `{}` can be set", first.text, second.text))
        .at(second.span, "set here")
        .at(first.span, "and this is set too")
        .help("they are alternatives: remove one")
}

/// The content for a place that is no list or table.
pub fn scalar(place: Place, data: &Data, span: Span) -> Result<Content, Diagnostic> {
    let wrong_kind = || mismatch(place, Operand::of(data, span));
    let (Form::Scalar(ty), true) = (place.form(), place.admits(data.kind())) else {
        return Err(wrong_kind());
    };
    Ok(match (ty, data) {
        (Type::Enum(ty), Data::Bool(on)) => {
            Content::Enum(enum_value(ty, if *on { "ON" } else { "OFF" }, span)?)
        }
        (Type::Enum(ty), Data::EnumName(name) | Data::Text(name)) => {
            Content::Enum(enum_value(ty, name, span)?)
        }
        (Type::Bytes, Data::Text(text)) => Content::Bytes(text.as_bytes().into()),
        (_, Data::List(list)) => {
            Content::Bytes(list.items.iter().map(byte).collect::<Result<_, _>>()?)
        }
        (_, Data::Bool(truth)) => Content::Bool(*truth),
        (_, Data::Text(text)) => Content::Text(text.clone()),
        (_, Data::Number(plain)) => number(place, *plain, data, span)?,
        (_, Data::Amount(_, amount)) => {
            let scale = place.field.unit.map_or(1, |unit| unit.scale);
            let in_unit = quotient((*amount).into(), scale.into()).ok_or_else(wrong_kind)?;
            number(place, Number::Exact(in_unit), data, span)?
        }
        _ => return Err(wrong_kind()),
    })
}

fn number(place: Place, number: Number, written: &Data, span: Span) -> Result<Content, Diagnostic> {
    let out_of_range = |range: String| {
        Code::OutOfRange
            .error(format!("{written} does not fit {place}"))
            .at(span, "out of range")
            .help(format!("the field holds {range}"))
    };
    // TensorFlow reads 0 as "no limit" or "the default", which is far from a tiny amount.
    let vanishes =
        |rounded: f64| rounded == 0.0 && number.exact().is_none_or(|exact| !exact.is_zero());
    let too_small = || {
        Code::OutOfRange
            .error(format!("this would round to 0 in {place}"))
            .at(span, "too small to hold")
    };
    let (least, most): (i128, i128) = match place.field.ty {
        Type::Double => match number.to_f64() {
            double if vanishes(double) => return Err(too_small()),
            double => return Ok(Content::Double(double)),
        },
        Type::Float => match number.to_f32() {
            single if vanishes(single.into()) => return Err(too_small()),
            single if single.is_infinite() && number.to_f64().is_finite() => {
                return Err(out_of_range(format!("numbers up to {:e}", f32::MAX)));
            }
            single => return Ok(Content::Float(single)),
        },
        Type::Int32 => (i32::MIN.into(), i32::MAX.into()),
        Type::Uint32 => (0, u32::MAX.into()),
        Type::Uint64 => (0, u64::MAX.into()),
        _ => (i64::MIN.into(), i64::MAX.into()),
    };
    match number.integer() {
        Some(whole) if (least..=most).contains(&whole) => {
            Ok(if least < 0 { Content::Int(whole as i64) } else { Content::Uint(whole as u64) })
        }
        None if number.exact().is_some() => Err(not_whole(place, number, written, span)),
        _ => Err(out_of_range(format!("whole numbers from {least} to {most}"))),
    }
}

fn not_whole(place: Place, number: Number, written: &Data, span: Span) -> Diagnostic {
    match (written, place.field.unit) {
        (Data::Amount(..), Some(unit)) => {
            let unit = unit.name;
            Code::NotWhole
                .error(format!("{place} counts whole {unit}, and {written} is {number}{unit}"))
                .at(span, format!("not a whole number of {unit}"))
                .help(format!(
                    "write a multiple of `1{unit}`, or round down with `(...) // 1{unit}`"
                ))
        }
        _ => Code::NotWhole
            .error(format!("{place} takes a whole number"))
            .at(span, format!("this is {number}"))
            .help("divide with `//` to round down, or use `floor(...)` or `ceil(...)`"),
    }
}

fn byte(item: &Value) -> Result<u8, Diagnostic> {
    let whole = if let Data::Number(number) = item.data { number.integer() } else { None };
    whole.and_then(|whole| whole.try_into().ok()).ok_or_else(|| {
        Code::OutOfRange.error("a byte is a whole number from 0 to 255").at(item.span, "not a byte")
    })
}

fn enum_value(
    ty: &'static EnumType,
    name: &str,
    span: Span,
) -> Result<&'static EnumValue, Diagnostic> {
    ty.value(name).ok_or_else(|| {
        let error = Code::UnknownEnumValue
            .error(format!("`{}` is not a value of this field", words::clipped(name)));
        let names = || ty.current_names();
        let error = error.at(span, "unknown value");
        match suggest::abbreviated(name, names()).or_else(|| suggest::nearest(name, names())) {
            Some(meant) => {
                error.fix(span, meant).help(format!("did you mean `{meant}`? The {}", choices(ty)))
            }
            None => error.help(format!("the {}", choices(ty))),
        }
    })
}

pub(super) fn choices(ty: &EnumType) -> String {
    format!("choices are {}", words::names(ty.current_names(), "and"))
}
