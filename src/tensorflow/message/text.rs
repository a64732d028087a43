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
    if let Content::Table(_) = node.content {
        return block(name, depth, out, |out| fields(node, depth + 1, out));
    }
    start_line(depth, name, out);
    out.push_str(": ");
    match &node.content {
        Content::Text(text) => quote(text.as_bytes(), out),
        Content::Bytes(bytes) => quote(bytes, out),
        _ => _ = write!(out, "{node}"),
    }
    out.push('\n');
}

fn block(name: &str, depth: usize, out: &mut String, body: impl FnOnce(&mut String)) {
    start_line(depth, name, out);
    out.push_str(" {\n");
    body(out);
    start_line(depth, "}\n", out);
}

fn start_line(depth: usize, text: &str, out: &mut String) {
    out.extend(std::iter::repeat_n("  ", depth));
    out.push_str(text);
}

/// In ASCII alone, with three octal digits for every other byte, which no parser can misread.
fn quote(bytes: &[u8], out: &mut String) {
    out.push('"');
    for &byte in bytes {
        match byte {
            b'\n' | b'\r' | b'\t' | b'"' | b'\'' | b'\\' => {
                _ = write!(out, "{}", byte.escape_ascii())
            }
            b' '..=b'~' => out.push(byte.into()),
            _ => _ = write!(out, "\\{byte:03o}"),
        }
    }
    out.push('"');
}
