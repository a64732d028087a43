//! Finds the settings that no environment variable carries.

use super::CARRIED;
use crate::check::rules::not_carried;
use crate::diagnostic::{Diagnostic, words};
use crate::evaluate::Evaluated;
use crate::message::{Key, Node};
use crate::schema::{Shape, Type};
use crate::source::Span;

const MOST_LABELS: usize = 8;

pub fn warning(profile: &Evaluated) -> Option<Diagnostic> {
    let mut settings = Vec::new();
    collect(&profile.config, "", &mut settings);
    collect(&profile.run, "run.", &mut settings);

    // What `devices` and `gpu_memory` wrote is known by its place, and goes by their names.
    let carried = CARRIED.iter().filter_map(|(_, path)| profile.config.find(path)?.origin);
    let carried: Vec<Span> = carried
        .chain(profile.devices.as_ref().map(|it| it.origin))
        .map(|it| it.setting())
        .collect();
    let memory = profile.memory.as_ref().map(|memory| memory.origin.setting());
    settings.retain(|(span, _)| !carried.contains(span) && Some(*span) != memory);
    let has_gpus = profile.devices.as_ref().is_some_and(|it| !it.selection.members.is_empty());
    settings.extend(memory.filter(|_| has_gpus).map(|span| (span, "gpu_memory".to_owned())));
    settings.sort();

    let names = words::names(settings.iter().map(|(_, name)| name), "and");
    let verb = match settings.len() {
        0 => return None,
        1 => "holds",
        _ => "hold",
    };
    let message = format!("{names} {verb} only if the program loads the config");
    let warning = Diagnostic::warning(not_carried::RULE.name, message).help(
        "TensorFlow does not read `TFSESSION_CONFIG` or `TFSESSION_RUN` itself; if the program \
         does, add `allow = [\"not-carried\"]`",
    );
    let labelled = settings.iter().take(MOST_LABELS);
    Some(labelled.fold(warning, |warning, (span, _)| warning.at(*span, "no variable for this")))
}

/// Each setting that reaches the bytes, with its path. A list is one setting.
fn collect(message: &Node, prefix: &str, settings: &mut Vec<(Span, String)>) {
    let setting = |node: &Node, path| Some((node.origin?.setting(), path));
    for (field, node) in message.written_fields() {
        let path = format!("{prefix}{}", field.name);
        match (field.shape, field.ty) {
            (Shape::Map(_), _) => {
                let entry = |(key, node): &(Key, Node)| setting(node, format!("{path}.{key}"));
                settings.extend(node.entries().iter().filter_map(entry));
            }
            (Shape::Single | Shape::Oneof, Type::Message(_)) => {
                collect(node, &format!("{path}."), settings);
            }
            _ => settings.extend(setting(node, path)),
        }
    }
}
