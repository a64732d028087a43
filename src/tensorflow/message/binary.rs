//! The wire format, byte for byte as `protoc --deterministic_output` writes it.
//!
//! prost's generated code drops the zero in `{"GPU": 0}` and `prost-reflect` orders maps at random,
//! so this walks the tree itself. `prost::encoding` is not a stable API: no other writer touches
//! it.

use prost::encoding::{WireType, encode_key, encode_varint};

use crate::tensorflow::message::{Content, Key, Node};
use crate::tensorflow::schema::Type;

pub fn encode(message: &Node) -> Vec<u8> {
    let mut bytes = Vec::new();
    fields(message, &mut bytes);
    bytes
}

fn fields(message: &Node, out: &mut Vec<u8>) {
    for (field, node) in message.written_fields() {
        match (&node.content, field.shape) {
            (Content::List(items), _)
                if matches!(field.ty, Type::String | Type::Bytes | Type::Message(_)) =>
            {
                items.iter().for_each(|item| tagged(field.number, item, out));
            }
            (Content::List(items), _) => {
                delimited(field.number, out, |out| items.iter().for_each(|item| bare(item, out)))
            }
            (Content::Table(entries), crate::tensorflow::schema::Shape::Map(_)) => {
                for (key, value) in entries {
                    delimited(field.number, out, |out| {
                        tagged(1, &map_key(key), out);
                        tagged(2, value, out);
                    });
                }
            }
            _ => tagged(field.number, node, out),
        }
    }
}

pub(super) fn map_key(key: &Key) -> Node {
    let content = match key {
        Key::Int(number) => Content::Int((*number).into()),
        Key::Text(text) => Content::Text(text.clone()),
        Key::Field(_) => unreachable!("a map's keys are numbers or strings"),
    };
    Node { content, origin: None }
}

fn tagged(number: u32, node: &Node, out: &mut Vec<u8>) {
    let wire_type = match node.content {
        Content::Float(_) => WireType::ThirtyTwoBit,
        Content::Double(_) => WireType::SixtyFourBit,
        Content::Text(_) | Content::Bytes(_) | Content::Table(_) => {
            return delimited(number, out, |out| bare(node, out));
        }
        _ => WireType::Varint,
    };
    encode_key(number, wire_type, out);
    bare(node, out);
}

/// A value without its tag or length.
fn bare(node: &Node, out: &mut Vec<u8>) {
    match &node.content {
        Content::Bool(truth) => encode_varint((*truth).into(), out),
        Content::Int(number) => encode_varint(number.cast_unsigned(), out),
        Content::Uint(number) => encode_varint(*number, out),
        Content::Enum(value) => encode_varint(i64::from(value.number).cast_unsigned(), out),
        Content::Float(number) => out.extend(number.to_le_bytes()),
        Content::Double(number) => out.extend(number.to_le_bytes()),
        Content::Text(text) => out.extend(text.as_bytes()),
        Content::Bytes(bytes) => out.extend(&**bytes),
        Content::Table(_) => fields(node, out),
        Content::List(_) | Content::Failed => {
            unreachable!("a checked message has no failed value and no list of lists")
        }
    }
}

fn delimited(number: u32, out: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>)) {
    encode_key(number, WireType::LengthDelimited, out);
    let start = out.len();
    write(out);
    let length = out.len() - start;
    encode_varint(length as u64, out);
    let length_bytes = out.len() - start - length;
    out[start..].rotate_right(length_bytes);
}
