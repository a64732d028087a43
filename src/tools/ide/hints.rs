//! What each expression comes to on its profile's machine.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::base::{Span, words};
use crate::compiler::driver::{Compilation, Profiles, Project, Request};
use crate::compiler::evaluate::trace::Subject;
use crate::language::program::{Formula, ProfileId};
use crate::machine::world::World;
use crate::tools::explain::Explainer;

/// A variable in `[vars]` has a value only in a profile that reads it. This many are tried.
const READERS: usize = 8;

/// Compiles some profiles with a trace, and with `also_readers` the file's first few as well.
pub(super) fn trace(
    project: &mut Project,
    root: usize,
    mut profiles: Vec<ProfileId>,
    also_readers: bool,
    world: &dyn World,
) -> Compilation<()> {
    if also_readers && let Ok(file) = project.roots[root].file {
        profiles.extend(project.program(file).own_profiles().take(READERS));
    }
    profiles.sort_unstable();
    profiles.dedup();
    let request = Request {
        profiles: Profiles::Exactly { root, profiles },
        trace: true,
        ..Request::default()
    };
    project.compile(world, &request, |_, _| Ok(()))
}

/// For each expression in a range of the file that is not a plain literal: its end, and a label.
pub fn within(
    project: &mut Project,
    root: usize,
    range: Range<usize>,
    world: &dyn World,
) -> Vec<(usize, String)> {
    let Ok(file) = project.roots[root].file else { return Vec::new() };
    let module = &project.modules[file];
    let is_wanted = |formula: &&Formula| {
        let span = formula.term.span;
        (range.start..=range.end).contains(&(span.end as usize)) && !formula.term.is_literal()
    };
    // Each expression, and the profile that it is written in.
    let mut owners = FxHashMap::<Span, Option<ProfileId>>::default();
    let variables = module.variables.iter().filter_map(|tree| tree.formula());
    owners.extend(variables.filter(is_wanted).map(|formula| (formula.term.span, None)));
    for id in module.profiles.clone() {
        owners.extend(
            project.modules.profiles[id]
                .layers
                .iter()
                .flat_map(|layer| layer.formulas())
                .filter(is_wanted)
                .map(|formula| (formula.term.span, Some(id))),
        );
    }
    let compilation = trace(
        project,
        root,
        owners.values().flatten().copied().collect(),
        owners.values().any(Option::is_none),
        world,
    );

    let mut values = BTreeMap::<Span, Vec<(String, String)>>::new();
    for compiled in &compilation.results {
        let explainer = Explainer::new(project, compiled, world);
        for resolution in compiled
            .trace
            .iter()
            .filter(|resolution| resolution.value.is_some() && !resolution.is_secret)
        {
            let span = if let Subject::Guard(span) = resolution.subject {
                Some(span)
            } else {
                resolution.winner().map(|winner| winner.value)
            };
            let is_own = |span: &Span| {
                owners
                    .get(span)
                    .is_some_and(|owner| owner.is_none_or(|owner| owner == compiled.profile))
            };
            if let Some(span) = span.filter(is_own) {
                let machine = compiled.machine.name().unwrap_or("live").to_owned();
                values.entry(span).or_default().push((explainer.value(resolution), machine));
            }
        }
    }
    // A guard's goes after its header, where it cannot be taken for part of the condition.
    let place = |span: Span| {
        let closes_header = project.sources[file].text[span.end as usize..].starts_with(']');
        span.end as usize + usize::from(closes_header)
    };
    values.into_iter().map(|(span, values)| (place(span), label(values))).collect()
}

/// `= 8`, or `= 8 on laptop, 3 on pod` where machines differ.
fn label(values: Vec<(String, String)>) -> String {
    let mut distinct: Vec<(String, String)> = Vec::new();
    for (value, machine) in values {
        if distinct.iter().all(|(known, _)| *known != value) {
            distinct.push((value, machine));
        }
    }
    let one_machine = distinct.iter().all(|(_, machine)| *machine == distinct[0].1);
    let shown = distinct
        .into_iter()
        .map(|(value, machine)| if one_machine { value } else { format!("{value} on {machine}") });
    words::clipped(&format!("= {}", shown.collect::<Vec<_>>().join(", ")))
}
