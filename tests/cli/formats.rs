//! What `show` and `build` write. `.ci/checks/consumers` gives the same files to their real readers.

use crate::support::{SOURCE, case, profile};

const GROWTH: &str = "gpu_options.allow_growth = true";

const SERVING: &str = "consumer = \"serving\"\n\
    intra_op_parallelism_threads = 2\n\
    gpu_options.per_process_gpu_memory_fraction = 40%";

#[test]
fn bytes_on_one_line() {
    for (format, growth, empty) in [
        ("hex", "32022001\n", "\n"),
        ("base64", "MgIgAQ==\n", "\n"),
        ("ints", "[50, 2, 32, 1]\n", "[]\n"),
    ] {
        assert_eq!(profile(GROWTH).show(&format!("--format {format}")).stdout, growth);
        assert_eq!(profile(GROWTH).show(&format!("--format {format} --run")).stdout, empty);
    }
}

#[test]
fn json_follows_the_mapping() {
    let case = profile(
        "device_count = { GPU = 0, CPU = 1 }\n\
         operation_timeout_in_ms = 2s\n\
         graph_options.rewrite_options.remapping = OFF\n\
         [[profile.p.graph_options.rewrite_options.custom_optimizers]]\n\
         name = \"x\"\n\
         parameter_map = { a.s = [255], b.list.f = [0.1, nan, -inf], c.i = 0 }",
    );
    snapshot!(case.show("--format json").stdout);
}

#[test]
fn a_source_file_holds_both_messages() {
    let case =
        case("[profile.8-gpu]\noperation_timeout_in_ms = 200ms\ngpu_options.allow_growth = true");
    let files = ["c", "rust", "go", "java", "csharp", "python"].map(|format| {
        case.transcript(&format!(
            "show --format {format} --package example.sessions --machine laptop.toml"
        ))
    });
    snapshot!(files.join("\n\n"));
}

#[test]
fn each_format_has_file_names_of_its_own() {
    let case = case("[profile.my-test]");
    let formats = "binary text json hex base64 ints c rust go java csharp python serving-flags serving-platform";
    let build = case.run(&format!("build -o out --format {}", formats.replace(' ', " --format ")));
    assert_eq!(build.status, 0, "{}", build.stderr);
    assert_eq!(
        case.files_in("out").join(" "),
        "MyTestProfile.cs MyTestProfile.java \
         my-test.config.b64 my-test.config.hex my-test.config.ints my-test.config.json \
         my-test.config.pb my-test.config.pbtxt my-test.flags my-test.platform.pbtxt \
         my-test.run.b64 my-test.run.hex my-test.run.ints my-test.run.json \
         my-test.run.pb my-test.run.pbtxt \
         my_test_profile.go my_test_profile.h my_test_profile.py my_test_profile.rs"
    );
}

#[test]
fn two_profiles_with_one_identifier_conflict() {
    let build = case("[profile.a-b]\n[profile.a_b]").run("build --format c --message-format json");
    assert_eq!(build.problems(), ["null:output-conflict"]);
}

#[test]
fn a_package_must_be_one_in_its_language() {
    let case = profile(GROWTH);
    assert_eq!(case.show("--format go --package 'a; import \"os\"'").status, 2);
    for (format, package) in [("go", "a.func"), ("java", "native.a"), ("csharp", "a.event")] {
        let show =
            case.show(&format!("--format {format} --package {package} --message-format json"));
        assert_eq!(show.problems(), ["null:format-cannot-hold"]);
    }
    assert_eq!(case.show("--format go --package func.a").status, 0);
}

#[test]
fn a_message_too_large_for_a_java_class_is_refused() {
    let case = profile(&format!("experimental.tf2xla_dump_dir = \"{}\"", "a".repeat(9_000)));
    assert!(case.show("--format java").stderr.contains("a Java class can hold 9,000"));
}

#[test]
fn serving_gets_flags_or_a_platform_file() {
    let case = profile(SERVING);
    let files = ["text", "serving-flags", "serving-platform"]
        .map(|format| case.transcript(&format!("show --format {format} --machine laptop.toml")));
    snapshot!(files.join("\n\n"));
}

#[test]
fn only_text_that_loses_a_value_warns() {
    let warnings = |lines: &str, formats: &str| {
        let build =
            format!("build {SOURCE} --machine workstation.toml --message-format json {formats}");
        profile(lines).run(&build).stderr.matches("serving-overwrites").count()
    };
    assert_eq!(warnings(SERVING, "--format text"), 1);
    assert_eq!(warnings(SERVING, "--format text --format serving-flags"), 0);
    assert_eq!(warnings(SERVING, "--format binary"), 0);
    assert_eq!(
        warnings(&format!("{SERVING}\nallow = [\"serving-overwrites\"]"), "--format text"),
        0
    );
    assert_eq!(warnings(&format!("consumer = \"serving\"\n{GROWTH}"), "--format text"), 0);
    assert_eq!(warnings("intra_op_parallelism_threads = 2", "--format text"), 0);
}

#[test]
fn what_serving_cannot_take_is_an_error() {
    let refused = |lines: &str, options: &str| {
        profile(lines)
            .show(&format!("--message-format json {options}"))
            .stderr
            .contains("format-cannot-hold")
    };
    let in_caller = "inter_op_parallelism_threads = -1";
    assert!(refused(in_caller, "--format serving-flags"));
    assert!(!refused(
        &format!("{in_caller}\nintra_op_parallelism_threads = 1"),
        "--format serving-flags"
    ));
    assert!(refused(GROWTH, "--format serving-platform --run"));
}
