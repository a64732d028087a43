//! The fields that TF Serving takes from its flags alone.

use super::message::Node;
use super::schema::Field;
use super::schema::field::{config_proto, gpu_options};
use crate::base::Diagnostic;

/// The fields that the server sets from a flag after it has read the session config file, even
/// where the flag is absent.
const FLAGS: [(&str, &[&Field]); 3] = [
    ("tensorflow_intra_op_parallelism", &[config_proto::INTRA_OP_PARALLELISM_THREADS]),
    ("tensorflow_inter_op_parallelism", &[config_proto::INTER_OP_PARALLELISM_THREADS]),
    (
        "per_process_gpu_memory_fraction",
        &[config_proto::GPU_OPTIONS, gpu_options::PER_PROCESS_GPU_MEMORY_FRACTION],
    ),
];

/// A value that must travel as a flag.
pub struct Flag<'a> {
    pub name: &'static str,
    pub field: &'static Field,
    pub value: &'a Node,
}

impl Flag<'_> {
    pub fn label(&self, diagnostic: Diagnostic, message: &str) -> Diagnostic {
        match self.value.origin {
            Some(origin) => diagnostic.at(origin.setting(), message),
            None => diagnostic,
        }
    }
}

pub fn needed_flags(config: &Node) -> Vec<Flag<'_>> {
    let flags = FLAGS.iter().filter_map(|&(name, path)| {
        let value = config.field(path)?;
        (!value.is_zero()).then_some(Flag { name, field: path.last()?, value })
    });
    flags.collect()
}

/// Whether a word is one of the flags that stand for fields, with its value.
pub fn is_flag(word: &str) -> bool {
    let name = word.strip_prefix("--").and_then(|flag| flag.split_once('='));
    name.is_some_and(|(name, _)| FLAGS.iter().any(|(known, _)| *known == name))
}
