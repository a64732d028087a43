//! Compiles a project. Everything that spans files or profiles is decided here, once, and the
//! command line, `watch` and the language server only present the result.
//!
//! Each profile that is asked for ends with a product or with a [`Reported`], and the error in
//! every such failure is among the compilation's diagnostics.

mod faults;
mod gathered;
mod machines;
mod request;
mod selection;

use std::path::Path;
use std::sync::Arc;

use gathered::Gathered;
use machines::Machines;
pub use request::{MachineChoice, Profiles, Request};

use super::check::{self, Context, Delivery, Output, Route};
use super::evaluate::trace::{Input, Resolution};
use super::evaluate::{self, Record};
pub use super::load::Project;
use super::{load, lower};
use crate::base::{Diagnostic, Report, Reported, Sources, parallel};
use crate::language::program::layers::Layers;
use crate::language::program::{ProfileId, Program};
use crate::machine::Machine;
use crate::machine::world::World;
use crate::tensorflow::schema::Release;

/// What a compile came to. There is one even for input with errors.
pub struct Compilation<T> {
    /// One for each file, profile and machine.
    pub results: Vec<Compiled<T>>,
    /// In source order, each fault once.
    pub diagnostics: Vec<Diagnostic>,
    /// Whether everything that was asked for was done.
    pub verdict: Result<(), Reported>,
}

pub struct Compiled<T> {
    /// Its file's place in [`Project::roots`].
    pub root: usize,
    pub profile: ProfileId,
    pub machine: Arc<dyn Machine>,
    /// Whether the machine is one of the profile's own `machines`.
    pub machine_is_declared: bool,
    /// The facts and environment variables that the result depends on.
    pub inputs: Vec<Input>,
    /// Empty unless the request asks for it.
    pub trace: Vec<Resolution>,
    /// What the caller kept of the output.
    pub product: Result<T, Reported>,
}

/// One file that was asked for, with the part of the request that concerns it.
struct Task<'p> {
    root: usize,
    path: &'p Path,
    program: Program<'p>,
    selected: Vec<ProfileId>,
    overrides: Vec<(String, String)>,
    /// The fault that stops each of its profiles.
    stopped: Option<Reported>,
}

impl Task<'_> {
    fn stop(&mut self, fault: Option<Reported>) {
        self.stopped = self.stopped.take().or(fault);
    }
}

struct Job<'a> {
    task: &'a Task<'a>,
    profile: ProfileId,
    machine: Arc<dyn Machine>,
    machine_is_declared: bool,
    /// A fault that showed before evaluation. The profile is still evaluated, for more errors.
    stopped: Option<Reported>,
}

