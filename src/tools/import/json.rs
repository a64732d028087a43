//! Reads protobuf's JSON mapping.

use heck::{ToLowerCamelCase, ToSnakeCase};
use prost_reflect::DynamicMessage;
use rustc_hash::FxHashMap;
use serde::de::IgnoredAny;

use super::text::{set_twice, unknown_field, unreadable};
use super::tokens::{self, Dialect, Token, TokenKind};
use super::{Attempt, Found, Text, malformed};
use crate::base::{Diagnostic, words};
use crate::tensorflow::message::{Form, Message, Place, decode};

pub fn read(input: Text<'_>, message: Message) -> Attempt {
    let checked = serde_json::from_str(input.text)
        .map_err(|error| placed(input, &error))
        .and_then(|IgnoredAny| tokens::read(input, Dialect::TextFormat))
        .and_then(|top| check_keys(input, &top[0], message, message.place()));
    checked.map_err(|error| vec![error])?;
    let mut reader = serde_json::Deserializer::from_str(input.text);
    let parsed = DynamicMessage::deserialize(decode::descriptor(message.ty()), &mut reader)
        .map_err(|error| vec![placed(input, &error)])?;
    let tree =
        decode::from_message(message.ty(), &parsed).map_err(|cause| vec![unreadable(cause)])?;
    Ok(Found::new(message, tree))
}

/// The deserializer keeps only the last of a repeated key, and refuses an unknown one without
/// saying in which message.
fn check_keys(
    input: Text<'_>,
    value: &Token,
    message: Message,
    place: Place,
) -> Result<(), Diagnostic> {
    let mut seen = FxHashMap::default();
    for member in value.inside.split(|token| token.is(',')) {
        let inner = match (place.form(), member) {
            (Form::List, [item]) if value.kind == TokenKind::Group('[') => (item, place.item()),
            (form @ (Form::Map(_) | Form::Message(_)), [key, _colon, item]) => {
                let written: String = serde_json::from_str(input.at(key.span)).unwrap_or_default();
                let (name, below) = match form {
                    Form::Message(ty) => {
                        let mut fields = ty.fields.iter();
                        let by_json_name =
                            || fields.find(|it| it.name.to_lower_camel_case() == written);
                        let field = ty.field(&written).or_else(by_json_name).ok_or_else(|| {
                            unknown_field(
                                message,
                                place,
                                &written.to_snake_case(),
                                &written,
                                key.span,
                            )
                        })?;
                        (field.name.to_owned(), Place::of(field))
                    }
                    _ => (written, place.item()),
                };
                if let Some(first) = seen.insert(name.clone(), key.span) {
                    return Err(set_twice(&name, first, key.span));
                }
                (item, below)
            }
            _ => continue,
        };
        check_keys(input, inner.0, message, inner.1)?;
    }
    Ok(())
}

fn placed(input: Text<'_>, error: &serde_json::Error) -> Diagnostic {
    let earlier_lines = input.text.split_inclusive('\n').take(error.line().saturating_sub(1));
    let offset = earlier_lines.map(str::len).sum::<usize>() + error.column();
    let end = input.text.ceil_char_boundary(offset);
    let start = input.text.floor_char_boundary(end.saturating_sub(1));
    let error = malformed(format!("cannot read the JSON: {}", words::clipped(&error.to_string())))
        .at(input.span(start..end), "here");
    match &input.text[start..end] {
        "'" => error.help("JSON has double quotes; for a Python dict, import `json.dumps` of it"),
        _ => error,
    }
}
