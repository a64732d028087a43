use super::verdicts;

#[test]
fn counts_are_held_against_the_pools_limit_and_the_machine() {
    verdicts(
        "pod",
        r#"
        intra_op_parallelism_threads = 3 & inter_op_parallelism_threads = 3 => clean
        intra_op_parallelism_threads = 4 => 0:warning:default-pool-ignores-quota 1:warning:more-threads-than-cpus
        inter_op_parallelism_threads = host.cpus => 0:warning:default-pool-ignores-quota 1:warning:more-threads-than-cpus
        POOLS = [{ num_threads = 3 }, { num_threads = 16382 }] => 0:warning:default-pool-ignores-quota 1:warning:more-threads-than-cpus
        POOLS = [{ num_threads = 16383 }] => 0:warning:default-pool-ignores-quota 1:error:too-many-threads
        inter_op_parallelism_threads = 16383 & POOLS = [{}] => 0:warning:default-pool-ignores-quota 1:error:too-many-threads
        inter_op_parallelism_threads = 16383 & POOLS = [{ num_threads = 1 }] => 0:warning:default-pool-ignores-quota 1:warning:inter-op-threads-ignored
        consumer = "remote" & intra_op_parallelism_threads = 16383 => 2:warning:ignored-by-consumer
        consumer = "server" & intra_op_parallelism_threads = 16383 => 0:warning:default-pool-ignores-quota 2:error:too-many-threads
    "#,
    );
}

#[test]
fn a_negative_count_means_something_only_for_inter_op_threads() {
    verdicts(
        "laptop",
        r#"
        inter_op_parallelism_threads = -5 => clean
        intra_op_parallelism_threads = -1 => 1:error:negative-threads
        intra_op_parallelism_threads = cpu.count - 100 => 1:error:computed-zero
        consumer = "remote" & intra_op_parallelism_threads = -1 => 2:error:negative-threads
        consumer = "serving" & intra_op_parallelism_threads = -1 => 2:warning:negative-threads
        POOLS = [{ num_threads = -1 }] => 1:warning:negative-threads
        inter_op_parallelism_threads = -1 & use_per_session_threads = true => 1:warning:inter-op-threads-ignored
        inter_op_parallelism_threads = -1 & POOLS = [{}] => 1:warning:inter-op-threads-ignored
        consumer = "eager" & inter_op_parallelism_threads = -1 => 2:warning:inter-op-threads-ignored
        consumer = "server" & inter_op_parallelism_threads = -1 => 2:warning:inter-op-threads-ignored
    "#,
    );
}

#[test]
fn pools_agree_with_each_other_and_with_the_step() {
    verdicts(
        "laptop",
        r#"
        POOLS = [{ global_name = "a", num_threads = 2 }, { global_name = "a", num_threads = 2 }] => clean
        POOLS = [{ num_threads = 1 }, { num_threads = 2 }] & run.inter_op_thread_pool = 1 => clean
        POOLS = [{ global_name = "a" }, { global_name = "a", num_threads = 12 }] => 1:error:pool-name-clash
        run.inter_op_thread_pool = -1 => clean
        run.inter_op_thread_pool = -2 => 1:error:no-such-pool
        POOLS = [{}, {}] & run.inter_op_thread_pool = 2 => 2:error:no-such-pool
        inter_op_parallelism_threads = -1 & run.inter_op_thread_pool = 7 => 2:warning:no-such-pool
        POOLS = 3 & run.inter_op_thread_pool = 1 => 1:error:wrong-kind
    "#,
    );
}

#[test]
fn the_run_handler_pool_aborts_only_where_it_is_built() {
    verdicts(
        "laptop",
        r#"
        run.experimental = { use_run_handler_pool = true, run_handler_pool_options.priority = -3 } => clean
        run.experimental.use_run_handler_pool = true & POOLS = [{}, { num_threads = -1 }] => 2:warning:negative-threads
        run.experimental.use_run_handler_pool = true & POOLS = [{ num_threads = -1 }] => 2:error:run-handler-negative-threads
        run.experimental.use_run_handler_pool = true & POOLS = [{ num_threads = -1 }, {}] & run.inter_op_thread_pool = 1 => 1:warning:run-handler-ignored 2:warning:negative-threads
        run.experimental.use_run_handler_pool = true & inter_op_parallelism_threads = -1 => 1:warning:run-handler-ignored
        run.experimental.use_run_handler_pool = true & run.inter_op_thread_pool = -1 => 1:warning:run-handler-ignored
    "#,
    );
}

#[test]
fn timeouts_and_executors_depend_on_the_threads_that_a_step_has() {
    verdicts(
        "laptop",
        r#"
        operation_timeout_in_ms = -1 => clean
        operation_timeout_in_ms = 1s & run.timeout_in_ms = 2s => clean
        run.timeout_in_ms = -1 => 1:warning:negative-timeout
        operation_timeout_in_ms = 1s & run.inter_op_thread_pool = -1 => 1:warning:timeout-not-enforced
        operation_timeout_in_ms = 1s & inter_op_parallelism_threads = -1 => 1:warning:timeout-not-enforced
        experimental.executor_type = "SINGLE_THREADED_EXECUTOR" & inter_op_parallelism_threads = -1 => 1:warning:single-threaded-loops
        experimental.executor_type = "SINGLE_THREADED_EXECUTOR" & inter_op_parallelism_threads = -1 & device_count.CPU = 2 => 1:warning:single-threaded-deadlock
        consumer = "remote" & experimental.session_metadata.version = -1 => clean
        experimental.disable_output_partition_graphs = true & run.trace_level = FULL_TRACE => clean
    "#,
    );
    verdicts(
        "workstation",
        r#"
        experimental.executor_type = "SINGLE_THREADED_EXECUTOR" & inter_op_parallelism_threads = 1 => 1:warning:single-threaded-deadlock
        experimental.executor_type = "SINGLE_THREADED_EXECUTOR" & inter_op_parallelism_threads = 1 & devices = "cpu" => 1:warning:single-threaded-loops
    "#,
    );
}
