//! The classic optimizer, XLA and MLIR.

use super::grappler::Grappler;
use super::session::SINGLE_THREADED;
use super::{Scope, Topic};
use crate::base::Severity;
use crate::compiler::check::{Findings, Rule, Run, Subject, View};
use crate::language::program::Consumer;
use crate::tensorflow::changes::XLA_USES_SESSION_NAME;
use crate::tensorflow::schema::field::optimizer_options::{
    CPU_GLOBAL_JIT, DO_COMMON_SUBEXPRESSION_ELIMINATION, DO_CONSTANT_FOLDING, GLOBAL_JIT_LEVEL,
    OPT_LEVEL,
};
use crate::tensorflow::schema::field::{
    config_proto_experimental as experimental, rewriter_config, session_metadata,
};
use crate::tensorflow::variables::XLA_FLAGS;

pub const TOPIC: Topic = Topic {
    title: "The classic optimizer and XLA",
    scope: Scope::Always,
    rules: &[
        OFF_NEEDS_L0,
        CONSTANTS_STILL_FOLDED,
        JIT_WITHOUT_GPU,
        JIT_OFF_OVERRIDDEN,
        NAME_BREAKS_XLA,
        SINGLE_THREADED_XLA,
        LOOPS_STILL_LOWERED,
        MLIR_BRIDGE_CONFLICT,
    ],
};

impl Subject<'_> {
    /// Whether the classic optimizer folds constants.
    pub(super) fn classic_folding(&self) -> bool {
        self.optimizer(OPT_LEVEL).text() != "L0" || self.optimizer(DO_CONSTANT_FOLDING).is_on()
    }
}

/// The setting that has XLA compile something on this machine, if one does.
fn xla_switch<'a>(subject: &Subject<'a>) -> Option<View<'a>> {
    let (level, on_cpu) = (subject.optimizer(GLOBAL_JIT_LEVEL), subject.optimizer(CPU_GLOBAL_JIT));
    if on_cpu.is_on() {
        return Some(on_cpu);
    }
    (matches!(level.text(), "ON_1" | "ON_2") && subject.may_use_gpus()).then_some(level)
}

const OFF_NEEDS_L0: Rule = Rule {
    name: "off-needs-l0",
    severity: Severity::Warning,
    summary: "The default `opt_level` turns the optimization back on",
    why: "At `L1`, the default, TensorFlow sets `do_constant_folding` and \
          `do_common_subexpression_elimination` to true, whatever they were.",
    bad: "graph_options.optimizer_options.do_common_subexpression_elimination = false",
    good: "graph_options.optimizer_options.do_common_subexpression_elimination = false\ngraph_options.optimizer_options.opt_level = L0",
    run: Run::Profile(off_needs_l0),
};

fn off_needs_l0(subject: &Subject<'_>, findings: &mut Findings) {
    for field in [DO_CONSTANT_FOLDING, DO_COMMON_SUBEXPRESSION_ELIMINATION] {
        let switch = subject.optimizer(field);
        if switch.is_set() && !switch.is_on() && subject.optimizer(OPT_LEVEL).text() != "L0" {
            findings
                .flag(
                    switch,
                    "overridden",
                    format!("TensorFlow turns `{}` back on at `opt_level = L1`", field.name),
                )
                .help("write `opt_level = L0` beside it");
        }
    }
}

const CONSTANTS_STILL_FOLDED: Rule = Rule {
    name: "constants-still-folded",
    severity: Severity::Warning,
    summary: "Only one of the two constant folders is off",
    why: "The classic optimizer and Grappler each fold constants. With one of them off, the other still \
          does. Allow the rule where only one is meant to stop.",
    bad: "graph_options.rewrite_options.constant_folding = OFF",
    good: "graph_options.rewrite_options.constant_folding = OFF\ngraph_options.optimizer_options.opt_level = L0",
    run: Run::Profile(constants_still_folded),
};

fn constants_still_folded(subject: &Subject<'_>, findings: &mut Findings) {
    const MESSAGE: &str = "TensorFlow would still fold constants";
    let (toggle, switch) = (
        subject.rewriter(rewriter_config::CONSTANT_FOLDING),
        subject.optimizer(DO_CONSTANT_FOLDING),
    );
    let grappler_folds = || Grappler::of(subject).runs("constfold");
    if toggle.text() == "OFF" && subject.classic_folding() && !switch.is_on() && !grappler_folds() {
        findings
            .flag(toggle, "stops Grappler's folding only", MESSAGE)
            .help("also write `graph_options.optimizer_options.opt_level = L0`");
    } else if switch.is_set() && !subject.classic_folding() && !toggle.is_on() && grappler_folds() {
        findings
            .flag(switch, "stops the classic optimizer's folding only", MESSAGE)
            .help("also write `graph_options.rewrite_options.constant_folding = OFF`");
    }
}

