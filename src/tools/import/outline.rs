//! Protobuf text as names and nested blocks, read without a schema.
//!
//! `prost-reflect` reads the values. This gives its errors a place, bounds its recursion, and finds
//! the way through TF Serving's messages, whose schema grows with every release.

use super::text::set_twice;
use super::tokens::{self, Dialect, Token, TokenKind};
use super::{CURLY_QUOTES, STRAIGHTEN, Text, malformed};
use crate::base::{Diagnostic, Span, words};

pub struct Block<'a> {
    /// Without its braces.
    pub body: Span,
    pub entries: Vec<TextField<'a>>,
}

pub struct TextField<'a> {
    /// A field's name, or the type URL of an `Any`.
    pub name: &'a str,
    pub key: Span,
    pub value: Span,
    /// The messages in the value: several where it is a list.
    pub blocks: Vec<Block<'a>>,
}

pub fn read(input: Text<'_>) -> Result<Block<'_>, Diagnostic> {
    block(input, input.content(), &tokens::read(input, Dialect::TextFormat)?)
}

fn block<'a>(input: Text<'a>, body: Span, mut tokens: &[Token]) -> Result<Block<'a>, Diagnostic> {
    let mut entries = Vec::new();
    while let [key, rest @ ..] = tokens {
        let name = match key.kind {
            TokenKind::Word => input.at(key.span),
            TokenKind::Group('[') => input.at(key.body()).trim(),
            _ => return Err(unexpected(input, key, "a field's name")),
        };
        let rest = match rest {
            [colon, rest @ ..] if colon.is(':') => rest,
            [next, ..] if !matches!(next.kind, TokenKind::Group(_)) => {
                return Err(unexpected(input, next, "`:` or `{`"));
            }
            _ => rest,
        };
        let length = match rest.first() {
            Some(first) if first.kind == TokenKind::Quoted => {
                rest.iter().take_while(|token| token.kind == TokenKind::Quoted).count()
            }
            Some(first) if matches!(first.kind, TokenKind::Mark(_)) => {
                return Err(unexpected(input, first, "a value"));
            }
            Some(first) if input.at(first.span) == "-" => rest.len().min(2),
            Some(_) => 1,
            None => {
                let message = format!("`{}` has no value", words::clipped(name));
                return Err(malformed(message).at(key.span, "nothing follows"));
            }
        };
        let (value, rest) = rest.split_at(length);
        let items = if value[0].kind == TokenKind::Group('[') { &value[0].inside } else { value };
        let messages = items.iter().filter(|item| matches!(item.kind, TokenKind::Group('{' | '<')));
        entries.push(TextField {
            name,
            key: key.span,
            value: value[0].span.to(value[length - 1].span),
            blocks: messages
                .map(|message| block(input, message.body(), &message.inside))
                .collect::<Result<_, _>>()?,
        });
        tokens = match rest {
            [separator, rest @ ..] if separator.is(',') || separator.is(';') => rest,
            _ => rest,
        };
    }
    Ok(Block { body, entries })
}

fn unexpected(input: Text<'_>, found: &Token, expected: &str) -> Diagnostic {
    let error = malformed(format!(
        "protobuf's text format has {expected} here, not `{}`",
        words::clipped(input.at(found.span))
    ))
    .at(found.span, format!("expected {expected}"));
    match found.kind {
        TokenKind::Mark(mark) if CURLY_QUOTES.contains(&mark) => error.help(STRAIGHTEN),
        TokenKind::Mark('=') => error.help("write `name: value`, and `name { ... }` for a message"),
        TokenKind::Mark('/') => error.help("its comments start with `#`"),
        TokenKind::Mark('(') => error.help("for Python code, import what `print(config)` prints"),
        TokenKind::Group('{') => error.help("the outermost message has no braces around it"),
        _ => error,
    }
}

/// The field of this name, which may be given only once.
pub fn entry<'a>(
    block: &'a Block<'a>,
    name: &str,
) -> Result<Option<&'a TextField<'a>>, Diagnostic> {
    let mut named = block.entries.iter().filter(|entry| entry.name == name);
    match (named.next(), named.next()) {
        (Some(first), Some(second)) => Err(set_twice(name, first.key, second.key)),
        (only, _) => Ok(only),
    }
}

/// As [`entry`], for a field that holds one message.
pub fn child<'a>(block: &'a Block<'a>, name: &str) -> Result<Option<&'a Block<'a>>, Diagnostic> {
    entry(block, name)?.map(only_block).transpose()
}

pub fn only_block<'a>(entry: &'a TextField<'a>) -> Result<&'a Block<'a>, Diagnostic> {
    match &entry.blocks[..] {
        [only] => Ok(only),
        _ => Err(malformed(format!("`{}` takes one message", words::clipped(entry.name)))
            .at(entry.value, "expected `{ ... }`")),
    }
}
