use rustc_hash::FxHashSet;

use crate::base::Severity;
use crate::compiler::check::{Findings, Rule, Run, Subject};
use crate::language::kinds::Found;
use crate::language::program::layers::Definition;
use crate::language::program::{Term, TermKind, Tree};
use crate::language::value::{Data, Kind};

pub const RULE: Rule = Rule {
    name: "variable-changes-kind",
    severity: Severity::Warning,
    summary: "A variable is overridden with another kind of value",
    why: "An override of another kind can change what a formula means: over `2s`, a plain `5` is \
          read as 5 ms. Two changes are accepted: GPUs in place of their names, and a share such \
          as `40%` in place of a size.",
    bad: "# With `vars.wait = 2s` at the top of the file:\nvars.wait = 5\nrun.timeout_in_ms = vars.wait",
    good: "# With `vars.wait = 2s` at the top of the file:\nvars.wait = 5s\nrun.timeout_in_ms = vars.wait",
    run: Run::Profile(run),
};

fn run(subject: &Subject<'_>, findings: &mut Findings) {
    let layers = subject.context.layers;
    let in_layers = layers.layers.iter().flat_map(|layer| layer.variables()).map(Tree::name);
    let (mut kinds, mut seen) = (Found::default(), FxHashSet::default());
    for name in in_layers.chain(layers.program.overridden.keys().copied()) {
        let definitions = layers.variable(name);
        let [newer @ .., oldest] = &definitions[..] else { continue };
        if newer.is_empty() || !seen.insert(name) {
            continue;
        }
        let in_force =
            newer.iter().position(|it| it.guard.is_none()).map_or(newer, |at| &newer[..=at]);
        let Some(first) = term_of(oldest) else { continue };
        let was = kinds.kind_of(first, layers);
        for term in in_force.iter().filter_map(term_of) {
            let kind = kinds.kind_of(term, layers);
            let is_a_share_of_a_size =
                is_share(term) && was == Kind::SIZE || is_share(first) && kind == Kind::SIZE;
            if !kind.fits(was) && ![kind, was].contains(&Kind::Gpus) && !is_a_share_of_a_size {
                let warning = findings
                    .warning(format!("variable `{name}` was {was}, and this makes it {kind}"));
                let help = format!("write {was} here too, or give the new value another name");
                findings.add(
                    warning
                        .at(term.span, format!("this is {kind}"))
                        .at(first.span, format!("this is {was}"))
                        .help(help),
                );
            }
        }
    }
}

fn term_of<'p>(definition: &Definition<'p>) -> Option<&'p Term> {
    definition.tree.formula().filter(|formula| formula.fault.is_none()).map(|formula| &formula.term)
}

fn is_share(term: &Term) -> bool {
    matches!(term.kind, TermKind::Literal(Data::Number(it)) if 0.0 < it.to_f64() && it.to_f64() <= 1.0)
}
