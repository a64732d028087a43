//! XLA reads `visible_device_list` for the CPU too.

use super::Options;
use crate::base::Severity;
use crate::compiler::check::gpus::ordinals;
use crate::compiler::check::{Findings, Rule, Run, Subject};
use crate::tensorflow::changes::XLA_CPU_MUST_BE_LISTED;
use crate::tensorflow::schema::Releases;
use crate::tensorflow::schema::field::optimizer_options::CPU_GLOBAL_JIT;

pub const GPU_LIST_BREAKS_XLA: Rule = Rule {
    name: "gpu-list-breaks-xla",
    severity: Severity::Error,
    summary: "XLA cannot compile for the CPU under this `visible_device_list`",
    why: "With `cpu_global_jit`, XLA reads the list even where there is no GPU. It aborts on a -1, \
          and fails the step on an entry that is not a number. Older releases fail unless the list \
          has a 0.",
    bad: "gpu_options.visible_device_list = \"-1\"\n\
          graph_options.optimizer_options.cpu_global_jit = true",
    good: "devices = \"cpu\"\ngraph_options.optimizer_options.cpu_global_jit = true",
    run: Run::Profile(gpu_list_breaks_xla),
};

fn gpu_list_breaks_xla(subject: &Subject<'_>, findings: &mut Findings) {
    let (list, xla) = (Options::of_gpus(subject).list(), subject.optimizer(CPU_GLOBAL_JIT));
    if !list.is_on() || !xla.is_on() {
        return;
    }
    let (releases, label, help) = match ordinals(list.text()) {
        Ok(listed) if listed.iter().all(|&ordinal| ordinal >= 0) => {
            if listed.contains(&0)
                || subject.is_under_own_mask()
                || !subject.may_be_in(XLA_CPU_MUST_BE_LISTED)
            {
                return;
            }
            let help =
                "choose the GPUs with `devices`, and run under `exec`, which numbers them from 0";
            (XLA_CPU_MUST_BE_LISTED, "has no 0", help)
        }
        _ => (Releases::ALL, "is not ordinals alone", "for no GPU, write `devices = \"cpu\"`"),
    };
    findings
        .flag_in(releases, list, label, "would fail as XLA compiles for the CPU")
        .also(xla, "turns XLA on")
        .help(help);
}
