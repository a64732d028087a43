//! How names and strings are written in a source.

/// Whether a key or a profile's name can be written without quotes.
pub fn is_bare_key(name: &str) -> bool {
    !name.is_empty()
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
}

/// Whether a name can follow `vars.`, or be an environment variable's in any shell.
pub fn is_identifier(name: &str) -> bool {
    is_bare_key(name) && !name.contains('-') && !name.as_bytes()[0].is_ascii_digit()
}

/// A string as a one-line literal. JSON's escapes are all TOML's too.
pub fn quoted(text: &str) -> String {
    without_controls(serde_json::Value::from(text).to_string())
}

/// Escapes the control characters that JSON allows in strings, since some terminals obey them.
pub fn without_controls(json: String) -> String {
    let is_control = |character: char| ('\u{7f}'..='\u{9f}').contains(&character);
    if !json.contains(is_control) {
        return json;
    }
    let escaped = |c| if is_control(c) { format!("\\u{:04x}", c as u32) } else { c.to_string() };
    json.chars().map(escaped).collect()
}
