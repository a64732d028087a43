//! How each kind of value fills a field.

use crate::support::{case, profile};

fn hex(lines: &str) -> String {
    profile(lines).show("--format hex").one_line()
}

#[test]
fn a_zero_is_left_out_but_keeps_its_message() {
    assert_eq!(hex("allow_soft_placement = false\nintra_op_parallelism_threads = 0"), "");
    assert_eq!(hex("gpu_options.allow_growth = false"), "3200");
    assert_eq!(hex("[profile.p.gpu_options]"), "3200");
    assert_eq!(hex("gpu_options.allow_growth = unset"), "");
}

#[test]
fn map_entries_are_sorted_and_keep_their_zeros() {
    assert_eq!(hex("device_count = { GPU = 0, CPU = 1 }"), "0a070a0343505510010a070a034750551000");
}

#[test]
fn a_negative_number_takes_ten_bytes() {
    assert_eq!(hex("inter_op_parallelism_threads = -1"), "28ffffffffffffffffff01");
}

#[test]
fn units_convert_to_the_field_s_own() {
    for (line, expected) in [
        ("operation_timeout_in_ms = 1.5min", "operation_timeout_in_ms: 90000"),
        ("operation_timeout_in_ms = 250", "operation_timeout_in_ms: 250"),
        ("operation_timeout_in_ms = 1h + 0.007s", "operation_timeout_in_ms: 3600007"),
        ("gpu_options.polling_active_delay_usecs = 2ms", "polling_active_delay_usecs: 2000"),
        ("gpu_options.deferred_deletion_bytes = 1KB + 1KiB", "deferred_deletion_bytes: 2024"),
        (
            "gpu_options.experimental.gpu_host_mem_limit_in_mb = 512KiB",
            "gpu_host_mem_limit_in_mb: 0.5",
        ),
        ("gpu_options.per_process_gpu_memory_fraction = 7%", "fraction: 0.07 "),
    ] {
        let config = profile(line).config();
        assert!(config.contains(expected), "{line}: {config}");
    }
}

#[test]
fn an_enum_takes_a_name_a_string_or_a_switch() {
    for value in ["OFF", "\"off\"", "false"] {
        let config =
            profile(&format!("graph_options.rewrite_options.remapping = {value}")).config();
        assert_eq!(config, "graph_options { rewrite_options { remapping: OFF } }");
    }
    assert_eq!(
        profile("graph_options.optimizer_options.global_jit_level = true").problems(),
        ["2:wrong-kind"]
    );
}

#[test]
fn what_does_not_fit_is_refused() {
    for (line, code) in [
        ("intra_op_parallelism_threads = 2147483648", "out-of-range"),
        ("intra_op_parallelism_threads = inf", "out-of-range"),
        ("intra_op_parallelism_threads = 1.5", "not-whole"),
        ("intra_op_parallelism_threads = 1GiB", "wrong-kind"),
        ("operation_timeout_in_ms = 1GiB", "wrong-kind"),
        ("operation_timeout_in_ms = 1500us", "not-whole"),
        ("gpu_options.experimental.gpu_host_mem_limit_in_mb = 1e39", "out-of-range"),
        ("device_filters = \"/job:ps\"", "wrong-kind"),
        ("device_filters = [unset]", "misplaced-unset"),
        ("gpu_options = true", "wrong-kind"),
        ("gpu_options = if true then { allow_growth = true } else unset", "wrong-kind"),
        ("cluster_def.job = [{ tasks.01 = \"a:1\" }]", "unknown-key"),
        ("graph_options.rewrite_options.optimize_tensor_layout = true", "removed"),
        ("operation_timeout_in_ms = 1987-7-5", "syntax"),
        ("operation_timeout_in_ms = 07:32", "syntax"),
    ] {
        assert_eq!(profile(line).problems(), [format!("2:{code}")], "{line}");
    }
}

#[test]
fn a_table_in_a_variable_s_list_is_checked_where_it_is_used() {
    let source = "vars.pools = [{ num_threads = 2 }, { global_name = if false then \"a\" else unset }]\nsession_inter_op_thread_pool = vars.pools";
    assert_eq!(
        profile(source).config(),
        "session_inter_op_thread_pool { num_threads: 2 } session_inter_op_thread_pool { }"
    );
    assert_eq!(profile(&source.replace("num_threads", "threads")).problems(), ["2:unknown-key"]);
}

#[test]
fn only_what_reaches_the_bytes_must_be_in_the_release() {
    let in_release = |release: &str, line: &str| {
        case(&format!("tensorflow = \"{release}\"\n[profile.p]\n{line}")).problems()
    };
    assert_eq!(
        in_release("2.6.5", "graph_options.optimizer_options.cpu_global_jit = true"),
        ["3:too-new"]
    );
    assert_eq!(
        in_release("2.8", "graph_options.rewrite_options.remapping = EXPERIMENTAL_BOTH"),
        ["3:too-new"]
    );
    assert_eq!(in_release("2.17", "pluggable_device_options.allow_growth = true"), ["3:too-new"]);
    assert!(in_release("2.7", "graph_options.optimizer_options.cpu_global_jit = true").is_empty());
    assert!(in_release("2.6", "graph_options.optimizer_options.cpu_global_jit = false").is_empty());
    assert_eq!(in_release("9.0", ""), ["1:unknown-release"]);
    assert_eq!(in_release("1.6", ""), ["1:invalid-release"]);
    assert_eq!(in_release("1.20", ""), ["1:invalid-release"]);
}

#[test]
fn a_file_means_the_same_however_it_was_saved() {
    let clean = "[profile.p]\nexperimental.session_metadata.name = \"\"\"\na\nb\"\"\"\ndevice_filters = [\n  \"/job:a\", # one\n]\n";
    let expected = case(clean).config();
    for saved in [
        clean.replace('\n', "\r\n"),
        format!("\u{feff}{clean}"),
        clean.replace(' ', "\t"),
        clean.trim_end().to_owned(),
    ] {
        assert_eq!(case(&saved).config(), expected, "{saved:?}");
    }
}
