//! Reads `NAME=value` lines, as Docker, Compose, systemd and a shell's `source` take them.

use super::notes::{Notes, Passage};
use super::value::Value;
use super::{bash, names, script};
use crate::base::{limits, spelling};
use crate::compiler::emit::launch;

pub fn read(notes: &mut Notes<'_>, passage: Passage<'_>) {
    // Of the two files that `build` writes, `env` is for a shell and `dotenv` has no syntax at all.
    let is_ours = is_ours(passage.text);
    if is_ours && passage.text.contains(&format!("\nexport {}", launch::CONFIG)) {
        return script::read(notes, passage);
    }
    let mut offset = 0;
    for line in passage.text.split_inclusive('\n') {
        let place = passage.span(offset..offset + line.trim_end().len());
        offset += line.len();
        match pair(line) {
            Some((name, _)) if is_ours => {
                let (_, text) = line.trim_end_matches('\n').split_once('=').unwrap_or_default();
                notes.export(name, Value::text(text), place);
            }
            // Only a shell takes `export`, and it takes several variables.
            Some(_) if line.starts_with("export ") && names::is_mentioned(line) => {
                script::read_quoted(notes, line, place);
            }
            Some((name, text)) if names::is_variable(name) => {
                notes.export(name, value(text), place)
            }
            Some((name, text)) => {
                notes.export(name, value(text), place);
                script::read_quoted(notes, &format!(": {}", text.trim_matches(['"', '\''])), place);
            }
            None if line.trim_start().starts_with('#') => {}
            None => notes.pass_over(line, place, "not `NAME=value`"),
        }
    }
}

/// Whether every line sets a variable, and none of TensorFlow's stands before a command.
pub fn is_one(text: &str) -> bool {
    let is_value = |text: &str| {
        let mut later = text.split_whitespace().skip(1).take_while(|word| !word.starts_with('#'));
        is_quoted(text) || !text.contains(['"', '\'']) && later.all(|word| word.starts_with("--"))
    };
    let mut lines = text.lines().map(str::trim).filter(|it| !it.is_empty() && !it.starts_with('#'));
    is_ours(text)
        || lines.all(|line| {
            let is_plain =
                |(_, text)| !names::is_mentioned(line) || is_value(text) && !line.contains(" =");
            !line.ends_with('\\') && pair(line).is_some_and(is_plain)
        })
}

fn is_ours(text: &str) -> bool {
    text.strip_prefix(launch::CONFIG).is_some_and(|rest| rest.starts_with('='))
}

fn pair(line: &str) -> Option<(&str, &str)> {
    let (name, text) = line.trim().trim_start_matches("export ").split_once('=')?;
    spelling::is_identifier(name.trim()).then(|| (name.trim(), text.trim()))
}

fn is_quoted(text: &str) -> bool {
    ['"', '\''].into_iter().any(|quote| text.starts_with(quote) && text.ends_with(quote))
}

/// With no quotes, a value is all of the line, up to a comment.
fn value(text: &str) -> Value {
    if text.starts_with(['"', '\'']) && text.len() < limits::SCRIPT_BYTES {
        let line = format!("_v={text}");
        let tree = bash::parse(&line, b"");
        let assignment = tree.root_node().child(0).filter(|it| it.kind() == "variable_assignment");
        if let Some(word) = assignment.and_then(|it| it.child_by_field_name("value")) {
            return bash::value(&line, word);
        }
    }
    bash::interpolated(text.split(" #").next().unwrap_or_default().trim_end())
}
