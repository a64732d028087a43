//! Reports what is wrong before any profile is evaluated, and finds what each fault stops.

use rustc_hash::{FxHashMap, FxHashSet};

use super::gathered::Gathered;
use super::{Profiles, Request, Unit};
use crate::base::diagnostic::{Diagnostic, Report, Reported};
use crate::base::source::Span;
use crate::compiler::check::{Run, rules};
use crate::language::program::Modules;

/// Stops each unit that has a faulty file. Returns, for each profile, the fault of its own that
/// stops it and its descendants.
pub(super) fn gather(
    request: &Request,
    modules: &Modules,
    units: &mut [Unit<'_>],
    gathered: &mut Gathered,
) -> Vec<Option<Reported>> {
    let meant = variables_meant(units);
    let errors = |report: &Report| -> Vec<_> {
        let improved = |it: &Diagnostic| match it.span().and_then(|span| meant.get_key_value(&span))
        {
            Some((&span, name)) => it.clone().rewrite(span, &format!("vars.{name}")),
            None => it.clone(),
        };
        report.diagnostics().iter().map(improved).collect()
    };
    let in_files: Vec<_> =
        modules.files.iter().map(|it| gathered.add_all(errors(&it.faults))).collect();
    for unit in &mut *units {
        let in_a_file = unit.program.files.iter().find_map(|file| in_files[file.index()].clone());
        let in_linking = gathered.add_all(errors(&unit.program.faults));
        unit.stop(in_a_file.or(in_linking));
    }

    let concerned = concerned(request, modules, units);
    let in_profiles = modules.profiles.iter().zip(&concerned).map(|(profile, &concerned)| {
        let allow = profile.literals.iter().filter_map(|it| it.allow.as_ref());
        let unknown_rules = allow.flat_map(|it| &it.items).filter_map(rules::unknown);
        concerned
            .then(|| gathered.add_all(errors(&profile.faults).into_iter().chain(unknown_rules)))?
    });
    let mut stopped: Vec<_> = in_profiles.collect();

    for rule in rules::all() {
        let Run::Project(run) = rule.run else { continue };
        let allows = |id| modules.allowed(id).contains(&rule.name);
        let mut outside_profiles = FxHashMap::<_, Vec<_>>::default();
        for (profile, finding) in run(&units.iter().map(|unit| &unit.program).collect::<Vec<_>>()) {
            match profile {
                None => outside_profiles
                    .entry(finding.span().map(|it| it.file))
                    .or_default()
                    .push(finding),
                Some(id) if concerned[id] && !allows(id) => {
                    stopped[id] = stopped[id].take().or(gathered.add_all([finding]))
                }
                Some(_) => {}
            }
        }
        for unit in units.iter_mut().filter(|_| !outside_profiles.is_empty()) {
            if unit.selected.is_empty() || !unit.selected.iter().all(|&id| allows(id)) {
                let findings =
                    unit.program.files.iter().filter_map(|&it| outside_profiles.get(&Some(it)));
                unit.stop(gathered.add_all(findings.flatten().cloned()));
            }
        }
    }
    stopped
}

/// For each profile, whether its faults count: all do, unless some were chosen, with their ancestors.
fn concerned(request: &Request, modules: &Modules, units: &[Unit<'_>]) -> Vec<bool> {
    let mut concerned = vec![matches!(request.profiles, Profiles::All); modules.profiles.len()];
    let mut pending: Vec<_> = units.iter().flat_map(|unit| &unit.selected).copied().collect();
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut concerned[id], true) {
            pending.extend(modules.profiles[id].extends.iter().filter_map(|(_, parent)| *parent));
        }
    }
    concerned
}

/// The unknown names that are variables without their `vars.`, which one file alone cannot tell.
fn variables_meant<'p>(units: &[Unit<'p>]) -> FxHashMap<Span, &'p str> {
    let mut meant = FxHashMap::default();
    for Unit { program, .. } in units {
        let mut names = program.each_module().flat_map(|it| &it.reads.bare_names).peekable();
        if names.peek().is_some() {
            let defined: FxHashSet<_> = program.variable_names().collect();
            meant.extend(names.filter_map(|name| Some((name.span, *defined.get(&*name.text)?))));
        }
    }
    meant
}
