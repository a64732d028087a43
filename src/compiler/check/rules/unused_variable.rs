use rustc_hash::FxHashSet;

use crate::base::diagnostic::{Diagnostic, Severity, suggest};
use crate::base::spelling::is_identifier;
use crate::compiler::check::Rule;
use crate::language::program::{ProfileId, Program};

pub const RULE: Rule = Rule {
    name: "unused-variable",
    severity: Severity::Warning,
    summary: "Nothing reads the variable",
    why: "No expression in any loaded file reads the variable, so setting it changes nothing. \
          Often it is a misspelt override of another.",
    bad: "vars.workers = 2",
    good: "vars.workers = 2\nintra_op_parallelism_threads = max(1, cpu.count // vars.workers)",
    // It concerns files rather than one profile's messages: see `find`.
    run: |_, _| {},
};

/// Each unused definition, with the profile that holds it unless it is in `[vars]`.
pub fn find(program: &Program) -> Vec<(Option<ProfileId>, Diagnostic)> {
    if program.incomplete || program.faults.iter().any(Diagnostic::is_error) {
        return Vec::new();
    }
    let unused: Vec<_> = program
        .variable_definitions()
        .filter(|(_, tree)| {
            !program.variables_read.contains(tree.name()) && is_identifier(tree.name())
        })
        .collect();
    if unused.is_empty() {
        return Vec::new();
    }
    let defined: FxHashSet<_> =
        program.variable_definitions().map(|(_, tree)| tree.name()).collect();
    let (read, misspelt): (Vec<&str>, Vec<&str>) =
        program.variables_read.iter().map(|name| &**name).partition(|name| defined.contains(name));
    // Where the misspelling is in the reading, that is reported as an unknown variable.
    let unused = unused
        .into_iter()
        .filter(|(_, tree)| suggest::nearest(tree.name(), misspelt.iter().copied()).is_none());
    let warn = |(profile, tree): (_, &crate::language::program::Tree)| {
        let warning =
            Diagnostic::warning(RULE.code(), format!("nothing reads variable `{}`", tree.name()))
                .at(tree.span, "has no effect");
        let warning = match suggest::nearest(tree.name(), read.iter().copied()) {
            Some(meant) => warning.suggest(tree.span, meant),
            None => warning.help(format!("read it as `vars.{}`, or remove it", tree.name())),
        };
        (profile, warning)
    };
    unused.map(warn).collect()
}
