//! `tfsession import`

mod deployments;
mod pasted;
mod round_trip;
mod serving;

use crate::support::{Case, Run, SOURCE};

fn import(input: impl AsRef<[u8]>, options: &str) -> Run {
    let arguments =
        format!("import --name p --machine laptop.toml --message-format json {options}");
    Case::empty().stdin(input).run(&arguments)
}

/// The bytes, in hex, of the profile that `input` imports to.
fn imported(input: impl AsRef<[u8]>, options: &str) -> String {
    let profile = import(&input, options);
    assert_eq!(profile.status, 0, "{}\n{}", input.as_ref().escape_ascii(), profile.stderr);
    let message = if options.contains("--run") { "--run" } else { "" };
    Case::empty().file(SOURCE, profile.stdout).show(&format!("--format hex {message}")).one_line()
}

/// The first error's code, message and help.
fn refusal(input: impl AsRef<[u8]>, options: &str) -> String {
    let run = import(&input, options);
    assert_eq!((run.status, &*run.stdout), (1, ""), "{}", input.as_ref().escape_ascii());
    let error = &run.diagnostics()[0];
    ["code", "message", "help"].map(|part| error[part].as_str().unwrap_or_default()).join(": ")
}

#[track_caller]
fn assert_refusals(options: &str, cases: &[(&str, &str)]) {
    for (input, words) in cases {
        let refusal = refusal(input, options);
        assert!(refusal.contains(words), "{input}\n{refusal}");
    }
}

fn transcript(name: &str, input: &str) -> String {
    Case::empty().file(name, input).transcript(&format!("import {name} --machine laptop.toml"))
}

#[test]
fn an_unusual_space_in_text_format_is_named() {
    let cases =
        ["intra_op_parallelism_threads:\u{a0}4", "gpu_options {\n\u{a0}allow_growth: true\n}"];
    assert_refusals("--from text", &cases.map(|text| (text, "a non-breaking space")));
}

#[test]
fn a_profile_has_sections_enum_names_and_exact_units() {
    let input = r#"device_count { key: "CPU" value: 2 }
intra_op_parallelism_threads: 4
operation_timeout_in_ms: 90000
session_inter_op_thread_pool { num_threads: 1 }
session_inter_op_thread_pool { num_threads: 4 global_name: "load" }
gpu_options {
  polling_active_delay_usecs: 2000
  experimental { virtual_devices { memory_limit_mb: [2048, 512, 100.5] } }
}
graph_options {
  optimizer_options { global_jit_level: 1 }
  rewrite_options {
    remapping: OFF
    meta_optimizer_timeout_ms: 1500
    custom_optimizers {
      name: "NpuOptimizer"
      parameter_map { key: "precision_mode" value { s: "FP16" } }
      parameter_map { key: "is_dynamic_op" value { b: false } }
    }
  }
}
rpc_options {}"#;
    snapshot!(format!("{input}\n────\n{}", import(input, "").stdout));
}

#[test]
fn a_share_is_a_percentage_only_where_that_is_exact() {
    for (fraction, written) in
        [("0.4", "40%"), ("0.333", "0.333"), ("0.30000000000000004", "0.30000000000000004")]
    {
        let text = format!("gpu_options {{ per_process_gpu_memory_fraction: {fraction} }}");
        assert!(import(text, "").stdout.ends_with(&format!(" = {written}\n")));
    }
}

#[test]
fn what_the_rules_find_is_reported_beside_the_profile() {
    let no_cpu = "[10, 7, 10, 3, 67, 80, 85, 16, 0]";
    let run = import(no_cpu, "");
    let finding = &run.diagnostics()[0];
    assert_eq!((run.status, &*run.stdout), (0, "[profile.p]\ndevice_count.CPU = 0\n"));
    assert_eq!((&finding["code"], &finding["line"]), (&"no-cpu-device".into(), &2.into()));
    let denied = import(no_cpu, "--deny-warnings");
    assert_eq!((denied.status, &*denied.stdout), (1, &*run.stdout));
}

#[test]
fn any_nan_becomes_nan() {
    assert!(import("320909ffffffffffffffff", "").stdout.ends_with("fraction = nan\n"));
}

#[test]
fn every_fault_in_text_is_shown_where_it_is() {
    snapshot!(transcript(
        "session.pbtxt",
        "introa_op_parallelism_threads: 4\n\
         allow_growth: true\n\
         timeout_in_ms: 5\n\
         gpu_options { visible_device_list: 0 }\n\
         gpu_options { }\n\
         graph_options { rewrite_options { remapping: DISABLED optimize_tensor_layout: true } }"
    ));
}

#[test]
fn the_content_decides_the_form() {
    for input in [
        &b"2\x02 \x01"[..],
        b"# growth\ngpu_options { allow_growth: true }",
        b"\xef\xbb\xbfgpu_options: <\r\n  allow_growth: True;\r\n>\r\n",
        b"{\"gpuOptions\": {\"allow_growth\": true}}",
        b"\xef\xbb\xbfMgIgAQ==\r\n",
        b"MgIg\nAQ",
        b"\"MgIgAQ==\"",
    ] {
        assert_eq!(imported(input, ""), "32022001");
    }
}

