//! The environment variables that change what a config does, as of TensorFlow 2.22.1.

use super::schema::Field;
use super::schema::field::config_proto::{self as config, GPU_OPTIONS, GRAPH_OPTIONS};
use super::schema::field::{gpu_options, graph_options, optimizer_options};

/// Which GPUs CUDA shows a process.
pub const MASK: &str = "CUDA_VISIBLE_DEVICES";

#[derive(Debug, PartialEq, Eq)]
pub struct Variable {
    pub name: &'static str,
    /// What it does to a config, as the rest of a sentence that starts with its name.
    pub effect: &'static str,
    /// The path to the field that it stands in for or overrides, if there is one.
    pub field: &'static [&'static Field],
}

const fn variable(
    name: &'static str,
    effect: &'static str,
    field: &'static [&'static Field],
) -> Variable {
    Variable { name, effect, field }
}

pub const INTRA_OP_THREADS: Variable = variable(
    "TF_NUM_INTRAOP_THREADS",
    "applies where `intra_op_parallelism_threads` is 0",
    &[config::INTRA_OP_PARALLELISM_THREADS],
);
pub const INTER_OP_THREADS: Variable = variable(
    "TF_NUM_INTEROP_THREADS",
    "applies where `inter_op_parallelism_threads` is 0",
    &[config::INTER_OP_PARALLELISM_THREADS],
);
pub const ALLOW_GROWTH: Variable = variable(
    "TF_FORCE_GPU_ALLOW_GROWTH",
    "overrides `gpu_options.allow_growth`",
    &[GPU_OPTIONS, gpu_options::ALLOW_GROWTH],
);
pub const RESERVED_MEMORY: Variable = variable(
    "TF_DEVICE_MIN_SYS_MEMORY_IN_MB",
    "sets the memory kept back, overriding the fraction",
    &[GPU_OPTIONS, gpu_options::PER_PROCESS_GPU_MEMORY_FRACTION],
);
pub const GPU_ALLOCATOR: Variable =
    variable("TF_GPU_ALLOCATOR", "replaces the GPU allocator that `gpu_options` configures", &[]);
pub const XLA_FLAGS: Variable = variable(
    "TF_XLA_FLAGS",
    "can override `global_jit_level` and `cpu_global_jit`",
    &[GRAPH_OPTIONS, graph_options::OPTIMIZER_OPTIONS, optimizer_options::GLOBAL_JIT_LEVEL],
);
pub const ONEDNN: Variable = variable(
    "TF_ENABLE_ONEDNN_OPTS",
    "decides whether the oneDNN mixed-precision settings apply",
    &[],
);
pub const DEVICE_TYPES: Variable = variable(
    "TF_ENABLED_DEVICE_TYPES",
    "removes other device types, whatever `device_count` says",
    &[],
);
pub const HOST_MEMORY: Variable =
    variable("TF_GPU_HOST_MEM_LIMIT_IN_MB", "applies where `gpu_host_mem_limit_in_mb` is 0", &[]);
pub const GRPC_OPTIONS: Variable =
    variable("TF_GRPC_DEFAULT_OPTIONS", "sets gRPC's options beside `rpc_options`", &[]);

pub const ALL: [Variable; 12] = [
    INTRA_OP_THREADS,
    INTER_OP_THREADS,
    variable("TF_OVERRIDE_GLOBAL_THREADPOOL", "can give each session its own intra-op pool", &[]),
    variable(
        "OMP_NUM_THREADS",
        "sizes the thread pools of OpenMP builds, whatever the config says",
        &[],
    ),
    ALLOW_GROWTH,
    RESERVED_MEMORY,
    GPU_ALLOCATOR,
    HOST_MEMORY,
    XLA_FLAGS,
    ONEDNN,
    GRPC_OPTIONS,
    DEVICE_TYPES,
];

/// Those that hold their field's value, and so carry it into code that loads no config.
pub const CARRIERS: [Variable; 3] = [INTRA_OP_THREADS, INTER_OP_THREADS, ALLOW_GROWTH];

/// Whether this text in [`DEVICE_TYPES`] leaves TensorFlow no GPU.
pub fn leaves_out_gpus(types: &str) -> bool {
    !types.is_empty() && types.split(',').all(|kind| kind != "GPU")
}
