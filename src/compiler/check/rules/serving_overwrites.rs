use crate::base::diagnostic::Severity;
use crate::compiler::check::Rule;

pub const RULE: Rule = Rule {
    name: "serving-overwrites",
    severity: Severity::Warning,
    summary: "TF Serving's flags replace a value in the text file",
    why: "After it reads `--tensorflow_session_config_file`, TF Serving replaces both thread counts \
          and the memory fraction with its flags, even where the flags are absent. So `--format text` \
          alone loses them. Add `--format serving-flags`, or use `--format serving-platform`.",
    bad: "# With `--format text` alone:\nconsumer = \"serving\"\nintra_op_parallelism_threads = 4",
    good: "# With `--format serving-flags` too:\nconsumer = \"serving\"\nintra_op_parallelism_threads = 4",
    // It concerns the formats that are asked for, so they raise it.
    run: |_, _| {},
};
