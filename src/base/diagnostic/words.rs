//! Small pieces of English that messages share.

use std::fmt::Display;

/// `1 GPU`, `2 GPUs`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// `a, b or c`, for a `conjunction` of "or". A long list is cut short.
pub fn list(items: impl IntoIterator<Item = impl Display>, conjunction: &str) -> String {
    few(items, conjunction, 20)
}

/// As [`list`], cut short after `most`.
pub fn few(
    items: impl IntoIterator<Item = impl Display>,
    conjunction: &str,
    most: usize,
) -> String {
    let mut items = items.into_iter();
    let mut shown: Vec<String> = items.by_ref().take(most).map(|item| item.to_string()).collect();
    match items.count() {
        0 => {}
        more => shown.push(format!("{more} more")),
    }
    match shown.pop() {
        None => String::new(),
        Some(only) if shown.is_empty() => only,
        Some(last) => format!("{} {conjunction} {last}", shown.join(", ")),
    }
}

/// As [`list`], with each item in backticks.
pub fn names(items: impl IntoIterator<Item = impl Display>, conjunction: &str) -> String {
    list(items.into_iter().map(|item| format!("`{item}`")), conjunction)
}

/// The start of a user's text: enough to recognise it, and on one line.
pub fn clipped(text: &str) -> String {
    const MOST: usize = 80;
    let line = text.lines().next().unwrap_or_default();
    let start = &line[..line.char_indices().nth(MOST).map_or(line.len(), |(at, _)| at)];
    if start.len() < text.len() { format!("{start}…") } else { start.to_owned() }
}

/// Text that is safe on a terminal: control characters other than line feeds become escapes.
pub fn printable(text: &str) -> String {
    printable_but(text, &[])
}

/// As [`printable`], leaving some other characters as they are.
pub fn printable_but(text: &str, kept: &[char]) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() && character != '\n' && !kept.contains(&character) {
            safe.extend(character.escape_default());
        } else {
            safe.push(character);
        }
    }
    safe
}

/// `a → b → a`, with the middle of a long one left out.
pub fn chain(steps: impl IntoIterator<Item = impl Display>) -> String {
    let mut steps: Vec<String> = steps.into_iter().map(|step| format!("`{step}`")).collect();
    if steps.len() > 12 {
        steps.splice(8..steps.len() - 2, ["…".to_owned()]);
    }
    steps.join(" → ")
}
