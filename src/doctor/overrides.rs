//! Environment variables that change what a config does, as of TensorFlow 2.22.1.

use super::Finding;

/// Each with what it does to a config.
const OVERRIDES: [(&str, &str); 10] = [
    ("TF_NUM_INTRAOP_THREADS", "applies where `intra_op_parallelism_threads` is 0"),
    ("TF_NUM_INTEROP_THREADS", "applies where `inter_op_parallelism_threads` is 0"),
    ("TF_OVERRIDE_GLOBAL_THREADPOOL", "can give each session its own intra-op pool"),
    ("OMP_NUM_THREADS", "sizes the thread pools of OpenMP builds, whatever the config says"),
    ("TF_FORCE_GPU_ALLOW_GROWTH", "overrides `gpu_options.allow_growth`"),
    ("TF_DEVICE_MIN_SYS_MEMORY_IN_MB", "sets the memory kept back, overriding the fraction"),
    ("TF_GPU_ALLOCATOR", "replaces the GPU allocator that `gpu_options` configures"),
    ("TF_XLA_FLAGS", "can override `global_jit_level` and `cpu_global_jit`"),
    ("TF_ENABLE_ONEDNN_OPTS", "decides whether the oneDNN mixed-precision settings apply"),
    (DEVICE_TYPES, "removes other device types, whatever `device_count` says"),
];
const DEVICE_TYPES: &str = "TF_ENABLED_DEVICE_TYPES";

pub fn examine(variable: impl Fn(&str) -> Option<String>) -> Vec<Finding> {
    let set = OVERRIDES.iter().filter_map(|&(name, effect)| Some((name, variable(name)?, effect)));
    let findings = set.filter(|(_, value, _)| !value.is_empty()).map(|(name, value, effect)| {
        let setting = format!("{name}={value:?}");
        match name {
            DEVICE_TYPES if value.split(',').all(|kind| kind != "GPU") => Finding::problem(
                "gpus-disabled",
                format!("{setting} leaves out GPU"),
                "add `GPU` to it, or unset it",
            ),
            "TF_FORCE_GPU_ALLOW_GROWTH" if value != "true" && value != "false" => Finding::note(
                "override",
                format!("{setting} is ignored"),
                "write `true` or `false`",
            ),
            _ => Finding::note(
                "override",
                format!("{setting} {effect}"),
                "unset it if the profile should decide",
            ),
        }
    });
    findings.collect()
}
