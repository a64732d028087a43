//! What `tfsession.apply` carries into eager TensorFlow, which takes `tf.config` calls in place of
//! a config. The Python package makes a call for each setting that passes this table.

use super::carried::{Carried, always};
use crate::compiler::check::gpus::ordinals;
use crate::compiler::check::subject::{Path, RUN};
use crate::compiler::check::{Subject, View};
use crate::tensorflow::changes::{EAGER_READS_ONEDNN_TOGGLES, EAGER_READS_PLUGIN_TOGGLE};
use crate::tensorflow::schema::field::config_proto::{self as config, GPU_OPTIONS, GRAPH_OPTIONS};
use crate::tensorflow::schema::field::graph_options::{OPTIMIZER_OPTIONS, REWRITE_OPTIONS};
use crate::tensorflow::schema::field::{
    gpu_options as gpu, gpu_options_experimental, optimizer_options, rewriter_config as rewriter,
};

pub const NO_CALL: &str = "`tf.config` has no call for it: remove it, or `unset` what is inherited";

const GPU_LIST: Path = &[GPU_OPTIONS, gpu::VISIBLE_DEVICE_LIST];
const VIRTUAL_DEVICES: Path =
    &[GPU_OPTIONS, gpu::EXPERIMENTAL, gpu_options_experimental::VIRTUAL_DEVICES];

macro_rules! rewrites {
    ($($field:ident),*) => { &[$(&[GRAPH_OPTIONS, REWRITE_OPTIONS, rewriter::$field]),*] };
}

/// All that `set_experimental_options` reads. It takes any other name in silence.
const REWRITER_VALUES: &[Path] =
    rewrites![DISABLE_META_OPTIMIZER, DISABLE_MODEL_PRUNING, MIN_GRAPH_NODES];
const REWRITER_TOGGLES: &[Path] = rewrites![
    ARITHMETIC_OPTIMIZATION,
    AUTO_MIXED_PRECISION,
    AUTO_MIXED_PRECISION_MKL,
    AUTO_MIXED_PRECISION_ONEDNN_BFLOAT16,
    CONSTANT_FOLDING,
    DEBUG_STRIPPER,
    DEPENDENCY_OPTIMIZATION,
    FUNCTION_OPTIMIZATION,
    IMPLEMENTATION_SELECTOR,
    LAYOUT_OPTIMIZER,
    LOOP_OPTIMIZATION,
    PIN_TO_HOST_OPTIMIZATION,
    REMAPPING,
    SCOPED_ALLOCATOR_OPTIMIZATION,
    SHAPE_OPTIMIZATION,
    USE_PLUGIN_OPTIMIZERS
];

/// Those that never arrive, and what a Keras program does instead.
const ELSEWHERE: &[(Path, &str)] = &[
    (&[RUN], "only a session's step takes them: remove it, or write `run = unset`"),
    (
        &[GPU_OPTIONS, gpu::PER_PROCESS_GPU_MEMORY_FRACTION],
        "`tf.config` takes a limit in place of a fraction: write `gpu_memory = 40%`",
    ),
    (
        &[GRAPH_OPTIONS, OPTIMIZER_OPTIONS, optimizer_options::CPU_GLOBAL_JIT],
        "for XLA on a CPU, call `model.compile(jit_compile=True)`, or write \
         `environment.TF_XLA_FLAGS = \"--tf_xla_cpu_global_jit\"` beside `global_jit_level = ON_1`",
    ),
    (
        &[config::SESSION_INTER_OP_THREAD_POOL],
        "eager code has one inter-op pool, which `inter_op_parallelism_threads` sizes; for a \
         dataset's own threads, set `threading.private_threadpool_size` in its `tf.data.Options`",
    ),
];

pub(super) fn carried() -> Vec<Carried> {
    let whole: [Path; 4] = [
        GPU_LIST,
        VIRTUAL_DEVICES,
        &[config::ALLOW_SOFT_PLACEMENT],
        &[config::LOG_DEVICE_PLACEMENT],
    ];
    let threads = |path| Carried {
        path,
        when: |_, threads| threads.int() >= 0,
        otherwise: "`tf.config.threading` refuses a negative count: for one thread, write 1",
    };
    let in_part = [
        threads(&[config::INTRA_OP_PARALLELISM_THREADS]),
        threads(&[config::INTER_OP_PARALLELISM_THREADS]),
        Carried {
            path: &[config::DEVICE_COUNT],
            when: |_, counts| {
                counts.entries().all(|(key, _)| matches!(&*key.to_string(), "CPU" | "GPU"))
            },
            otherwise: "`tf.config` counts only `CPU` and `GPU`: remove the other types",
        },
        Carried {
            path: &[GPU_OPTIONS, gpu::ALLOW_GROWTH],
            when: growth_arrives,
            otherwise: "`tf.config` drops it once a GPU has a limit or the CPU is split: write \
                        `environment.TF_FORCE_GPU_ALLOW_GROWTH = true` instead",
        },
        Carried {
            path: &[GRAPH_OPTIONS, OPTIMIZER_OPTIONS, optimizer_options::GLOBAL_JIT_LEVEL],
            when: |_, level| level.text() != "ON_2",
            otherwise: "`tf.config` can say `ON_1` and `OFF`; to compile a whole model, call \
                        `model.compile(jit_compile=True)`",
        },
    ];
    let toggle = |&path: &Path| Carried {
        path,
        when: toggle_arrives,
        otherwise: "`tf.config` can say only `ON` and `OFF`, and older releases lack the newest passes",
    };
    let never =
        |&(path, otherwise): &(Path, _)| Carried { path, when: |_, it| !it.is_used(), otherwise };
    let always = whole.iter().chain(REWRITER_VALUES).copied().map(always);
    always
        .chain(in_part)
        .chain(REWRITER_TOGGLES.iter().map(toggle))
        .chain(ELSEWHERE.iter().map(never))
        .collect()
}

fn growth_arrives(subject: &Subject<'_>, growth: View<'_>) -> bool {
    let is_split = subject.at(VIRTUAL_DEVICES).is_on()
        || subject.at(&[config::DEVICE_COUNT]).entry("CPU").int() > 1;
    !(growth.is_on() && is_split && subject.may_use_gpus())
}

fn toggle_arrives(subject: &Subject<'_>, toggle: View<'_>) -> bool {
    let is_read = match toggle.name() {
        "use_plugin_optimizers" => subject.is_in(EAGER_READS_PLUGIN_TOGGLE),
        "auto_mixed_precision_mkl" | "auto_mixed_precision_onednn_bfloat16" => {
            subject.is_in(EAGER_READS_ONEDNN_TOGGLES)
        }
        _ => true,
    };
    !toggle.is_on() || is_read && matches!(toggle.text(), "ON" | "OFF")
}

/// The list of GPUs, where it arrives without its order.
pub fn reordered_gpus<'a>(subject: &Subject<'a>) -> Option<View<'a>> {
    let list = subject.at(GPU_LIST);
    (!ordinals(list.text()).ok()?.is_sorted() && !subject.is_under_own_mask()).then_some(list)
}