#[test]
fn what_comes_along_with_saved_or_pasted_text_changes_nothing() {
    for input in [
        "gpu_options { allow_growth: true } # growth\rallow_soft_placement: true\r",
        "{0x32, 0x2, 0x20, 0x1, // growth\r0x38, 0x1}\r",
        "goo.gle/debugstr  \ngpu_options {\n  allow_growth: true\n}\nallow_soft_placement: true\n",
        "goo.gle/debugonly gpu_options { allow_growth: true } allow_soft_placement: true",
        "\u{feff}```\r\ngpu_options { allow_growth: true }\r\nallow_soft_placement: true\r\n```\r\n",
        "```json\n{\"gpuOptions\": {\"allowGrowth\": true}, \"allowSoftPlacement\": true}\n```",
        "  ```\n  MgIgATgB\n  ```",
    ] {
        assert_eq!(imported(input, ""), "320220013801", "{input}");
    }
    assert_eq!(imported("\x10\r", ""), "100d");
}

#[test]
fn the_wrong_quotes_are_named() {
    assert_refusals(
        "",
        &[
            ("gpu_options { visible_device_list: “0” }", "typographic quote"),
            ("[‘0x38’, ‘0x1’]", "typographic quote"),
            ("{'allow_soft_placement': True}", "`json.dumps`"),
        ],
    );
}

#[test]
fn the_extension_decides_before_the_content() {
    let case = Case::empty().file("a.pb", "8\n").file("a.hex", "3801");
    assert!(case.run("import a.pb").stdout.contains("allow_soft_placement = true"));
    assert!(case.run("import a.hex").stdout.contains("allow_soft_placement = true"));
}

#[test]
fn input_that_reads_two_ways_names_both() {
    assert_refusals("", &[("40 10", "reads both as hex and as decimal numbers")]);
}

#[test]
fn the_wrong_form_names_the_right_one() {
    assert_refusals("--from binary", &[("allow_soft_placement: true", "`--from text`")]);
    assert_refusals(
        "--from text",
        &[("MgIgAQ==", "`--from base64`"), ("8\x01", "`--from binary`")],
    );
    assert_refusals("--from json", &[("[56, 1]", "`--from bytes`"), ("\n", "is empty")]);
}

#[test]
fn the_other_message_is_never_guessed() {
    assert_eq!(imported("1005", ""), "1005");
    assert!(import("1005", "--run").stdout.ends_with("run.timeout_in_ms = 5ms\n"));
    assert_refusals(
        "",
        &[
            ("0803", "add `--run`"),
            ("trace_level: FULL_TRACE", "add `--run`"),
            (r#"{"traceLevel": "FULL_TRACE"}"#, "add `--run`"),
        ],
    );
    assert_refusals("--run", &[("allow_soft_placement: true", "leave out `--run`")]);
}

#[test]
fn a_file_is_a_run_options_if_it_is_named_as_build_names_one() {
    let run = Case::empty().file("a.run.pb", "\x10\x32").run("import a.run.pb");
    assert!(run.stdout.ends_with("run.timeout_in_ms = 50ms\n"), "{}", run.stdout);
}

#[test]
fn a_repeated_json_key_is_refused_in_either_spelling() {
    assert_refusals(
        "",
        &[
            (r#"{"gpuOptions": {}, "gpu_options": {}}"#, "`gpu_options` is set twice"),
            (r#"{"deviceCount": {"GPU": 0, "\u0047PU": 1}}"#, "`GPU` is set twice"),
            (r#"{"sessionInterOpThreadPool": [{"numThreads": 1, "numThreads": 2}]}"#, "set twice"),
        ],
    );
}

#[test]
fn nothing_unknown_is_dropped() {
    assert_refusals(
        "",
        &[
            ("3801980601", "at offset 2, `ConfigProto` has no field number 99"),
            ("0a021801", "an entry of `device_count` has no field 3"),
            ("8201021001", "TensorFlow removed `client_handles_error_formatting`"),
            ("52041a022809", "`global_jit_level` has no value number 9"),
            ("graph_options { optimizer_options { opt_level: 7 } }", "no value number 7"),
            (r#"{"graphOptions": {"optimizerOptions": {"optLevel": 7}}}"#, "no value number 7"),
            (
                r#"{"gpuOptions": {"allowGrowh": true}}"#,
                "`allowGrowh`: did you mean `allow_growth`",
            ),
            (r#"{"A": 1}"#, "`ConfigProto` has no field `A`"),
            (r#"{"gpuOptions": {"allowGrowth": 1}}"#, "cannot read the JSON"),
        ],
    );
}

#[test]
fn text_that_is_not_protobuf_says_what_is() {
    assert_refusals(
        "--from text",
        &[
            ("intra_op_parallelism_threads = 4", "`name: value`"),
            ("gpu_options { allow_growth: true", "ends before its `}`"),
            ("// growth\ngpu_options {}", "comments start with `#`"),
            ("tf.ConfigProto(allow_soft_placement=True)", "`print(config)`"),
            ("session_config { allow_soft_placement: true }", "between its braces"),
            ("device_filters: \"/job:ps", "never closed"),
            ("allow_soft_placement:", "has no value"),
        ],
    );
    assert!(refusal(b"\xff\xfe3\x008\x000\x001\x00", "").contains("save it as UTF-8"));
}

#[test]
fn input_past_a_limit_is_refused() {
    let nested = "func { attr { value { ".repeat(100_000);
    assert_refusals("--from text", &[(&nested, "limit-exceeded")]);
    assert_refusals("--from bytes", &[(&"(".repeat(100_000), "limit-exceeded")]);
    assert!(refusal(vec![b'8'; (32 << 20) + 1], "").contains("32 MiB"));
}

#[test]
fn empty_input_is_a_warning_and_a_missing_file_an_error() {
    let empty = import("", "");
    assert_eq!(
        (empty.problems(), &*empty.stdout),
        (vec!["null:empty-input".into()], "[profile.p]\n")
    );
    assert!(refusal("", "absent.pb").starts_with("unreadable-file"));
    assert_eq!(Case::empty().run("import --name 'a b'").status, 2);
}
