use crate::base::Severity;
use crate::compiler::check::{Findings, Rule, Run, Subject};

pub const RULE: Rule = Rule {
    name: "fell-back-to-cpu",
    severity: Severity::Warning,
    summary: "The machine has GPUs, but the selector keeps none",
    why: "The selector matched none of the machine's GPUs, so its `or \"cpu\"` applies. \
          The session works, but much more slowly than it was meant to.",
    bad: "devices = gpus.where(memory >= 1TiB) or \"cpu\"",
    good: "devices = gpus.where(memory >= 8GiB) or \"cpu\"",
    run: Run::Profile(run),
};

fn run(subject: &Subject<'_>, findings: &mut Findings) {
    let machine = subject.context.machine;
    if let Some(devices) = &subject.evaluated.devices
        && let Some(empty) = &devices.instead_of
        && devices.selection.members.is_empty()
        && machine.gpus().is_ok_and(|gpus| !gpus.is_empty())
    {
        let (step, cause) = empty.why_empty(machine);
        let warning = findings
            .warning(format!("{} has GPUs, but the session will run on the CPU", machine.title()));
        let warning = if devices.origin.value.contains(step) {
            warning
        } else {
            warning.at(devices.origin.value, "falls back")
        };
        findings.add(warning.at(step, "leaves nothing").help(cause));
    }
}
