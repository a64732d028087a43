//! Toggles that do not do what they say.

use super::Grappler;
use super::passes::{PASSES, Pass, Switch};
use crate::base::Severity;
use crate::compiler::check::{Findings, Rule, Run, Subject, View};
use crate::tensorflow::changes::{ONEDNN_BY_DEFAULT, SCOPED_ALLOCATOR_IGNORES_OFF};
use crate::tensorflow::schema::field::rewriter_config::{
    ARITHMETIC_OPTIMIZATION, AUTO_MIXED_PRECISION_CPU, AUTO_MIXED_PRECISION_MKL,
    AUTO_MIXED_PRECISION_ONEDNN_BFLOAT16, COMMON_SUBGRAPH_ELIMINATION,
    SCOPED_ALLOCATOR_OPTIMIZATION,
};
use crate::tensorflow::variables::{self, ONEDNN};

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
        let runs_anyway = pass.field == SCOPED_ALLOCATOR_OPTIMIZATION
            && subject.is_in(SCOPED_ALLOCATOR_IGNORES_OFF);
        if !pass.is_picked_by(value) && !pass.is_refused_by(value) && !is_listed() && !runs_anyway {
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

pub const OFF_MEANS_ON: Rule = Rule {
    name: "off-means-on",
    severity: Severity::Warning,
    summary: "`scoped_allocator_optimization = OFF` runs the pass",
    why: "These releases run the pass for any value but `DEFAULT`. It does no harm to a step, so the rule \
          is silent where no release is named.",
    bad: "# With `tensorflow = \"1.15\"` at the top of the file:\ngraph_options.rewrite_options.scoped_allocator_optimization = OFF",
    good: "# With `tensorflow = \"1.15\"` at the top of the file:\ngraph_options.rewrite_options.scoped_allocator_optimization = unset",
    run: Run::In(SCOPED_ALLOCATOR_IGNORES_OFF, off_means_on),
};

fn off_means_on(subject: &Subject<'_>, findings: &mut Findings) {
    let Some(grappler) = Grappler::configured(subject) else { return };
    let toggle = grappler.options.get(SCOPED_ALLOCATOR_OPTIMIZATION);
    if toggle.text() == "OFF"
        && subject.is_in(SCOPED_ALLOCATOR_IGNORES_OFF)
        && !grappler.list().is_on()
    {
        findings
            .flag_in(SCOPED_ALLOCATOR_IGNORES_OFF, toggle, "means on here", "would run this pass")
            .help("leave it out: the pass is off by default");
    }
}

pub const PASS_NEEDS_ONEDNN: Rule = Rule {
    name: "pass-needs-onednn",
    severity: Severity::Warning,
    summary: "A oneDNN pass is asked for while oneDNN is off",
    why: "Grappler skips `auto_mixed_precision_mkl` and `auto_mixed_precision_onednn_bfloat16` unless \
          oneDNN is on. `TF_ENABLE_ONEDNN_OPTS` decides that, and before 2.9 it is off by default. Allow \
          the rule for Intel's build.",
    bad: "environment.TF_ENABLE_ONEDNN_OPTS = 0\ngraph_options.rewrite_options.auto_mixed_precision_mkl = ON",
    good: "environment.TF_ENABLE_ONEDNN_OPTS = 1\ngraph_options.rewrite_options.auto_mixed_precision_mkl = ON",
    run: Run::Profile(pass_needs_onednn),
};

fn pass_needs_onednn(subject: &Subject<'_>, findings: &mut Findings) {
    let Some(grappler) = Grappler::configured(subject) else { return };
    let switch = subject.variable(ONEDNN.name).filter(|_| subject.is_in(ONEDNN.releases));
    let asked = switch.and_then(|switch| variables::truth(&switch.text));
    if asked.unwrap_or(subject.is_in(ONEDNN_BY_DEFAULT)) {
        return;
    }
    let fields = [AUTO_MIXED_PRECISION_MKL, AUTO_MIXED_PRECISION_ONEDNN_BFLOAT16];
    for pass in PASSES.iter().filter(|pass| fields.contains(&pass.field)) {
        let name = pass.field.name;
        if grappler.runs(name) {
            let cause = grappler.listing(name).unwrap_or(grappler.switch(pass));
            findings
                .flag(cause, "needs oneDNN", format!("Grappler would skip `{name}`"))
                .also(switch.map(|switch| switch.span), "leaves it off")
                .help(format!(
                    "set `environment.{} = 1`, which works from TensorFlow {} on",
                    ONEDNN.name, ONEDNN.releases.first
                ));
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
