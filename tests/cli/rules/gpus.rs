use super::verdicts;

#[test]
fn what_is_wrong_on_every_gpu_is_an_error_without_one() {
    verdicts(
        "laptop",
        r#"
        gpu_options.visible_device_list = "0,+0" => 1:error:invalid-gpu-list
        gpu_options.visible_device_list = "0," => 1:error:invalid-gpu-list
        gpu_options.visible_device_list = "0,-2" => 1:error:invalid-gpu-list
        gpu_options.visible_device_list = "0,-1" => 1:warning:invalid-gpu-list
        gpu_options.visible_device_list = "GPU-5e1f" => 1:error:invalid-gpu-list
        gpu_options.visible_device_list = "-1" => 1:warning:invalid-gpu-list
        gpu_options.allocator_type = "bfc" => 1:error:unknown-allocator
        FRACTION = -0.5 => 1:error:invalid-memory-fraction
        FRACTION = nan => 1:error:invalid-memory-fraction
        FRACTION = 1e-9 => 1:error:invalid-memory-fraction
        FRACTION = 1.5 => 1:error:invalid-memory-fraction
        FRACTION = inf & gpu_options.experimental.use_unified_memory = true => 1:error:invalid-memory-fraction
        FRACTION = 1.0 => 1:warning:limit-above-free-memory
        VIRTUAL = [{ memory_limit_mb = [nan] }] => 1:warning:gpu-setting-unused 1:error:invalid-memory-limit
        VIRTUAL = [{}] & FRACTION = 0.5 => 1:warning:gpu-setting-unused 2:error:fraction-with-virtual-devices
        VIRTUAL = [{}] & device_count.GPU = 0 => 1:error:virtual-device-count
        VIRTUAL = [{}] & gpu_options.visible_device_list = "0,1" => 1:error:virtual-device-count 2:warning:gpu-setting-unused
    "#,
    );
}

#[test]
fn what_is_portable_is_silent_without_a_gpu() {
    verdicts(
        "laptop",
        r#"
        gpu_options = { allow_growth = true, allocator_type = "BFC", per_process_gpu_memory_fraction = 0.5 } => clean
        FRACTION = 1.0 & gpu_options.allow_growth = true => clean
        FRACTION = 2 & gpu_options.experimental.use_unified_memory = true => clean
        gpu_options.experimental = { num_virtual_devices_per_gpu = 2, gpu_system_memory_size_in_mb = 1GiB } => clean
        devices = gpus or "cpu" & gpu_memory = 1GiB => clean
        gpu_options.visible_device_list = "7" => 1:warning:gpu-setting-unused
        devices = gpus.take(1) or "cpu" & VIRTUAL = [{}] => 2:warning:gpu-setting-unused
    "#,
    );
}

#[test]
fn the_list_is_held_against_the_machine() {
    verdicts(
        "workstation",
        r#"
        gpu_options.visible_device_list = " 2,+0 " => clean
        gpu_options.visible_device_list = "0,3" => 1:error:no-such-gpu
        gpu_options.visible_device_list = "9,9" & device_count.GPU = 0 => 1:warning:gpu-setting-unused
        device_count.GPU = 9 => clean
        consumer = "remote" & gpu_options.visible_device_list = "9" => 2:warning:ignored-by-consumer
    "#,
    );
}

#[test]
fn limits_are_held_against_the_gpus_that_they_fall_on() {
    verdicts(
        "workstation",
        r#"
        gpu_options.visible_device_list = "1" & VIRTUAL = [{ memory_limit_mb = [20000] }] => clean
        gpu_options.visible_device_list = "2" & VIRTUAL = [{ memory_limit_mb = [20000] }] => 2:error:limit-above-gpu-memory
        devices = 2 & VIRTUAL = [{ memory_limit_mb = [20000] }] & gpu_options.experimental.use_unified_memory = true => clean
        gpu_memory = free - 1GiB => clean
        devices = 2 & gpu_memory = free => 2:warning:limit-above-free-memory
        devices = 2 & gpu_memory = free & gpu_options.allow_growth = true => clean
        FRACTION = 0.5 => 1:warning:limit-above-free-memory
        FRACTION = 0.5 & devices = [1, 2] => clean
        devices = 1 & gpu_options.experimental.gpu_system_memory_size_in_mb = -1 => 2:warning:reserve-ignored
        devices = 1 & gpu_memory = 1GiB & gpu_options.experimental.gpu_system_memory_size_in_mb = 1 => 3:warning:reserve-ignored
    "#,
    );
}

#[test]
fn virtual_devices_agree_with_the_gpus_and_each_other() {
    verdicts(
        "workstation",
        r#"
        VIRTUAL = [{}, {}, {}] => clean
        VIRTUAL = [{}, {}] => 1:error:virtual-device-count
        VIRTUAL = [{}] & device_count.GPU = 1 => 1:error:virtual-device-count
        VIRTUAL = [{}, {}, {}] & device_count.GPU = 2 => 1:error:virtual-device-count
        devices = 1 & VIRTUAL = [{ memory_limit_mb = [1, 1], device_ordinal = [7, 7], priority = [-5, 0] }] => clean
        devices = 1 & VIRTUAL = [{ device_ordinal = [0] }] => 2:error:virtual-device-lengths
        devices = [1, 2] & VIRTUAL = [{}, { memory_limit_mb = [1], priority = [0] }] => 2:error:virtual-device-lengths
        devices = 1 & VIRTUAL = [{ memory_limit_mb = [1], priority = [-6] }] => 2:warning:priority-out-of-range
        gpu_options.experimental.num_virtual_devices_per_gpu = -1 => 1:warning:gpu-split-ignored
        devices = 9 & FRACTION = 0.5 => 1:error:no-matching-device
    "#,
    );
}

#[test]
fn pluggable_devices_get_the_checks_that_need_no_machine() {
    verdicts(
        "laptop",
        r#"
        pluggable_device_options = { visible_device_list = "5", experimental.virtual_devices = [{ memory_limit_mb = [1TiB] }] } => clean
        pluggable_device_options.visible_device_list = "0,0" & device_count.GPU = 0 => 1:error:invalid-gpu-list
        pluggable_device_options.visible_device_list = "XPU:0,NPU:0" => clean
        pluggable_device_options.per_process_gpu_memory_fraction = -1 => 1:error:invalid-memory-fraction
        pluggable_device_options.experimental.virtual_devices = [{ memory_limit_mb = [0] }] => 1:error:invalid-memory-limit
        pluggable_device_options = { visible_device_list = "0", experimental.virtual_devices = [{}, {}] } => 1:error:virtual-device-count
    "#,
    );
}
