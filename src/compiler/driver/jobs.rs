//! Decides which profiles a request means, and which machines each is compiled for.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::report::Report;
use super::{MachineChoice, Profiles, Request};
use crate::base::diagnostic::{Code, Diagnostic, suggest, words};
use crate::base::source::{Sources, Span};
use crate::language::program::{ProfileId, Program};
use crate::machine::Machine;
use crate::machine::world::World;

pub(super) struct Job {
    pub profile: ProfileId,
    pub machine: Arc<dyn Machine>,
    pub machine_is_declared: bool,
}

pub(super) fn select(
    program: &Program,
    sources: &Sources,
    request: &Request,
    report: &mut Report<'_>,
) -> Vec<ProfileId> {
    let Some(root) = program.root else { return Vec::new() };
    let own: Vec<ProfileId> = program.own_profiles().collect();
    let names = || own.iter().map(|&id| &*program.profiles[id].name.text);
    let file = sources[root].path.display();
    let mut refuse = |error: Diagnostic| {
        // What seems to be missing may be in lines that were lost, or that lack their header.
        if !program.incomplete && !program.faults.iter().any(Diagnostic::is_error) {
            report.add(error);
        }
    };
    for (name, _) in &request.overrides {
        unknown_override(program, name).into_iter().for_each(&mut refuse);
    }
    match &request.profiles {
        Profiles::All => own,
        Profiles::Exactly(profiles) => profiles.clone(),
        Profiles::Only if own.len() == 1 => own,
        Profiles::Only if own.is_empty() => {
            let error = Diagnostic::error(
                Code::ChooseProfile,
                format!("`{file}` has no profile to compile"),
            );
            refuse(error.help("add a `[profile.NAME]` section that is not abstract"));
            Vec::new()
        }
        Profiles::Only => {
            let error = Diagnostic::error(
                Code::ChooseProfile,
                format!("`{file}` has {} profiles", own.len()),
            );
            refuse(error.help(format!("choose one with `-p`: {}", words::names(names(), "or"))));
            Vec::new()
        }
        Profiles::Named(wanted) => {
            let mut seen = FxHashSet::default();
            let found = wanted.iter().filter(|name| seen.insert(*name)).map(|name| {
                let id = program.profile_named(name).ok_or_else(|| {
                    let error = Diagnostic::error(
                        Code::UnknownProfile,
                        format!("`{file}` has no profile `{}`", words::clipped(name)),
                    );
                    match suggest::nearest(name, names()) {
                        Some(meant) => error.help(format!("did you mean `{meant}`?")),
                        None if own.is_empty() => error,
                        None => {
                            error.help(format!("its profiles are {}", words::names(names(), "and")))
                        }
                    }
                })?;
                if program.profiles[id].is_abstract {
                    Err(is_abstract(program, id))
                } else {
                    Ok(id)
                }
            });
            found.filter_map(|found| found.map_err(&mut refuse).ok()).collect()
        }
    }
}

fn is_abstract(program: &Program, id: ProfileId) -> Diagnostic {
    let name = &program.profiles[id].name;
    let descendants: Vec<_> = program
        .profiles
        .iter()
        .filter(|other| !other.is_abstract && other.lineage.contains(&id))
        .collect();
    let help = match descendants[..] {
        [] => "extend it, or remove `abstract = true`".to_owned(),
        _ => format!(
            "choose one that extends it: {}",
            words::names(descendants.iter().map(|other| &other.name.text), "or")
        ),
    };
    Diagnostic::error(
        Code::AbstractProfile,
        format!("profile `{}` is abstract, so it is never compiled", name.text),
    )
    .at(name.span, "only for extending")
    .help(help)
}

fn unknown_override(program: &Program, name: &str) -> Option<Diagnostic> {
    if program.defines_variable(name) {
        return None;
    }
    let mut defined: Vec<_> = program.variable_definitions().map(|(_, tree)| tree.name()).collect();
    defined.sort_unstable();
    defined.dedup();
    let error = Diagnostic::error(
        Code::UnknownVariable,
        format!("`--set` names `{}`, but no file defines that variable", words::clipped(name)),
    );
    Some(
        match suggest::nearest(name.strip_prefix("vars.").unwrap_or(name), defined.iter().copied())
        {
            Some(meant) => error.help(format!("did you mean `--set {meant}=...`?")),
            None if defined.is_empty() => {
                error.help("`--set` overrides a variable from `[vars]` or a profile's `vars`")
            }
            None => error.help(format!("the variables are {}", words::names(defined, "and"))),
        },
    )
}

pub(super) fn plan(
    program: &Program,
    selected: &[ProfileId],
    request: &Request,
    world: &dyn World,
    sources: &mut Sources,
    report: &mut Report<'_>,
) -> Vec<Job> {
    let mut opened = FxHashMap::<MachineChoice, Option<Arc<dyn Machine>>>::default();
    let mut open = |choice: MachineChoice, named_at: Option<Span>| {
        let machine = opened.entry(choice).or_insert_with_key(|choice| {
            choice
                .open(world, sources, named_at)
                .map_err(|errors| errors.into_iter().for_each(|error| report.add_alone(error)))
                .ok()
        });
        machine.clone()
    };
    let asked_for: Vec<_> =
        request.machines.iter().filter_map(|choice| open(choice.clone(), None)).collect();
    let mut jobs = Vec::with_capacity(selected.len());
    for &profile in selected {
        let declared = program.machines(profile);
        let job =
            |machine_is_declared| move |machine| Job { profile, machine, machine_is_declared };
        if !request.machines.is_empty() {
            jobs.extend(asked_for.iter().cloned().map(job(false)));
        } else if declared.is_empty() {
            jobs.extend(open(MachineChoice::Live, None).map(job(false)));
        } else {
            let mut seen = FxHashSet::default();
            let distinct = declared.into_iter().filter(|(path, _)| seen.insert(path));
            jobs.extend(
                distinct
                    .filter_map(|(path, span)| open(MachineChoice::File(path.clone()), Some(*span)))
                    .map(job(true)),
            );
        }
    }
    jobs
}

impl MachineChoice {
    /// `named_at` is where a profile asks for it, if one does.
    pub fn open(
        &self,
        world: &dyn World,
        sources: &mut Sources,
        named_at: Option<Span>,
    ) -> Result<Arc<dyn Machine>, Vec<Diagnostic>> {
        match self {
            Self::Live => Ok(world.live_machine()),
            Self::File(path) => Ok(Arc::new(crate::compiler::load::machine_file::load(
                world, sources, path, named_at,
            )?)),
        }
    }
}
