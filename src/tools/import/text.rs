//! Reads protobuf's text format.

use prost_reflect::DynamicMessage;

use super::outline::{self, Block, TextField};
use super::{Attempt, Found, Text, deployment, malformed, other_message, platform};
use crate::base::{Code, Diagnostic, Span, words};
use crate::language::kinds::fill;
use crate::language::syntax;
use crate::language::value::Data;
use crate::tensorflow::message::decode::Unreadable;
use crate::tensorflow::message::{Form, Message, Node, Place, decode, locate};
use crate::tensorflow::schema::{MessageType, Shape, Type};

/// Past this many, more errors say nothing new.
const MOST_ERRORS: usize = 50;

pub fn read(input: Text<'_>, message: Message) -> Attempt {
    let top = outline::read(input).map_err(|error| vec![error])?;
    if top.entries.iter().any(|entry| entry.name == "platform_configs") {
        platform::read(input, &top, message)
    } else if deployment::triton::is_model_config(input.text, &top) {
        deployment::read_triton(input, &top, message)
    } else {
        read_block(input, &top, message)
    }
}

pub fn read_block(input: Text<'_>, block: &Block<'_>, message: Message) -> Attempt {
    let tree = parse(input, block.body, message.ty()).map_err(|whole| {
        let mut errors = Vec::new();
        find_faults(input, block, message, message.place(), &mut errors);
        if errors.is_empty() { vec![whole] } else { errors }
    })?;
    Ok(Found::new(message, tree))
}

fn parse(input: Text<'_>, span: Span, ty: &'static MessageType) -> Result<Node, Diagnostic> {
    DynamicMessage::parse_text_format(decode::descriptor(ty), input.at(span))
        .map_err(|error| malformed(words::clipped(&error.to_string())))
        .and_then(|message| decode::from_message(ty, &message).map_err(unreadable))
        .map_err(|error| unusual_space(input, span).unwrap_or_else(|| error.at(span, "in this")))
}

/// Text that was copied from a web page often has these, and then its faulty line looks right.
fn unusual_space(input: Text<'_>, span: Span) -> Option<Diagnostic> {
    let lines = input.at(span).lines().filter_map(|line| line.split(['#', '"', '\'']).next());
    let mut spaces =
        lines.flat_map(|it| it.matches(|it: char| it.is_whitespace() && !it.is_ascii()));
    syntax::lookalike(input.text, input.place_of(spaces.next()?))
}

pub fn unreadable(cause: Unreadable) -> Diagnostic {
    let code = match cause {
        Unreadable::Malformed(_) => Code::MalformedInput,
        Unreadable::UnknownField { .. } => Code::UnknownKey,
        Unreadable::UnknownEnumValue { .. } => Code::UnknownEnumValue,
    };
    code.error(cause.to_string())
}

/// The parser stops at its first error and gives no place, so it is given one entry at a time.
fn find_faults(
    input: Text<'_>,
    block: &Block<'_>,
    message: Message,
    place: Place,
    errors: &mut Vec<Diagnostic>,
) {
    let Form::Message(ty) = place.form() else { return };
    let mut seen = Vec::<&TextField<'_>>::new();
    for entry in &block.entries {
        if errors.len() >= MOST_ERRORS {
            return;
        }
        let Some(field) = ty.field(entry.name) else {
            errors.push(unknown_field(message, place, entry.name, entry.name, entry.key));
            continue;
        };
        if field.shape == Shape::Single {
            match seen.iter().find(|earlier| earlier.name == entry.name) {
                Some(earlier) => errors.push(set_twice(entry.name, earlier.key, entry.key)),
                None => seen.push(entry),
            }
        }
        let Err(error) = parse(input, entry.key.to(entry.value), ty) else { continue };
        let (item, before) = (Place::of(field).item(), errors.len());
        for inner in &entry.blocks {
            if let Shape::Map(_) = field.shape {
                let values = inner.entries.iter().filter(|part| part.name == "value");
                for value in values.flat_map(|value| &value.blocks) {
                    find_faults(input, value, message, item, errors);
                }
            } else {
                find_faults(input, inner, message, item, errors);
            }
        }
        if errors.len() == before {
            errors.push(wrong_enum_name(input, entry, Place::of(field)).unwrap_or(error));
        }
    }
}

pub fn set_twice(name: &str, first: Span, second: Span) -> Diagnostic {
    malformed(format!("`{}` is set twice", words::clipped(name)))
        .at(second, "set again here")
        .at(first, "first set here")
}

fn wrong_enum_name(input: Text<'_>, entry: &TextField<'_>, place: Place) -> Option<Diagnostic> {
    let name = input.at(entry.value);
    let is_name = name.starts_with(|first: char| first.is_ascii_alphabetic());
    let Form::Scalar(Type::Enum(_)) = place.form() else { return None };
    fill::scalar(place, &Data::EnumName(name.into()), entry.value).err().filter(|_| is_name)
}

/// The error for a name that the message at `place` lacks. JSON has it `written` in another case.
pub fn unknown_field(
    message: Message,
    place: Place,
    name: &str,
    written: &str,
    span: Span,
) -> Diagnostic {
    let mut error = locate::unknown_key(place, None, name, span, &[]).error;
    if let (Form::Message(ty), Code::UnknownKey) = (place.form(), error.code) {
        error.message = format!("`{}` has no field `{}`", ty.name, words::clipped(written));
    }
    match name {
        _ if place != message.place() => error,
        _ if message.other().ty().field(name).is_some() => error.help(other_message(message)),
        "session_config" | "default_session_config" | "config" | "config_proto" => {
            error.help("import only what is between its braces")
        }
        "model_config_list" => {
            error.help("this is TF Serving's list of models, not a session's config")
        }
        _ => error,
    }
}
