//! Chains the stages. The command line, watch mode and the language server all compile through here.

mod jobs;
mod report;

use std::path::Path;
use std::sync::Arc;

use jobs::Job;
use report::Report;

use crate::base::diagnostic::{Diagnostic, Severity};
use crate::base::parallel;
use crate::base::source::Sources;
use crate::compiler::check::{Checked, Context, Output};
use crate::compiler::evaluate::Record;
use crate::compiler::evaluate::trace::{Input, Resolution};
use crate::compiler::{check, evaluate, load, lower};
use crate::language::program::layers::Layers;
use crate::language::program::{ProfileId, Program};
use crate::machine::Machine;
use crate::machine::world::World;
use crate::tensorflow::saved_model::SavedModel;

#[derive(Clone, Default)]
pub struct Request {
    pub profiles: Profiles,
    /// Each profile is compiled for each of these. With none, for its own `machines`, or else the live one.
    pub machines: Vec<MachineChoice>,
    /// The pairs given to `--set`.
    pub overrides: Vec<(String, String)>,
    pub deny_warnings: bool,
    /// Whether to record how each value came about.
    pub trace: bool,
    /// A model to hold the profiles against.
    pub model: Option<Arc<SavedModel>>,
}

#[derive(Clone, Debug, Default)]
pub enum Profiles {
    /// Those of the file itself that are not abstract.
    #[default]
    All,
    /// The file's only one that is not abstract.
    Only,
    Named(Vec<String>),
    /// Abstract ones too, for an editor that shows what their expressions come to.
    Exactly(Vec<ProfileId>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum MachineChoice {
    Live,
    File(std::path::PathBuf),
}

/// A file and its imports, read and bound.
pub struct Project {
    pub sources: Sources,
    pub program: Program,
}

/// What a compile came to. There is one even for input with errors.
pub struct Analysis<T> {
    pub sources: Sources,
    pub program: Program,
    /// One for each profile and machine.
    pub results: Vec<Compiled<T>>,
    /// In source order, each fault once.
    pub diagnostics: Vec<Diagnostic>,
}

pub struct Compiled<T> {
    pub profile: ProfileId,
    pub machine: Arc<dyn Machine>,
    /// Whether the machine is one of the profile's own `machines`.
    pub machine_is_declared: bool,
    /// The facts and environment variables that the result depends on.
    pub inputs: Vec<Input>,
    /// Empty unless the request asks for it.
    pub trace: Vec<Resolution>,
    /// What the caller kept of the output. `None` where the profile has errors.
    pub product: Option<T>,
}

/// Compiles a file, and keeps each profile's messages.
pub fn compile(world: &dyn World, path: &Path, request: &Request) -> Analysis<Checked> {
    Project::load(world, path).compile(world, request, |output, _| Some(output.checked))
}

impl Project {
    pub fn load(world: &dyn World, path: &Path) -> Self {
        let mut sources = Sources::default();
        let program = load::load(world, &mut sources, path);
        Self { sources, program }
    }

    /// `keep` reduces each output to what the caller needs, so that thousands are never held whole.
    /// It may add diagnostics, which `allow` and `deny_warnings` treat like a rule's.
    pub fn compile<T: Send>(
        self,
        world: &dyn World,
        request: &Request,
        keep: impl Fn(Output<'_>, &mut Vec<Diagnostic>) -> Option<T> + Sync,
    ) -> Analysis<T> {
        let Self { mut sources, program } = self;
        let mut report = Report::new(&program, request);
        let selected = jobs::select(&program, &sources, request, &mut report);
        let jobs = jobs::plan(&program, &selected, request, world, &mut sources, &mut report);
        report.add_faults_of(&selected);

        let finished = parallel::map(&jobs, |job| {
            run(job, &program, request, world, report.is_sound(job.profile), &keep)
        });
        let mut results = Vec::with_capacity(finished.len());
        for (compiled, diagnostics) in finished {
            report.add_from(&compiled, diagnostics, jobs.len() > 1);
            results.push(compiled);
        }
        let diagnostics = report.finish(&sources);
        Analysis { sources, program, results, diagnostics }
    }
}

impl Request {
    /// The least severity that stops a profile from being written.
    fn fatal(&self) -> Severity {
        if self.deny_warnings { Severity::Warning } else { Severity::Error }
    }
}

impl<T> Analysis<T> {
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    pub fn name_of(&self, compiled: &Compiled<T>) -> &str {
        &self.program.profiles[compiled.profile].name.text
    }
}

fn run<T>(
    job: &Job,
    program: &Program,
    request: &Request,
    world: &dyn World,
    sound: bool,
    keep: impl Fn(Output<'_>, &mut Vec<Diagnostic>) -> Option<T>,
) -> (Compiled<T>, Vec<Diagnostic>) {
    let profile = &program.profiles[job.profile];
    let machine = &*job.machine;
    let layers = Layers::of(program, job.profile, &request.overrides);
    let mut record = Record { trace: request.trace.then(Vec::new), ..Record::default() };
    let evaluated = if layers.layers.is_empty() {
        None
    } else {
        evaluate::evaluate(&layers, machine, world, &mut record)
    };
    let Record { errors: mut diagnostics, failed, inputs, trace } = record;

    let product = evaluated.and_then(|mut evaluated| {
        lower::lower(&mut evaluated, &mut diagnostics);
        let (consumer, allowed) = (program.consumer(job.profile), program.allowed(job.profile));
        let model = request.model.as_deref();
        let context = Context {
            profile: profile.name.span,
            consumer,
            release: program.release,
            machine,
            world,
            model,
        };
        let checked = check::check(
            evaluated,
            context,
            &allowed,
            sound && !failed,
            request.fatal(),
            &mut diagnostics,
        )?;
        let product =
            keep(Output { name: &profile.name.text, consumer, machine, checked }, &mut diagnostics);
        diagnostics.retain(|diagnostic| !allowed.contains(&diagnostic.code.name()));
        product
            .filter(|_| diagnostics.iter().all(|diagnostic| diagnostic.severity < request.fatal()))
    });
    let compiled = Compiled {
        profile: job.profile,
        machine: job.machine.clone(),
        machine_is_declared: job.machine_is_declared,
        inputs: inputs.into_iter().collect(),
        trace: trace.unwrap_or_default(),
        product,
    };
    (compiled, diagnostics)
}
