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

/// A string as a one-line literal. JSON's escapes are all TOML's too, and TOML forbids one more character.
pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string().replace('\x7f', "\\u007f")
}
