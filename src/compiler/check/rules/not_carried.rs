use crate::base::diagnostic::Severity;
use crate::compiler::check::Rule;

pub const RULE: Rule = Rule {
    name: "not-carried",
    severity: Severity::Warning,
    summary: "`exec` has no environment variable for the setting",
    why: "Under `exec`, a setting that no environment variable carries holds only if the program loads the config.",
    bad: "allow_soft_placement = true",
    good: "intra_op_parallelism_threads = 1",
    run: |_, _| {},
};
