//! `tfsession explain`

use std::path::PathBuf;

use anstyle::Style;
use serde_json::json;

use super::compiling::compile;
use super::options::{Listing, OneMachine, OneProfile};
use super::{Console, Outcome};
use crate::base::{Code, Diagnostic, source, suggest, words};
use crate::compiler::driver::Request;
use crate::compiler::evaluate::trace::Part;
use crate::system::System;
use crate::tensorflow::message::locate;
use crate::tools::explain::{Explainer, Explanation};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  tfsession explain sessions.tfsession -p serve devices")]
pub struct Arguments {
    #[command(flatten)]
    profile: OneProfile,

    /// Only this key, or those below it
    key: Option<String>,

    #[command(flatten)]
    machine: OneMachine,

    /// The form to print
    #[arg(long, default_value = "human")]
    format: Listing,
}

pub fn run(
    Arguments { mut profile, mut key, machine, format }: Arguments,
    console: &Console,
) -> Outcome {
    // FILE may be left out before KEY.
    let is_key = |first: &mut PathBuf| !source::is_source(first) && first.components().count() == 1;
    if key.is_none() {
        key = profile.file.take_if(is_key).map(|key| key.to_string_lossy().into_owned());
    }
    let (file, request) = profile.request(machine.machine, console)?;
    let world = System::default();
    let request = Request { trace: true, ..request };
    let run = compile(&world, &file, &request, console, |output, _| Ok(output.checked));
    let (compiled, checked) = run.products(console)?[0];
    let mut settings = Explainer::new(&run.project, compiled, &world).all(checked);
    let (name, machine) =
        (run.project.name_of(compiled), compiled.machine.name().unwrap_or("live"));
    if let Some(key) = key {
        settings = below(&key, settings, name)?;
    }
    match format {
        Listing::Json => console
            .print_json(&json!({ "profile": name, "machine": machine, "settings": settings })),
        Listing::Human if settings.is_empty() => {
            console.print(&format!("profile `{name}` sets nothing\n"))
        }
        Listing::Human => {
            console.print(&settings.iter().map(paragraph).collect::<Vec<_>>().join("\n"))
        }
    }
}

/// The settings whose key holds `key` as whole parts, or what leaving that field out does.
fn below(
    key: &str,
    settings: Vec<Explanation>,
    profile: &str,
) -> Result<Vec<Explanation>, Diagnostic> {
    let holds_key = |path: &str| format!(".{path}.").contains(&format!(".{key}."));
    let (matching, others): (Vec<_>, Vec<_>) =
        settings.into_iter().partition(|setting| holds_key(&setting.key));
    if !matching.is_empty() {
        return Ok(matching);
    }
    if let Some(found) =
        locate::all_fields().iter().find(|found| found.path == key || found.field.name == key)
    {
        let value = format!("unset  # {}", found.field.default);
        return Ok(vec![Explanation {
            key: found.path.clone(),
            value,
            definitions: Vec::new(),
            inputs: Vec::new(),
            steps: Vec::new(),
        }]);
    }
    let error =
        Code::UnknownKey.error(format!("profile `{profile}` has no key `{}`", words::clipped(key)));
    let meant = suggest::nearest(key, others.iter().map(|setting| setting.key.as_str()));
    Err(match meant.or_else(|| Some(&locate::elsewhere(key.rsplit('.').next()?, "")?.path)) {
        Some(meant) => error.help(format!("did you mean `{meant}`?")),
        None => error.help("leave the key out to see them all"),
    })
}

fn paragraph(setting: &Explanation) -> String {
    let mut lines = Vec::new();
    for definition in &setting.definitions {
        let verb = definition.role.verb();
        let owner = definition
            .profile
            .as_ref()
            .map_or("[vars]".to_owned(), |name| format!("profile `{name}`"));
        let verdict = if definition.role == Part::Skipped { "false" } else { "true" };
        let guard =
            definition.guard.as_ref().map(|guard| format!(", where `{guard}` is {verdict}"));
        let (file, line) = (&definition.file, definition.line);
        lines.push((
            verb,
            definition.expression.clone(),
            format!("{file}:{line}, in {owner}{}", guard.unwrap_or_default()),
        ));
    }
    lines.extend(
        setting.inputs.iter().map(|input| {
            ("reads", format!("{} = {}", input.name, input.value), input.from.clone())
        }),
    );
    for step in &setting.steps {
        let kept = if step.kept.is_empty() {
            "none".to_owned()
        } else {
            words::list(step.kept.iter().map(|index| format!("GPU {index}")), "and")
        };
        lines.push(("step", format!("{} keeps {kept}", step.step), String::new()));
        lines.extend(step.saw.iter().map(|gpu| ("", format!("  {gpu}"), String::new())));
    }
    let (bold, dim) = (Style::new().bold(), Style::new().dimmed());
    let line = |(verb, text, source): &(&str, String, String)| match source.as_str() {
        "" => format!("  {verb:9}  {}\n", words::printable(text)),
        source => format!(
            "  {verb:9}  {}  {dim}({}){dim:#}\n",
            words::printable(text),
            words::printable(source)
        ),
    };
    format!(
        "{bold}{} = {}{bold:#}\n{}",
        setting.key,
        words::printable(&setting.value),
        lines.iter().map(line).collect::<String>()
    )
}
