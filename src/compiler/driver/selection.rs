//! Decides which profiles and which of `--set`'s variables each file gets.
//!
//! A name needs to be in only one of the files. One that is in none stops them all, since what was
//! meant by it might have changed any output.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::gathered::Gathered;
use super::{Profiles, Request, Unit};
use crate::base::diagnostic::{Code, Diagnostic, Reported, suggest, words};
use crate::compiler::load::Root;
use crate::language::program::{ProfileId, Program};

/// `unread` is the failure of a file that could not be read, and so has no unit.
pub(super) fn apply(
    request: &Request,
    units: &mut [Unit<'_>],
    roots: &[Root],
    unread: Option<Reported>,
    gathered: &mut Gathered,
) {
    let title = match roots {
        [only] => format!("`{}`", only.path.display()),
        _ => "the project".to_owned(),
    };
    let mut missing = Vec::new();
    for pair @ (name, _) in &request.overrides {
        let defines = |unit: &&mut Unit<'_>| unit.program.variable_names().any(|it| it == name);
        if units.iter_mut().filter(defines).map(|unit| unit.overrides.push(pair.clone())).count()
            == 0
        {
            missing.push(unknown_variable(name, units));
        }
    }
    match &request.profiles {
        Profiles::All | Profiles::Only => {
            for unit in &mut *units {
                unit.selected = unit.program.own_profiles().collect();
                if matches!(request.profiles, Profiles::Only) && unit.selected.len() != 1 {
                    missing.push(not_one_profile(&title, unit));
                    unit.selected.clear();
                }
            }
        }
        Profiles::Exactly { root, profiles } => units
            .iter_mut()
            .filter(|unit| unit.root == *root)
            .for_each(|unit| unit.selected.clone_from(profiles)),
        Profiles::Named(names) => {
            for name in names.iter().collect::<IndexSet<_>>() {
                if !select(name, units, gathered) {
                    missing.push(unknown_profile(name, &title, units));
                }
            }
        }
    }

    // What seems to be missing may be in lines that were lost, or that lack their header.
    let reports = units.iter().flat_map(|unit| unit.program.each_module()).map(|it| &it.faults);
    if !missing.is_empty() {
        let hidden_by = unread.or_else(|| reports.into_iter().find_map(|it| it.verdict().err()));
        let failure = hidden_by.or_else(|| gathered.add_all(missing));
        units.iter_mut().for_each(|unit| unit.stop(failure.clone()));
    }
}

/// Returns whether any unit has a profile of this name.
fn select(name: &str, units: &mut [Unit<'_>], gathered: &mut Gathered) -> bool {
    let mut is_known = false;
    for unit in units {
        let Some(id) = unit.program.profile_named(name) else { continue };
        is_known = true;
        if unit.program.modules.profiles[id].is_abstract {
            unit.stop(Some(gathered.error(is_abstract(&unit.program, id))));
        } else {
            unit.selected.push(id);
        }
    }
    is_known
}

fn own_names<'p>(units: &[Unit<'p>]) -> IndexSet<&'p str> {
    let name = |unit: &Unit<'p>, id: ProfileId| &*unit.program.modules.profiles[id].name.text;
    units
        .iter()
        .flat_map(|unit| unit.program.own_profiles().map(move |id| name(unit, id)))
        .collect()
}

fn not_one_profile(title: &str, unit: &Unit<'_>) -> Diagnostic {
    let names = own_names(std::slice::from_ref(unit));
    match names.len() {
        0 => Diagnostic::error(Code::ChooseProfile, format!("{title} has no profile to compile"))
            .help("add a `[profile.NAME]` section that is not abstract"),
        several => {
            Diagnostic::error(Code::ChooseProfile, format!("{title} has {several} profiles"))
                .help(format!("choose one with `-p`: {}", words::names(names, "or")))
        }
    }
}

fn unknown_profile(name: &str, title: &str, units: &[Unit<'_>]) -> Diagnostic {
    let message = format!("{title} has no profile `{}`", words::clipped(name));
    let (error, names) = (Diagnostic::error(Code::UnknownProfile, message), own_names(units));
    match suggest::nearest(name, names.iter().copied()) {
        Some(meant) => error.help(format!("did you mean `{meant}`?")),
        None if names.is_empty() => error,
        None => error.help(format!("its profiles are {}", words::names(names, "and"))),
    }
}

fn is_abstract(program: &Program<'_>, id: ProfileId) -> Diagnostic {
    let name = &program.modules.profiles[id].name;
    let others = program.profiles().map(|(_, other)| other).filter(|other| !other.is_abstract);
    let descendants =
        others.filter(|other| other.lineage.as_ref().is_ok_and(|it| it.contains(&id)));
    let help = match &*words::names(descendants.map(|other| &other.name.text), "or") {
        "" => "extend it, or remove `abstract = true`".to_owned(),
        names => format!("choose one that extends it: {names}"),
    };
    let message = format!("profile `{}` is abstract, so it is never compiled", name.text);
    Diagnostic::error(Code::AbstractProfile, message).at(name.span, "only for extending").help(help)
}

fn unknown_variable(name: &str, units: &[Unit<'_>]) -> Diagnostic {
    let defined: BTreeSet<_> =
        units.iter().flat_map(|unit| unit.program.variable_names()).collect();
    let message =
        format!("`--set` names `{}`, but no file defines that variable", words::clipped(name));
    let error = Diagnostic::error(Code::UnknownVariable, message);
    match suggest::nearest(name.strip_prefix("vars.").unwrap_or(name), defined.iter().copied()) {
        Some(meant) => error.help(format!("did you mean `--set {meant}=...`?")),
        None if defined.is_empty() => {
            error.help("`--set` overrides a variable from `[vars]` or a profile's `vars`")
        }
        None => error.help(format!("the variables are {}", words::names(defined, "and"))),
    }
}
