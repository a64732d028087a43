use super::verdicts;

/// Each row's last setting is `consumer = "remote"`.
#[track_caller]
fn remote(table: &str) {
    verdicts("laptop", &table.replace(" => ", " & consumer = \"remote\" => "));
}

#[test]
fn jobs_and_tasks() {
    remote(
        r#"
        cluster_def = {} => clean
        cluster_def.job = [{ name = "W_1", tasks = { 0 = "[::1]:1", 7 = "localhost:2,localhost:3", 8 = "/bns/a/b" } }, { name = "idle" }] => clean
        cluster_def.job = [{ tasks.0 = "localhost:1" }] => 1:error:invalid-job
        cluster_def.job = [{ name = "w", tasks.0 = "localhost:1" }, { name = "w" }] => 1:error:invalid-job
        cluster_def.job = [{ name = "w", tasks.-1 = "localhost:1" }] => 1:error:invalid-task
        cluster_def.job = [{ name = "w", tasks.0 = "" }] => 1:error:invalid-task
        cluster_def.job = [{ name = "w", tasks.0 = "localhost:1,localhost" }] => 1:error:invalid-task
        cluster_def.job = [{ name = "w", tasks.0 = "localhost:http" }] => 1:error:invalid-task
        cluster_def.job = [{ name = "w", tasks.0 = "localhost:65536" }] => 1:warning:invalid-task
        cluster_def.job = [{ name = "w" }] => 1:error:no-place-for-target
        cluster_def.job = [{ name = "w", tasks = { 0 = "localhost:1", 1 = "localhost:2", 2 = "localhost:2" } }] => 1:warning:no-place-for-target
    "#,
    );
}

#[test]
fn filters_beside_a_cluster_keep_the_masters_cpu() {
    let cluster =
        r#"cluster_def.job = [{ name = "w", tasks = { 0 = "localhost:1", 1 = "localhost:2" } }]"#;
    remote(&format!(
        r#"
        device_filters = ["/job:w/task:0"] & {cluster} => clean
        device_filters = ["/job:w/task:1"] & {cluster} => 1:warning:filters-exclude-master
        device_filters = ["/job:ps"] & {cluster} => 1:error:filters-exclude-master
        device_filters = ["/cpu:1"] & {cluster} => 1:error:filters-exclude-master
        device_filters = ["/device:GPU:*"] => clean
    "#
    ));
}

#[test]
fn a_client_is_held_to_what_its_master_reads() {
    remote(
        r#"
        POOLS = [{}] => 1:error:pools-in-cluster
        rpc_options = { compression_algorithm = "deflate", compression_level = 99, num_channels_per_target = -1 } => clean
        rpc_options.compression_algorithm = "GZIP" => 1:warning:unknown-compression
        rpc_options.compression_level = 2 => 1:warning:needs-another-setting
        graph_options = { timeline_step = 1, enable_bfloat16_sendrecv = true, enable_recv_scheduling = true } => clean
        experimental.coordination_config = {} => clean
        experimental.coordination_config = { service_type = "x", force_disable = true } => clean
        experimental.collective_group_leader = "nonsense" => 1:warning:invalid-group-leader
        experimental.disable_output_partition_graphs = true & run.output_partition_graphs = true => 2:error:partition-graphs-disabled
    "#,
    );
}

#[test]
fn leaders_are_tasks() {
    verdicts(
        "laptop",
        r#"
        consumer = "server" & experimental.collective_group_leader = "/job:w/replica:0/task:01" => 2:error:invalid-group-leader
        consumer = "server" & experimental.collective_group_leader = "/job:w/replica:0/task:1/cpu:0" => 2:error:invalid-group-leader
        consumer = "server" & experimental.collective_group_leader = "/job:w/replica:0/task:1" & cluster_def.job = [{ name = "w", tasks.0 = "localhost:1" }] => 2:error:invalid-group-leader 3:warning:ignored-by-consumer
        consumer = "eager" & experimental.coordination_config = { service_type = "x" } => clean
        consumer = "eager" & experimental.coordination_config = { service_type = "x", service_leader = "/job:w/task:0" } => clean
        consumer = "eager" & experimental.coordination_config = { service_type = "x", service_leader = "chief" } => 2:error:invalid-coordination
        consumer = "eager" & experimental.coordination_config.service_leader = "chief" => 2:warning:needs-another-setting
    "#,
    );
}

#[test]
fn a_cluster_of_its_own_isolates_a_session() {
    verdicts(
        "laptop",
        r#"
        isolate_session_state = false & consumer = "remote" => clean
        isolate_session_state = false & consumer = "remote" & cluster_def.job = [{ name = "w", tasks.0 = "localhost:1" }] => 1:warning:isolation-overridden
        isolate_session_state = false & consumer = "remote" & cluster_def.job = [{ name = "w", tasks.0 = "localhost:1" }] & experimental.share_session_state_in_clusterspec_propagation = true => clean
    "#,
    );
}
