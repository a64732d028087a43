//! The variables that people set. `tests/tensorflow/test_environment.py` runs what a CPU can show
//! of them. Those of GPUs are not tested.

use super::Outcome::{Aborts, AbortsWhenUsed, FailsOnGpus, HidesGpus};
use super::Values::{
    AnyCase, Counts, DeviceTypes, Exactly, Text, TfXlaFlags, Truth, Whole, XlaFlags,
};
use super::{Group, MASK, Values, Variable};
use crate::tensorflow::schema::field::config_proto::{self as config, GPU_OPTIONS, GRAPH_OPTIONS};
use crate::tensorflow::schema::field::{
    gpu_options, gpu_options_experimental, graph_options, optimizer_options,
};

const INTEGER: Values = Whole { least: None };
const SIZE: Values = Whole { least: Some(0) };
const COUNT: Values = Whole { least: Some(1) };
const TRUE_OR_FALSE: Values = Exactly(&["true", "false"]);
const ONE_OR_ZERO: Values = Exactly(&["1", "0"]);

pub const INTRA_OP_THREADS: Variable = Variable::new(
    "TF_NUM_INTRAOP_THREADS",
    INTEGER,
    "applies where `intra_op_parallelism_threads` is 0",
)
.since(1, 14)
.field(&[config::INTRA_OP_PARALLELISM_THREADS]);

pub const INTER_OP_THREADS: Variable = Variable::new(
    "TF_NUM_INTEROP_THREADS",
    INTEGER,
    "applies where `inter_op_parallelism_threads` is 0",
)
.since(1, 14)
.field(&[config::INTER_OP_PARALLELISM_THREADS]);

pub const OPENMP_THREADS: Variable = Variable::new(
    "OMP_NUM_THREADS",
    Counts,
    "sizes the thread pools of OpenMP builds, whatever the config says",
);

pub const OWN_INTRA_OP_POOL: Variable = Variable::new(
    "TF_OVERRIDE_GLOBAL_THREADPOOL",
    Truth,
    "can give each session its own intra-op pool",
)
.since(1, 15);

const THREADS: &[Variable] = &[
    INTRA_OP_THREADS,
    INTER_OP_THREADS,
    OWN_INTRA_OP_POOL,
    OPENMP_THREADS,
    Variable::new(
        "KMP_BLOCKTIME",
        Text("milliseconds, or `infinite`"),
        "sets how long an idle thread of Intel's OpenMP spins before it sleeps",
    ),
    Variable::new(
        "KMP_AFFINITY",
        Text("a policy, such as `granularity=fine,compact,1,0`"),
        "binds the threads of Intel's OpenMP to CPUs",
    ),
];

pub const ALLOW_GROWTH: Variable = Variable::new(
    "TF_FORCE_GPU_ALLOW_GROWTH",
    TRUE_OR_FALSE,
    "overrides `gpu_options.allow_growth`",
)
.since(1, 13)
.field(&[GPU_OPTIONS, gpu_options::ALLOW_GROWTH]);

pub const RESERVED_MEMORY: Variable = Variable::new(
    "TF_DEVICE_MIN_SYS_MEMORY_IN_MB",
    SIZE,
    "sets the memory kept back, overriding the fraction",
)
.since(2, 5)
.field(&[GPU_OPTIONS, gpu_options::PER_PROCESS_GPU_MEMORY_FRACTION]);

pub const GPU_ALLOCATOR: Variable = Variable::new(
    "TF_GPU_ALLOCATOR",
    Exactly(&["cuda_malloc_async", "cuda_malloc", "memory_guard"]),
    "replaces the GPU allocator that `gpu_options` configures",
);

pub const HOST_MEMORY: Variable = Variable::new(
    "TF_GPU_HOST_MEM_LIMIT_IN_MB",
    SIZE,
    "applies where `gpu_host_mem_limit_in_mb` is 0",
)
.since(1, 14)
.field(&[
    GPU_OPTIONS,
    gpu_options::EXPERIMENTAL,
    gpu_options_experimental::GPU_HOST_MEM_LIMIT_IN_MB,
]);

