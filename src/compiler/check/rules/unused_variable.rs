use std::cell::LazyCell;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::spelling::is_identifier;
use crate::base::{Diagnostic, Severity, suggest};
use crate::compiler::check::{Rule, Run};
use crate::language::program::{ProfileId, Program, Tree};

pub const RULE: Rule = Rule {
    name: "unused-variable",
    severity: Severity::Warning,
    summary: "Nothing reads the variable",
    why: "No expression in any loaded file reads the variable, so setting it changes nothing. \
          Often it is a misspelt override of another.",
    bad: "vars.workers = 2",
    good: "vars.workers = 2\nintra_op_parallelism_threads = max(1, cpu.count // vars.workers)",
    run: Run::Project(run),
};

/// A shared file's variable is in use if it is for any program that loads the file.
fn run(programs: &[&Program<'_>]) -> Vec<(Option<ProfileId>, Diagnostic)> {
    // For each file, the definitions that no program so far reads, and the first program to load
    // it.
    let mut unread = FxHashMap::<_, (Vec<_>, &Program<'_>)>::default();
    for &program in programs {
        let names = LazyCell::new(|| Names::of(program));
        for &file in &program.files {
            let module = &program.modules[file];
            let (definitions, _) = unread.entry(file).or_insert_with(|| {
                let read_here: FxHashSet<_> = module.reads.names().collect();
                let all = program.modules.variables_in(module);
                (all.filter(|(_, tree)| !read_here.contains(tree.name())).collect(), program)
            });
            definitions.retain(|(_, tree): &(_, &Tree)| !names.may_read(tree.name()));
        }
    }
    let warnings = unread.into_values().flat_map(|(definitions, program)| {
        definitions.into_iter().map(move |(profile, tree)| (profile, warning(tree, program)))
    });
    warnings.collect()
}

struct Names<'p> {
    read: FxHashSet<&'p str>,
    /// Those that are read but not defined.
    misspelt: Vec<&'p str>,
    /// Whether a fault may hide more.
    is_faulty: bool,
}

impl<'p> Names<'p> {
    fn of(program: &Program<'p>) -> Self {
        let read = || program.each_module().flat_map(|module| module.reads.names());
        let defined: FxHashSet<_> = program.variable_names().collect();
        let misspelt = read().filter(|name| !defined.contains(name)).collect();
        Self { read: read().collect(), misspelt, is_faulty: program.is_faulty() }
    }

    /// A name that cannot be read, or is misspelt where it is read, has an error already.
    fn may_read(&self, name: &str) -> bool {
        self.is_faulty
            || self.read.contains(name)
            || !is_identifier(name)
            || suggest::nearest(name, self.misspelt.iter().copied()).is_some()
    }
}

fn warning(tree: &Tree, program: &Program<'_>) -> Diagnostic {
    let name = tree.name();
    let warning = RULE
        .code()
        .warning(format!("nothing reads variable `{name}`"))
        .at(tree.span, "has no effect");
    match suggest::nearest(name, program.each_module().flat_map(|module| module.reads.names())) {
        Some(meant) => warning.suggest(tree.span, meant),
        None => warning.help(format!("read it as `vars.{name}`, or remove it")),
    }
}