const JIT_WITHOUT_GPU: Rule = Rule {
    name: "jit-without-gpu",
    severity: Severity::Warning,
    summary: "`global_jit_level` alone compiles nothing on a CPU",
    why: "XLA compiles CPU ops only with `cpu_global_jit`. In a session with no GPU, `ON_1` or `ON_2` \
          alone does nothing but turn off Grappler's memory pass.",
    bad: "devices = \"cpu\"\ngraph_options.optimizer_options.global_jit_level = ON_1",
    good: "devices = \"cpu\"\ngraph_options.optimizer_options.global_jit_level = ON_1\ngraph_options.optimizer_options.cpu_global_jit = true",
    run: Run::Profile(jit_without_gpu),
};

fn jit_without_gpu(subject: &Subject<'_>, findings: &mut Findings) {
    let level = subject.optimizer(GLOBAL_JIT_LEVEL);
    if matches!(level.text(), "ON_1" | "ON_2")
        && !subject.optimizer(CPU_GLOBAL_JIT).is_on()
        && subject.context.consumer != Consumer::Remote
        && !subject
            .environment(XLA_FLAGS.name)
            .is_some_and(|flags| flags.contains("--tf_xla_cpu_global_jit"))
        && !subject.may_use_gpus()
    {
        let machine = subject.context.machine.title();
        let too_old = subject.release() < CPU_GLOBAL_JIT.since;
        findings
            .flag(level, "covers GPU ops only", format!("XLA would compile nothing: the session has no GPU on {machine}"))
            .help(if subject.context.consumer == Consumer::Keras {
                "call `model.compile(jit_compile=True)` instead, or write `environment.TF_XLA_FLAGS = \"--tf_xla_cpu_global_jit\"`"
            } else if too_old {
                "run with TF_XLA_FLAGS=--tf_xla_cpu_global_jit, or set the level only `if gpus.count > 0`"
            } else {
                "write `cpu_global_jit = true` beside it, or set the level only `if gpus.count > 0`"
            });
    }
}

const JIT_OFF_OVERRIDDEN: Rule = Rule {
    name: "jit-off-overridden",
    severity: Severity::Warning,
    summary: "`cpu_global_jit` beats `global_jit_level = OFF`",
    why: "`cpu_global_jit` is enough by itself: XLA compiles CPU ops even with the level at `OFF`.",
    bad: "graph_options.optimizer_options.cpu_global_jit = true\ngraph_options.optimizer_options.global_jit_level = OFF",
    good: "graph_options.optimizer_options.global_jit_level = OFF",
    run: Run::Profile(jit_off_overridden),
};

fn jit_off_overridden(subject: &Subject<'_>, findings: &mut Findings) {
    let (level, on_cpu) = (subject.optimizer(GLOBAL_JIT_LEVEL), subject.optimizer(CPU_GLOBAL_JIT));
    if level.text() == "OFF" && on_cpu.is_on() {
        findings
            .flag(level, "loses", "XLA would still compile the graph")
            .also(on_cpu, "wins")
            .help("to turn XLA off, remove `cpu_global_jit` too");
    }
}

const NAME_BREAKS_XLA: Rule = Rule {
    name: "name-breaks-xla",
    severity: Severity::Error,
    summary: "XLA cannot name its nodes after `session_metadata.name`",
    why: "XLA starts the name of each node that it adds with the session's name. So with XLA on, that name \
          may hold only letters, digits and `_ . / - >`, and starts with none of the last three. Any other \
          fails each step in which XLA finds something to compile.",
    bad: "experimental.session_metadata.name = \"my model\"\ngraph_options.optimizer_options.cpu_global_jit = true",
    good: "experimental.session_metadata.name = \"my_model\"\ngraph_options.optimizer_options.cpu_global_jit = true",
    run: Run::In(XLA_USES_SESSION_NAME, name_breaks_xla),
};