pub const GPU_THREAD_MODE: Variable = Variable::new(
    "TF_GPU_THREAD_MODE",
    AnyCase(&["global", "gpu_private", "gpu_shared"]),
    "can give GPUs threads of their own to launch kernels from, outside the inter-op pool",
)
.otherwise(FailsOnGpus);

pub const DEVICE_TYPES: Variable = Variable::new(
    "TF_ENABLED_DEVICE_TYPES",
    DeviceTypes,
    "removes other device types, whatever `device_count` says",
)
.otherwise(Aborts)
.since(2, 7);

const GPUS: &[Variable] = &[
    ALLOW_GROWTH,
    RESERVED_MEMORY,
    GPU_ALLOCATOR,
    HOST_MEMORY,
    Variable::new(
        "TF_ENABLE_GPU_GARBAGE_COLLECTION",
        TRUE_OR_FALSE,
        "decides whether an allocator that grows gives back free regions before it runs out",
    )
    .since(1, 15),
    GPU_THREAD_MODE,
    Variable::new(
        "TF_GPU_THREAD_COUNT",
        COUNT,
        "sizes each pool that `TF_GPU_THREAD_MODE` makes, in place of 2 threads",
    )
    .otherwise(AbortsWhenUsed),
    DEVICE_TYPES,
    Variable::new(
        "TF_CUDNN_USE_AUTOTUNE",
        Truth,
        "decides whether convolutions try each algorithm to find the fastest",
    ),
    Variable::new(
        "TF_CUDNN_WORKSPACE_LIMIT_IN_MB",
        SIZE,
        "limits the scratch memory of a convolution",
    ),
];

const VISIBILITY: &[Variable] = &[
    Variable::new(
        MASK,
        Text("ordinals or UUIDs with commas between, or nothing for no GPU"),
        "chooses the GPUs that the process sees, and numbers them afresh from 0",
    ),
    Variable::new(
        "CUDA_DEVICE_ORDER",
        Exactly(&["PCI_BUS_ID", "FASTEST_FIRST"]),
        "chooses the order in which CUDA numbers the GPUs",
    )
    .otherwise(HidesGpus),
    Variable::new(
        "TF_MIN_GPU_MULTIPROCESSOR_COUNT",
        SIZE,
        "hides the GPUs that have fewer multiprocessors",
    ),
];

const CUDA: &[Variable] = &[
    Variable::new(
        "CUDA_LAUNCH_BLOCKING",
        ONE_OR_ZERO,
        "makes each launch wait for its kernel, so that an error shows where it arises",
    ),
    Variable::new(
        "CUDA_MODULE_LOADING",
        Exactly(&["LAZY", "EAGER", "DEFAULT"]),
        "decides whether kernels are loaded at the start or as they are first used",
    ),
    Variable::new(
        "CUDA_CACHE_MAXSIZE",
        SIZE,
        "limits, in bytes, the cache of the kernels that the driver compiles",
    ),
    Variable::new("CUDA_CACHE_DISABLE", ONE_OR_ZERO, "turns off the driver's cache of kernels"),
];

pub const XLA_FLAGS: Variable = Variable::new(
    "TF_XLA_FLAGS",
    TfXlaFlags,
    "can override `global_jit_level` and `cpu_global_jit`",
)
.otherwise(Aborts)
.field(&[GRAPH_OPTIONS, graph_options::OPTIMIZER_OPTIONS, optimizer_options::GLOBAL_JIT_LEVEL]);

const XLA: &[Variable] = &[
    XLA_FLAGS,
    Variable::new("XLA_FLAGS", XlaFlags, "configures the XLA compiler itself")
        .otherwise(AbortsWhenUsed)
        .since(1, 13),
];

pub const ONEDNN: Variable = Variable::new(
    "TF_ENABLE_ONEDNN_OPTS",
    Truth,
    "decides whether CPU ops use oneDNN, and so whether its mixed-precision settings apply",
)
.since(2, 5);

