//! Reads a message that was compiled elsewhere into the message tree.

use std::sync::LazyLock;

use prost_reflect::{DescriptorPool, DynamicMessage, MapKey, MessageDescriptor, Value};

use super::{Content, Key, Node, Place};
use crate::tensorflow::schema;
use crate::tensorflow::schema::{MessageType, Type};

/// Decoding the pool costs more than a whole small compile, so only readers of foreign messages do it.
pub fn descriptor(ty: &MessageType) -> MessageDescriptor {
    static POOL: LazyLock<DescriptorPool> = LazyLock::new(|| {
        DescriptorPool::decode(schema::DESCRIPTOR_SET).expect("the build script wrote it")
    });
    POOL.get_message_by_name(&format!("tensorflow.{}", ty.name))
        .expect("the tables come from the same files")
}

/// Why a message cannot be held whole.
#[derive(Debug)]
pub enum Unreadable {
    Malformed(prost::DecodeError),
    UnknownField { within: &'static MessageType, number: u32 },
    UnknownEnumValue { place: Place, number: i32 },
}

impl std::fmt::Display for Unreadable {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Malformed(error) => write!(f, "{error}"),
            Self::UnknownField { within, number } => {
                write!(f, "`{}` has no field number {number}", within.name)
            }
            Self::UnknownEnumValue { place, number } => {
                write!(f, "{place} has no value number {number}")
            }
        }
    }
}

pub fn from_bytes(ty: &'static MessageType, bytes: &[u8]) -> Result<Node, Unreadable> {
    from_message(ty, &DynamicMessage::decode(descriptor(ty), bytes).map_err(Unreadable::Malformed)?)
}

pub fn from_message(
    ty: &'static MessageType,
    message: &DynamicMessage,
) -> Result<Node, Unreadable> {
    if let Some(unknown) = message.unknown_fields().next() {
        return Err(Unreadable::UnknownField { within: ty, number: unknown.number() });
    }
    let entries = ty.fields.iter().filter_map(|field| {
        let value = message.get_field_by_number(field.number)?;
        // `prost-reflect` takes -0.0 for an absent field, and protobuf does not.
        let is_set = match *value {
            Value::F32(number) if number.is_sign_negative() => true,
            Value::F64(number) if number.is_sign_negative() => true,
            _ => message.has_field_by_number(field.number),
        };
        is_set.then(|| Ok((Key::Field(field), node(Place::of(field), &value)?)))
    });
    Ok(Node { content: table(entries)?, origin: None })
}

fn table(
    entries: impl Iterator<Item = Result<(Key, Node), Unreadable>>,
) -> Result<Content, Unreadable> {
    let mut entries = entries.collect::<Result<Vec<_>, _>>()?;
    entries.sort_by(|(a, _), (b, _)| a.cmp(b));
    Ok(Content::Table(entries))
}

fn node(place: Place, value: &Value) -> Result<Node, Unreadable> {
    let content = match (value, place.field.ty) {
        (Value::Message(message), Type::Message(ty)) => return from_message(ty, message),
        (&Value::EnumNumber(number), Type::Enum(ty)) => Content::Enum(
            ty.values
                .iter()
                .find(|value| value.number == number)
                .ok_or(Unreadable::UnknownEnumValue { place, number })?,
        ),
        (Value::Message(_) | Value::EnumNumber(_), _) => {
            unreachable!("the tables come from the same files")
        }
        (&Value::Bool(truth), _) => Content::Bool(truth),
        (&Value::I32(number), _) => Content::Int(number.into()),
        (&Value::I64(number), _) => Content::Int(number),
        (&Value::U32(number), _) => Content::Uint(number.into()),
        (&Value::U64(number), _) => Content::Uint(number),
        (&Value::F32(number), _) => Content::Float(number),
        (&Value::F64(number), _) => Content::Double(number),
        (Value::String(text), _) => Content::Text(text.as_str().into()),
        (Value::Bytes(bytes), _) => Content::Bytes((**bytes).into()),
        (Value::List(items), _) => Content::List(
            items.iter().map(|item| node(place.item(), item)).collect::<Result<_, _>>()?,
        ),
        (Value::Map(entries), _) => table(entries.iter().map(|(key, value)| {
            let key = match key {
                MapKey::I32(number) => Key::Int(*number),
                other => {
                    Key::Text(other.as_str().expect("a map's keys are numbers or strings").into())
                }
            };
            Ok((key, node(place.item(), value)?))
        }))?,
    };
    Ok(Node { content, origin: None })
}
