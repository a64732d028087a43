//! Which forms an input might be in.

use std::path::Path;

use super::InputForm;
use crate::tensorflow::message::locate;

pub fn by_extension(path: &Path) -> Option<InputForm> {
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
    let mut forms = if is_json(text) {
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

/// A colon after the first string tells a JSON object from a list such as `{"0x32", "0x2"}`.
fn is_json(text: &str) -> bool {
    let key = text.strip_prefix('{').and_then(|rest| rest.trim_start().strip_prefix(['"', '\'']));
    key.and_then(|key| key.split_once(['"', '\'']))
        .is_some_and(|(_, rest)| rest.trim_start().starts_with(':'))
}

/// The text format starts with a field, whereas source code starts with a declaration.
fn is_text_format(text: &str) -> bool {
    let mut lines = text.lines().map(str::trim);
    let Some(line) = lines.find(|line| !line.is_empty() && !line.starts_with('#')) else {
        return true;
    };
    let rest = line.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
    let name = &line[..line.len() - rest.len()];
    let is_field = locate::all_fields().iter().any(|known| known.field.name == name);
    is_field && name.contains('_')
        || name.starts_with(|first: char| first.is_ascii_alphabetic())
            && !name.chars().all(|c| c.is_ascii_hexdigit())
            && rest.trim_start().starts_with([':', '{'])
            && !["=", "::", "0x", "[]"].iter().any(|mark| line.contains(mark))
}
