//! Reads bytes that are written as text: hex, base64, or a literal with any source code around it.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;

use super::search::{self, Literal, Shape};
use super::tokens::{self, Dialect, Token, TokenKind};
use super::{Attempt, Text, literal, malformed, settle, wire};
use crate::base::{Code, Diagnostic, Span, words};
use crate::tensorflow::message::Message;

/// One way to take the text as bytes.
struct Reading {
    name: &'static str,
    bytes: Vec<u8>,
    span: Span,
    /// Where each byte is written, in a list.
    items: Vec<Span>,
}

pub fn read(input: Text<'_>, message: Message) -> Attempt {
    let mut warnings = Vec::new();
    let readings = readings(input, message, &mut warnings).map_err(|error| vec![error])?;
    let attempts =
        readings.iter().map(|reading| (reading.name.to_owned(), reading.decode(message)));
    let mut found = settle(attempts, "write it as a list, such as `[0x10, 0x02]`")?;
    found.warnings = warnings;
    Ok(found)
}

pub fn read_base64(input: Text<'_>, message: Message) -> Attempt {
    let span = input.content();
    let text = input.at(span);
    let bytes = base64(literal::unquoted(text).unwrap_or(text)).ok_or_else(|| {
        let help = "base64 is letters, digits, `+` and `/` in groups of four, with `=` at the end";
        vec![malformed("this is not base64").at(span, "cannot be decoded").help(help)]
    })?;
    Reading::new("base64", bytes, span).decode(message)
}

/// The likeliest first.
fn readings(
    input: Text<'_>,
    message: Message,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Vec<Reading>, Diagnostic> {
    if let Some(bare) = bare(input) {
        return bare;
    }
    let tokens = tokens::read(input, Dialect::Code)?;
    let Literal { shape, span, declared_length, .. } =
        search::find(input, &tokens, message, warnings)?;
    match shape {
        Shape::List(items) => {
            let reading = list(input, &items, span)?;
            if let Some((declared, at)) = declared_length.filter(|(n, _)| *n != items.len() as i128)
            {
                let message = format!(
                    "the array is declared with {declared} bytes, and {} are written",
                    items.len()
                );
                let help = "TensorFlow refuses zero padding, \
                    so this config may never have taken effect";
                let warning = Code::SuspectCode.warning(message);
                warnings.push(warning.at(at, "its length").help(help));
            }
            Ok(vec![reading])
        }
        Shape::Strings(parts) => {
            let bytes = literal::strings(input, parts)?;
            let text = String::from_utf8_lossy(&bytes).into_owned();
            // Such as the argument of `bytes.fromhex` or `Base64.decode`.
            let meanings =
                [("hex", hex(&text)), ("characters", Some(bytes)), ("base64", base64(&text))];
            Ok(possible(meanings, span))
        }
    }
}

/// Input with no brackets or quotes. `None` if it is something else.
fn bare(input: Text<'_>) -> Option<Result<Vec<Reading>, Diagnostic>> {
    const FFMPEG_OPTION: &str = "sess_config=";
    let mut span = input.content();
    if let Some(at) = input.text.find(&format!("{FFMPEG_OPTION}0x")) {
        let start = at + FFMPEG_OPTION.len();
        let length = input.text[start..].bytes().take_while(u8::is_ascii_alphanumeric).count();
        span = input.span(start..start + length);
    }
    let text = input.at(span);
    if text.contains('\\') && !text.contains(['"', '\'', '{']) {
        return Some(Ok(vec![Reading::new("characters", literal::unescaped(text)?, span)]));
    }
    let numbers = text.split_whitespace().map(|number| literal::byte(number.parse().ok()?));
    let decimal = numbers.collect::<Option<Vec<u8>>>().filter(|bytes| bytes.len() > 1);
    let readings = possible([("hex", hex(text)), ("decimal numbers", decimal)], span);
    if readings.is_empty() && text.trim_start_matches("0x").chars().all(|c| c.is_ascii_hexdigit()) {
        let error = malformed("this has an odd number of hex digits").at(span, "not whole bytes");
        return Some(Err(error.help("each byte takes two digits: is a leading `0` missing?")));
    }
    (!readings.is_empty()).then_some(Ok(readings))
}

fn possible<const N: usize>(
    meanings: [(&'static str, Option<Vec<u8>>); N],
    span: Span,
) -> Vec<Reading> {
    meanings
        .into_iter()
        .filter_map(|(name, bytes)| Some(Reading::new(name, bytes?, span)))
        .collect()
}

/// `32022001`, `0x32022001`, `32 02 20 01`, `32:02:20:01`, `32-02-20-01` or `0x32 0x2 0x20 0x1`.
fn hex(text: &str) -> Option<Vec<u8>> {
    if text.starts_with('-') || text.contains(" -") {
        return None;
    }
    let groups = text.split(|c: char| c.is_whitespace() || c == ':' || c == '-').map(|group| {
        match group.strip_prefix("0x").or(group.strip_prefix("0X")) {
            Some(digit) if digit.len() == 1 => hex::decode(format!("0{digit}")).ok(),
            digits => hex::decode(digits.unwrap_or(group)).ok(),
        }
    });
    Some(groups.collect::<Option<Vec<_>>>()?.concat())
}

/// In either alphabet, wrapped or not, padded or not.
fn base64(text: &str) -> Option<Vec<u8>> {
    let joined: String = text.split_whitespace().collect();
    STANDARD_PAD_INDIFFERENT.decode(joined.replace('-', "+").replace('_', "/")).ok()
}

fn list(input: Text<'_>, items: &[&[Token]], span: Span) -> Result<Reading, Diagnostic> {
    let mut reading = Reading::new("a list", Vec::new(), span);
    for (offset, item) in items.iter().enumerate() {
        let [first, ..] = item else {
            return Err(malformed(format!("the list has nothing at offset {offset}"))
                .at(span, "two commas in a row"));
        };
        let at = first.span.to(item[item.len() - 1].span);
        let refuse = |what: &str| {
            let written = words::clipped(input.at(at));
            malformed(format!("`{written}`, at offset {offset}, {what}")).at(at, "not a byte")
        };
        reading.bytes.push(match literal::item(input, item).map(literal::byte) {
            Some(Some(byte)) => byte,
            Some(None) => {
                let help = "a number above 127 takes several bytes, seven bits to each: \
                    300 is `0xac, 0x02`";
                return Err(refuse("does not fit in a byte").help(help));
            }
            None if item.len() > 1 && item.iter().all(|part| part.kind == TokenKind::Word) => {
                return Err(refuse("is not one number").help("is a comma missing?"));
            }
            None => {
                let help =
                    "put a number in its place; the profile can then take it from a variable";
                return Err(refuse("is not a whole number").help(help));
            }
        });
        reading.items.push(at);
    }
    Ok(reading)
}

impl Reading {
    fn new(name: &'static str, bytes: Vec<u8>, span: Span) -> Self {
        Self { name, bytes, span, items: Vec::new() }
    }

    fn decode(&self, message: Message) -> Attempt {
        wire::read(&self.bytes, message, |offset| {
            Some(*self.items.get(offset).unwrap_or(&self.span))
        })
    }
}