impl Project {
    /// `keep` reduces each output to what the caller needs, so that thousands are never held whole.
    pub fn compile<T: Send>(
        &mut self,
        world: &dyn World,
        request: &Request,
        keep: impl Fn(Output<'_>, &mut Report) -> Result<T, Reported> + Sync,
    ) -> Compilation<T> {
        let Self { sources, modules, roots } = self;
        let mut gathered = Gathered::new(request.deny_warnings);
        let unread = roots.iter().filter_map(|root| root.file.clone().err());
        let unread = gathered.add_all(unread);
        let tasks = parallel::map(roots.iter().enumerate(), |(root, found)| {
            let mut program = load::link(modules, sources, *found.file.as_ref().ok()?);
            // An editor shows a file's values, and one that imports it may pass them on.
            program.hides_others_secrets = request.trace;
            Some(Task {
                root,
                path: &found.path,
                program,
                selected: Vec::new(),
                overrides: Vec::new(),
                stopped: None,
            })
        });
        let mut tasks: Vec<_> = tasks.into_iter().flatten().collect();
        selection::apply(request, &mut tasks, roots, unread, &mut gathered);
        let stopped = faults::gather(request, modules, &mut tasks, &mut gathered);

        let mut machines = Machines::new(request, world, sources, &mut gathered);
        let mut jobs = Vec::with_capacity(tasks.iter().map(|task| task.selected.len()).sum());
        for task in &tasks {
            for &profile in &task.selected {
                let mut lineage = modules.profiles[profile].lineage.iter().flatten();
                let stopped =
                    task.stopped.as_ref().or_else(|| lineage.find_map(|&id| stopped[id].as_ref()));
                machines.each_for(&modules.machines(profile), |machine, machine_is_declared| {
                    jobs.push(Job {
                        task,
                        profile,
                        machine,
                        machine_is_declared,
                        stopped: stopped.cloned(),
                    })
                });
            }
        }

        let mut results = Vec::with_capacity(jobs.len());
        let work = |job| run(job, request, world, sources, &keep);
        parallel::in_order(jobs.iter(), parallel::BATCH, work, |(compiled, report)| {
            gathered.add_from(
                &compiled,
                &modules.profiles[compiled.profile].name,
                &report,
                jobs.len() > 1,
            );
            results.push(compiled);
        });
        let (diagnostics, verdict) = gathered.finish(modules, sources);
        Compilation { results, diagnostics, verdict }
    }

    pub fn name_of<T>(&self, compiled: &Compiled<T>) -> &str {
        &self.modules.profiles[compiled.profile].name.text
    }
}

impl<T> Compilation<T> {
    /// Each result with its product, if nothing failed. A request for the only profile, or for
    /// some by name, then has at least one.
    pub fn products(&self) -> Result<Vec<(&Compiled<T>, &T)>, Reported> {
        self.verdict.clone()?;
        self.results
            .iter()
            .map(|it| Ok((it, it.product.as_ref().map_err(Reported::clone)?)))
            .collect()
    }
}

fn run<T>(
    job: &Job<'_>,
    request: &Request,
    world: &dyn World,
    sources: &Sources,
    keep: impl Fn(Output<'_>, &mut Report) -> Result<T, Reported>,
) -> (Compiled<T>, Report) {
    let (program, machine) = (&job.task.program, &*job.machine);
    let (modules, profile) = (program.modules, &program.modules.profiles[job.profile]);
    let mut record = Record { trace: request.trace.then(Vec::new), ..Record::default() };
    let mut report = Report::new(request.deny_warnings);
    job.stopped.iter().for_each(|fault| _ = report.fail(fault.clone()));

    let product = profile.lineage.as_ref().map_err(Reported::clone).and_then(|_| {
        let layers = &Layers::of(program, job.profile, &job.task.overrides);
        let mut evaluated = evaluate::evaluate(layers, machine, world, &mut record, &mut report)?;
        lower::lower(&mut evaluated, &mut report);
        let consumer = request.route.consumer().unwrap_or_else(|| modules.consumer(job.profile));
        let formats = &request.route.formats(|| modules.formats(job.profile));
        let at_hand = request.release.map(|release| (release.min(Release::NEWEST), None));
        let context = Context {
            profile: profile.name.span,
            consumer,
            release: at_hand.or(program.release.map(|(release, span)| (release, Some(span)))),
            machine,
            layers,
            delivery: Delivery { route: &request.route, formats },
            model: request.model.as_deref(),
        };
        let checked = check::check(evaluated, context, &modules.allowed(job.profile), &mut report)?;
        let output = Output {
            name: &profile.name.text,
            source: &sources[profile.name.span.file].path,
            root: job.task.path,
            package: modules.package(job.profile),
            consumer,
            machine,
            machine_is_declared: job.machine_is_declared,
            checked,
            context,
        };
        if request.route == Route::Foreseen {
            output.files(None, &mut report)?;
        }
        let product = keep(output, &mut report)?;
        report.verdict().map(|()| product)
    });
    let compiled = Compiled {
        root: job.task.root,
        profile: job.profile,
        machine: job.machine.clone(),
        machine_is_declared: job.machine_is_declared,
        inputs: record.inputs.into_iter().collect(),
        trace: record.trace.unwrap_or_default(),
        product,
    };
    (compiled, report)
}
