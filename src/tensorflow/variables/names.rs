//! Names that people take for TensorFlow's variables.

use super::Variable;
use crate::base::suggest;

const INTRA: &str = "set `intra_op_parallelism_threads` instead";
const INTER: &str = "set `inter_op_parallelism_threads` instead";
const MEMORY: &str = "set `gpu_memory` instead, to a size or a share";

/// Read by some image's start-up script, by a fork, or by nothing.
const MYTHS: [(&str, &str); 13] = [
    ("TENSORFLOW_INTRA_OP_PARALLELISM", INTRA),
    ("TENSORFLOW_INTER_OP_PARALLELISM", INTER),
    ("TF_INTRA_OP_PARALLELISM_THREADS", INTRA),
    ("TF_INTER_OP_PARALLELISM_THREADS", INTER),
    ("TF_NUM_THREADS", "set `intra_op_parallelism_threads` and `inter_op_parallelism_threads`"),
    ("TF_GPU_MEMORY_FRACTION", MEMORY),
    ("TF_GPU_MEMORY_LIMIT", MEMORY),
    ("TF_PER_PROCESS_GPU_MEMORY_FRACTION", MEMORY),
    ("TF_MEMORY_GROWTH", "set `gpu_options.allow_growth` instead"),
    ("TF_ALLOW_GROWTH", "set `gpu_options.allow_growth` instead"),
    ("TF_ENABLE_XLA", "set `graph_options.optimizer_options.global_jit_level` instead"),
    (
        "TF_ENABLE_AUTO_MIXED_PRECISION",
        "set `graph_options.rewrite_options.auto_mixed_precision` instead",
    ),
    ("TF_ENABLE_TF32", "to turn TF32 off, set `environment.NVIDIA_TF32_OVERRIDE = 0`"),
];

/// What to do in place of a variable that the stock build does not read.
pub fn myth(name: &str) -> Option<&'static str> {
    MYTHS.iter().find(|(myth, _)| *myth == name).map(|(_, advice)| *advice)
}

/// The variable that a name outside the table is a slip for.
///
/// Other programs' names differ in their first word, as `HIP_VISIBLE_DEVICES` does, so that has to
/// be right.
pub fn meant_by(name: &str) -> Option<&'static Variable> {
    let (family, _) = name.split_once('_')?;
    let related = super::all().map(|variable| variable.name).filter(|known| {
        known.split_once('_').is_some_and(|(first, _)| first.eq_ignore_ascii_case(family))
    });
    let word_count = |name: &str| name.split('_').count();
    let one_word_longer = related.clone().filter(|known| word_count(known) == word_count(name) + 1);
    let slips = if name.len() < 18 { 1 } else { 2 };
    let meant = suggest::nearest_within(name, related, slips)
        .or_else(|| suggest::abbreviated(name, one_word_longer).filter(|_| word_count(name) > 2))?;
    super::named(meant)
}
