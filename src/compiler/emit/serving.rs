//! The two ways into TF Serving: a session config file with flags beside it, or a platform file.

use std::fmt::Write;

use super::{cannot_hold, notice};
use crate::base::diagnostic::{Diagnostic, words};
use crate::compiler::check::Output;
use crate::compiler::check::rules::serving_overwrites;
use crate::language::program::Consumer;
use crate::tensorflow::message::{Content, Node, text};
use crate::tensorflow::schema::Field;
use crate::tensorflow::schema::field::{config_proto, gpu_options};

/// The type of the `Any` that holds a platform's settings.
pub const ADAPTER_TYPE: &str = "tensorflow.serving.SavedModelBundleSourceAdapterConfig";

/// On by default as flags, and off by default in a platform file.
pub const KEPT_ON: [&str; 2] =
    ["enable_model_warmup", "remove_unused_fields_from_bundle_metagraph"];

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
struct Flag<'a> {
    name: &'static str,
    field: &'static Field,
    value: &'a Node,
}

impl Flag<'_> {
    fn label(&self, diagnostic: Diagnostic, message: &str) -> Diagnostic {
        match self.value.origin {
            Some(origin) => diagnostic.at(origin.setting(), message),
            None => diagnostic,
        }
    }
}

fn needed(config: &Node) -> Vec<Flag<'_>> {
    let flags = FLAGS.iter().filter_map(|&(name, path)| {
        let value = config.field(path)?;
        (!value.is_zero()).then_some(Flag { name, field: path.last()?, value })
    });
    flags.collect()
}

pub fn flags(config: &Node) -> Result<String, Diagnostic> {
    let flags = needed(config);
    // The server reads the two thread flags only if one of them is above 0.
    if !flags.iter().any(|flag| matches!(flag.value.content, Content::Int(1..)))
        && let Some(flag) = flags.iter().find(|flag| matches!(flag.value.content, Content::Int(_)))
    {
        let error = cannot_hold("TF Serving ignores its thread flags unless one is above 0")
            .help("set the other thread count too, or use `--format serving-platform`");
        return Err(flag.label(error, "no flag can carry this alone"));
    }
    let words: Vec<_> =
        flags.iter().map(|flag| format!("--{}={}", flag.name, flag.value)).collect();
    Ok(format!("{}\n", words.join(" ")))
}

/// The warning for a text file that goes to the server without its flags.
pub fn overwritten(output: &Output<'_>) -> Option<Diagnostic> {
    if output.consumer != Consumer::Serving {
        return None;
    }
    let flags = needed(&output.checked.config);
    let fields = words::names(flags.iter().map(|flag| flag.field.name), "and");
    let message = format!("TF Serving overwrites {fields} after it reads a session config file");
    let warning = Diagnostic::warning(serving_overwrites::RULE.code(), message).help(
        "also give the server the flags from `--format serving-flags`, or use `--format serving-platform` instead",
    );
    (!flags.is_empty()).then(|| {
        let label =
            |warning, flag: &Flag<'_>| flag.label(warning, &format!("needs `--{}`", flag.name));
        flags.iter().fold(warning, label)
    })
}

pub fn platform(output: &Output<'_>) -> String {
    let notice = notice(output.name);
    let mut settings = String::new();
    text::line("session_config", &output.checked.config, 5, &mut settings);
    for setting in KEPT_ON {
        let _ = writeln!(settings, "          {setting}: true");
    }
    format!(
        "\
# {notice}
#
# Give this file to TF Serving as --platform_config_file. The server then ignores these flags:
#   --tensorflow_session_config_file
#   --tensorflow_session_parallelism
#   --tensorflow_intra_op_parallelism
#   --tensorflow_inter_op_parallelism
#   --per_process_gpu_memory_fraction
#   --enable_batching and --batching_parameters_file
#   --saved_model_tags
#   --mixed_precision
#   --enable_model_warmup and --remove_unused_fields_from_bundle_metagraph (both stay on)
platform_configs {{
  key: \"tensorflow\"
  value {{
    source_adapter_config {{
      [type.googleapis.com/{ADAPTER_TYPE}] {{
        legacy_config {{
{settings}        }}
      }}
    }}
  }}
}}
"
    )
}
