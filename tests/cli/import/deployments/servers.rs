//! What the flags and parameters of TF Serving and Triton mean.

use super::*;

#[test]
fn servings_flags_follow_the_server() {
    let server =
        |flags: &str| read("start.sh", &format!("tensorflow_model_server --port=1 \\\n  {flags}"));
    for (flags, expected) in [
        ("--tensorflow_session_parallelism=3", "intra = 3; inter = 3"),
        ("--tensorflow_session_parallelism=0 --tensorflow_inter_op_parallelism=2", "inter = 2"),
        (
            "--tensorflow_session_parallelism=3 --tensorflow_inter_op_parallelism=2",
            "inter = 2; (not-imported)",
        ),
        ("--tensorflow_inter_op_parallelism=-1", "(not-imported)"),
        (
            "2>&1 --per_process_gpu_memory_fraction=.4",
            "gpu_options.per_process_gpu_memory_fraction = 40%",
        ),
        (
            "--per_process_gpu_memory_fraction=$F",
            r#"gpu_options.per_process_gpu_memory_fraction = env("F", 0)"#,
        ),
        ("--platform_config_file=p --tensorflow_inter_op_parallelism=2", "(not-imported)"),
        (
            "--tensorflow_session_config_file=s --tensorflow_inter_op_parallelism=2",
            "inter = 2; (not-imported)",
        ),
        ("--tensorflow_inter_op_paralelism=2", "(not-imported); (empty-input)"),
    ] {
        assert_eq!(server(flags), format!("consumer = \"serving\"; {expected}"), "{flags}");
    }
    let all =
        ["session", "intra_op", "inter_op"].map(|it| format!("--tensorflow_{it}_parallelism=1"));
    assert_refusals(
        "",
        &[
            (&all.join(" "), "will not start with `--tensorflow_session_parallelism`"),
            ("serve --tensorflow_intra_op_parallelism 4", "without a `=`"),
            ("serve --tensorflow_intra_op_parallelism=four", "`four`, which is not a whole number"),
            (
                "TF_NUM_INTRAOP_THREADS=2 serve --tensorflow_intra_op_parallelism=4",
                "as `4` and as `2`",
            ),
            ("python train.py --per_process_gpu_memory_fraction=0.5", "none of TensorFlow's"),
        ],
    );
}

#[test]
fn tritons_parameters_and_options_are_read() {
    let parameter = |key: &str, value: &str| {
        format!("{{ key: \"{key}\" value: {{ string_value: \"{value}\" }} }}")
    };
    let model = |parameters: &[String]| {
        format!(
            "name: \"m\"\nbackend: \"tensorflow\"\ninput [ {{ dims: [ -1, 3 ] }} ]\nparameters [ {} ]",
            parameters.join(", ")
        )
    };
    let all = [
        parameter("TF_NUM_INTER_THREADS", "2"),
        parameter("TF_GRAPH_TAG", "a"),
        parameter("TF_USE_PER_SESSION_THREADS", "On"),
    ];
    assert_eq!(
        read("config.pbtxt", &model(&all)),
        "consumer = \"triton\"; inter = 2; use_per_session_threads = true"
    );
    assert_eq!(
        read("config.pbtxt", &model(&[parameter("TF_NUM_INTRAOP_THREADS", "2")])),
        "consumer = \"triton\"; (not-imported); (empty-input)"
    );
    assert_eq!(
        read(
            "run.sh",
            "TF_NUM_INTEROP_THREADS=2 tritonserver --backend-config tensorflow,allow-soft-placement=false --backend-config=python,a=1"
        ),
        "consumer = \"triton\"; allow_soft_placement = false; TF_NUM_INTEROP_THREADS = 2"
    );
    assert_refusals(
        "",
        &[
            (
                &model(&[all[0].clone(), parameter("TF_NUM_INTER_THREADS", "3")]),
                "as `2` and as `3`",
            ),
            ("name: \"m\"\nplatform: \"onnxruntime_onnx\"", "not TensorFlow"),
        ],
    );
}
