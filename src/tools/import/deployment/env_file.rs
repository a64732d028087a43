//! Reads `NAME=value` lines, as Docker, Compose, systemd and a shell's `source` take them.

use super::detect::lines;
use super::notes::{Notes, Passage};
use super::value::{Value, is_capitals};
use super::{bash, names, script};
use crate::base::{Code, Diagnostic, Span, limits, spelling};
use crate::compiler::emit::launch;

pub fn read(notes: &mut Notes<'_>, passage: Passage<'_>) {
    // Of the two files that `build` writes, `env` is for a shell and `dotenv` has no syntax at all.
    let is_ours = is_ours(passage.text);
    if is_ours && passage.text.contains(&format!("\nexport {}", launch::CONFIG)) {
        return script::read(notes, passage);
    }
    let mut offset = 0;
    while offset < passage.text.len() {
        let rest = &passage.text[offset..];
        let line = if is_ours { through_line(rest, 0) } else { first_entry(rest) };
        let place = passage.span(offset..offset + line.trim_end().len());
        offset += line.len();
        match pair(line) {
            Some((name, _)) if is_ours => {
                let (_, text) = line.trim_end_matches('\n').split_once('=').unwrap_or_default();
                if names::is_variable(name) && reads_two_ways(text) {
                    notes.report(taken_as_written(name, place));
                }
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
                // Such as `ARGS=--flag=1`, which a command expands.
                let words = text.trim_matches(['"', '\'']).replace('\n', " ");
                script::read_quoted(notes, &format!(": {words}"), place);
            }
            None if line.trim_start().starts_with('#') => {}
            None => notes.pass_over(line, place, "not `NAME=value`"),
        }
    }
}

fn reads_two_ways(text: &str) -> bool {
    is_quoted(text) || text.contains(" #") || text.trim() != text
}

fn taken_as_written(name: &str, place: Span) -> Diagnostic {
    Code::SuspectCode
        .warning(format!("the quotes, comment or spaces are imported as part of `{name}`"))
        .at(place, "Docker keeps them, and Compose and a shell do not")
        .help("this starts like tfsession's `dotenv`, which is for Docker")
}

/// The first line, with those that its value goes on to.
fn first_entry(text: &str) -> &str {
    let mut entry = through_line(text, 0);
    let Some((name, value)) = pair(entry) else { return entry };
    let quote = value.chars().next().filter(|&it| "\"'".contains(it) && !value[1..].contains(it));
    if let Some(end) = quote.and_then(|quote| text[entry.len()..].find(quote)) {
        return through_line(text, entry.len() + end);
    }
    // Another variable may well be a Windows path.
    let continues = names::is_variable(name);
    while continues && entry.ends_with("\\\n") && entry.len() < text.len() {
        entry = through_line(text, entry.len());
    }
    entry
}

/// The text up to the end of the line that has this offset.
fn through_line(text: &str, offset: usize) -> &str {
    text[offset..].find('\n').map_or(text, |end| &text[..=offset + end])
}

/// Whether the text is nothing but other programs' variables, and neither base64 nor a literal.
pub fn is_foreign(text: &str) -> bool {
    let is_variable = |line: &str| {
        line.split_once('=').is_some_and(|(name, value)| {
            is_capitals(name.trim_start_matches("export "))
                && !value.contains(['[', '{', '\\'])
                && !value.starts_with('=')
        })
    };
    lines(text).all(is_variable) && lines(text).any(|line| !line.ends_with('='))
}

/// Whether every line sets a variable, and none of TensorFlow's stands before a command.
pub fn is_one(text: &str) -> bool {
    let is_value = |text: &str| {
        let mut later = text.split_whitespace().skip(1).take_while(|word| !word.starts_with('#'));
        is_quoted(text) || !text.contains(['"', '\'']) && later.all(|word| word.starts_with("--"))
    };
    is_ours(text)
        || lines(text).all(|line| {
            let is_plain =
                |(_, text)| !names::is_mentioned(line) || is_value(text) && !line.contains(" =");
            !line.ends_with('\\') && pair(line).is_some_and(is_plain)
        })
}

/// Whether it starts as `build` writes one, with the two messages in bare base64.
fn is_ours(text: &str) -> bool {
    let is_base64 = |it: char| it.is_ascii_alphanumeric() || "+/=".contains(it);
    let mut lines = text.lines().map(|line| line.split_once('='));
    [launch::CONFIG, launch::RUN].into_iter().all(|expected| {
        lines
            .next()
            .flatten()
            .is_some_and(|(name, it)| name == expected && it.chars().all(is_base64))
    })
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
    let comment = [" #", "\t#"].iter().filter_map(|mark| text.find(mark)).min();
    bash::interpolated(&text[..comment.unwrap_or(text.len())].trim_end().replace("\\\n", ""))
}
