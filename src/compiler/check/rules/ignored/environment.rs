//! Environment variables that beat a field.

use crate::base::Severity;
use crate::compiler::check::{Findings, Rule, Run, Subject, View};
use crate::tensorflow::variables::{self, Variable};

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
    for Override { variable: Variable { name: variable, field: path, .. }, contradicts } in
        OVERRIDES
    {
        if let Some(text) = subject.environment(variable)
            && let value = subject.at(path)
            && value.is_set()
            && contradicts(text, value)
        {
            findings
                .flag(
                    value,
                    "overridden",
                    format!("TensorFlow would obey {variable}, and not `{}`", value.name()),
                )
                .help(format!("remove this, or `environment.{variable}`"));
        }
    }
}
