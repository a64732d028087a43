//! What goes wrong where a profile travels as environment variables.

use super::{formats, labelled, names, serving};
use crate::base::Severity;
use crate::compiler::check::{Findings, Rule, Run, Subject};
use crate::language::program::Consumer;

pub const NOT_CARRIED: Rule = Rule {
    name: "not-carried",
    severity: Severity::Warning,
    summary: "`exec` has no environment variable for the setting",
    why: "Under `exec`, or in the `env` and `dotenv` formats, a setting that no environment variable \
          carries holds only if the program loads the config.",
    bad: "formats = [\"dotenv\"]\nallow_soft_placement = true",
    good: "formats = [\"dotenv\"]\nintra_op_parallelism_threads = 1",
    run: Run::Profile(not_carried),
};

fn not_carried(subject: &Subject<'_>, findings: &mut Findings) {
    if !subject.context.delivery.as_variables() || serving::lacks_session_file(subject) {
        return;
    }
    let settings = subject.undelivered();
    let verb = match settings.len() {
        0 => return,
        1 => "holds",
        _ => "hold",
    };
    let mut help = match subject.context.consumer {
        Consumer::Serving | Consumer::Triton => formats::way_to_carry(subject, &settings),
        Consumer::Keras => "if it calls `tfsession.apply`, add `allow = [\"not-carried\"]`",
        _ => {
            "TensorFlow does not read `TFSESSION_CONFIG` or `TFSESSION_RUN` itself; if the program \
             does, add `allow = [\"not-carried\"]`"
        }
    };
    if settings.iter().all(|(_, name)| name == "devices") {
        help = "a machine file with no UUIDs stands for a pool, so there is no mask: run \
                `tfsession exec` on the host itself, or load `TFSESSION_CONFIG` and add \
                `allow = [\"not-carried\"]`";
    }
    let message = format!("{} {verb} only if the program loads the config", names(&settings));
    findings.add(labelled(findings.warning(message), &settings, "no variable for this").help(help));
}

pub const MASK_RENUMBERS: Rule = Rule {
    name: "mask-renumbers",
    severity: Severity::Warning,
    summary: "One format's mask renumbers the GPUs that another lists",
    why: "`env` and `dotenv` set `CUDA_VISIBLE_DEVICES`, under which the selected GPUs count from 0. The \
          other formats number them as the machine does. A program that is given both would fail, or \
          take its GPUs in another order. Allow the rule where they go to different programs.",
    bad: "formats = [\"binary\", \"dotenv\"]\ndevices = 1",
    good: "formats = [\"dotenv\"]\ndevices = 1",
    run: Run::Profile(mask_renumbers),
};

fn mask_renumbers(subject: &Subject<'_>, findings: &mut Findings) {
    if let Some(devices) = &subject.evaluated.devices
        && subject.context.delivery.is_build()
        && subject.is_under_own_mask()
        && subject.gets_whole_config()
        && let members = &devices.selection.members
        && !members.iter().copied().eq(0..members.len())
    {
        let message = "under this build's mask, its config would name the wrong GPUs";
        findings.flag(devices.origin.value, "numbered afresh by the mask", message).help(
            "`TFSESSION_CONFIG` is numbered to match, and so is the file that `tfsession exec \
             --serving` gives TF Serving: use one of those in place of the other format",
        );
    }
}
