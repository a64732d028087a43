use super::{listed, verdicts_with};
use crate::support::{Case, case, profile};

/// Holds the verdicts of each release, where "" names none.
#[track_caller]
fn across(settings: &str, expected: &[(&str, &str)]) {
    for (release, findings) in expected {
        let option =
            if release.is_empty() { String::new() } else { format!("--tensorflow {release}") };
        verdicts_with("laptop", &option, &format!("{settings} => {findings}"));
    }
}

fn watch(op: &str, url: &str) -> String {
    format!(r#"WATCHES = [{{ node_name = "a", debug_ops = ["{op}"], debug_urls = ["{url}"] }}]"#)
}

#[test]
fn what_only_older_releases_fail_on_is_their_error_and_otherwise_a_warning() {
    let (error, warning) = ("1:error:negative-threads", "1:warning:negative-threads");
    across("POOLS = [{ num_threads = -1 }]", &[("2.21", error), ("2.22", warning), ("", warning)]);
    across("environment.TF_NUM_INTRAOP_THREADS = -1", &[("2.16", error), ("", warning)]);
    across(
        r#"intra_op_parallelism_threads = -1 & consumer = "eager""#,
        &[("2.7", error), ("", warning)],
    );
    across(
        "run.inter_op_thread_pool = 7 & inter_op_parallelism_threads = -1",
        &[("2.1", "1:error:no-such-pool"), ("2.3", "1:warning:no-such-pool")],
    );
    across(
        &watch("DebugIdentityV3", "file:///d"),
        &[
            ("2.12", "1:error:debug-op-too-new"),
            ("2.13", "clean"),
            ("", "1:warning:debug-op-too-new"),
        ],
    );
}

#[test]
fn a_crash_that_depends_on_more_than_the_config_is_a_warning() {
    let warning = "1:warning:relative-debug-folder";
    for url in ["file://d", "file://", "FILE://.d/e"] {
        across(
            &watch("DebugIdentity", url),
            &[("2.21", warning), ("2.22", "clean"), ("", warning)],
        );
    }
    across(&watch("DebugIdentity", "file://../d"), &[("", "clean")]);
    let warning = "1:warning:timeout-overflow";
    across(
        "operation_timeout_in_ms = 9e12",
        &[("2.15", warning), ("2.16", "clean"), ("", warning)],
    );
    across("operation_timeout_in_ms = 9e12 & run.timeout_in_ms = 1s", &[("2.15", "clean")]);
}

#[test]
fn what_only_newer_releases_fail_on_spares_the_older() {
    across(
        r#"device_filters = ["CPU"]"#,
        &[("2.10", "1:warning:invalid-device-filter"), ("2.11", "1:error:invalid-device-filter")],
    );
    across(
        r#"experimental.session_metadata.name = "a b" & CLASSIC.cpu_global_jit = true"#,
        &[("2.12", "clean"), ("2.13", "1:error:name-breaks-xla"), ("", "1:error:name-breaks-xla")],
    );
    across("experimental.use_tfrt = true", &[("2.7", "clean"), ("2.9", "1:warning:no-tfrt")]);
}

#[test]
fn xla_on_the_cpu_reads_the_list_of_gpus() {
    let with = |list: &str| {
        format!("gpu_options.visible_device_list = {list:?} & CLASSIC.cpu_global_jit = true")
    };
    let error = "1:error:gpu-list-breaks-xla";
    across(&with("-1"), &[("2.7", error), ("", error)]);
    for (option, findings) in [("--tensorflow 2.7", error), ("--tensorflow 2.10", "clean")] {
        verdicts_with("workstation", option, &format!("{} => {findings}", with("1")));
    }
    verdicts_with("workstation", "--tensorflow 2.7", &format!("{} => clean", with("1,0")));
}

#[test]
fn a_pass_is_judged_by_the_release() {
    across(
        r#"REWRITE.optimizers = ["auto_mixed_precision_cpu"]"#,
        &[("2.7", "1:warning:unknown-pass"), ("2.10", "clean"), ("", "clean")],
    );
    let mkl = "REWRITE.auto_mixed_precision_mkl = ON";
    across(mkl, &[("2.7", "1:warning:pass-needs-onednn"), ("2.10", "clean"), ("", "clean")]);
    across(&format!("{mkl} & environment.TF_ENABLE_ONEDNN_OPTS = 1"), &[("2.7", "clean")]);
    let toggle = "REWRITE.scoped_allocator_optimization";
    across(&format!("{toggle} = OFF"), &[("1.15", "1:warning:off-means-on"), ("", "clean")]);
    across(&format!("{toggle} = AGGRESSIVE"), &[("1.15", "clean")]);
}

#[test]
fn the_release_at_hand_comes_before_the_files() {
    let case = case("tensorflow = \"2.22\"\n[profile.p]\nexperimental.use_tfrt = true");
    snapshot!(case.transcript("check --tensorflow 2.4.0-rc1 --machine laptop.toml"));
    for release in ["1.6", "1.16", "two"] {
        let refusal = case.run(&format!("check --tensorflow {release}")).stderr;
        assert!(refusal.contains("write a release from 1.7"), "{refusal}");
    }
    assert_eq!(profile("allow_soft_placement = true").show("--tensorflow 3.0").stderr, "");
}

#[test]
fn what_was_removed_can_be_written_for_its_releases() {
    across(
        "experimental.mlir_bridge_rollout = MLIR_BRIDGE_ROLLOUT_SAFE_MODE_ENABLED",
        &[
            ("2.4", "1:error:too-new"),
            ("2.11", "clean"),
            ("2.12", "1:error:removed"),
            ("", "1:error:removed"),
        ],
    );
    let service = profile("experimental.coordination_service = \"a\"");
    assert_eq!(service.show("--format hex --tensorflow 2.7").stdout.trim(), "8201049a010161");
}

/// With no release named, the rule `removed` looks nowhere else.
#[test]
fn all_that_was_removed_is_in_two_tables() {
    for field in listed("defaults --machine laptop.toml") {
        let mut entries = [&field].into_iter().chain(field["choices"].as_array().unwrap());
        if entries.any(|entry| entry["until"].is_string()) {
            let path = field["path"].as_str().unwrap();
            let tables = ["experimental.", "graph_options.rewrite_options.custom_optimizers."];
            assert!(tables.iter().any(|table| path.starts_with(table)), "{path}");
        }
    }
}

#[test]
fn what_was_removed_is_imported_only_for_its_releases() {
    for input in ["8201049a010161", "experimental { coordination_service: \"a\" }"] {
        let case = Case::empty().stdin(input);
        assert_eq!(
            case.run("import --tensorflow 2.7").stdout,
            "tensorflow = \"2.7\"\n\n[profile.imported]\nexperimental.coordination_service = \"a\"\n"
        );
        let refused = case.run("import");
        assert!(refused.stdout.is_empty() && refused.stderr.contains("add `--tensorflow 2.7`"));
    }
}

#[test]
fn the_listings_follow_the_release() {
    let has = |arguments: &str, key: &str, wanted: &str| {
        listed(arguments).iter().any(|entry| entry[key] == wanted)
    };
    assert!(has("rules --tensorflow 2.15", "name", "timeout-overflow"));
    assert!(!has("rules --tensorflow 2.16", "name", "timeout-overflow"));
    assert!(has("defaults --tensorflow 2.7", "path", "experimental.coordination_service"));
    assert!(!has("defaults --tensorflow 2.7", "path", "pluggable_device_options.allow_growth"));
    let notes =
        |release| listed(&format!("defaults scoped_allocator_optimization --tensorflow {release}"));
    assert!(notes("1.15")[0]["earlier"][0].as_str().unwrap().contains("even `OFF`"));
    assert_eq!(notes("2.16")[0]["earlier"], serde_json::json!([]));
}
