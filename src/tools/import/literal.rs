//! Numbers, characters and strings, as programming languages spell bytes.

use super::tokens::{self, Token, TokenKind};
use super::{Text, malformed};
use crate::base::Diagnostic;

/// The types of a byte, and the calls that take only bytes.
const TYPES: &str = "byte Byte BYTE sbyte char uchar i8 u8 int8_t uint8 uint8_t toByte toUByte \
    bytes bytearray byteArrayOf setConfigProtoBytes";
/// The other words of a cast.
const CASTS: [&str; 6] = ["as", "signed", "static_cast", "std", "unchecked", "unsigned"];

/// As `uint8_t`, `[u8; 4]` and `[Byte]` do.
pub fn names_bytes(input: Text<'_>, token: &Token) -> bool {
    let word = token.inside.first().filter(|_| token.kind == TokenKind::Group('['));
    TYPES.split(' ').any(|name| name == input.at(word.unwrap_or(token).span))
}

/// Whether a list's first item says that it is a byte: `50u8` or `50.toByte`.
pub fn is_cast(input: Text<'_>, list: &[Token]) -> bool {
    let mut first = list.iter().take_while(|token| !token.is(','));
    first.any(|token| input.at(token.span).ends_with("u8") || names_bytes(input, token))
}

/// Go prints a list without commas.
pub fn items(list: &[Token]) -> Vec<&[Token]> {
    if list.iter().all(|token| token.kind == TokenKind::Word) {
        return list.chunks(1).collect();
    }
    let mut items: Vec<_> = list.split(|token| token.is(',')).collect();
    items.pop_if(|last| last.is_empty());
    items
}

/// No message is a single byte, so one number is a size or an index.
pub fn is_list(input: Text<'_>, list: &[Token]) -> bool {
    matches!(items(list)[..], [first, _, ..] if item(input, first).is_some())
}

pub fn are_joined(left: &Token, right: &Token) -> bool {
    right.kind == TokenKind::Quoted || right.is('+') && left.kind == TokenKind::Quoted
}

pub fn is_strings(tokens: &[Token]) -> bool {
    tokens.first().is_some_and(|first| first.kind == TokenKind::Quoted)
        && tokens.is_sorted_by(are_joined)
}

/// The number that a list's item comes to, if it is a constant.
pub fn item(input: Text<'_>, tokens: &[Token]) -> Option<i128> {
    let mut parts = Vec::new();
    without_casts(input, tokens, &mut parts);
    match parts[..] {
        [value] => constant(input, value),
        [sign, value] if sign.is('-') => constant(input, value).map(|number| -number),
        _ => None,
    }
}

/// Java's and Scala's bytes are signed.
pub fn byte(number: i128) -> Option<u8> {
    (-128..=255).contains(&number).then_some(number as u8)
}

fn without_casts<'a>(input: Text<'_>, tokens: &'a [Token], parts: &mut Vec<&'a Token>) {
    for (index, token) in tokens.iter().enumerate() {
        match token.kind {
            TokenKind::Group('(') => without_casts(input, &token.inside, parts),
            TokenKind::Mark('.' | ':' | '<' | '>') if index > 0 => {}
            TokenKind::Word
                if names_bytes(input, token) || CASTS.contains(&input.at(token.span)) => {}
            _ => parts.push(token),
        }
    }
}

fn constant(input: Text<'_>, token: &Token) -> Option<i128> {
    match token.kind {
        TokenKind::Word => number(input.at(token.span)),
        TokenKind::Quoted => match strings(input, std::slice::from_ref(token)).ok()?[..] {
            [character] => Some(character.into()),
            // Python's `list(map(hex, bytes))`
            ref text => number(str::from_utf8(text).ok().filter(|text| text.starts_with("0x"))?),
        },
        _ => None,
    }
}

fn number(word: &str) -> Option<i128> {
    let word = word
        .starts_with(|c: char| c.is_ascii_digit())
        .then(|| word.to_lowercase().replace('_', ""))?;
    let word =
        ["u8", "i8", "u", "l"].iter().find_map(|suffix| word.strip_suffix(suffix)).unwrap_or(&word);
    let (radix, digits) = match word.split_at_checked(2) {
        Some(("0x", digits)) => (16, digits),
        Some(("0b", digits)) => (2, digits),
        Some(("0o", digits)) => (8, digits),
        _ if word.starts_with('0') && !word.contains(['8', '9']) => (8, word),
        _ => (10, word),
    };
    i128::from_str_radix(digits, radix).ok()
}

/// The bytes of strings that follow one another, with or without `+` between them.
pub fn strings(input: Text<'_>, tokens: &[Token]) -> Result<Vec<u8>, Diagnostic> {
    let mut bytes = Vec::new();
    for token in tokens.iter().filter(|token| !token.is('+')) {
        let body = unquoted(input.at(token.span)).filter(|_| token.kind == TokenKind::Quoted);
        bytes.extend(body.and_then(unescaped).ok_or_else(|| {
            malformed("this string has an escape that is not a byte")
                .at(token.span, "cannot be read")
                .help("write bytes as `\\x32` or `\\062`")
        })?);
    }
    Ok(bytes)
}

pub fn unquoted(literal: &str) -> Option<&str> {
    let (prefix, rest) = literal.split_once(['"', '\''])?;
    rest.strip_suffix(['"', '\'']).filter(|_| prefix.is_empty() || tokens::is_string_prefix(prefix))
}

pub fn unescaped(mut text: &str) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    while let Some((plain, escape)) = text.split_once('\\') {
        bytes.extend(plain.as_bytes());
        let letter = escape.chars().next()?;
        let after = &escape[letter.len_utf8()..];
        let (byte, rest) = match letter {
            '\r' | '\n' => {
                text = after.trim_start();
                continue;
            }
            'x' => digits(after, 16, 2)?,
            '0'..='7' => digits(escape, 8, 3)?,
            // Above ASCII, the languages disagree on which bytes a character is.
            'u' => digits(after, 16, 4).filter(|(byte, _)| byte.is_ascii())?,
            '\\' | '"' | '\'' | '?' => (letter as u8, after),
            // In the order of their codes, from 7.
            _ => ("abtnvfr".find(letter)? as u8 + 7, after),
        };
        bytes.push(byte);
        text = rest;
    }
    bytes.extend(text.as_bytes());
    Some(bytes)
}

fn digits(text: &str, radix: u32, most: usize) -> Option<(u8, &str)> {
    let (digits, rest) =
        text.split_at(text.chars().take(most).take_while(|c| c.is_digit(radix)).count());
    Some((u8::from_str_radix(digits, radix).ok()?, rest))
}
