//! Which forms an input might be in.

use std::path::Path;

use super::pasted::FFMPEG_OPTION;
use super::{InputForm, deployment, source_code};
use crate::tensorflow::message::{Message, locate};

/// `build` names a `RunOptions` file `NAME.run.EXTENSION`.
pub fn message_named(path: &Path) -> Message {
    let part = path.file_stem().and_then(|stem| Path::new(stem).extension());
    if part.is_some_and(|part| part == Message::Run.name()) {
        Message::Run
    } else {
        Message::Config
    }
}

pub fn by_name(path: &Path, bytes: &[u8]) -> Option<InputForm> {
    let is_ffmpeg = || String::from_utf8_lossy(bytes).contains(FFMPEG_OPTION);
    by_extension(path).or_else(|| deployment::detect::by_name(path).filter(|_| !is_ffmpeg()))
}

fn by_extension(path: &Path) -> Option<InputForm> {
    Some(match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
        "pb" | "binpb" | "bin" => InputForm::Binary,
        "pbtxt" | "txtpb" | "textproto" | "prototxt" => InputForm::Text,
        "json" => InputForm::Json,
        "b64" | "base64" => InputForm::Base64,
        "hex" | "ints" | "c" | "h" | "cc" | "cpp" | "hpp" | "go" | "rs" | "java" | "kt"
        | "scala" | "cs" | "py" => InputForm::Bytes,
        _ => return None,
    })
}

/// The likeliest first. `Binary` ends the list, since a serialized message can be all printable.
pub fn by_content(bytes: &[u8]) -> Vec<InputForm> {
    // UTF-16 is read as text, for the error that says how to save it.
    if bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff") {
        return vec![InputForm::Text];
    }
    if bytes.iter().any(|byte| *byte < b' ' && !b"\t\n\r".contains(byte)) {
        return vec![InputForm::Binary];
    }
    let text = String::from_utf8_lossy(bytes);
    let text = text.trim_start_matches('\u{feff}').trim();
    let in_base64 = |c: char| c.is_ascii_alphanumeric() || "+/-_=\r\n".contains(c);
    let mut forms = if let Some(form) = deployed(text) {
        vec![form]
    } else if is_json(text) {
        vec![InputForm::Json]
    } else if is_text_format(text) {
        vec![InputForm::Text]
    } else if !text.chars().all(in_base64) || text.contains("=0x") {
        vec![InputForm::Bytes]
    } else if text.starts_with("0x") || text.chars().all(|c| c.is_ascii_hexdigit() || c < ' ') {
        vec![InputForm::Bytes, InputForm::Base64]
    } else {
        vec![InputForm::Base64, InputForm::Bytes]
    };
    forms.push(InputForm::Binary);
    forms
}

/// A message or source code may name a flag too, in a comment or a string.
fn deployed(text: &str) -> Option<InputForm> {
    let form = deployment::detect::by_content(text)?;
    let is_other = match form {
        _ if text.contains(FFMPEG_OPTION) || starts_with_field(text) => true,
        InputForm::Shell => !text.starts_with("#!") && source_code::is_recognised(text),
        _ => false,
    };
    (!is_other).then_some(form)
}

/// A colon after the first string tells a JSON object from a list such as `{"0x32", "0x2"}`.
fn is_json(text: &str) -> bool {
    let key = text.strip_prefix('{').and_then(|rest| rest.trim_start().strip_prefix(['"', '\'']));
    key.and_then(|key| key.split_once(['"', '\'']))
        .is_some_and(|(_, rest)| rest.trim_start().starts_with(':'))
}

/// The text format starts with a field, whereas source code starts with a declaration.
fn is_text_format(text: &str) -> bool {
    let (name, rest) = first_name(text);
    name.is_empty() && rest.is_empty()
        || starts_with_field(text)
        || name.starts_with(|first: char| first.is_ascii_alphabetic())
            && !name.chars().all(|c| c.is_ascii_hexdigit())
            && rest.trim_start().starts_with([':', '{'])
            && !["=", "::", "0x", "[]"].iter().any(|mark| rest.contains(mark))
}

/// The name that the first line starts with, comments aside, and the rest of that line.
fn first_name(text: &str) -> (&str, &str) {
    let mut lines = text.lines().map(str::trim);
    let line = lines.find(|line| !line.is_empty() && !line.starts_with('#')).unwrap_or_default();
    let rest = line.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
    line.split_at(line.len() - rest.len())
}

pub fn starts_with_field(text: &str) -> bool {
    let (name, _) = first_name(text);
    name == "platform_configs"
        || name.contains('_') && locate::all_fields().iter().any(|known| known.field.name == name)
}
