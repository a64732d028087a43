//! Compiles the profile that was written, to see that it gives the message that was read.

use std::path::PathBuf;

use super::{Found, Input, profile};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::Sources;
use crate::compiler::check::Checked;
use crate::compiler::driver::{Analysis, MachineChoice, Request};
use crate::compiler::{check, driver};
use crate::machine::world::World;
use crate::tools::format;

/// A profile that is known to hold the imported message.
pub struct Proven {
    pub text: String,
    /// What the rules find, with labels in `text`.
    pub findings: Vec<Diagnostic>,
    pub sources: Sources,
}

pub fn prove(
    found: &Found,
    name: &str,
    machine: MachineChoice,
    world: &dyn World,
) -> Result<Proven, Diagnostic> {
    let path = PathBuf::from(format!("{name}.tfsession"));
    let request = Request { machines: vec![machine], ..Request::default() };
    let compile = |text: &str| {
        driver::compile(&Input { path: &path, bytes: text.as_bytes(), world }, &path, &request)
    };
    let text = profile::write(found, name, &[]);
    // Only a text past the language's limits is refused, and compiling it says which.
    let text = format::format(&text).unwrap_or(text);
    let analysis = compile(&text);
    if analysis.has_errors() {
        // A config that breaks a rule yields no message until the rule is silenced.
        let rules: Vec<_> = check::rules::all().map(|rule| rule.name).collect();
        compare(found, &compile(&profile::write(found, name, &rules)))?;
    } else {
        compare(found, &analysis)?;
    }
    Ok(Proven { text, findings: analysis.diagnostics, sources: analysis.sources })
}

fn compare(found: &Found, analysis: &Analysis<Checked>) -> Result<(), Diagnostic> {
    // A limit of the language, or a bad `--machine`.
    if let Some(error) = analysis.diagnostics.iter().find(|diagnostic| diagnostic.is_error()) {
        let message = format!("the imported profile does not compile: {}", error.message);
        return Err(Diagnostic::error(error.code, message));
    }
    match analysis.results.first().and_then(|result| result.product.as_ref()) {
        Some(checked) if found.same_as(checked.message(found.message)) => Ok(()),
        _ => {
            Err(Diagnostic::error(Code::NotImported, "the profile would not give the same message")
                .help("this is a bug in tfsession: please report it, with the input"))
        }
    }
}
