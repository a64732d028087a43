//! Compiles the profile that was written, to see that it gives the settings that were read.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Found, Input, is_same, profile};
use crate::base::{Code, Diagnostic, Sources};
use crate::compiler::check::{self, Checked, Output};
use crate::compiler::driver::{Compilation, Project, Request};
use crate::machine::Machine;
use crate::machine::world::World;
use crate::tensorflow::message::Node;
use crate::tensorflow::message::lacking::{self, Cause, Lacking};
use crate::tensorflow::schema::Release;
use crate::tools::format;

/// A profile that is known to hold the imported settings.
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
    let text = write(found, name, request, &[])?;
    // Only a text past the language's limits is refused, and compiling it says which.
    let text = format::format(&text).unwrap_or(text);
    let world = &Staged { world, stand_ins_for: Some(&text), machine: None };
    let (compilation, sources) = compile(&text, name, request, world);
    let mut findings = compilation.diagnostics.clone();
    // A config that breaks a rule yields no message until the rule is silenced.
    let checked = product(compilation).or_else(|_| unchecked(found, name, request, world))?;
    if !holds(&checked, found) {
        let error = Code::NotImported.error("the profile would not give the same settings");
        return Err(error.help("this is a bug in tfsession: please report it, with the input"));
    }
    // A line that needs a variable was compiled with a made-up value, so its findings mean nothing.
    findings.retain(|finding| {
        !finding.labels.iter().any(|label| {
            let source = &sources[label.span.file];
            let line = source.line_range(source.line_of(label.span.start as usize));
            line.is_some_and(|line| needed(&source.text[line]).next().is_some())
        })
    });
    Ok(Proven { text, findings, sources })
}

/// What the profile compiles to with every rule silenced.
pub fn unchecked(
    found: &Found,
    name: &str,
    request: &Request,
    world: &dyn World,
) -> Result<Checked, Diagnostic> {
    let rules: Vec<_> = check::rules::all().map(|rule| rule.name).collect();
    product(compile(&write(found, name, request, &rules)?, name, request, world).0)
}

fn write(
    found: &Found,
    name: &str,
    request: &Request,
    allowed: &[&str],
) -> Result<String, Diagnostic> {
    let head = head(found, request.release.unwrap_or(Release::NEWEST))?;
    Ok(head + &profile::write(found, name, allowed))
}

fn compile(
    text: &str,
    name: &str,
    request: &Request,
    world: &dyn World,
) -> (Compilation<Checked>, Sources) {
    let path = PathBuf::from(format!("{name}.tfsession"));
    let world = &Input { path: &path, bytes: text.as_bytes(), world };
    let mut project = Project::load(world, std::slice::from_ref(&path));
    let keep = |output: Output<'_>, _: &mut _| Ok(output.checked);
    (project.compile(world, request, keep), project.sources)
}

/// It fails on a limit of the language, a bad `--machine`, or a variable that is not set.
fn product(mut compilation: Compilation<Checked>) -> Result<Checked, Diagnostic> {
    compilation.verdict.and_then(|()| compilation.results.swap_remove(0).product).map_err(
        |failure| {
            let message =
                format!("the imported profile does not compile: {}", failure.error().message);
            failure.error().code.error(message)
        },
    )
}

fn holds(checked: &Checked, found: &Found) -> bool {
    let Some(process) = &found.process else {
        return is_same(&found.tree, checked.message(found.message));
    };
    let mut config = checked.config.clone();
    for formula in &process.formulas {
        found
            .tree
            .find(&formula.keys)
            .into_iter()
            .for_each(|it| config.set(&formula.keys, it.clone()));
    }
    is_same(&found.tree, &config)
        && is_same(process.run.as_ref().unwrap_or(&Node::empty()), &checked.run)
        && process.has_environment_of(checked)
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

/// The variables that a profile's text reads with no default.
fn needed(text: &str) -> impl Iterator<Item = &str> {
    let calls = text.split("env(\"").skip(1).filter_map(|call| call.split_once('"'));
    calls.filter(|(_, rest)| rest.starts_with(')')).map(|(name, _)| name)
}

/// The world in which an imported profile is compiled.
pub struct Staged<'a> {
    pub world: &'a dyn World,
    /// A profile's text. The variables that it needs get made-up values and all others are unset,
    /// so that an import is the same in every shell.
    pub stand_ins_for: Option<&'a str>,
    /// One to take for the live machine.
    pub machine: Option<Arc<dyn Machine>>,
}

impl World for Staged<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.world.read(path)
    }

    fn identify(&self, path: &Path) -> io::Result<PathBuf> {
        self.world.identify(path)
    }

    /// The made-up values differ, so that `N / (A - B)` does not divide by 0.
    fn env(&self, name: &str) -> Option<OsString> {
        let Some(profile) = self.stand_ins_for else { return self.world.env(name) };
        needed(profile).position(|it| it == name).map(|at| (64 + at).to_string().into())
    }

    fn live_machine(&self) -> Arc<dyn Machine> {
        self.machine.clone().unwrap_or_else(|| self.world.live_machine())
    }
}
