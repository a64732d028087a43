//! The five fields that Triton's TensorFlow backend takes. It builds its own `ConfigProto`.

use super::schema::field::{config_proto, gpu_options};
use super::setting::Setting;

/// Keys of `parameters` in a model's `config.pbtxt`. Each value is a `string_value`.
pub static PARAMETERS: [Setting; 3] = [
    Setting::new("TF_NUM_INTRA_THREADS", &[config_proto::INTRA_OP_PARALLELISM_THREADS]),
    Setting::new("TF_NUM_INTER_THREADS", &[config_proto::INTER_OP_PARALLELISM_THREADS]),
    Setting::new("TF_USE_PER_SESSION_THREADS", &[config_proto::USE_PER_SESSION_THREADS]),
];

/// What stands before `NAME=VALUE` for each of [`BACKEND_OPTIONS`].
pub const BACKEND_FLAG: &str = "--backend-config=tensorflow,";

/// Options of `tritonserver`, which hold for all of its models. Soft placement is on by default,
/// and memory grows on demand unless there is a fraction.
pub static BACKEND_OPTIONS: [Setting; 2] = [
    Setting::new(
        "gpu-memory-fraction",
        &[config_proto::GPU_OPTIONS, gpu_options::PER_PROCESS_GPU_MEMORY_FRACTION],
    ),
    Setting::new("allow-soft-placement", &[config_proto::ALLOW_SOFT_PLACEMENT]),
];
