//! Protobuf's text format, laid out as `protoc --decode` prints it.

use std::fmt::Write;

use super::binary::map_key;
use crate::tensorflow::message::{Content, Node};
use crate::tensorflow::schema::Shape;

pub fn encode(message: &Node) -> String {
    let mut text = String::new();
    fields(message, 0, &mut text);
    text
}

fn fields(message: &Node, depth: usize, out: &mut String) {
    for (field, node) in message.written_fields() {
        match field.shape {
            Shape::List => node.items().iter().for_each(|item| line(field.name, item, depth, out)),
            Shape::Map(_) => {
                for (key, value) in node.entries() {
                    block(field.name, depth, out, |out| {
                        line("key", &map_key(key), depth + 1, out);
                        line("value", value, depth + 1, out);
                    });
                }
            }
            Shape::Single | Shape::Oneof => line(field.name, node, depth, out),
        }
    }
}

pub fn line(name: &str, node: &Node, depth: usize, out: &mut String) {
    let value = match &node.content {
        Content::Table(_) => return block(name, depth, out, |out| fields(node, depth + 1, out)),
        Content::Text(text) => quoted(text.as_bytes()),
        Content::Bytes(bytes) => quoted(bytes),
        _ => node.to_string(),
    };
    let _ = writeln!(out, "{:indent$}{name}: {value}", "", indent = depth * 2);
}

fn block(name: &str, depth: usize, out: &mut String, body: impl FnOnce(&mut String)) {
    let indent = depth * 2;
    let _ = writeln!(out, "{:indent$}{name} {{", "");
    body(out);
    let _ = writeln!(out, "{:indent$}}}", "");
}

/// In ASCII alone, with three octal digits for every other byte, which no parser can misread.
fn quoted(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len() + 2);
    text.push('"');
    for &byte in bytes {
        match byte {
            b'\n' | b'\r' | b'\t' | b' '..=b'~' => text.extend(byte.escape_ascii().map(char::from)),
            _ => _ = write!(text, "\\{byte:03o}"),
        }
    }
    text + "\""
}
