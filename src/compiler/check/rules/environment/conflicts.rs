//! Variables that go against the profile's fields.

use crate::base::Severity;
use crate::compiler::check::gpus::{SKIPPED, ordinals};
use crate::compiler::check::{Findings, Rule, Run, Subject, View};
use crate::tensorflow::schema::field::config_proto::GPU_OPTIONS;
use crate::tensorflow::schema::field::gpu_options::VISIBLE_DEVICE_LIST;
use crate::tensorflow::variables::{self, CARRIERS, DEVICE_TYPES, MASK, Variable};

struct Override {
    variable: Variable,
    /// Whether the variable's text makes TensorFlow depart from the field's value.
    contradicts: fn(&str, View<'_>) -> bool,
}

static OVERRIDES: &[Override] = &[
    Override {
        variable: variables::ALLOW_GROWTH,
        contradicts: |text, growth| text.parse() == Ok(!growth.is_on()),
    },
    Override {
        variable: variables::RESERVED_MEMORY,
        contradicts: |text, fraction| text.parse::<u32>().is_ok() && fraction.is_on(),
    },
    Override {
        variable: variables::XLA_FLAGS,
        contradicts: |flags, level| {
            let auto_jit =
                flags.split_whitespace().find_map(|flag| flag.strip_prefix("--tf_xla_auto_jit="));
            matches!(
                (auto_jit, level.text()),
                (Some("-1"), "ON_1" | "ON_2") | (Some("1" | "2"), "OFF")
            )
        },
    },
];

pub const OVERRIDDEN_BY_ENVIRONMENT: Rule = Rule {
    name: "overridden-by-environment",
    severity: Severity::Warning,
    summary: "A variable in the profile's `environment` beats the field",
    why: "`TF_FORCE_GPU_ALLOW_GROWTH` wins over `allow_growth`, `TF_DEVICE_MIN_SYS_MEMORY_IN_MB` over the \
          memory fraction, and `--tf_xla_auto_jit` in `TF_XLA_FLAGS` over `global_jit_level`. The rule \
          reads the profile's own `environment`; `tfsession doctor` looks at the shell's.",
    bad: "environment.TF_XLA_FLAGS = \"--tf_xla_auto_jit=-1\"\ngraph_options.optimizer_options.global_jit_level = ON_1",
    good: "graph_options.optimizer_options.global_jit_level = ON_1",
    run: Run::Profile(overridden_by_environment),
};

fn overridden_by_environment(subject: &Subject<'_>, findings: &mut Findings) {
    for Override { variable: Variable { name, field, releases, .. }, contradicts } in OVERRIDES {
        if let Some(text) = subject.environment(name).filter(|_| subject.is_in(*releases))
            && let value = subject.at(field)
            && value.is_set()
            && contradicts(text, value)
        {
            let message = format!("TensorFlow would obey {name}, and not `{}`", value.name());
            findings
                .flag(value, "overridden", message)
                .help(format!("remove this, or `environment.{name}`"));
        }
    }
}

pub const ENVIRONMENT_OVERRULED: Rule = Rule {
    name: "environment-overruled",
    severity: Severity::Warning,
    summary: "A field beats the variable in the profile's `environment`",
    why: "`TF_NUM_INTRAOP_THREADS`, `TF_NUM_INTEROP_THREADS` and `TF_GPU_HOST_MEM_LIMIT_IN_MB` \
          count only where their field is 0. If the two differ, a session that is given the config \
          uses one number, and code that is not uses the other.",
    bad: "intra_op_parallelism_threads = 2\nenvironment.TF_NUM_INTRAOP_THREADS = 4",
    good: "intra_op_parallelism_threads = 2",
    run: Run::Profile(environment_overruled),
};

fn environment_overruled(subject: &Subject<'_>, findings: &mut Findings) {
    use variables::{HOST_MEMORY, INTER_OP_THREADS, INTRA_OP_THREADS};
    for variable in &[INTRA_OP_THREADS, INTER_OP_THREADS, HOST_MEMORY] {
        if let Some(written) = subject.variable(variable.name)
            && let Some(number) = variables::whole(&written.text)
            && let value = subject.at(variable.field)
            && value.is_on()
            && value.number() != number as f64
            // There the two would set one variable, which is an error of its own.
            && !(subject.context.delivery.as_variables() && CARRIERS.contains(variable))
        {
            let message =
                format!("TensorFlow would obey `{}`, and not {}", value.name(), variable.name);
            findings
                .flag(written.span, "loses", message)
                .also(value, "wins")
                .help("remove one of the two");
        }
    }
}

pub const ENVIRONMENT_HIDES_GPU: Rule = Rule {
    name: "environment-hides-gpu",
    severity: Severity::Error,
    summary: "The profile's `environment` hides a GPU that the profile asks for",
    why: "`CUDA_VISIBLE_DEVICES` numbers the GPUs that it leaves afresh from 0, and `visible_device_list` \
          counts those. An ordinal past the last fails the session. If the mask or \
          `TF_ENABLED_DEVICE_TYPES` leaves no GPU at all, the session runs on the CPU, which is a warning.",
    bad: "environment.CUDA_VISIBLE_DEVICES = 1\ngpu_options.visible_device_list = \"1\"",
    good: "devices = 1",
    run: Run::Profile(environment_hides_gpu),
};

fn environment_hides_gpu(subject: &Subject<'_>, findings: &mut Findings) {
    let list = subject.config.get(GPU_OPTIONS).get(VISIBLE_DEVICE_LIST);
    let highest = ordinals(list.text()).ok().and_then(|all| all.into_iter().max());
    let Some(highest) = highest.filter(|&it| it > SKIPPED && !subject.refuses_gpus()) else {
        return;
    };
    let types = subject.variable(DEVICE_TYPES.name).filter(|types| {
        subject.is_in(DEVICE_TYPES.releases) && variables::leaves_out_gpus(&types.text)
    });
    // Under `exec`, `devices` sets the mask itself, and another is an error of its own.
    let mask = subject.variable(MASK).filter(|_| !subject.is_under_own_mask());
    let Some(cause) = types.or(mask) else { return };
    let left = if types.is_some() { 0 } else { most_left_by(&cause.text) };
    if highest as usize >= left {
        let message = match left {
            0 => format!("TensorFlow would run on the CPU: {} leaves no GPU", cause.name),
            _ => format!("TensorFlow would fail to start: under {MASK} there is no GPU {highest}"),
        };
        findings
            .flag(list, &format!("asks for GPU {highest}"), message)
            .also(cause.span, if left == 0 { "hides it" } else { "numbers its GPUs from 0" })
            .only_warn_if(left == 0 || subject.evaluated.devices.is_some())
            .help("choose the GPUs with `devices` alone; `exec` then sets the mask to match");
    }
}

/// CUDA ends the list at the first entry that names no GPU.
fn most_left_by(mask: &str) -> usize {
    let could_name_one = |entry: &&str| {
        entry.trim_start_matches([' ', '+']).starts_with(|first: char| first.is_ascii_digit())
            || entry.starts_with("GPU-")
            || entry.starts_with("MIG-")
    };
    mask.split(',').take_while(could_name_one).count()
}
