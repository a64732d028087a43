//! The five settings that reach Triton, and what is said of the rest.

use crate::support::{Case, profile};

fn triton(lines: &str) -> Case {
    profile(&format!("consumer = \"triton\"\n{lines}")).on("node")
}

#[test]
fn five_settings_are_parameters_and_flags() {
    let case = triton(
        "intra_op_parallelism_threads = 3\n\
         inter_op_parallelism_threads = 2\n\
         use_per_session_threads = true\n\
         allow_soft_placement = false\n\
         gpu_options.per_process_gpu_memory_fraction = 40%",
    );
    let files = ["triton", "triton-flags"]
        .map(|format| case.transcript(&format!("show --format {format} --machine node.toml")));
    snapshot!(files.join("\n\n"));
}

#[test]
fn any_other_setting_is_a_warning_and_the_format_refuses_it() {
    for line in [
        "log_device_placement = true",
        "intra_op_parallelism_threads = -1",
        "graph_options.rewrite_options.remapping = OFF",
        "gpu_options.force_gpu_compatible = true",
        "gpu_options.allow_growth = false",
        "gpu_options = { allow_growth = true, per_process_gpu_memory_fraction = 40% }",
        "gpu_options.visible_device_list = \"1\"",
        "device_count.GPU = 0",
        "gpu_memory = 1GiB",
        "run.timeout_in_ms = 1s",
    ] {
        let case = triton(line);
        assert_eq!(case.problems(), ["3:ignored-by-consumer"], "{line}");
        let problems = case.show("--format triton --message-format json").problems();
        assert!(problems.contains(&"3:format-cannot-hold".to_owned()), "{line}: {problems:?}");
    }
}

#[test]
fn what_triton_does_anyway_or_gets_as_a_mask_is_clean() {
    for line in [
        "gpu_options.allow_growth = true",
        "log_device_placement = false",
        "devices = 1",
        "devices = \"cpu\"",
    ] {
        let show = triton(line).show("--format triton --deny-warnings");
        assert_eq!((show.status, &*show.stderr), (0, ""), "{line}");
    }
}
