//! Fields that tune a feature which is off.

use crate::base::Severity;
use crate::compiler::check::rules::grappler::Grappler;
use crate::compiler::check::subject::{Path, RUN};
use crate::compiler::check::{Findings, Rule, Run, Subject};
use crate::tensorflow::schema::field::config_proto::{EXPERIMENTAL, GRAPH_OPTIONS, RPC_OPTIONS};
use crate::tensorflow::schema::field::graph_options::{OPTIMIZER_OPTIONS, REWRITE_OPTIONS};
use crate::tensorflow::schema::field::{
    auto_parallel_options, config_proto_experimental as experimental,
    coordination_service_config as coordination, graph_options as graph, optimizer_options,
    rewriter_config as rewriter, rpc_options, run_options, run_options_experimental,
};

struct Prerequisite {
    paths: &'static [Path],
    is_met: fn(&Subject<'_>) -> bool,
    /// What to write, as it follows "without".
    missing: &'static str,
}

static PREREQUISITES: &[Prerequisite] = &[
    Prerequisite {
        paths: &[&[
            RUN,
            run_options::EXPERIMENTAL,
            run_options_experimental::RUN_HANDLER_POOL_OPTIONS,
        ]],
        is_met: |subject| {
            subject.run_experimental(run_options_experimental::USE_RUN_HANDLER_POOL).is_on()
        },
        missing: "`use_run_handler_pool` in a local session",
    },
    Prerequisite {
        paths: &[&[GRAPH_OPTIONS, graph::BUILD_COST_MODEL_AFTER]],
        is_met: |subject| subject.graph(graph::BUILD_COST_MODEL).int() > 0,
        missing: "a `build_cost_model` above 0",
    },
    Prerequisite {
        paths: &[&[
            GRAPH_OPTIONS,
            OPTIMIZER_OPTIONS,
            optimizer_options::MAX_FOLDED_CONSTANT_IN_BYTES,
        ]],
        is_met: |subject| subject.classic_folding(),
        missing: "`do_constant_folding` or `opt_level = L1`",
    },
    Prerequisite {
        paths: &[&[
            GRAPH_OPTIONS,
            REWRITE_OPTIONS,
            rewriter::AUTO_PARALLEL,
            auto_parallel_options::NUM_REPLICAS,
        ]],
        is_met: |subject| is_asked_for(subject, "autoparallel"),
        missing: "`auto_parallel.enable`",
    },
    Prerequisite {
        paths: &[&[
            GRAPH_OPTIONS,
            REWRITE_OPTIONS,
            rewriter::MEMORY_OPTIMIZER_TARGET_NODE_NAME_SCOPE,
        ]],
        is_met: |subject| subject.rewriter(rewriter::MEMORY_OPTIMIZATION).text() != "NO_MEM_OPT",
        missing: "a `memory_optimization` other than `NO_MEM_OPT`",
    },
    Prerequisite {
        paths: &[&[GRAPH_OPTIONS, REWRITE_OPTIONS, rewriter::SCOPED_ALLOCATOR_OPTS]],
        is_met: |subject| is_asked_for(subject, "scoped_allocator"),
        missing: "`scoped_allocator_optimization = ON`",
    },
    Prerequisite {
        paths: &[&[RPC_OPTIONS, rpc_options::COMPRESSION_LEVEL]],
        is_met: |subject| {
            subject.config.get(RPC_OPTIONS).get(rpc_options::COMPRESSION_ALGORITHM).is_on()
        },
        missing: "a `compression_algorithm`",
    },
    Prerequisite {
        paths: &[&[EXPERIMENTAL, experimental::COORDINATION_CONFIG]],
        is_met: |subject| {
            let config = subject.experimental(experimental::COORDINATION_CONFIG);
            config.get(coordination::SERVICE_TYPE).is_on()
                || config.get(coordination::FORCE_DISABLE).is_on()
        },
        missing: "a `service_type`",
    },
    Prerequisite {
        paths: &[
            &[EXPERIMENTAL, experimental::ENABLE_MULTI_HOST],
            &[EXPERIMENTAL, experimental::TFRT_USE_IFRT],
            &[EXPERIMENTAL, experimental::BACKEND_SERVER_PORT],
            &[EXPERIMENTAL, experimental::TARGET_TPU],
            &[EXPERIMENTAL, experimental::TARGET_GPU],
            &[EXPERIMENTAL, experimental::STREAM_MERGE_THRESHOLD],
        ],
        is_met: |subject| subject.experimental(experimental::USE_TFRT).is_on(),
        missing: "`use_tfrt` and a build that has TFRT",
    },
];

/// Where Grappler is off or a list displaces the pass, its own rules say so.
fn is_asked_for(subject: &Subject<'_>, pass: &str) -> bool {
    let grappler = Grappler::of(subject);
    let is_switched = || {
        grappler
            .switched()
            .any(|(other, value)| other.name == Some(pass) && !other.is_refused_by(value))
    };
    grappler.disabled().is_on() || grappler.runs(pass) || is_switched()
}

pub const NEEDS_ANOTHER_SETTING: Rule = Rule {
    name: "needs-another-setting",
    severity: Severity::Warning,
    summary: "The field tunes a feature that is off",
    why: "Some fields only tune what another turns on: `run_handler_pool_options`, `build_cost_model_after`, \
          `max_folded_constant_in_bytes`, `num_replicas`, the memory pass's scope, `scoped_allocator_opts`, \
          `compression_level`, `coordination_config` and the TFRT options. Alone they do nothing.",
    bad: "graph_options.build_cost_model_after = 1",
    good: "graph_options.build_cost_model = 1",
    run: Run::Profile(needs_another_setting),
};

fn needs_another_setting(subject: &Subject<'_>, findings: &mut Findings) {
    for row in PREREQUISITES {
        for value in row.paths.iter().map(|path| subject.at(path)) {
            if value.is_used() && !(row.is_met)(subject) {
                findings
                    .flag(
                        value,
                        "has no effect",
                        format!("TensorFlow ignores `{}` without {}", value.name(), row.missing),
                    )
                    .help("set that too, or remove this");
            }
        }
    }
}
