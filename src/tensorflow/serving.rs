//! TF Serving's flags that bear on a session. The server's releases are numbered as TensorFlow's.

use std::fmt;

use super::message::Node;
use super::schema::Releases;
use super::schema::field::{config_proto, gpu_options};
use super::setting::{self, Given, Setting};

/// The fields that the server sets from a flag after it has read the session config file, even
/// where the flag is absent.
pub static FLAGS: [Setting; 3] = [
    Setting::new("tensorflow_intra_op_parallelism", &[config_proto::INTRA_OP_PARALLELISM_THREADS])
        .since(1, 13),
    Setting::new("tensorflow_inter_op_parallelism", &[config_proto::INTER_OP_PARALLELISM_THREADS])
        .since(1, 13),
    Setting::new(
        "per_process_gpu_memory_fraction",
        &[config_proto::GPU_OPTIONS, gpu_options::PER_PROCESS_GPU_MEMORY_FRACTION],
    ),
];

/// A flag that stands for no single field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Flag {
    /// Without its dashes.
    pub name: &'static str,
    pub releases: Releases,
}

/// With its dashes.
impl fmt::Display for Flag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "--{}", self.name)
    }
}

/// Sets both thread counts, unless one of their own flags is above 0.
pub const SESSION_PARALLELISM: Flag =
    Flag { name: "tensorflow_session_parallelism", releases: Releases::ALL };
/// Names a `ConfigProto` in text form.
pub const SESSION_FILE: Flag =
    Flag { name: "tensorflow_session_config_file", releases: Releases::since(2, 8) };
/// Names a `PlatformConfigMap`, which displaces the session file and [`FLAGS`].
pub const PLATFORM_FILE: Flag = Flag { name: "platform_config_file", releases: Releases::ALL };
/// Without this or [`XLA_ON_GPU`] the server fails each request that XLA would compile. Either
/// lifts the ban for every device, and neither turns XLA on.
pub const XLA_ON_CPU: Flag =
    Flag { name: "xla_cpu_compilation_enabled", releases: Releases::since(2, 5) };
pub const XLA_ON_GPU: Flag =
    Flag { name: "xla_gpu_compilation_enabled", releases: Releases::since(2, 18) };

/// The values that must travel as flags.
pub fn needed_flags(config: &Node) -> Vec<Given<'_>> {
    setting::given(&FLAGS, config).filter(|flag| !flag.value.is_zero()).collect()
}

/// The name in `--NAME` or `--NAME=VALUE`.
pub fn flag_name(word: &str) -> Option<&str> {
    word.strip_prefix("--")?.split('=').next()
}

/// Whether a word is one of the flags that a profile can come to.
pub fn is_flag(word: &str) -> bool {
    let others = [SESSION_PARALLELISM, XLA_ON_CPU, XLA_ON_GPU].map(|flag| flag.name);
    let mut names = FLAGS.iter().map(|flag| flag.name).chain(others);
    flag_name(word).is_some_and(|name| names.any(|known| known == name))
}

/// Whether the flag called `given` keeps the one called `ours` from having its effect.
pub fn undoes(given: &str, ours: &str) -> bool {
    let is_for_threads =
        |name| name == SESSION_PARALLELISM.name || FLAGS[..2].iter().any(|it| it.name == name);
    let is_for_both = [given, ours].contains(&SESSION_PARALLELISM.name);
    given == ours
        || is_for_both && is_for_threads(given) && is_for_threads(ours)
        || given == PLATFORM_FILE.name && ![XLA_ON_CPU.name, XLA_ON_GPU.name].contains(&ours)
}
