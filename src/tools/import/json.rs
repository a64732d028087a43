//! Reads protobuf's JSON mapping.

use heck::{ToLowerCamelCase, ToSnakeCase};
use prost_reflect::DynamicMessage;
use serde_json::Value;

use super::text::{unknown_field, unreadable};
use super::{Attempt, Found, Text, malformed};
use crate::base::{Diagnostic, words};
use crate::tensorflow::message::{Form, Message, Place, decode};

pub fn read(input: Text<'_>, message: Message) -> Attempt {
    let value = serde_json::from_str(input.text).map_err(|error| vec![placed(input, &error)])?;
    if let Some((place, name)) = first_unknown(&value, message.place()) {
        let key = Value::from(name).to_string();
        let span =
            input.text.find(&key).map_or(input.content(), |at| input.span(at..at + key.len()));
        return Err(vec![unknown_field(message, place, &name.to_snake_case(), name, span)]);
    }
    let mut reader = serde_json::Deserializer::from_str(input.text);
    let parsed = DynamicMessage::deserialize(decode::descriptor(message.ty()), &mut reader)
        .map_err(|error| vec![placed(input, &error)])?;
    let tree =
        decode::from_message(message.ty(), &parsed).map_err(|cause| vec![unreadable(cause)])?;
    Ok(Found::new(message, tree))
}

/// The deserializer would refuse it too, but without saying in which message.
fn first_unknown(value: &Value, place: Place) -> Option<(Place, &str)> {
    let in_item = |item| first_unknown(item, place.item());
    match (place.form(), value) {
        (Form::List, Value::Array(items)) => items.iter().find_map(in_item),
        (Form::Map(_), Value::Object(entries)) => entries.values().find_map(in_item),
        (Form::Message(ty), Value::Object(members)) => members.iter().find_map(|(name, value)| {
            let by_json_name = || ty.fields.iter().find(|f| f.name.to_lower_camel_case() == *name);
            match ty.field(name).or_else(by_json_name) {
                Some(field) => first_unknown(value, Place::of(field)),
                None => Some((place, name.as_str())),
            }
        }),
        _ => None,
    }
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
