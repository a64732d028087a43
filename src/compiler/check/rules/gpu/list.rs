//! `visible_device_list`.

use rustc_hash::FxHashSet;

use super::Options;
use crate::base::spelling::quoted;
use crate::base::{Severity, words};
use crate::compiler::check::gpus::{SKIPPED, ordinals};
use crate::compiler::check::{Findings, Rule, Run, Subject};
use crate::tensorflow::device_name::DeviceName;

pub const INVALID_GPU_LIST: Rule = Rule {
    name: "invalid-gpu-list",
    severity: Severity::Error,
    summary: "`visible_device_list` is not a list of distinct ordinals",
    why: "The list holds CUDA ordinals with commas between, each once. A word, a UUID, an empty \
          entry or a repeat fails the session wherever there is a GPU. `\"-1\"` is a warning: it \
          hides every GPU in TensorFlow 2.22, but is reported to fail in older releases.",
    bad: "gpu_options.visible_device_list = \"0,0\"",
    good: "gpu_options.visible_device_list = \"0,1\"",
    run: Run::Profile(invalid_gpu_list),
};

fn invalid_gpu_list(subject: &Subject<'_>, findings: &mut Findings) {
    for options in Options::both(subject) {
        let list = options.list();
        if !list.is_on() || !options.is_pluggable() && subject.gpu_bound() == Some(0) {
            continue;
        }
        let fault = match ordinals(list.text()).as_deref() {
            Ok(ordinals) => {
                let mut seen = FxHashSet::default();
                let mut named = ordinals.iter().filter(|&&ordinal| ordinal != SKIPPED);
                match named.find(|&&ordinal| ordinal < 0 || !seen.insert(ordinal)) {
                    Some(&ordinal @ ..0) => format!("{ordinal} is below 0"),
                    Some(ordinal) => format!("{ordinal} is there twice"),
                    None if ordinals.contains(&SKIPPED) => {
                        findings
                            .flag(
                                list,
                                "-1 is no ordinal",
                                "only recent releases skip a -1; older ones fail",
                            )
                            .only_warn_if(true)
                            .help("for no GPU, write `devices = \"cpu\"` instead");
                        continue;
                    }
                    None => continue,
                }
            }
            // With several plugins, an entry may be `TYPE:0`.
            Err(entry) if options.is_pluggable() && DeviceName::short(entry).is_some() => continue,
            Err(entry) if entry.trim().is_empty() => "has an empty entry".to_owned(),
            Err(entry) => format!("{} is not a number", quoted(&words::clipped(entry))),
        };
        let help = if options.is_pluggable() {
            "write distinct ordinals, such as `\"0,1\"`"
        } else {
            "write distinct ordinals, such as `\"0,1\"`, or use `devices`, which takes names and UUIDs too"
        };
        findings
            .flag(list, &fault, "TensorFlow would refuse this `visible_device_list`")
            .help(help);
    }
}

pub const NO_SUCH_GPU: Rule = Rule {
    name: "no-such-gpu",
    severity: Severity::Error,
    summary: "`visible_device_list` names a GPU that the machine lacks",
    why: "The ordinals count, from 0, the GPUs that `CUDA_VISIBLE_DEVICES` leaves. They are not \
          nvidia-smi's numbers. An ordinal with no GPU fails the session.",
    bad: "gpu_options.visible_device_list = \"3\"",
    good: "devices = gpus.sort(-free).take(1)",
    run: Run::Profile(no_such_gpu),
};

fn no_such_gpu(subject: &Subject<'_>, findings: &mut Findings) {
    let (list, machine) = (Options::of_gpus(subject).list(), subject.context.machine);
    if list.is_on()
        && subject.may_use_gpus()
        && let (Ok(ordinals), Ok(gpus @ [_, ..])) = (ordinals(list.text()), machine.gpus())
        && let Some(missing) = ordinals.iter().find(|&&ordinal| ordinal as i64 >= gpus.len() as i64)
    {
        let label = format!("{} has {}", machine.title(), words::count(gpus.len(), "GPU"));
        findings
            .flag(
                list,
                &label,
                format!("TensorFlow would fail to start: there is no GPU {missing}"),
            )
            .help(
                "ordinals count from 0, after CUDA_VISIBLE_DEVICES; `tfsession devices` lists them",
            );
    }
}

pub const GPU_SETTING_UNUSED: Rule = Rule {
    name: "gpu-setting-unused",
    severity: Severity::Warning,
    summary: "GPUs are named, but the session will not get them",
    why: "With no GPU in sight, TensorFlow skips `visible_device_list` and `virtual_devices` and runs on \
          the CPU. `device_count.GPU` and `device_filters` also cut the list short without a word.",
    bad: "device_count.GPU = 1\ngpu_options.visible_device_list = \"0,1\"",
    good: "gpu_options.visible_device_list = \"0,1\"",
    run: Run::Profile(gpu_setting_unused),
};

fn gpu_setting_unused(subject: &Subject<'_>, findings: &mut Findings) {
    let (options, machine) = (Options::of_gpus(subject), subject.context.machine);
    let list = options.list();
    let Some(setting) = [list, options.virtual_devices()].into_iter().find(|value| value.is_on())
    else {
        return;
    };
    let listed = list.text().split_terminator(',').count();
    if let Some(bound) = subject.gpu_bound().filter(|&bound| bound < listed) {
        let message =
            format!("TensorFlow would use {bound} of the {} listed", words::count(listed, "GPU"));
        findings
            .flag(list, "cut short", message)
            .also(subject.device_count("GPU"), "the most that it uses")
            .help("remove one of the two");
    } else if let Some(filter) = subject.filter_hiding_gpus() {
        findings
            .flag(setting, "has no effect", "the filters leave TensorFlow no GPU to set up")
            .also(filter, "names a type, and no filter names `GPU`")
            .help("add the filter `\"/device:GPU:*\"`");
    } else if !machine.may_have_gpus() || machine.gpus().is_ok_and(<[_]>::is_empty) {
        let message = format!(
            "{} has no GPU, so TensorFlow would ignore `{}`",
            machine.title(),
            setting.name()
        );
        findings.flag(setting, "needs a GPU", message).help(
            "check it with `--machine` for the one it is meant for, or say what happens without a GPU: \
             `devices = gpus.take(1) or \"cpu\"`",
        );
    }
}
