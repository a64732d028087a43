//! Reads words, numbers with their units, and strings.

use std::borrow::Cow;

use num_traits::Zero;
use toml_parser::decoder::Encoding;
use toml_parser::{ParseError, Raw};

use super::Reader;
use super::ast::ExprKind;
use crate::base::{Code, Diagnostic, Span, Unit, words};
use crate::language::value::{Data, Number, number};

pub(super) fn word(text: &str) -> ExprKind<'_> {
    let in_capitals = text.starts_with(|c: char| c.is_ascii_uppercase())
        && !text.contains(|c: char| c.is_ascii_lowercase());
    ExprKind::Literal(match text {
        "true" => Data::Bool(true),
        "false" => Data::Bool(false),
        "unset" => Data::Unset,
        _ if in_capitals => Data::EnumName(text.into()),
        _ => return ExprKind::Name(text),
    })
}

impl<'a> Reader<'a> {
    pub(super) fn number(&mut self, text: &str, span: Span) -> Option<Data> {
        if let Ok(whole) = text.parse::<i64>() {
            return Some(Data::whole(whole));
        }
        let text = if text.contains('_') { Cow::Owned(text.replace('_', "")) } else { text.into() };
        quantity(&text, span).map_err(|error| self.report(error)).ok()
    }

    pub(super) fn string(&mut self, raw: &'a str, span: Span) -> Option<Cow<'a, str>> {
        let decoded =
            decode(raw).map_err(|error| self.report(bad_string(raw, span, &error))).ok()?;
        if !raw.contains('\r') {
            return Some(decoded);
        }
        // A file means the same whichever line endings it was saved with.
        decode(&raw.replace("\r\n", "\n")).ok().map(|text| text.into_owned().into())
    }
}

fn decode(raw: &str) -> Result<Cow<'_, str>, ParseError> {
    let encoding = match raw.as_bytes() {
        [b'"', b'"', b'"', ..] => Encoding::MlBasicString,
        [b'\'', b'\'', b'\'', ..] => Encoding::MlLiteralString,
        [b'"', ..] => Encoding::BasicString,
        _ => Encoding::LiteralString,
    };
    let (mut text, mut error) = (Cow::Borrowed(""), None);
    let whole = toml_parser::Span::new_unchecked(0, raw.len());
    let _ = Raw::new_unchecked(raw, Some(encoding), whole).decode_scalar(&mut text, &mut error);
    error.map_or(Ok(text), Err)
}

fn bad_string(raw: &str, span: Span, error: &ParseError) -> Diagnostic {
    let at = raw.floor_char_boundary(error.unexpected().map_or(0, |at| at.start()));
    let here = |offset| Span {
        start: span.start + offset as u32,
        end: span.start + offset as u32 + 1,
        ..span
    };
    match (raw[at..].chars().next(), raw[..at].rfind('\\')) {
        (Some(control), _) if control.is_ascii_control() && control != '\n' => {
            Code::Syntax.error("a string cannot hold a control character")
                .at(here(at), "this one")
                .rewrite(here(at), &format!("\\u{:04x}", control as u32))
        }
        (_, backslash) => Code::Syntax.error("this is not an escape that TOML knows")
            .at(backslash.map_or(span, here), "starts an escape")
            .help(r"write `\\` for a backslash, or put the string in 'single quotes', which have no escapes"),
    }
}

/// A number in any of TOML's forms, with the unit or `%` that follows it.
fn quantity(text: &str, span: Span) -> Result<Data, Diagnostic> {
    let too_large = || Code::Overflow.error("this number is too large").at(span, "cannot be held");
    if let Some((prefix, radix)) =
        [("0x", 16), ("0o", 8), ("0b", 2)].into_iter().find(|(prefix, _)| text.starts_with(prefix))
        && text[prefix.len()..].starts_with(|c: char| c.is_digit(radix))
    {
        return i128::from_str_radix(&text[prefix.len()..], radix)
            .map(Data::whole)
            .map_err(|_| too_large());
    }
    let (digits, suffix) =
        text.split_at(text.rfind(|c: char| c.is_ascii_digit()).map_or(text.len(), |last| last + 1));
    let number = Number::decimal(digits).ok_or_else(too_large)?;
    if suffix.is_empty() {
        return Ok(Data::Number(number));
    }
    let exact = number.exact().ok_or_else(too_large)?;
    if suffix == "%" {
        let share = number::quotient(exact, 100.into()).ok_or_else(too_large)?;
        return Ok(Data::Number(Number::Exact(share)));
    }
    let unit = Unit::named(suffix).ok_or_else(|| unknown_unit(digits, suffix, span))?;
    let amount = number::product(exact, unit.scale.into()).ok_or_else(too_large)?;
    let whole = number::floor(amount);
    if whole == 0 && !amount.is_zero() {
        let least = unit.dimension.literal(1);
        let error =
            Code::OutOfRange.error(format!("`{}` would round down to 0", words::clipped(text)));
        return Err(error
            .at(span, format!("less than {least}"))
            .help("write at least that, or 0 if that is meant"));
    }
    Ok(Data::Amount(unit.dimension, whole))
}

fn unknown_unit(digits: &str, suffix: &str, span: Span) -> Diagnostic {
    let typed = suffix.trim_start();
    if Unit::named(typed).is_some() {
        return Code::UnknownUnit
            .error("a unit follows its number with no space")
            .at(span, "has a space")
            .rewrite(span, &format!("{digits}{typed}"));
    }
    let error = Code::UnknownUnit
        .error(format!("`{}` is not a unit", words::clipped(typed)))
        .at(span, "unknown unit");
    let lower = typed.to_ascii_lowercase();
    let meant = match lower.trim_end_matches('s') {
        "" | "sec" | "second" => "s",
        "m" if typed == "M" => "mb",
        "m" if lower == "ms" => "ms",
        "m" | "min" | "minute" => "min",
        "msec" | "milli" | "millisecond" => "ms",
        "u" | "usec" | "microsecond" => "us",
        "hr" | "hour" => "h",
        "byte" => "b",
        other => other,
    };
    let spelt =
        |name: &str| Unit::ALL.into_iter().find(|unit| unit.name.eq_ignore_ascii_case(name));
    match spelt(meant).or_else(|| spelt(&format!("{meant}b"))) {
        Some(unit) => error.suggest(span, &format!("{digits}{}", unit.name)),
        None => error.help(format!(
            "the units are {}",
            words::names(Unit::ALL.map(|unit| unit.name), "and")
        )),
    }
}
