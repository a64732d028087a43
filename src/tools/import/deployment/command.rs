//! Finds flags and variables among the words of one command, wherever it was written.

use super::names::{self, Name};
use super::notes::{Notes, Passage};
use super::value::Value;
use super::{bash, script};
use crate::base::{Code, Span, suggest};
use crate::language::program::Consumer;
use crate::tensorflow::serving::{XLA_ON_CPU, XLA_ON_GPU};
use crate::tensorflow::triton::{BACKEND_FLAG, BACKEND_OPTIONS};

/// The options with which Docker, Apptainer, MPI, kubectl and schedulers pass `NAME=value` on.
const VARIABLE_OPTIONS: [&str; 9] = [
    "--env",
    "--export",
    "--from-literal",
    "--set-env-vars",
    "--setenv",
    "--env-vars",
    "-e",
    "-v",
    "-x",
];
/// The commands that take `NAME=value` as it is.
const VARIABLE_COMMANDS: [&str; 4] = ["env", "set", "sudo", "time"];
/// What stands before a word that is a script.
const SCRIPT_OPTIONS: [&str; 8] = ["-c", "-ce", "-cx", "-ec", "-exc", "-lc", "--wrap", "eval"];

pub struct Word {
    pub value: Value,
    pub place: Span,
}

/// Reads a command that is a list, as in YAML or a Dockerfile. An item may be a whole script.
pub fn read_list(notes: &mut Notes<'_>, items: &[Passage<'_>]) {
    let mut words = Vec::new();
    for item in items {
        if item.text.trim().contains(char::is_whitespace) && !item.text.starts_with('-') {
            script::read_quoted(notes, item.text, item.place);
        } else {
            words.push(Word { value: bash::without_a_shell(item.text), place: item.place });
        }
    }
    read(notes, &words);
}

pub fn read(notes: &mut Notes<'_>, words: &[Word]) {
    let (mut previous, mut takes_variables, mut is_python) = ("", false, false);
    for (at, Word { value, place }) in words.iter().enumerate() {
        let text = value.start();
        // An option's value is in the same word, or the next.
        let argument = |option: &str| match option {
            _ if previous == option => Some(value.clone()),
            "-e" => value.after(option),
            _ => value.after(&format!("{option}=")),
        };
        let (backend_flag, backend) = BACKEND_FLAG.split_once('=').expect("it has a value");
        if let Some(script) = SCRIPT_OPTIONS.into_iter().find_map(argument) {
            script::read_quoted(notes, &script.to_string(), *place);
        } else if let Some(option) = argument(backend_flag).and_then(|it| it.after(backend)) {
            backend_option(notes, &option, *place);
        } else if let Some(list) = VARIABLE_OPTIONS.into_iter().find_map(argument) {
            list.split_pairs().iter().for_each(|pair| variable(notes, pair, *place));
        } else if takes_variables && !text.starts_with('-') && value.pair().is_some() {
            variable(notes, value, *place);
        } else if argument("--env-file").is_some() || is_sourced_variables(previous, value) {
            notes.leave_unopened(*place);
        } else if let ("setenv", Some(next)) = (previous, words.get(at + 1)) {
            notes.export(text, next.value.clone(), place.to(next.place));
        } else if let Some(flag) = value.after("--").filter(|_| !is_python) {
            serving_flag(notes, &flag, *place);
        } else if previous != "--build-arg" {
            notes.pass_over(&value.to_string(), *place, "neither a server's flag nor a variable");
        }
        notes.notice_server(text);
        takes_variables |= VARIABLE_COMMANDS.contains(&text.rsplit('/').next().unwrap_or(text));
        // A program's own options may have the names of the server's.
        is_python = is_python && names::server(text).is_none()
            || text.ends_with(".py")
            || text == "-m" && previous.contains("python");
        previous = text;
    }
}

/// `source prod.env`, and not `source venv/bin/activate`.
fn is_sourced_variables(command: &str, file: &Value) -> bool {
    let is_named_so = |file: String| file.ends_with(".env") || file.ends_with("env.sh");
    matches!(command, "source" | ".") && is_named_so(file.to_string())
}

/// `NAME=value`, or a `NAME` that is passed on as it is.
pub fn variable(notes: &mut Notes<'_>, word: &Value, place: Span) {
    match word.pair() {
        Some((name, value)) if notes.context.sets_defaults => notes.export(name, value, place),
        Some((name, value)) => {
            notes.exported.insert(name.to_owned());
            notes.set_variable(name, value, place);
        }
        None => {
            notes.exported.insert(word.start().to_owned());
            notes.pass_over(&word.to_string(), place, "not `NAME=value`");
        }
    }
}

/// `flag` is without its dashes.
pub fn serving_flag(notes: &mut Notes<'_>, flag: &Value, place: Span) {
    let written = flag.start().split(['=', ' ']).next().unwrap_or_default();
    let known = names::serving_flags().find(|name| *name == written);
    match (known, flag.pair()) {
        (Some(name), Some((_, value))) => notes.set(Name::Serving(name), value, place),
        (Some(name), None) => notes.report(
            Code::MalformedInput
                .error(format!("TF Serving does not read `--{name}` without a `=`"))
                .at(place, "has no effect")
                .help(format!("write `--{name}=VALUE`")),
        ),
        _ => match suggest::nearest_within(written, names::serving_flags(), 2) {
            Some(meant) => notes.report(
                Code::NotImported
                    .warning(format!("TF Serving has no flag `--{written}`"))
                    .at(place, "left out")
                    .help(format!("did you mean `--{meant}`?")),
            ),
            None if written == "build-arg" => {}
            None if [XLA_ON_CPU.name, XLA_ON_GPU.name].contains(&written)
                || written == "mixed_precision" && notes.servers.contains(&Consumer::Serving) =>
            {
                notes.report(
                    Code::NotImported
                        .warning(format!("`--{written}` changes the session, and is not imported"))
                        .at(place, "left out")
                        .help("keep giving it to the server"),
                )
            }
            None => notes.pass_over(&flag.to_string(), place, "part of another option"),
        },
    }
}

fn backend_option(notes: &mut Notes<'_>, option: &Value, place: Span) {
    let Some((name, value)) = option.pair() else { return };
    notes.notice_server("tritonserver");
    if let Some(setting) = BACKEND_OPTIONS.iter().find(|setting| setting.name == name) {
        notes.set(Name::Triton(setting), value, place);
    } else if let Some(meant) = suggest::nearest(name, BACKEND_OPTIONS.iter().map(|it| it.name)) {
        let warning = Code::NotImported.warning(format!("Triton's backend has no option `{name}`"));
        notes.report(warning.at(place, "left out").help(format!("did you mean `{meant}`?")));
    }
}
