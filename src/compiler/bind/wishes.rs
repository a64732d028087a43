//! Keys that people guess for what they want, and where that really is.

use crate::base::{Diagnostic, Span, spelling, words};
use crate::language::program::OwnKey;
use crate::tensorflow::message::Place;
use crate::tensorflow::message::locate::{self, UnknownKey};
use crate::tensorflow::schema::field::config_proto::{EXPERIMENTAL, GPU_OPTIONS};
use crate::tensorflow::variables;

/// Other words for one of a profile's own keys.
const SYNONYMS: &[(&[&str], &str)] = &[
    (&["inherits", "inherit", "parent", "parents", "base"], "extends"),
    (&["run_options", "runoptions"], "run"),
    (&["env", "environ", "env_vars"], "environment"),
    (&["gpus", "device"], "devices"),
];

const WISHES: &[(&[&str], &str)] = &[
    (
        &["deterministic", "determinism", "deterministic_ops", "op_determinism", "reproducible"],
        "for ops that repeat their results, write `environment.TF_DETERMINISTIC_OPS = 1`",
    ),
    (
        &["threads", "num_threads", "thread_count", "parallelism", "cpus", "cores"],
        "`intra_op_parallelism_threads` counts the threads within one op, and \
         `inter_op_parallelism_threads` those that run ops side by side",
    ),
    (
        &["gpu", "use_gpu", "gpu_id", "cuda"],
        "`devices` chooses the GPUs, as in `devices = 0` or `devices = \"cpu\"`; \
         `gpu_memory` and `gpu_options` configure them",
    ),
    (
        &["xla", "jit", "use_xla", "enable_xla", "jit_compile"],
        "for XLA, write `graph_options.optimizer_options.global_jit_level = ON_1`, \
         or `cpu_global_jit = true` in the same table for CPU ops; Keras has its own \
         `model.compile(jit_compile=True)`",
    ),
    (
        &["memory_limit", "gpu_memory_limit", "memory", "max_memory"],
        "to limit each GPU's memory, write `gpu_memory = 4GiB`",
    ),
    (
        &["memory_growth", "set_memory_growth"],
        "to take GPU memory only as it is needed, write `gpu_options.allow_growth = true`",
    ),
    (
        &["seed", "random_seed"],
        "a config has no seed: call `keras.utils.set_random_seed` or `tf.random.set_seed`",
    ),
    (
        &["dtype_policy", "global_policy"],
        "a config has no dtype policy: call `keras.mixed_precision.set_global_policy`",
    ),
    (
        &["private_threadpool_size", "data_threads", "tf_data_threads"],
        "a config does not size `tf.data`'s threads: set `threading.private_threadpool_size` in \
         the dataset's `tf.data.Options`",
    ),
    (&["onednn", "mkl"], "`environment.TF_ENABLE_ONEDNN_OPTS` turns oneDNN on or off"),
    (&["tf32"], "to turn TF32 off, write `environment.NVIDIA_TF32_OVERRIDE = 0`"),
    (&["log_level", "logging"], "for a quieter log, write `environment.TF_CPP_MIN_LOG_LEVEL = 2`"),
];

/// Completes the error for a key below `parent`, if it is such a guess.
pub(super) fn redirect(
    error: &Diagnostic,
    parent: Place,
    name: &str,
    span: Span,
) -> Option<UnknownKey<'static>> {
    let mut error = error.clone();
    error.fix = None;
    let is_top = parent == Place::CONFIG;
    let plain = |error| Some(UnknownKey { error, meant: None });
    let capitals = name.to_ascii_uppercase();
    if let Some(advice) = variables::myth(&capitals) {
        return plain(error.help(advice));
    }
    let known = variables::named(&capitals).or_else(|| variables::meant_by(name));
    let looks_like_one = is_top && name == capitals && name.contains('_');
    // In capitals, a field's name is still that field.
    let is_field = || {
        let lower = name.to_ascii_lowercase();
        OwnKey::named(&lower).is_some()
            || locate::all_fields().iter().any(|it| it.field.name == lower)
    };
    if let Some(variable) = known.map(|it| it.name).or(looks_like_one.then_some(name))
        && !is_field()
        && spelling::is_identifier(variable)
    {
        let key = format!("environment.{}", words::clipped(variable));
        let error = error.help(format!("an environment variable's key in a profile is `{key}`"));
        return plain(if is_top && known.is_some() { error.fix(span, key) } else { error });
    }
    let is_among = |row: &&(&[&str], &str)| row.0.iter().any(|it| it.eq_ignore_ascii_case(name));
    if let Some(&(_, key)) = SYNONYMS.iter().find(is_among).filter(|_| is_top) {
        return Some(UnknownKey { error: error.suggest(span, key), meant: Some(key) });
    }
    // In a pool or a virtual device, such a word is about that item.
    let is_general = is_top || parent.field == GPU_OPTIONS || parent.field == EXPERIMENTAL;
    plain(error.help(WISHES.iter().find(is_among).filter(|_| is_general)?.1))
}