const ONE_DNN: &[Variable] = &[
    ONEDNN,
    Variable::new(
        "TF_SET_ONEDNN_FPMATH_MODE",
        Text("a type, such as `BF16`"),
        "lets oneDNN compute float32 ops in a narrower type",
    )
    .since(2, 13),
    Variable::new(
        "TF_ONEDNN_ASSUME_FROZEN_WEIGHTS",
        Truth,
        "has oneDNN keep its own copy of each op's weights, which is wrong if they ever change",
    )
    .since(2, 10),
    Variable::new(
        "TF_ONEDNN_THREADPOOL_USE_CALLER_THREAD",
        Truth,
        "has the thread that starts a oneDNN op take a share of its work",
    )
    .since(2, 13),
    Variable::new(
        "ONEDNN_MAX_CPU_ISA",
        Text("an instruction set, such as `AVX2` or `AVX512_CORE`"),
        "keeps oneDNN from using newer instructions",
    ),
];

const NUMERICS: &[Variable] = &[
    Variable::new(
        "TF_DETERMINISTIC_OPS",
        Truth,
        "makes ops give the same result on every run, or fail if they cannot",
    )
    .otherwise(AbortsWhenUsed)
    .since(2, 1),
    Variable::new(
        "TF_CUDNN_DETERMINISTIC",
        Truth,
        "keeps cuDNN to the algorithms that give the same result on every run",
    )
    .otherwise(AbortsWhenUsed)
    .since(1, 14),
    Variable::new(
        "NVIDIA_TF32_OVERRIDE",
        ONE_OR_ZERO,
        "keeps NVIDIA's libraries from rounding float32 to TF32, if it is 0",
    ),
];

pub const GRPC_OPTIONS: Variable = Variable::new(
    "TF_GRPC_DEFAULT_OPTIONS",
    Text("`name=value` pairs with commas between"),
    "sets gRPC's options beside `rpc_options`",
)
.since(2, 1);

const LOGGING: &[Variable] = &[
    Variable::new(
        "TF_CPP_MIN_LOG_LEVEL",
        INTEGER,
        "hides the runtime's notes at 1, its warnings too at 2, and its errors too at 3",
    ),
    Variable::new("TF_CPP_MAX_VLOG_LEVEL", INTEGER, "shows the verbose log up to this level")
        .since(2, 5),
    Variable::new("TF_CPP_MIN_VLOG_LEVEL", INTEGER, "is the old name of `TF_CPP_MAX_VLOG_LEVEL`")
        .until(2, 4),
    Variable::new(
        "TF_CPP_VMODULE",
        Text("`file=level` pairs with commas between"),
        "shows the verbose log of single source files",
    ),
    Variable::new(
        "TF_DUMP_GRAPH_PREFIX",
        Text("a folder"),
        "says where the verbose log puts the graphs that it dumps",
    )
    .since(1, 13),
    Variable::new(
        "TFDBG_DISK_BYTES_LIMIT",
        SIZE,
        "limits what debug watches may dump, in place of 100 GiB",
    )
    .since(1, 12),
    Variable::new(
        "ONEDNN_VERBOSE",
        Text("a level, such as `1`"),
        "prints each operation that oneDNN runs",
    ),
];

pub static GROUPS: &[Group] = &[
    Group { title: "Threads", steers_sessions: true, variables: THREADS },
    Group { title: "GPUs", steers_sessions: true, variables: GPUS },
    // A profile is compiled for the GPUs that these leave.
    Group { title: "Which GPUs are seen", steers_sessions: false, variables: VISIBILITY },
    Group { title: "The CUDA driver", steers_sessions: false, variables: CUDA },
    Group { title: "XLA", steers_sessions: true, variables: XLA },
    Group { title: "oneDNN", steers_sessions: true, variables: ONE_DNN },
    Group { title: "Determinism and precision", steers_sessions: true, variables: NUMERICS },
    Group { title: "Clusters", steers_sessions: true, variables: &[GRPC_OPTIONS] },
    Group { title: "Logging", steers_sessions: false, variables: LOGGING },
];
