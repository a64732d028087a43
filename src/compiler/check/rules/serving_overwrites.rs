use crate::base::{Severity, words};
use crate::compiler::check::{Findings, Rule, Run, Subject};
use crate::language::program::Consumer;
use crate::tensorflow::serving::needed_flags;

pub const RULE: Rule = Rule {
    name: "serving-overwrites",
    severity: Severity::Warning,
    summary: "TF Serving's flags replace a value in the text file",
    why: "After it reads `--tensorflow_session_config_file`, TF Serving replaces both thread counts \
          and the memory fraction with its flags, even where the flags are absent. So `--format text` \
          alone loses them. Add `--format serving-flags`, or use `--format serving-platform`.",
    bad: "# With `--format text` alone:\nconsumer = \"serving\"\nintra_op_parallelism_threads = 4",
    good: "# With `--format serving-flags` too:\nconsumer = \"serving\"\nintra_op_parallelism_threads = 4",
    run: Run::Profile(run),
};

fn run(subject: &Subject<'_>, findings: &mut Findings) {
    if !subject.context.delivery.as_text_alone || subject.context.consumer != Consumer::Serving {
        return;
    }
    let flags = needed_flags(&subject.evaluated.config);
    if flags.is_empty() {
        return;
    }
    let fields = words::names(flags.iter().map(|flag| flag.setting.field_name()), "and");
    let message = format!("TF Serving overwrites {fields} after it reads a session config file");
    let warning = findings.warning(message).help(
        "also give the server the flags from `--format serving-flags`, \
         or use `--format serving-platform` instead",
    );
    findings.add(
        flags
            .iter()
            .fold(warning, |it, flag| flag.label(it, &format!("needs `--{}`", flag.setting.name))),
    );
}
