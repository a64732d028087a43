//! Protobuf's JSON mapping, with fields in number order and map entries in key order.

use base64::prelude::{BASE64_STANDARD, Engine};
use heck::ToLowerCamelCase;
use serde_json::Value;

use crate::tensorflow::message::{Content, Key, Node};
use crate::tensorflow::schema::{Field, Shape, Type};

pub fn encode(message: &Node) -> Value {
    let member = |(field, node): (&Field, &Node)| {
        let value = match field.shape {
            Shape::List => node.items().iter().map(|node| item(field.ty, node)).collect(),
            Shape::Map(_) => {
                node.entries().iter().map(|(key, node)| (name(key), item(field.ty, node))).collect()
            }
            Shape::Single | Shape::Oneof => item(field.ty, node),
        };
        (field.name.to_lower_camel_case(), value)
    };
    message.written_fields().map(member).collect()
}

fn name(key: &Key) -> String {
    match key {
        Key::Text(text) => text.to_string(),
        other => other.to_string(),
    }
}

fn item(ty: Type, node: &Node) -> Value {
    match &node.content {
        // Most JSON readers would round these to a double.
        _ if matches!(ty, Type::Int64 | Type::Uint64) => node.to_string().into(),
        Content::Bool(truth) => (*truth).into(),
        Content::Int(number) => (*number).into(),
        Content::Uint(number) => (*number).into(),
        Content::Float(number) => real(widened(*number)),
        Content::Double(number) => real(*number),
        Content::Text(text) => (**text).into(),
        Content::Bytes(bytes) => BASE64_STANDARD.encode(bytes).into(),
        Content::Enum(value) => value.name.into(),
        Content::Table(_) => encode(node),
        Content::List(_) | Content::Failed => {
            unreachable!("a checked message has no failed value and no list of lists")
        }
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
