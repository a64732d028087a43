//! Triton's two ways in: parameters for a model's `config.pbtxt`, and flags for the server.

use std::fmt::Write;

use super::cannot_hold;
use super::header::notice;
use crate::base::{Diagnostic, words};
use crate::compiler::check::Output;
use crate::language::program::Consumer;
use crate::tensorflow::setting::{self, Given};
use crate::tensorflow::triton::{BACKEND_FLAG, BACKEND_OPTIONS, PARAMETERS};

/// The comment that marks the parameters' file, even where it has none.
pub const INSTRUCTION: &str = "# Add this to the model's config.pbtxt.";
/// Starts the comment in which the parameters' file repeats the flags.
pub const FLAGS_COMMENT: &str = "# Start tritonserver with ";

pub fn parameters(output: &Output<'_>) -> Result<String, Diagnostic> {
    refuse_the_rest(output)?;
    let mut text = format!("# {}\n{INSTRUCTION}\n", notice(output));
    let flags = flags(output);
    if !flags.trim().is_empty() {
        let _ = write!(text, "{FLAGS_COMMENT}{flags}");
    }
    for Given { setting, value } in setting::given(&PARAMETERS, &output.checked.config) {
        let name = setting.name;
        let _ = writeln!(
            text,
            "parameters: {{\n  key: \"{name}\"\n  value: {{ string_value: \"{value}\" }}\n}}"
        );
    }
    Ok(text)
}

pub fn flags(output: &Output<'_>) -> String {
    let flags = setting::given(&BACKEND_OPTIONS, &output.checked.config)
        .map(|Given { setting, value }| format!("{BACKEND_FLAG}{}={value}", setting.name));
    format!("{}\n", flags.collect::<Vec<_>>().join(" "))
}

fn refuse_the_rest(output: &Output<'_>) -> Result<(), Diagnostic> {
    let rest = output.ignored_by(Consumer::Triton);
    let Some(first) = rest.first() else { return Ok(()) };
    let names = words::names(rest.iter().map(|it| &it.key), "or");
    let error = cannot_hold(format!("Triton has no way to take {names}")).help(first.help);
    let places = rest.iter().filter_map(|it| it.place).take(8);
    Err(places.fold(error, |error, place| error.at(place, "cannot reach the server")))
}
