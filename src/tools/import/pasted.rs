//! Reads bytes that are written as text: hex, base64, or a literal from source code.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;

use super::search::{self, Literal};
use super::tokens::{self, Dialect, Token, TokenKind};
use super::{Attempt, Text, literal, malformed, settle, source_code, wire};
use crate::base::{Code, Diagnostic, Span, words};
use crate::tensorflow::message::Message;

pub const FFMPEG_OPTION: &str = "sess_config=0x";

pub fn read(input: Text<'_>, message: Message) -> Attempt {
    if let Some(attempt) = bare(input, message) {
        return attempt;
    }
    let refuse = |cause| vec![source_code::refusal(input, cause)];
    let tokens = tokens::read(input, Dialect::Code).map_err(|error| refuse(Some(error)))?;
    if let Some(literal) = search::alone(input, &tokens) {
        return decode(input, literal, message);
    }
    let mut found = Vec::new();
    search::typed(input, &tokens, false, &mut found);
    if found.len() == 2 && input.text.contains("A serialized tensorflow.RunOptions") {
        // A file that `build` wrote has both messages.
        found.remove(message.other() as usize);
    } else if input.at(input.content()).contains('\n') {
        // Any program has an empty buffer somewhere.
        found.retain(|it| !literal::strings(input, it).is_ok_and(|bytes| bytes.is_empty()));
    }
    let literal = match found[..] {
        [] => return Err(refuse(None)),
        [only] => only,
        [first, second, ..] => {
            let error = Code::AmbiguousInput.error("the input holds more than one byte literal");
            let error = error.at(span(input, second), "another").at(span(input, first), "one");
            return Err(vec![error.help("give only the one that is the config")]);
        }
    };
    let mut found =
        decode(input, literal, message).map_err(|it| source_code::advised(input, it))?;
    let last = literal.iter().rfind(|token| !token.is('+'));
    if let Some(edit) = last.and_then(|last| search::edit(input, &tokens, last.span.end)) {
        let warning = Code::SuspectCode
            .warning("the code changes bytes, and only the literal is imported")
            .help("if that changes the config, make the same change in the profile");
        found.warnings.push(warning.at(edit.span, "changed here"));
    }
    if let Some(field) = search::field(input, &tokens, message) {
        let warning = Code::SuspectCode
            .warning("the code also builds a config by name, so these bytes may be something else")
            .at(span(input, literal), "only this is imported")
            .at(field.span, "a field");
        found.warnings.extend(source_code::advised(input, vec![warning]));
    }
    found.warnings.extend(padding(input, literal));
    Ok(found)
}

pub fn read_base64(input: Text<'_>, message: Message) -> Attempt {
    let span = input.content();
    let text = input.at(span);
    let bytes = base64(literal::unquoted(text).unwrap_or(text)).ok_or_else(|| {
        let help = "base64 is letters, digits, `+` and `/` in groups of four, with `=` at the end";
        vec![malformed("this is not base64").at(span, "cannot be decoded").help(help)]
    })?;
    wire::read(&bytes, message, |_| Some(span))
}

/// Input with no brackets or quotes. `None` if it is something else.
fn bare(input: Text<'_>, message: Message) -> Option<Attempt> {
    let mut span = input.content();
    if let Some(start) = input.text.find(FFMPEG_OPTION).map(|at| at + FFMPEG_OPTION.len()) {
        let length = input.text[start..].bytes().take_while(u8::is_ascii_alphanumeric).count();
        span = input.span(start..start + length);
    }
    let text = input.at(span);
    let digits = text.trim_start_matches("0x");
    if digits.len() % 2 == 1 && digits.chars().all(|c| c.is_ascii_hexdigit()) {
        let error = malformed("this has an odd number of hex digits").at(span, "not whole bytes");
        return Some(Err(vec![
            error.help("each byte takes two digits: is a leading `0` missing?"),
        ]));
    }
    let numbers = text.split_whitespace().map(|number| literal::byte(number.parse().ok()?));
    let decimal = numbers.collect::<Option<Vec<u8>>>().filter(|bytes| bytes.len() > 1);
    let is_escaped = text.contains('\\') && !text.contains(['"', '\'', '{', '\n']);
    let characters = literal::unescaped(text).filter(|_| is_escaped);
    let meanings = [("hex", hex(text)), ("decimal numbers", decimal), ("characters", characters)];
    meanings.iter().any(|(_, bytes)| bytes.is_some()).then(|| agreed(meanings, span, message))
}

