//! The two ways into TF Serving: a session config file with flags beside it, or a platform file.

use std::fmt::Write;

use super::{cannot_hold, notice};
use crate::base::Diagnostic;
use crate::compiler::check::Output;
use crate::tensorflow::message::{Content, Node, text};
use crate::tensorflow::serving::needed_flags;

/// The type of the `Any` that holds a platform's settings.
pub const ADAPTER_TYPE: &str = "tensorflow.serving.SavedModelBundleSourceAdapterConfig";

/// On by default as flags, and off by default in a platform file.
pub const KEPT_ON: [&str; 2] =
    ["enable_model_warmup", "remove_unused_fields_from_bundle_metagraph"];

pub fn flags(config: &Node) -> Result<String, Diagnostic> {
    let flags = needed_flags(config);
    // The server reads the two thread flags only if one of them is above 0.
    if !flags.iter().any(|flag| matches!(flag.value.content, Content::Int(1..)))
        && let Some(flag) = flags.iter().find(|flag| matches!(flag.value.content, Content::Int(_)))
    {
        let error = cannot_hold("TF Serving ignores its thread flags unless one is above 0")
            .help("set the other thread count too, or use `--format serving-platform`");
        return Err(flag.label(error, "no flag can carry this alone"));
    }
    let words: Vec<_> =
        flags.iter().map(|flag| format!("--{}={}", flag.setting.name, flag.value)).collect();
    Ok(format!("{}\n", words.join(" ")))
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
