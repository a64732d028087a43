//! Compiles the profile that was written, to see that it gives the message that was read.

use std::path::PathBuf;

use super::{Found, Input, profile};
use crate::base::{Code, Diagnostic, Sources};
use crate::compiler::check::{self, Output};
use crate::compiler::driver::{Compilation, Project, Request};
use crate::machine::world::World;
use crate::tensorflow::message::lacking::{self, Cause, Lacking};
use crate::tensorflow::schema::Release;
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
    request: &Request,
    world: &dyn World,
) -> Result<Proven, Diagnostic> {
    let head = head(found, request.release.unwrap_or(Release::NEWEST))?;
    let write = |allowed: &[&str]| format!("{head}{}", profile::write(found, name, allowed));
    let path = PathBuf::from(format!("{name}.tfsession"));
    let compile = |text: &str| {
        let world = &Input { path: &path, bytes: text.as_bytes(), world };
        let mut project = Project::load(world, std::slice::from_ref(&path));
        let is_same = |output: Output<'_>, _: &mut _| {
            Ok(found.same_as(output.checked.message(found.message)))
        };
        (project.compile(world, request, is_same), project.sources)
    };
    let text = write(&[]);
    // Only a text past the language's limits is refused, and compiling it says which.
    let text = format::format(&text).unwrap_or(text);
    let (compilation, sources) = compile(&text);
    if compilation.verdict.is_err() {
        // A config that breaks a rule yields no message until the rule is silenced.
        let rules: Vec<_> = check::rules::all().map(|rule| rule.name).collect();
        compare(&compile(&write(&rules)).0)?;
    } else {
        compare(&compilation)?;
    }
    Ok(Proven { text, findings: compilation.diagnostics, sources })
}

/// What stands above the profile: the release, if the profile compiles only for an old one.
fn head(found: &Found, release: Release) -> Result<String, Diagnostic> {
    let mut head = Ok(String::new());
    lacking::each(&found.tree, Release::NEWEST, &mut |Lacking { name, cause, .. }| match cause {
        Cause::Ended(ended) if ended.last < release => {
            let help = format!("to keep it, add `--tensorflow {}`\n{}", ended.last, ended.advice);
            head = Err(Code::Removed.error(ended.describe(name)).help(help));
        }
        _ if head.is_ok() => head = Ok(format!("tensorflow = \"{release}\"\n\n")),
        _ => {}
    });
    head
}

fn compare(compilation: &Compilation<bool>) -> Result<(), Diagnostic> {
    match compilation.products().as_deref() {
        Ok([(_, true)]) => Ok(()),
        Ok(_) => Err(Code::NotImported
            .error("the profile would not give the same message")
            .help("this is a bug in tfsession: please report it, with the input")),
        // A limit of the language, or a bad `--machine`.
        Err(failure) => {
            let message =
                format!("the imported profile does not compile: {}", failure.error().message);
            Err(failure.error().code.error(message))
        }
    }
}
