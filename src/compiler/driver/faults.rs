//! Reports what is wrong before any profile is evaluated, and finds what each fault stops.

use rustc_hash::{FxHashMap, FxHashSet};

use super::gathered::Gathered;
use super::{Profiles, Request, Task};
use crate::base::{Diagnostic, Report, Reported, Span};
use crate::compiler::check::{Run, rules};
use crate::language::program::{Modules, Profile};

/// Stops each task that has a faulty file. Returns, for each profile, the fault of its own that
/// stops it and its descendants.
pub(super) fn gather(
    request: &Request,
    modules: &Modules,
    tasks: &mut [Task<'_>],
    gathered: &mut Gathered,
) -> Vec<Option<Reported>> {
    let meant = variables_meant(tasks);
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
    for task in &mut *tasks {
        let in_a_file = task.program.files.iter().find_map(|file| in_files[file.index()].clone());
        let in_linking = gathered.add_all(errors(&task.program.faults));
        task.stop(in_a_file.or(in_linking));
    }

    let concerned = concerned(request, modules, tasks);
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
        for (profile, finding) in run(&tasks.iter().map(|task| &task.program).collect::<Vec<_>>()) {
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
        for task in tasks.iter_mut().filter(|_| !outside_profiles.is_empty()) {
            if task.selected.is_empty() || !task.selected.iter().all(|&id| allows(id)) {
                let findings =
                    task.program.files.iter().filter_map(|&it| outside_profiles.get(&Some(it)));
                task.stop(gathered.add_all(findings.flatten().cloned()));
            }
        }
    }
    stopped
}

/// For each profile, whether its faults count: those that were chosen do, or else all in the files
/// that were asked for, and so do their ancestors and the profiles beside them.
fn concerned(request: &Request, modules: &Modules, tasks: &[Task<'_>]) -> Vec<bool> {
    let mut concerned = vec![false; modules.profiles.len()];
    let mut pending: Vec<_> = tasks.iter().flat_map(|task| &task.selected).copied().collect();
    if matches!(request.profiles, Profiles::All) {
        let roots = tasks.iter().filter_map(|task| task.program.files.last());
        pending.extend(roots.flat_map(|&root| modules[root].profiles.clone()));
    }
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut concerned[id], true) {
            let Profile { extends, beside, .. } = &modules.profiles[id];
            pending.extend(extends.iter().chain(beside).filter_map(|(_, other)| *other));
        }
    }
    concerned
}

/// The unknown names that are variables without their `vars.`, which one file alone cannot tell.
fn variables_meant<'p>(tasks: &[Task<'p>]) -> FxHashMap<Span, &'p str> {
    let mut meant = FxHashMap::default();
    for Task { program, .. } in tasks {
        let mut names = program.each_module().flat_map(|it| &it.reads.bare_names).peekable();
        if names.peek().is_some() {
            let defined: FxHashSet<_> = program.variable_names().collect();
            meant.extend(names.filter_map(|name| Some((name.span, *defined.get(&*name.text)?))));
        }
    }
    meant
}
