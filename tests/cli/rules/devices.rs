use super::verdicts;

#[test]
fn counts() {
    verdicts(
        "laptop",
        r#"
        device_count = { CPU = 1, GPU = 4, TPU = 1 } => clean
        device_count.CPU = -1 => 1:error:no-cpu-device
        consumer = "eager" & device_count.CPU = 0 => 2:error:no-cpu-device
        consumer = "remote" & device_count.CPU = 0 => 2:warning:ignored-by-consumer
        device_count.CPU = 2 => clean
        device_count.CPU = cpu.cores // 3 => 1:warning:cpu-devices-are-not-cores
        device_count.CPU = 4 & intra_op_parallelism_threads = 4 => 1:warning:cpu-devices-are-not-cores
        device_count.CPU = 4 & experimental.use_numa_affinity = true => clean
        device_count."" = 1 & device_count.gpu = 0 => 1:warning:unknown-device-type 2:warning:unknown-device-type
    "#,
    );
}

#[test]
fn filters_are_parsed_as_each_consumer_parses_them() {
    verdicts(
        "laptop",
        r#"
        device_filters = ["", "/", "CPU:0", "/cpu:0", "/gpu:0", "/job:localhost/task:0"] => clean
        device_filters = ["/job:my-job"] => 1:error:invalid-device-filter
        consumer = "server" & device_filters = ["CPU"] => 2:error:invalid-device-filter
        consumer = "remote" & device_filters = ["CPU:0"] => 2:error:invalid-device-filter
        consumer = "remote" & device_filters = ["/job:ps", "/job:worker/task:1/cpu:0"] => clean
        device_filters = ["/device:gpu:0"] => 1:warning:unknown-device-type
    "#,
    );
}

#[test]
fn outside_a_remote_session_only_a_filters_type_counts() {
    verdicts(
        "workstation",
        r#"
        device_filters = ["/job:ps"] => 1:warning:filter-ignored
        consumer = "server" & device_filters = ["/job:localhost"] => 2:warning:filter-ignored
        device_filters = ["/gpu:0"] => 1:warning:filter-ignored
        device_filters = ["/gpu:0", "/gpu:1", "/gpu:2"] => clean
        device_filters = ["/gpu:0"] & devices = 1 => clean
        device_filters = ["/device:GPU"] => clean
        device_filters = ["/device:TPU:*"] => 1:warning:filter-hides-gpus
        device_filters = ["/cpu:0"] & devices = "cpu" => clean
        device_filters = ["/cpu:0"] & devices = 1 => 1:warning:filter-hides-gpus 2:warning:gpu-setting-unused
    "#,
    );
}