fn name_breaks_xla(subject: &Subject<'_>, findings: &mut Findings) {
    let name = subject.experimental(experimental::SESSION_METADATA).get(session_metadata::NAME);
    let is_allowed =
        |character: char| character.is_ascii_alphanumeric() || "_./->".contains(character);
    if name.text().chars().all(is_allowed) && !name.text().starts_with(['/', '-', '>']) {
        return;
    }
    if let Some(xla) = xla_switch(subject) {
        findings
            .flag(
                name,
                "cannot start a node's name",
                "TensorFlow would fail each step that XLA compiles",
            )
            .also(xla, "turns XLA on")
            .only_warn_if(!subject.is_local())
            .help("keep the name to letters, digits and `_`");
    }
}

const SINGLE_THREADED_XLA: Rule = Rule {
    name: "single-threaded-xla",
    severity: Severity::Error,
    summary: "The single-threaded executor cannot run what XLA compiles",
    why: "XLA puts a `Switch` node before each group of ops that it compiles, and \
          `SINGLE_THREADED_EXECUTOR` refuses such nodes. Each step in which XLA finds something to \
          compile fails.",
    bad: "devices = \"cpu\"\nexperimental.executor_type = \"SINGLE_THREADED_EXECUTOR\"\ngraph_options.optimizer_options.cpu_global_jit = true",
    good: "devices = \"cpu\"\ngraph_options.optimizer_options.cpu_global_jit = true",
    run: Run::Profile(single_threaded_xla),
};

fn single_threaded_xla(subject: &Subject<'_>, findings: &mut Findings) {
    let executor = subject.experimental(experimental::EXECUTOR_TYPE);
    if executor.text() == SINGLE_THREADED
        && let Some(xla) = xla_switch(subject)
    {
        findings
            .flag(
                executor,
                "refuses XLA's `Switch` nodes",
                "TensorFlow would fail each step that XLA compiles",
            )
            .also(xla, "turns XLA on")
            .help("remove one of the two");
    }
}

const LOOPS_STILL_LOWERED: Rule = Rule {
    name: "loops-still-lowered",
    severity: Severity::Warning,
    summary: "Grappler undoes `disable_functional_ops_lowering`",
    why: "Grappler's function pass lowers `If` and `While` ops by itself. They stay whole only if that \
          pass is off too.",
    bad: "experimental.disable_functional_ops_lowering = true",
    good: "experimental.disable_functional_ops_lowering = true\ngraph_options.rewrite_options.function_optimization = OFF",
    run: Run::Profile(loops_still_lowered),
};

fn loops_still_lowered(subject: &Subject<'_>, findings: &mut Findings) {
    let switch = subject.experimental(experimental::DISABLE_FUNCTIONAL_OPS_LOWERING);
    // The pass leaves control flow whole for the runtimes that cannot run it lowered.
    if switch.is_on()
        && Grappler::of(subject).runs("function")
        && subject.experimental(experimental::EXECUTOR_TYPE).text() != SINGLE_THREADED
        && !subject.experimental(experimental::USE_TFRT).is_on()
    {
        findings
            .flag(switch, "overridden", "Grappler would still lower `If` and `While` ops")
            .help(
                "turn its function pass off too: \
                 `graph_options.rewrite_options.function_optimization = OFF`",
            );
    }
}

const MLIR_BRIDGE_CONFLICT: Rule = Rule {
    name: "mlir-bridge-conflict",
    severity: Severity::Warning,
    summary: "The MLIR bridge is both enabled and disabled",
    why: "`enable_mlir_bridge = true` wins over `mlir_bridge_rollout`.",
    bad: "experimental.enable_mlir_bridge = true\nexperimental.mlir_bridge_rollout = MLIR_BRIDGE_ROLLOUT_DISABLED",
    good: "experimental.mlir_bridge_rollout = MLIR_BRIDGE_ROLLOUT_DISABLED",
    run: Run::Profile(mlir_bridge_conflict),
};

fn mlir_bridge_conflict(subject: &Subject<'_>, findings: &mut Findings) {
    let rollout = subject.experimental(experimental::MLIR_BRIDGE_ROLLOUT);
    let enabled = subject.experimental(experimental::ENABLE_MLIR_BRIDGE);
    if enabled.is_on() && rollout.text() == "MLIR_BRIDGE_ROLLOUT_DISABLED" {
        findings
            .flag(rollout, "loses", "TensorFlow would still use the MLIR bridge")
            .also(enabled, "wins")
            .help("remove one of the two");
    }
}
