//! TF Serving's platform file.

use super::{assert_refusals, import, imported, transcript};

const TYPE_URL: &str = "type.googleapis.com/tensorflow.serving.SavedModelBundleSourceAdapterConfig";

fn platform(adapter: &str) -> String {
    format!(
        "platform_configs {{ key: 'tensorflow' value {{ source_adapter_config {{\n{adapter}\n}} }} }}"
    )
}

fn settings(settings: &str) -> String {
    platform(&format!("[{TYPE_URL}] {{ legacy_config {{\n{settings}\n}} }}"))
}

#[test]
fn what_a_profile_cannot_hold_is_named() {
    let file = settings(
        "  session_config { intra_op_parallelism_threads: 1 }\n  \
           batching_parameters { max_batch_size { value: 32 } }\n  \
           saved_model_tags: ['serve', 'gpu']",
    );
    snapshot!(transcript(
        "platform.config",
        &format!("{file}\nplatform_configs {{ key: 'tflite' }}")
    ));
}

#[test]
fn a_file_with_nothing_else_is_clean() {
    let run = import(
        settings("session_config: { allow_soft_placement: true } enable_model_warmup: true"),
        "",
    );
    assert_eq!(run.stdout, "[profile.p]\nconsumer = \"serving\"\nallow_soft_placement = true\n");
    assert_eq!(run.stderr, "");
    assert_eq!(imported(settings(""), ""), "");
}

#[test]
fn the_adapter_may_be_serialized() {
    let file =
        platform(&format!(r#"type_url: "{TYPE_URL}" value: "\302>\007\022\0028\001" "\3300\001""#));
    assert_eq!(imported(&file, ""), "3801");
    assert_eq!(import(&file, "").stderr, "");
}

#[test]
fn what_is_off_and_would_be_turned_on_is_a_warning() {
    for (written, name) in [
        ("", "enable_model_warmup"),
        ("enable_model_warmup: false", "enable_model_warmup"),
        (
            "enable_model_warmup: true remove_unused_fields_from_bundle_metagraph: false",
            "metagraph",
        ),
    ] {
        assert!(
            import(settings(written), "").stderr.contains(&format!("{name}` is off in this file"))
        );
    }
}

#[test]
fn a_file_that_the_server_would_refuse_is_refused() {
    assert_refusals(
        "--from text",
        &[
            (&settings("gpu_options { allow_growth: true }"), "it belongs in `session_config`"),
            (&settings("sesion_config {}"), "did you mean `session_config`"),
            (&settings("session_config {} session_config {}"), "set twice"),
            (&settings("session_config { allow_growth: true }"), "`gpu_options.allow_growth`"),
            (&platform(&format!("[{TYPE_URL}] {{ session_config {{}} }}")), "`legacy_config`"),
            (&platform("config { inter_op_parallelism_threads: 1 }"), TYPE_URL),
            (&platform(&format!("type_url: '{TYPE_URL}' value: '...'")), "not a serialized"),
            (&platform("[type.googleapis.com/other.Adapter] {}"), "the source adapter is not"),
            ("platform_configs { key: 'tensorflow' }", "has no `value`"),
        ],
    );
    assert_refusals("--run", &[(&settings(""), "holds no `RunOptions`")]);
}
