//! Writes a message as a person would write its profile.

use std::fmt::Write;

use super::Found;
use super::process::{Formula, Process};
use crate::language::program::Consumer;
use crate::tensorflow::message::{Content, Form, Key, Message, Node, Place};
use crate::tensorflow::schema::field::gpu_options::PER_PROCESS_GPU_MEMORY_FRACTION;

/// `allowed` are rules to silence.
pub fn write(found: &Found, name: &str, allowed: &[&str]) -> String {
    let header = format!("profile.{name}");
    let mut text = format!("[{header}]\n");
    if found.consumer != Consumer::default() {
        let _ = writeln!(text, "consumer = \"{}\"", found.consumer.name());
    }
    if !allowed.is_empty() {
        let _ = writeln!(text, "allow = {allowed:?}");
    }
    let nothing = Process::default();
    let Process { environment, formulas, run, .. } = found.process.as_ref().unwrap_or(&nothing);
    let top = |node, place| Setting { key: "run".to_owned(), node, place, formulas };
    let (mut settings, run) = match found.message {
        Message::Config => (top(&found.tree, Place::CONFIG).children(), run.as_ref()),
        Message::Run => (Vec::new(), Some(&found.tree)),
    };
    settings.extend(run.filter(|run| !run.entries().is_empty()).map(|run| top(run, Place::RUN)));
    body(&header, settings, &mut text);
    if !environment.is_empty() {
        let _ = writeln!(text, "\n[{header}.environment]");
    }
    for variable in environment {
        let _ = writeln!(text, "{} = {}", variable.name, variable.expression);
    }
    text
}

/// Writes what follows a section's header: its lines, then the sections below it.
fn body(header: &str, settings: Vec<Setting<'_>>, out: &mut String) {
    let (lines, sections): (Vec<_>, Vec<_>) =
        settings.into_iter().map(Setting::shortened).partition(Setting::fits_a_line);
    for line in lines {
        let _ = writeln!(out, "{} = {}", line.key, line.literal());
    }
    for section in sections {
        let header = format!("{header}.{}", section.key);
        if let Form::List = section.place.form() {
            for item in section.items() {
                let _ = writeln!(out, "\n[[{header}]]");
                body(&header, item.children(), out);
            }
        } else {
            if section.children().into_iter().any(|child| child.shortened().fits_a_line()) {
                let _ = writeln!(out, "\n[{header}]");
            }
            body(&header, section.children(), out);
        }
    }
}

/// A value, and its dotted key within the table that holds it.
struct Setting<'a> {
    key: String,
    node: &'a Node,
    place: Place,
    formulas: &'a [Formula],
}

impl<'a> Setting<'a> {
    fn children(&self) -> Vec<Self> {
        let child = |(key, node): &'a (Key, Node)| {
            let place =
                if let Key::Field(field) = key { Place::of(field) } else { self.place.item() };
            Self { key: key.to_string(), node, place, ..*self }
        };
        self.node.entries().iter().map(child).collect()
    }

    fn items(&self) -> impl Iterator<Item = Self> {
        let (place, formulas) = (self.place.item(), self.formulas);
        self.node.items().iter().map(move |node| Self { key: String::new(), node, place, formulas })
    }

    /// A table with one key becomes part of a dotted key.
    fn shortened(self) -> Self {
        if self.node.entries().len() != 1 {
            return self;
        }
        let only = self.children().remove(0);
        Self { key: format!("{}.{}", self.key, only.key), ..only }.shortened()
    }

    /// A list of messages does too, if they are flat.
    fn fits_a_line(&self) -> bool {
        let is_flat = |item: &Node| {
            item.entries().len() <= 3 && item.entries().iter().all(|(_, node)| !holds_a_table(node))
        };
        self.node.entries().is_empty() && self.node.items().iter().all(is_flat)
    }

    fn literal(&self) -> String {
        let field = Key::Field(self.place.field);
        if let Some(formula) = self.formulas.iter().find(|it| it.keys.last() == Some(&field)) {
            return formula.expression.clone();
        }
        match &self.node.content {
            Content::List(_) => {
                format!(
                    "[{}]",
                    self.items().map(|item| item.literal()).collect::<Vec<_>>().join(", ")
                )
            }
            Content::Table(entries) if !entries.is_empty() => {
                let pair = |child: Self| format!("{} = {}", child.key, child.literal());
                format!(
                    "{{ {} }}",
                    self.children().into_iter().map(pair).collect::<Vec<_>>().join(", ")
                )
            }
            _ => self.with_unit().unwrap_or_else(|| self.node.to_string()),
        }
    }

    /// `8GiB`, `500ms` or `40%`, where that is exactly the value.
    fn with_unit(&self) -> Option<String> {
        let field = self.place.field;
        let whole = match self.node.content {
            Content::Double(share) if field == PER_PROCESS_GPU_MEMORY_FRACTION => {
                let percent = (share * 100.0).round();
                let is_exact = percent / 100.0 == share && (1.0..=100.0).contains(&percent);
                return is_exact.then(|| format!("{percent}%"));
            }
            Content::Int(number) => number,
            Content::Float(number) if number.fract() == 0.0 && number < 1e9 => number as i64,
            _ => return None,
        };
        let unit = field.unit.filter(|_| whole > 0)?;
        Some(unit.dimension.literal(i128::from(whole) * unit.scale))
    }
}

fn holds_a_table(node: &Node) -> bool {
    matches!(node.items().first().unwrap_or(node).content, Content::Table(_))
}