fn agreed(meanings: [(&str, Option<Vec<u8>>); 3], span: Span, message: Message) -> Attempt {
    let attempts = meanings.into_iter().filter_map(|(name, bytes)| {
        Some((name.to_owned(), wire::read(&bytes?, message, |_| Some(span))))
    });
    settle(attempts, "write it as a list, such as `[0x10, 0x02]`")
}

fn decode(input: Text<'_>, literal: Literal<'_>, message: Message) -> Attempt {
    let whole = span(input, literal);
    source_code::refuse_directives(input, whole).map_err(|error| vec![error])?;
    if literal::is_strings(literal) {
        let bytes = literal::strings(input, literal).map_err(|error| vec![error])?;
        // A string that is all of the input may be what `.hex()` or `b64encode` printed.
        let text = str::from_utf8(&bytes).ok().filter(|_| whole == input.content());
        let (hex, base64) = (text.and_then(hex), text.and_then(base64));
        return agreed(
            [("hex", hex), ("characters", Some(bytes)), ("base64", base64)],
            whole,
            message,
        );
    }
    let items = literal::items(literal);
    let bytes = items.iter().enumerate().map(|(offset, item)| byte(input, item, offset));
    let bytes = bytes.collect::<Result<Vec<_>, _>>().map_err(|error| vec![error])?;
    wire::read(&bytes, message, |offset| {
        Some(items.get(offset).map_or(whole, |it| span(input, it)))
    })
}

fn byte(input: Text<'_>, item: &[Token], offset: usize) -> Result<u8, Diagnostic> {
    let at = span(input, item);
    let (what, help) = match literal::item(input, item).map(literal::byte) {
        Some(Some(byte)) => return Ok(byte),
        Some(None) => (
            "does not fit in a byte",
            "a number above 127 takes several bytes, seven bits to each: 300 is `0xac, 0x02`",
        ),
        None if item.len() != 1 && item.iter().all(|part| part.kind == TokenKind::Word) => {
            ("is not one number", "is a comma missing, or doubled?")
        }
        None => (
            "is not a whole number",
            "put a number in its place; the profile can then take it from a variable",
        ),
    };
    let written = if item.is_empty() { String::new() } else { words::clipped(input.at(at)) };
    Err(malformed(format!("`{written}`, at offset {offset}, {what}"))
        .at(at, "not a byte")
        .help(help))
}

/// C fills `uint8_t config[7] = {...}` up with zeros.
fn padding(input: Text<'_>, list: Literal<'_>) -> Option<Diagnostic> {
    let before = input.text[..list.first()?.span.start as usize].trim_end().strip_suffix('{')?;
    let (head, size) =
        before.trim_end_matches([' ', '=', '\r', '\n']).strip_suffix(']')?.rsplit_once('[')?;
    let written = literal::items(list).len();
    let message = format!("the array is declared with {size} bytes, and {written} are written");
    let help = "TensorFlow refuses zero padding, so this config may never have taken effect";
    let at = input.span(head.len()..head.len() + size.len() + 2);
    (size.parse::<usize>().ok()? != written)
        .then(|| Code::SuspectCode.warning(message).at(at, "its length").help(help))
}

fn span(input: Text<'_>, tokens: &[Token]) -> Span {
    tokens
        .first()
        .zip(tokens.last())
        .map_or(input.content(), |(first, last)| first.span.to(last.span))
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
pub fn base64(text: &str) -> Option<Vec<u8>> {
    let joined: String = text.split_whitespace().collect();
    STANDARD_PAD_INDIFFERENT.decode(joined.replace('-', "+").replace('_', "/")).ok()
}
