//! What `consumer = "keras"` is told. `tests/tensorflow/test_keras.py` holds it against TensorFlow.

use crate::support::{Case, profile};

fn keras(lines: &str) -> Case {
    profile(&format!("consumer = 'keras'\n{lines}")).on("workstation")
}

#[test]
fn what_a_call_carries_is_clean() {
    for lines in [
        "intra_op_parallelism_threads = 2\ninter_op_parallelism_threads = 1",
        "allow_soft_placement = false\nlog_device_placement = true",
        "devices = [1, 2]\ngpu_memory = 1GiB",
        "devices = 'cpu'\ndevice_count.CPU = 1",
        "gpu_options.allow_growth = true",
        "graph_options.optimizer_options.global_jit_level = ON_1",
        "graph_options.rewrite_options = { layout_optimizer = OFF, min_graph_nodes = -1 }",
        "use_per_session_threads = false\nrun.timeout_in_ms = 0",
    ] {
        assert_eq!(keras(lines).problems(), [""; 0], "{lines}");
    }
}

#[test]
fn each_other_setting_is_named_with_the_way_to_get_it() {
    let case = keras(
        "devices = [2, 1]\ngpu_memory = 1GiB\ngpu_options.allow_growth = true\n\
         inter_op_parallelism_threads = -1\nsession_inter_op_thread_pool = [{ num_threads = 2 }]\n\
         graph_options.optimizer_options = { global_jit_level = ON_2, cpu_global_jit = true }\n\
         graph_options.rewrite_options.remapping = AGGRESSIVE\noperation_timeout_in_ms = 1s\n\
         device_count.TPU = 0\nrun.trace_level = FULL_TRACE\nseed = 7",
    );
    let found = case.show("--message-format json").diagnostics();
    let line =
        |it: &serde_json::Value| format!("{}: {}\n  {}\n", it["line"], it["message"], it["help"]);
    snapshot!(String::from_iter(found.iter().map(line)));
}

#[test]
fn an_older_release_reads_fewer_toggles() {
    let case = keras("graph_options.rewrite_options.auto_mixed_precision_mkl = OFF");
    let on =
        |release| case.show(&format!("--tensorflow {release} --message-format json")).problems();
    assert_eq!([on("2.7").concat(), on("2.10").concat()], ["3:ignored-by-consumer", ""]);
}

#[test]
fn apply_judges_any_profile_as_keras_would_take_it() {
    let case = profile("consumer = 'eager'\ngraph_options.rewrite_options.remapping = OFF");
    let said = |more| case.run(&format!("load --claimant 1 --machine laptop.toml {more}")).stderr;
    assert!(said("").contains("consumer = \"keras\""));
    assert_eq!(said("--apply"), "");
}
