//! Toggles that do not do what they say.

use super::Grappler;
use super::passes::{Pass, Switch};
use crate::base::Severity;
use crate::compiler::check::{Findings, Rule, Run, Subject, View};
use crate::tensorflow::schema::field::rewriter_config::{
    ARITHMETIC_OPTIMIZATION, AUTO_MIXED_PRECISION_CPU, COMMON_SUBGRAPH_ELIMINATION,
};

pub const TOGGLE_MEANS_OFF: Rule = Rule {
    name: "toggle-means-off",
    severity: Severity::Warning,
    summary: "The pass takes this value for `OFF`",
    why: "Only `remapping` has an MLIR version, so `EXPERIMENTAL_MLIR` and `EXPERIMENTAL_BOTH` turn any \
          other pass off. `debug_stripper`, `pin_to_host_optimization` and \
          `scoped_allocator_optimization` run only at `ON`, and not at `AGGRESSIVE`.",
    bad: "graph_options.rewrite_options.debug_stripper = AGGRESSIVE",
    good: "graph_options.rewrite_options.debug_stripper = ON",
    run: Run::Profile(toggle_means_off),
};

fn toggle_means_off(subject: &Subject<'_>, findings: &mut Findings) {
    let Some(grappler) = Grappler::configured(subject) else { return };
    for (pass, value) in grappler.switched() {
        let is_listed = || pass.name.is_some_and(|name| grappler.listing(name).is_some());
        if !pass.is_picked_by(value) && !pass.is_refused_by(value) && !is_listed() {
            findings
                .flag(
                    value,
                    "means off here",
                    format!("Grappler would not run `{}` at `{value}`", pass.field.name),
                )
                .help(if pass.switch == Switch::OnOnly {
                    "write `ON`"
                } else {
                    "write `ON` or `AGGRESSIVE`"
                });
        }
    }
}

pub const SUBGRAPHS_NEED_ARITHMETIC: Rule = Rule {
    name: "subgraphs-need-arithmetic",
    severity: Severity::Warning,
    summary: "`arithmetic_optimization = OFF` also stops subgraph elimination",
    why: "Grappler runs `common_subgraph_elimination` only while `arithmetic_optimization` is not `OFF`.",
    bad: "graph_options.rewrite_options.arithmetic_optimization = OFF\ngraph_options.rewrite_options.common_subgraph_elimination = ON",
    good: "graph_options.rewrite_options.arithmetic_optimization = OFF\ngraph_options.rewrite_options.custom_optimizers = [{ name = \"common_subgraph_elimination\" }]",
    run: Run::Profile(subgraphs_need_arithmetic),
};

fn subgraphs_need_arithmetic(subject: &Subject<'_>, findings: &mut Findings) {
    let Some(grappler) = Grappler::configured(subject) else { return };
    let (subgraphs, arithmetic) = (
        grappler.options.get(COMMON_SUBGRAPH_ELIMINATION),
        grappler.options.get(ARITHMETIC_OPTIMIZATION),
    );
    if matches!(subgraphs.text(), "ON" | "AGGRESSIVE")
        && arithmetic.text() == "OFF"
        && grappler.listing(COMMON_SUBGRAPH_ELIMINATION.name).is_none()
    {
        findings
            .flag(
                subgraphs,
                "has no effect",
                "Grappler would not run `common_subgraph_elimination`",
            )
            .also(arithmetic, "turns both off")
            .help("to run it alone, name it in `custom_optimizers`");
    }
}

pub const MIXED_PRECISION_CRASH: Rule = Rule {
    name: "mixed-precision-crash",
    severity: Severity::Warning,
    summary: "`auto_mixed_precision_cpu` runs without subgraph elimination",
    why: "In TensorFlow 2.22.1 this pass kills the process on some graphs unless \
          `common_subgraph_elimination` has run before it, which `arithmetic_optimization = OFF` stops \
          too. Allow the rule for a graph that is known to pass.",
    bad: "graph_options.rewrite_options.auto_mixed_precision_cpu = ON\ngraph_options.rewrite_options.common_subgraph_elimination = OFF",
    good: "graph_options.rewrite_options.auto_mixed_precision_cpu = ON",
    run: Run::Profile(mixed_precision_crash),
};

fn mixed_precision_crash(subject: &Subject<'_>, findings: &mut Findings) {
    let Some(grappler) = Grappler::configured(subject) else { return };
    let precision = grappler.options.get(AUTO_MIXED_PRECISION_CPU);
    if !matches!(precision.text(), "ON" | "AGGRESSIVE") || grappler.list().is_on() {
        return;
    }
    let stops_elimination = |&(pass, value): &(&Pass, View<'_>)| {
        pass.field == COMMON_SUBGRAPH_ELIMINATION && !pass.is_picked_by(value)
            || pass.field == ARITHMETIC_OPTIMIZATION && pass.is_refused_by(value)
    };
    if let Some((_, cause)) = grappler.switched().find(stops_elimination) {
        findings
            .flag(precision, "needs subgraph elimination", "TensorFlow can crash in this pass")
            .also(cause, "turns that off")
            .help(format!("remove this, or `{}`", cause.name()));
    }
}
