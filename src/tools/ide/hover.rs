//! What the word under the pointer means, and what it comes to on the profile's machine.

use std::fmt::Write;
use std::ops::Range;

use super::cursor::{self, Cursor, Spot};
use super::{hints, vocabulary};
use crate::base::Span;
use crate::compiler::driver::Project;
use crate::compiler::evaluate::trace::{Input, Resolution, Subject};
use crate::machine::Fact;
use crate::machine::world::World;
use crate::tools::explain::{Explainer, Explanation};

/// The word's place, and Markdown about it.
pub fn at(
    project: &mut Project,
    root: usize,
    offset: usize,
    world: &dyn World,
) -> Option<(Range<usize>, String)> {
    let file = *project.roots[root].file.as_ref().ok()?;
    let program = project.program(file);
    let text = project.sources[file].text.clone();
    let word_end = |also: char| {
        offset
            + text[offset..]
                .find(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != also)
                .unwrap_or(text.len() - offset)
    };
    let mut cursor = cursor::at(&text, file, word_end('_'))?;
    if matches!(cursor.spot, Spot::Text | Spot::Key { .. }) {
        cursor = cursor::at(&text, file, word_end('-'))?;
    }
    let name = text.get(cursor.typed.clone()).filter(|name| !name.is_empty())?;

    let (mut parts, mut documentation) = (Vec::new(), None);
    let known = vocabulary::at(&cursor, &program).into_iter().find(|word| word.text == name);
    if let Some(word) = known.filter(|word| !word.documentation().is_empty()) {
        let detail =
            if word.detail.is_empty() { String::new() } else { format!(": {}", word.detail) };
        // A field's documentation has a heading of its own.
        let heading =
            if word.field.is_some() { String::new() } else { format!("`{name}`{detail}\n\n") };
        documentation = Some(heading + word.documentation().trim_end());
    }
    let span = Span::new(file, cursor.typed.clone());
    let owner = cursor
        .path
        .get(1)
        .filter(|_| cursor.path[0] == "profile")
        .and_then(|name| program.profile_named(name));
    let compilation =
        hints::trace(project, root, owner.into_iter().collect(), owner.is_none(), world);
    for compiled in &compilation.results {
        let explainer = Explainer::new(project, compiled, world);
        let place = format!("in `{}` on {}", project.name_of(compiled), compiled.machine.title());
        if let Some(fact) = fact_at(&cursor, name) {
            parts.extend(
                compiled.machine.fact(fact).map(|value| {
                    format!("`{}` on {}", value.to_data(span), compiled.machine.title())
                }),
            );
        } else if cursor.spot == (Spot::Member { of: "rank" }) {
            parts.extend(compiled.inputs.iter().find_map(|input| match input {
                Input::Rank(fact, share) if fact.member() == name => {
                    Some(format!("`{}` {place}: {}", share.part, share.reason))
                }
                _ => None,
            }));
        } else if let Some(resolution) = compiled.trace.iter().find(|resolution| {
            resolution.value.is_some() && concerns(resolution, &cursor, name, span)
        }) {
            parts.push(origin(&explainer.one(resolution), &place));
        }
    }
    parts.dedup();
    // After the value, since an editor cuts a long hover short.
    parts.extend(documentation);
    (!parts.is_empty()).then(|| (cursor.typed, parts.join("\n\n---\n\n")))
}

fn fact_at(cursor: &Cursor<'_>, name: &str) -> Option<Fact> {
    let Spot::Member { of } = cursor.spot else { return None };
    Fact::all().find(|fact| fact.name_in(of) == Some(name))
}

fn concerns(resolution: &Resolution, cursor: &Cursor<'_>, name: &str, span: Span) -> bool {
    match (&resolution.subject, &cursor.spot) {
        (Subject::Variable { name: variable, .. }, Spot::Member { of: "vars" }) => {
            &**variable == name
        }
        (Subject::Setting(key), Spot::Value { .. }) => name == "devices" && key == name,
        _ => resolution.definitions.iter().any(|definition| definition.key.contains(span)),
    }
}

fn origin(explanation: &Explanation, place: &str) -> String {
    let code = |text: &str| format!("`` {} ``", crate::base::words::clipped(text));
    let mut text = format!("{} {place}\n", code(&format!("= {}", explanation.value)));
    for definition in &explanation.definitions {
        let file = definition.file.rsplit(['/', '\\']).next().unwrap_or_default();
        let _ = write!(
            text,
            "\n- {} {} at {file}:{}",
            definition.role.verb(),
            code(&definition.expression),
            definition.line
        );
    }
    for input in &explanation.inputs {
        let _ = write!(text, "\n- reads {}", code(&format!("{} = {}", input.name, input.value)));
    }
    text
}
