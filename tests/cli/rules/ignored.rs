use super::verdicts;

#[test]
fn each_consumer_ignores_its_own_set_of_fields() {
    for (setting, ignored_by) in [
        ("intra_op_parallelism_threads = 2", "remote"),
        ("device_count.GPU = 0", "remote"),
        ("gpu_options.allow_growth = true", "remote"),
        ("gpu_options.allow_growth = false", ""),
        ("allow_soft_placement = true", ""),
        ("isolate_session_state = true", "session serving"),
        ("rpc_options.cache_rpc_response = true", "session serving remote"),
        ("rpc_options.compression_algorithm = \"gzip\"", "session serving server"),
        ("experimental.recv_buf_max_chunk = -1", "session serving remote"),
        ("experimental.executor_type = \"DEFAULT\"", "remote server eager"),
        (
            "experimental.disable_eager_executor_streaming_enqueue = true",
            "session serving remote server",
        ),
        ("graph_options.place_pruned_graph = true", "remote server"),
        ("graph_options.timeline_step = 1", "session serving eager"),
        (
            "cluster_def.job = [{ name = \"w\", tasks.0 = \"localhost:1\" }]",
            "session serving server eager",
        ),
        ("REWRITE.remapping = OFF", "eager"),
        ("run.timeout_in_ms = 1s", "serving eager"),
        ("run.inter_op_thread_pool = -1", "serving remote server eager"),
    ] {
        for consumer in ["session", "serving", "remote", "server", "eager"] {
            let ignores = ignored_by.split(' ').any(|name| name == consumer);
            let expected = if ignores { "1:warning:ignored-by-consumer" } else { "clean" };
            verdicts("laptop", &format!("{setting} & consumer = \"{consumer}\" => {expected}"));
        }
    }
}

#[test]
fn fields_that_nothing_acts_on() {
    verdicts(
        "laptop",
        r#"
        placement_period = 0 & REWRITE.cpu_layout_conversion = NCHW_TO_NHWC & experimental.online_cost_analysis = true => clean
        experimental.optimize_for_static_graph = true => 1:warning:no-effect
        REWRITE.cpu_layout_conversion = NHWC_TO_NCHW => 1:warning:no-effect
        REWRITE.post_optimization_verifier_config = { structure_verifier = ON, verification_timeout_in_ms = 1s } => 1:warning:no-effect
        graph_options.infer_shapes = true => 1:warning:depends-on-caller
        consumer = "serving" & experimental.disable_optimize_for_static_graph = true => clean
        consumer = "serving" & experimental.session_metadata.name = "m" => 2:warning:depends-on-caller
        consumer = "eager" & allow_soft_placement = false => 2:warning:depends-on-caller
        placement_period = "x" & experimental.xla_prefer_single_graph_cluster = true => 1:error:wrong-kind 2:warning:no-effect
    "#,
    );
}

#[test]
fn fields_that_need_another() {
    verdicts(
        "laptop",
        r#"
        run.experimental.run_handler_pool_options.priority = 1 => 1:warning:needs-another-setting
        graph_options = { build_cost_model = -1, build_cost_model_after = 1 } => 1:warning:no-effect 1:warning:needs-another-setting
        CLASSIC.max_folded_constant_in_bytes = 1 => clean
        CLASSIC.max_folded_constant_in_bytes = 1 & CLASSIC.opt_level = L0 => 1:warning:needs-another-setting
        REWRITE.scoped_allocator_opts.enable_op = ["Abs"] => 1:warning:needs-another-setting
        REWRITE.scoped_allocator_opts.enable_op = ["Abs"] & REWRITE.scoped_allocator_optimization = ON => clean
        REWRITE.memory_optimizer_target_node_name_scope = "a/" & REWRITE.memory_optimization = NO_MEM_OPT => 1:warning:needs-another-setting
        experimental.target_gpu = true => 1:warning:needs-another-setting
        experimental.target_gpu = true & experimental.use_tfrt = true & allow = ["no-tfrt"] => clean
    "#,
    );
}

#[test]
fn a_variable_that_contradicts_a_field() {
    verdicts(
        "laptop",
        r#"
        gpu_options.allow_growth = true & environment.TF_FORCE_GPU_ALLOW_GROWTH = true => clean
        gpu_options.allow_growth = true & environment.TF_FORCE_GPU_ALLOW_GROWTH = false => 1:warning:overridden-by-environment
        gpu_options.allow_growth = false & environment.TF_FORCE_GPU_ALLOW_GROWTH = 1 => 2:warning:bad-environment-value
        FRACTION = 0.5 & environment.TF_DEVICE_MIN_SYS_MEMORY_IN_MB = 1024 => 1:warning:overridden-by-environment
        CLASSIC.global_jit_level = OFF & environment.TF_XLA_FLAGS = "--tf_xla_auto_jit=2" => 1:warning:overridden-by-environment
    "#,
    );
}
