use super::verdicts;

#[test]
fn the_classic_optimizer_and_xla() {
    verdicts(
        "laptop",
        r#"
        CLASSIC.opt_level = L0 => clean
        CLASSIC.do_constant_folding = false => 1:warning:off-needs-l0
        CLASSIC.do_constant_folding = false & CLASSIC.opt_level = L0 => 1:warning:constants-still-folded
        CLASSIC.do_constant_folding = false & CLASSIC.opt_level = L0 & REWRITE.disable_meta_optimizer = true => clean
        CLASSIC.do_constant_folding = true & REWRITE.constant_folding = OFF => clean
        CLASSIC.global_jit_level = ON_2 => 1:warning:jit-without-gpu
        CLASSIC.global_jit_level = ON_1 & environment.TF_XLA_FLAGS = "--tf_xla_cpu_global_jit" => clean
        CLASSIC.global_jit_level = ON_1 & consumer = "remote" => clean
        CLASSIC.cpu_global_jit = true => clean
        experimental.session_metadata.name = "a b" => clean
        experimental.session_metadata.name = "_a.b/c-1" & CLASSIC.cpu_global_jit = true => clean
        experimental.session_metadata.name = "-a" & CLASSIC.cpu_global_jit = true => 1:error:name-breaks-xla
        experimental.disable_functional_ops_lowering = true & REWRITE.optimizers = ["constfold"] => clean
        experimental.disable_functional_ops_lowering = true & REWRITE.optimizers = ["function"] => 1:warning:loops-still-lowered
    "#,
    );
    verdicts("workstation", "CLASSIC.global_jit_level = ON_2 => clean");
}

#[test]
fn a_list_of_passes_beats_the_toggles() {
    verdicts(
        "laptop",
        r#"
        REWRITE.optimizers = ["constfold", "constfold", "noop_elimination"] & REWRITE.constant_folding = AGGRESSIVE & REWRITE.remapping = OFF => clean
        REWRITE.optimizers = ["constant_folding"] => 1:warning:unknown-pass
        REWRITE.optimizers = ["implementation_selector"] => 1:warning:unknown-pass
        REWRITE.custom_optimizers = [{}] => 1:warning:unknown-pass
        REWRITE.optimizers = ["remap"] & REWRITE.remapping = OFF => 2:warning:list-overrides-toggle
        REWRITE.custom_optimizers = [{ name = "remap" }] & REWRITE.remapping = OFF => 2:warning:list-overrides-toggle
        REWRITE.custom_optimizers = [{ name = "remap" }] & REWRITE.debug_stripper = ON => clean
        REWRITE.optimizers = ["pruning"] & REWRITE.disable_model_pruning = true => 2:warning:list-overrides-toggle
        REWRITE.optimizers = ["memory"] & REWRITE.memory_optimization = MANUAL => clean
        REWRITE.optimizers = ["memory"] & REWRITE.memory_optimization = HEURISTICS => 2:warning:list-overrides-toggle
        REWRITE.optimizers = ["memory"] & REWRITE.memory_optimizer_target_node_name_scope = "a/" => 2:warning:list-overrides-toggle
    "#,
    );
}

#[test]
fn toggles() {
    verdicts(
        "laptop",
        r#"
        REWRITE.remapping = EXPERIMENTAL_MLIR & REWRITE.auto_mixed_precision = AGGRESSIVE & REWRITE.auto_mixed_precision_mkl = ON => clean
        REWRITE.arithmetic_optimization = OFF & REWRITE.debug_stripper = OFF => clean
        REWRITE.implementation_selector = EXPERIMENTAL_BOTH => 1:warning:toggle-means-off
        REWRITE.auto_mixed_precision_cpu = ON & REWRITE.arithmetic_optimization = OFF => 1:warning:mixed-precision-crash
        REWRITE.pin_to_host_optimization = AGGRESSIVE => 1:warning:toggle-means-off
        REWRITE.disable_meta_optimizer = true & REWRITE.remapping = OFF & REWRITE.disable_model_pruning = true => clean
        REWRITE.disable_meta_optimizer = true & REWRITE.optimizers = ["nope"] => 2:warning:grappler-disabled
        REWRITE.meta_optimizer_timeout_ms = -1 & REWRITE.min_graph_nodes = -1 => clean
    "#,
    );
}

#[test]
fn auto_parallel_aborts_only_where_it_is_scheduled() {
    verdicts(
        "laptop",
        r#"
        REWRITE.optimizers = ["autoparallel"] => 1:error:too-few-replicas
        REWRITE.optimizers = ["autoparallel"] & REWRITE.auto_parallel.num_replicas = 2 => clean
        REWRITE.custom_optimizers = [{ name = "autoparallel" }] & REWRITE.auto_parallel.num_replicas = 1 => 1:error:too-few-replicas
        consumer = "server" & REWRITE.auto_parallel.enable = true => 2:error:too-few-replicas
        consumer = "eager" & REWRITE.auto_parallel.enable = true => 2:warning:ignored-by-consumer
        REWRITE.auto_parallel.enable = true & REWRITE.optimizers = ["loop"] => 1:warning:list-overrides-toggle
        REWRITE.auto_parallel.enable = true & REWRITE.disable_meta_optimizer = true => 1:warning:grappler-disabled
        REWRITE.auto_parallel.enable = true & graph_options.place_pruned_graph = true => 1:warning:grappler-disabled
        REWRITE.auto_parallel.num_replicas = 1 => 1:warning:needs-another-setting
    "#,
    );
}
