use crate::base::{Severity, Span, words};
use crate::compiler::check::{Findings, Rule, Run, Subject};
use crate::tensorflow::message::{Content, Leaf};
use crate::tensorflow::variables::CARRIERS;

pub const RULE: Rule = Rule {
    name: "not-carried",
    severity: Severity::Warning,
    summary: "`exec` has no environment variable for the setting",
    why: "Under `exec`, a setting that no environment variable carries holds only if the program loads the config.",
    bad: "allow_soft_placement = true",
    good: "intra_op_parallelism_threads = 1",
    run: Run::Profile(run),
};

const MOST_LABELS: usize = 8;

fn run(subject: &Subject<'_>, findings: &mut Findings) {
    if !subject.context.delivery.as_variables {
        return;
    }
    let profile = subject.evaluated;
    // An empty table, such as `[gpu_options]` alone, asks for nothing.
    let asks = |leaf: &Leaf<'_>| leaf.is_written && !matches!(leaf.node.content, Content::Table(_));
    let placed = |leaf: Leaf<'_>| Some((leaf.node.origin?.setting(), leaf.path));
    let mut settings: Vec<_> = profile.leaves().filter(asks).filter_map(placed).collect();

    // What `devices` and `gpu_memory` wrote is known by its place, and goes by their names.
    let carriers = CARRIERS.iter().filter(|it| subject.is_in(it.releases));
    let carried = carriers.filter_map(|it| profile.config.field(it.field)?.origin);
    let carried: Vec<Span> = carried
        .chain(profile.devices.as_ref().map(|it| it.origin))
        .map(|it| it.setting())
        .collect();
    let memory = profile.memory.as_ref().map(|memory| memory.origin.setting());
    settings.retain(|(span, _)| !carried.contains(span) && Some(*span) != memory);
    let has_gpus = profile.devices.as_ref().is_some_and(|it| !it.selection.members.is_empty());
    settings.extend(memory.filter(|_| has_gpus).map(|span| (span, "gpu_memory".to_owned())));
    settings.sort();

    let names = words::names(settings.iter().map(|(_, name)| name), "and");
    let verb = match settings.len() {
        0 => return,
        1 => "holds",
        _ => "hold",
    };
    let message = format!("{names} {verb} only if the program loads the config");
    let warning = findings.warning(message).help(
        "TensorFlow does not read `TFSESSION_CONFIG` or `TFSESSION_RUN` itself; if the program \
         does, add `allow = [\"not-carried\"]`",
    );
    let labelled = settings.iter().take(MOST_LABELS);
    findings.add(
        labelled.fold(warning, |warning, (span, _)| warning.at(*span, "no variable for this")),
    );
}
