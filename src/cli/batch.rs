//! Compiles several files as one job, for `build`, `check` and `watch`.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::PathBuf;

use super::progress::Progress;
use super::{Console, Failure, Outcome};
use crate::base::diagnostic::{Diagnostic, words};
use crate::base::parallel;
use crate::base::source::FileId;
use crate::compiler::check::Output;
use crate::compiler::check::rules::unused_variable;
use crate::compiler::driver::{Analysis, Profiles, Project, Request};
use crate::compiler::evaluate::trace::Input;
use crate::machine::Attribute;
use crate::machine::world::World;

/// The analysis of each file, in the order given.
pub struct Batch<T>(pub Vec<Analysis<T>>);

impl<T: Send> Batch<T> {
    pub fn compile(
        world: &dyn World,
        files: &[PathBuf],
        request: &Request,
        console: &Console,
        keep: impl Fn(Output<'_>, &mut Vec<Diagnostic>) -> Option<T> + Sync,
    ) -> Self {
        let progress = Progress::start("reading file", files.len(), console);
        let projects = parallel::map(files, |file| progress.count(Project::load(world, file)));
        drop(progress);
        let progress = Progress::start("compiling file", files.len(), console);
        let requests = share_out(request, &projects);
        let mut analyses: Vec<_> = projects
            .into_iter()
            .zip(requests)
            .map(|(project, request)| progress.count(project.compile(world, &request, &keep)))
            .collect();
        if analyses.len() > 1 {
            report_shared_faults_once(&mut analyses, world);
        }
        Self(analyses)
    }

    pub fn report(&self, console: &Console) -> Outcome {
        let failures = self
            .0
            .iter()
            .filter(|analysis| console.report(&analysis.diagnostics, &analysis.sources).is_err());
        if failures.count() == 0 { Ok(()) } else { Err(Failure::Reported) }
    }

    /// For each machine: how many profiles compiled, and what their outputs depend on.
    pub fn summarise(&self, verb: &str, console: &Console) {
        let mut machines =
            BTreeMap::<Option<&str>, (String, usize, usize, BTreeSet<&Input>)>::new();
        for result in self.0.iter().flat_map(|analysis| &analysis.results) {
            let (_, good, all, inputs) = machines
                .entry(result.machine.name())
                .or_insert_with(|| (result.machine.title(), 0, 0, BTreeSet::new()));
            *all += 1;
            if result.product.is_some() {
                *good += 1;
                inputs.extend(&result.inputs);
            }
        }
        if machines.is_empty() && self.0.iter().all(|analysis| !analysis.has_errors()) {
            console.note("there is no profile to compile: add a `[profile.NAME]` section that is not abstract");
        }
        for (name, (machine, good, all, inputs)) in
            machines.into_iter().filter(|(_, (_, good, ..))| *good > 0)
        {
            let count = if good == all {
                words::count(all, "profile")
            } else {
                format!("{good} of {all} profiles")
            };
            let facts = if inputs.is_empty() {
                "no machine fact".to_owned()
            } else {
                words::list(&inputs, "and")
            };
            console.note(&format!("{verb} {count} for {machine}; the output depends on {facts}"));
            if name.is_none()
                && [Attribute::Free, Attribute::Utilization]
                    .iter()
                    .any(|&load| inputs.contains(&Input::Attribute(load)))
            {
                console.note("a GPU's load changes from moment to moment: compile just before use, and do not check this output in");
            }
        }
    }
}

/// A profile or variable on the command line needs to be in only one of the files.
fn share_out(request: &Request, projects: &[Project]) -> Vec<Request> {
    let mut requests = vec![request.clone(); projects.len()];
    let mut keep_where = |has: &dyn Fn(&Project) -> bool, remove: &dyn Fn(&mut Request)| {
        let holders: Vec<bool> = projects.iter().map(has).collect();
        // Where no file has it, the first says so.
        let nowhere = !holders.contains(&true);
        let others =
            requests.iter_mut().enumerate().filter(|&(at, _)| !(holders[at] || nowhere && at == 0));
        others.for_each(|(_, request)| remove(request));
    };
    for (name, _) in &request.overrides {
        keep_where(&|project| project.program.defines_variable(name), &|request| {
            request.overrides.retain(|(other, _)| other != name)
        });
    }
    if let Profiles::Named(names) = &request.profiles {
        for name in names {
            let is_own = |Project { program, .. }: &Project| {
                program
                    .profile_named(name)
                    .is_some_and(|id| Some(program.profiles[id].name.span.file) == program.root)
            };
            keep_where(&is_own, &|request| {
                if let Profiles::Named(names) = &mut request.profiles {
                    names.retain(|other| other != name);
                }
            });
        }
    }
    requests
}

/// A file that several others import is analysed with each of them.
fn report_shared_faults_once<T>(analyses: &mut [Analysis<T>], world: &dyn World) {
    let identity =
        |analysis: &Analysis<T>, file: FileId| world.identify(&analysis.sources[file].path).ok();
    let is_unused = |diagnostic: &Diagnostic| diagnostic.code == unused_variable::RULE.code();
    // A shared file's variable is in use if it is for any file that loads it.
    let mut read_somewhere = HashSet::new();
    if analyses.iter().flat_map(|analysis| &analysis.diagnostics).any(is_unused) {
        for analysis in &*analyses {
            let read = analysis
                .program
                .variable_definitions()
                .filter(|(_, tree)| analysis.program.variables_read.contains(tree.name()));
            read_somewhere.extend(
                read.map(|(_, tree)| (identity(analysis, tree.span.file), tree.span.start)),
            );
        }
    }
    let mut seen = HashSet::new();
    for analysis in analyses {
        let mut diagnostics = std::mem::take(&mut analysis.diagnostics);
        diagnostics.retain(|diagnostic| {
            let place = diagnostic.span().map(|span| (identity(analysis, span.file), span.start));
            let in_use = is_unused(diagnostic)
                && place.as_ref().is_some_and(|place| read_somewhere.contains(place));
            !in_use && seen.insert((place, diagnostic.code, diagnostic.message.clone()))
        });
        analysis.diagnostics = diagnostics;
    }
}
