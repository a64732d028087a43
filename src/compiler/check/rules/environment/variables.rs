//! Each variable by itself: its name, its release and its value.

use crate::base::Severity;
use crate::compiler::check::{Findings, Rule, Run, Subject};
use crate::tensorflow::variables::{self, Fault};

pub const BAD_VALUE: Rule = Rule {
    name: "bad-environment-value",
    severity: Severity::Error,
    summary: "TensorFlow cannot read the variable's value",
    why: "Each variable accepts its own values: `TF_FORCE_GPU_ALLOW_GROWTH` takes `true` and \
          ignores `1`. A value that is ignored is a warning. One that ends the process, as an \
          unknown flag in `TF_XLA_FLAGS` does, is an error. `tfsession defaults environment` lists \
          what each takes.",
    bad: "environment.TF_XLA_FLAGS = \"--tf_xla_autojit=2\"",
    good: "environment.TF_XLA_FLAGS = \"--tf_xla_auto_jit=2\"",
    run: Run::Profile(bad_value),
};

fn bad_value(subject: &Subject<'_>, findings: &mut Findings) {
    let named = subject.context.release.map(|(release, _)| release);
    for written in &subject.evaluated.environment {
        if let Some(variable) = variables::named(&written.name)
            && subject.is_in(variable.releases)
            && let Some(Fault { outcome, releases, detail }) = variable.fault(&written.text, named)
        {
            let deed = format!("would {} this value of {}", outcome.deed(), variable.name);
            let takes = || format!("it takes {}", variable.values.describe());
            findings
                .flag_in(releases, written.span, "not understood", &deed)
                .only_warn_if(!outcome.is_certain_failure())
                .help(detail.filter(|_| !written.is_secret).unwrap_or_else(takes));
        }
    }
}

pub const MISSPELT: Rule = Rule {
    name: "misspelt-environment",
    severity: Severity::Warning,
    summary: "The name is nearly that of one of TensorFlow's variables",
    why: "A misspelt variable is silently ignored. The rule flags only a name that differs from a \
          known one by a letter or two, or by one word, so your own variables are left alone.",
    bad: "environment.TF_CPP_MIN_LOG_LEVL = 2",
    good: "environment.TF_CPP_MIN_LOG_LEVEL = 2",
    run: Run::Profile(misspelt),
};

fn misspelt(subject: &Subject<'_>, findings: &mut Findings) {
    for written in &subject.evaluated.environment {
        let name = &*written.name;
        if variables::named(name).is_none()
            && variables::myth(name).is_none()
            && let Some(meant) = variables::meant_by(name)
        {
            findings
                .flag(written.span, "has no effect", format!("TensorFlow does not read {name}"))
                .help(format!("did you mean `{}`?", meant.name));
        }
    }
}

pub const NOT_READ: Rule = Rule {
    name: "environment-not-read",
    severity: Severity::Warning,
    summary: "The release does not read the variable",
    why: "Some widely copied variables are read only by one image's start-up script, by a vendor's \
          fork, or by nothing at all. Others belong to newer or older releases. Allow the rule \
          where your own program reads it.",
    bad: "environment.TENSORFLOW_INTRA_OP_PARALLELISM = 1",
    good: "intra_op_parallelism_threads = 1",
    run: Run::Profile(not_read),
};

fn not_read(subject: &Subject<'_>, findings: &mut Findings) {
    for written in &subject.evaluated.environment {
        let name = &*written.name;
        if let Some(advice) = variables::myth(name) {
            let message = format!("TensorFlow's stock build does not read {name}");
            findings.flag(written.span, "has no effect", message).help(advice);
        } else if let Some(variable) = variables::named(name)
            && !subject.is_in(variable.releases)
        {
            let message = format!("TensorFlow {} does not read {name}", subject.release());
            let help = format!("in TensorFlow {}, it {}", variable.releases, variable.effect);
            findings.flag(written.span, "has no effect", message).help(help);
        }
    }
}
