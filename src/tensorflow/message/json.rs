//! Protobuf's JSON mapping, with fields in number order and map entries in key order.

use base64::prelude::{BASE64_STANDARD, Engine};
use heck::ToLowerCamelCase;
use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::tensorflow::message::{Content, Key, Node};
use crate::tensorflow::schema::{Field, Type};

pub fn encode(message: &Node) -> String {
    serde_json::to_string_pretty(&Json(message, None)).expect("every key is a string") + "\n"
}

/// A node, and the field that it fills or is an item of.
struct Json<'a>(&'a Node, Option<&'static Field>);

impl Serialize for Json<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let Self(node, field) = *self;
        let is_wide = field.is_some_and(|field| matches!(field.ty, Type::Int64 | Type::Uint64));
        match &node.content {
            Content::List(items) => out.collect_seq(items.iter().map(|item| Self(item, field))),
            Content::Table(entries) if !matches!(entries[..], [(Key::Field(_), _), ..]) => {
                out.collect_map(entries.iter().map(|(key, value)| (name(key), Self(value, field))))
            }
            Content::Table(_) => out.collect_map(node.written_fields().map(|(field, value)| {
                (field.name.to_lower_camel_case(), Self(value, Some(field)))
            })),
            // Most JSON readers would round these to a double.
            Content::Int(_) | Content::Uint(_) if is_wide => out.collect_str(node),
            Content::Bool(truth) => out.serialize_bool(*truth),
            Content::Int(number) => out.serialize_i64(*number),
            Content::Uint(number) => out.serialize_u64(*number),
            Content::Float(number) => real(widened(*number)).serialize(out),
            Content::Double(number) => real(*number).serialize(out),
            Content::Text(text) => out.serialize_str(text),
            Content::Bytes(bytes) => out.serialize_str(&BASE64_STANDARD.encode(bytes)),
            Content::Enum(value) => out.serialize_str(value.name),
            Content::Failed => unreachable!("a checked message has no failed value"),
        }
    }
}

fn name(key: &Key) -> String {
    match key {
        Key::Text(text) => text.to_string(),
        other => other.to_string(),
    }
}

fn real(number: f64) -> Value {
    match number {
        f64::INFINITY => "Infinity".into(),
        f64::NEG_INFINITY => "-Infinity".into(),
        _ if number.is_nan() => "NaN".into(),
        _ => number.into(),
    }
}

/// `0.1` rather than `0.10000000149011612`, wherever a reader that narrows a double gets it back.
fn widened(number: f32) -> f64 {
    let short = number.to_string().parse::<f64>().ok();
    short
        .filter(|&short| short as f32 == number && short.abs() <= f32::MAX.into())
        .unwrap_or(number.into())
}
