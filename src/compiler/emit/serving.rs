//! The two ways into TF Serving: a session config file with flags beside it, or a platform file.

use std::fmt::Write;

use super::header::notice;
use super::{Format, cannot_hold};
use crate::base::Diagnostic;
use crate::compiler::check::Output;
use crate::tensorflow::message::{Content, Node, text};
use crate::tensorflow::schema::Releases;
use crate::tensorflow::serving::{SESSION_PARALLELISM, XLA_ON_CPU, XLA_ON_GPU, needed_flags};
use crate::tensorflow::setting::Given;

/// The type of the `Any` that holds a platform's settings.
pub const ADAPTER_TYPE: &str = "tensorflow.serving.SavedModelBundleSourceAdapterConfig";

/// On by default as flags, and off by default in a platform file.
pub const KEPT_ON: [&str; 2] =
    ["enable_model_warmup", "remove_unused_fields_from_bundle_metagraph"];

/// The releases that have each of [`KEPT_ON`]. A field that is unknown stops the whole file.
const KEPT_ON_IN: [Releases; 2] = [Releases::ALL, Releases::since(1, 15)];

/// The flags that must stand beside `config`, each as one word.
pub fn flags(output: &Output<'_>, config: &Node) -> Result<Vec<String>, Diagnostic> {
    let (threads, others): (Vec<_>, Vec<_>) = needed_flags(config)
        .into_iter()
        .partition(|it| matches!(it.value.content, Content::Int(_)));
    let mut words = match thread_flags(output, &threads) {
        // The platform file then has the counts, and these flags go with it only for XLA's sake.
        Err(_) if output.context.delivery.has(Format::ServingPlatform) => Vec::new(),
        words => words?,
    };
    words.extend(others.iter().map(word));
    words.extend(xla_flags(output));
    Ok(words)
}

fn word(flag: &Given<'_>) -> String {
    format!("--{}={}", flag.setting.name, flag.value)
}

fn thread_flags(output: &Output<'_>, counts: &[Given<'_>]) -> Result<Vec<String>, Diagnostic> {
    let Some(first) = counts.first() else { return Ok(Vec::new()) };
    let release = output.context.release();
    let error = if !first.setting.releases.contains(release) {
        if counts.get(1).is_some_and(|second| second.value.to_string() == first.value.to_string()) {
            return Ok(vec![format!("{SESSION_PARALLELISM}={}", first.value)]);
        }
        let since = first.setting.releases.first;
        cannot_hold(format!("TF Serving {release} has one flag for both thread counts")).help(
            format!("make them equal, run {since} or newer, or use `--format serving-platform`"),
        )
    } else if counts.iter().any(|flag| matches!(flag.value.content, Content::Int(1..))) {
        return Ok(counts.iter().map(word).collect());
    } else {
        cannot_hold("TF Serving ignores its thread flags unless one is above 0")
            .help("set the other thread count too, or use `--format serving-platform`")
    };
    Err(first.label(error, "no flag can carry this alone"))
}

/// The CPU's flag is there for a GPU too, since it is the only one that every server knows.
fn xla_flags(output: &Output<'_>) -> Vec<String> {
    output.ask(|subject| {
        let asked = subject.xla_request().map(|_| XLA_ON_CPU);
        let on_gpu = asked.filter(|_| subject.may_use_gpus()).map(|_| XLA_ON_GPU);
        let known = asked.into_iter().chain(on_gpu).filter(|flag| subject.is_in(flag.releases));
        known.map(|flag| format!("{flag}=true")).collect()
    })
}

pub fn platform(output: &Output<'_>) -> String {
    let notice = notice(output);
    let beside = match &xla_flags(output)[..] {
        [] => String::new(),
        flags => format!("# For XLA, the server also needs {}\n", flags.join(" ")),
    };
    let mut settings = String::new();
    text::line("session_config", &output.checked.config, 5, &mut settings);
    for (setting, releases) in KEPT_ON.into_iter().zip(KEPT_ON_IN) {
        if releases.contains(output.context.release()) {
            let _ = writeln!(settings, "          {setting}: true");
        }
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
#   --enable_batching, --batching_parameters_file and --enable_per_model_batching_parameters
#   --saved_model_tags
#   --mixed_precision
#   --prefer_tflite_model, --num_tflite_pools and --num_tflite_interpreters_per_pool
#   --num_request_iterations_for_warmup
#   --enable_model_warmup and --remove_unused_fields_from_bundle_metagraph (both stay on)
{beside}platform_configs {{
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
