//! Shows what differs between two texts or two messages, in the colours of a patch.

use std::fmt::Write;
use std::time::Duration;

use anstyle::{AnsiColor, Style};

use crate::base::words;
use crate::tensorflow::message::difference::Difference;

const REMOVED: Style = AnsiColor::Red.on_default();
const ADDED: Style = AnsiColor::Green.on_default();

/// A unified diff.
pub fn of_text(name: &str, before: &str, after: &str) -> String {
    // Past this time the diff is still right, only not the shortest.
    let diff =
        similar::TextDiff::configure().timeout(Duration::from_secs(1)).diff_lines(before, after);
    coloured(diff.unified_diff().header(name, name).to_string().lines())
}

pub fn of_fields([left, right]: [&str; 2], differences: &[Difference]) -> String {
    let mut lines = vec![format!("--- {left}"), format!("+++ {right}")];
    for Difference { key, left, right } in differences {
        lines.extend(left.iter().map(|value| format!("- {key} = {value}")));
        lines.extend(right.iter().map(|value| format!("+ {key} = {value}")));
    }
    coloured(lines.iter().map(String::as_str))
}

fn coloured<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    let mut text = String::new();
    for line in lines {
        let style = match line.chars().next() {
            Some('-') => REMOVED,
            Some('+') => ADDED,
            _ => Style::new(),
        };
        let line = words::printable_but(line, &['\t']);
        let _ = writeln!(text, "{style}{line}{style:#}");
    }
    text
}
