//! Runs the compiler for a command, and sums up what came of it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::progress::Progress;
use super::{Console, Outcome};
use crate::base::{Report, Reported, words};
use crate::compiler::check::Output;
use crate::compiler::driver::{Compilation, Compiled, Project, Request};
use crate::compiler::evaluate::trace::Input;
use crate::machine::Attribute;
use crate::machine::world::World;

/// A project, and what compiling it came to.
pub struct Finished<T> {
    pub project: Project,
    pub compilation: Compilation<T>,
}

pub fn compile<T: Send>(
    world: &dyn World,
    files: &[PathBuf],
    request: &Request,
    console: &Console,
    keep: impl Fn(Output<'_>, &mut Report) -> Result<T, Reported> + Sync,
) -> Finished<T> {
    let progress = Progress::start("compiled", "profile", console);
    let mut project = Project::load(world, files);
    let compilation =
        project.compile(world, request, |output, report| progress.count(keep(output, report)));
    Finished { project, compilation }
}

impl<T> Finished<T> {
    /// Prints the diagnostics, and fails if any is an error.
    pub fn report(&self, console: &Console) -> Outcome {
        console.show(&self.compilation.diagnostics, &self.project.sources);
        Ok(self.compilation.verdict.clone()?)
    }

    /// As [`Self::report`], and gives each result with its product.
    pub fn products(&self, console: &Console) -> Outcome<Vec<(&Compiled<T>, &T)>> {
        self.report(console)?;
        Ok(self.compilation.products()?)
    }

    /// For each machine: how many profiles compiled, and what their outputs depend on.
    pub fn summarise(&self, verb: &str, console: &Console) {
        let mut machines = BTreeMap::<_, Vec<_>>::new();
        for result in &self.compilation.results {
            machines.entry(result.machine.name()).or_default().push(result);
        }
        if machines.is_empty() && self.compilation.verdict.is_ok() {
            console.note("there is no profile to compile: add a `[profile.NAME]` section that is not abstract");
        }
        for (name, results) in machines {
            let good = || results.iter().filter(|result| result.product.is_ok());
            let count = match (good().count(), results.len()) {
                (0, _) => continue,
                (good, all) if good == all => words::count(all, "profile"),
                (good, all) => format!("{good} of {all} profiles"),
            };
            let mut inputs = BTreeSet::new();
            inputs.extend(good().flat_map(|result| &result.inputs));
            let facts = if inputs.is_empty() {
                "no machine fact".to_owned()
            } else {
                // A rank's fact may have come to several values.
                let mut names = Vec::from_iter(inputs.iter().map(ToString::to_string));
                names.dedup();
                words::list(names, "and")
            };
            let machine = results[0].machine.title();
            console.note(&format!("{verb} {count} for {machine}; the output depends on {facts}"));
            let load = [Attribute::Free, Attribute::Utilization].map(Input::Attribute);
            if name.is_none() && load.iter().any(|input| inputs.contains(input)) {
                console.note(
                    "a GPU's load changes from moment to moment: \
                     compile just before use, and do not check this output in",
                );
            }
        }
    }
}
