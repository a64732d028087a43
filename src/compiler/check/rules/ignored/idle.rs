//! Fields that nothing reads, or that only some callers honour.

use crate::base::Severity;
use crate::compiler::check::subject::Path;
use crate::compiler::check::{Findings, Rule, Run, Subject, View};
use crate::language::program::Consumer;
use crate::language::program::Consumer::{Eager, Remote, Server, Serving, Session};
use crate::tensorflow::schema::field::config_proto::{EXPERIMENTAL, GRAPH_OPTIONS};
use crate::tensorflow::schema::field::graph_options::{
    BUILD_COST_MODEL, INFER_SHAPES, REWRITE_OPTIONS,
};
use crate::tensorflow::schema::field::verifier_config::VERIFICATION_TIMEOUT_IN_MS;
use crate::tensorflow::schema::field::{
    config_proto as config, config_proto_experimental as experimental, rewriter_config as rewriter,
};

struct Idle {
    path: Path,
    /// Which of its values are idle.
    when: fn(View<'_>) -> bool,
    consumers: &'static [Consumer],
    reason: &'static str,
}

const fn idle(path: Path, reason: &'static str) -> Idle {
    Idle { path, when: |value| value.is_used(), consumers: &Consumer::ALL, reason }
}

const UNREAD: &str = "nothing in TensorFlow is known to read it";
const UNENFORCED: &str = "TensorFlow never enforces it";

static UNUSED: &[Idle] = &[
    idle(&[config::PLACEMENT_PERIOD], UNREAD),
    idle(&[EXPERIMENTAL, experimental::XLA_FUSION_AUTOTUNER_THRESH], UNREAD),
    idle(&[EXPERIMENTAL, experimental::XLA_PREFER_SINGLE_GRAPH_CLUSTER], UNREAD),
    idle(
        &[EXPERIMENTAL, experimental::OPTIMIZE_FOR_STATIC_GRAPH],
        "`disable_optimize_for_static_graph` has replaced it",
    ),
    idle(
        &[
            GRAPH_OPTIONS,
            REWRITE_OPTIONS,
            rewriter::INTER_OPTIMIZER_VERIFIER_CONFIG,
            VERIFICATION_TIMEOUT_IN_MS,
        ],
        UNENFORCED,
    ),
    idle(
        &[
            GRAPH_OPTIONS,
            REWRITE_OPTIONS,
            rewriter::POST_OPTIMIZATION_VERIFIER_CONFIG,
            VERIFICATION_TIMEOUT_IN_MS,
        ],
        UNENFORCED,
    ),
    Idle {
        when: |steps| steps.int() < 0,
        ..idle(&[GRAPH_OPTIONS, BUILD_COST_MODEL], "a negative number of steps leaves it off")
    },
    Idle {
        when: |layout| layout.text() == "NHWC_TO_NCHW",
        ..idle(
            &[GRAPH_OPTIONS, REWRITE_OPTIONS, rewriter::CPU_LAYOUT_CONVERSION],
            "TensorFlow implements only `NCHW_TO_NHWC`",
        )
    },
];

const FINALIZE: &str = "it acts only when C++ code calls `Session::Finalize`";

static CONDITIONAL: &[Idle] = &[
    idle(&[GRAPH_OPTIONS, INFER_SHAPES], "it changes only what Python's `Session.graph_def` shows"),
    idle(&[EXPERIMENTAL, experimental::FINALIZE_FUNCTION_LIBRARY_RUNTIME], FINALIZE),
    idle(&[EXPERIMENTAL, experimental::FINALIZE_RESOURCE_MANAGER], FINALIZE),
    Idle {
        consumers: &[Session, Remote, Server, Eager],
        ..idle(
            &[EXPERIMENTAL, experimental::DISABLE_OPTIMIZE_FOR_STATIC_GRAPH],
            "only C++ callers have the choice; all others get it anyway",
        )
    },
    Idle {
        consumers: &[Serving],
        ..idle(
            &[EXPERIMENTAL, experimental::SESSION_METADATA],
            "TF Serving may set its own, and two open models cannot share one",
        )
    },
    Idle {
        consumers: &[Eager],
        when: |soft| soft.is_set() && !soft.is_on(),
        ..idle(
            &[config::ALLOW_SOFT_PLACEMENT],
            "Python turns it on, unless `tf.config.set_soft_device_placement` says otherwise",
        )
    },
    Idle {
        consumers: &[Eager],
        ..idle(&[EXPERIMENTAL, experimental::MLIR_BRIDGE_ROLLOUT], "Python replaces it")
    },
];

pub const NO_EFFECT: Rule = Rule {
    name: "no-effect",
    severity: Severity::Warning,
    summary: "TensorFlow never acts on the field",
    why: "These are accepted, and do nothing: `placement_period`, `xla_fusion_autotuner_thresh`, \
          `xla_prefer_single_graph_cluster`, `optimize_for_static_graph`, `verification_timeout_in_ms`, a \
          negative `build_cost_model` and `cpu_layout_conversion = NHWC_TO_NCHW`.",
    bad: "placement_period = 10",
    good: "placement_period = unset",
    run: Run::Profile(|subject, findings| {
        report(UNUSED, "has no effect", "remove it", subject, findings)
    }),
};

pub const DEPENDS_ON_CALLER: Rule = Rule {
    name: "depends-on-caller",
    severity: Severity::Warning,
    summary: "Only some bindings honour the field",
    why: "`infer_shapes` acts only in Python, and `disable_optimize_for_static_graph` and the two `finalize_` \
          fields only in C++. Python's eager mode replaces `allow_soft_placement` and \
          `mlir_bridge_rollout`, and TF Serving may replace `session_metadata`.",
    bad: "experimental.finalize_resource_manager = true",
    good: "# For a C++ program that calls `Session::Finalize`:\nallow = [\"depends-on-caller\"]\nexperimental.finalize_resource_manager = true",
    run: Run::Profile(|subject, findings| {
        let help = "remove it, or allow this rule if your program does honour it";
        report(CONDITIONAL, "may have no effect", help, subject, findings);
    }),
};

fn report(
    rows: &[Idle],
    verdict: &str,
    help: &str,
    subject: &Subject<'_>,
    findings: &mut Findings,
) {
    for row in rows {
        let value = subject.at(row.path);
        if value.is_set() && (row.when)(value) && row.consumers.contains(&subject.context.consumer)
        {
            findings
                .flag(value, verdict, format!("`{}` {verdict}: {}", value.name(), row.reason))
                .help(help);
        }
    }
}
