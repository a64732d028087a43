//! What `bench` and `tune` do short of running a model, which `tests/trials/` has them do.

use std::fs::File;
use std::io::Write;
use std::process::Command;

use tfsession::internals::tune::knobs::ONE_OP_AT_A_TIME;
use tfsession::internals::tune::result::Target;

use super::*;
use crate::support::case;

const FLOAT: i32 = 1;
const STRING: i32 = 7;

fn taking(input: TensorInfo) -> Case {
    let mut graph = pinned_graph("");
    graph.signature_def.values_mut().for_each(|it| _ = it.inputs.insert("x".into(), input.clone()));
    with_model(Case::empty(), &[graph])
}

/// Builds `libfake.so` from Rust.
fn build_library(case: &Case, source: &str) {
    case.write("fake.rs", source);
    let mut rustc = Command::new("rustc");
    rustc.args(["--crate-type=cdylib", "-o"]).args([case.path("libfake.so"), case.path("fake.rs")]);
    assert!(rustc.status().unwrap().success());
}

/// The one error that both commands give, as `code: message: help`.
fn refusal(case: &Case, options: &str) -> String {
    let [bench, tune] = ["bench", "tune"].map(|command| {
        let run = case.run(&format!("{command} --model m {options} --message-format json"));
        assert_eq!((run.status, &*run.stdout), (1, ""), "{}", run.stderr);
        let [error] = &run.diagnostics()[..] else { panic!("{}", run.stderr) };
        ["code", "message", "help"].map(|part| error[part].as_str().unwrap()).join(": ")
    });
    assert_eq!(bench, tune);
    bench
}

#[test]
fn an_input_that_cannot_be_made_is_named_with_the_next_step() {
    let cases = [
        (STRING, &[-1][..], ""),
        (FLOAT, &[-1, -1, 3], ""),
        (FLOAT, &[-1, -1, 3], "--shape x=1,5,4"),
        (FLOAT, &[-1, -1, 3], "--shape x=1,5"),
        (FLOAT, &[-1, 3], "--shape y=1,3"),
        (FLOAT, &[1, 3], "--batch 8"),
        (FLOAT, &[-1, 3], "--batch 9000000000000000000"),
        (FLOAT, &[-1, 3], "--signature predict"),
        (FLOAT, &[-1, 3], "--inputs laptop.toml"),
    ];
    let errors = cases.map(|(dtype, shape, options)| {
        format!("{shape:?} {options}\n  {}", refusal(&taking(tensor("x:0", dtype, shape)), options))
    });
    snapshot!(errors.join("\n"));
}

#[test]
fn the_starter_file_needs_no_choice_of_profile() {
    let case = taking(tensor("x:0", FLOAT, &[-1]));
    assert_eq!(case.run("init").status, 0);
    let error = refusal(&case, "sessions.tfsession --library absent.so");
    assert!(error.contains("`absent.so`"), "{error}");
}

#[test]
fn a_damaged_warm_up_file_is_an_error() {
    let case = taking(tensor("x:0", FLOAT, &[-1]));
    case.write("m/assets.extra/tf_serving_warmup_requests", "not records, but long enough");
    assert!(refusal(&case, "").starts_with("invalid-inputs: "));
}

#[test]
fn an_array_with_an_impossible_header_is_an_error() {
    let case = taking(tensor("x:0", FLOAT, &[-1, -1]));
    let says = |shape: &str| {
        let header = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}, }}\n");
        let length = (header.len() as u16).to_le_bytes();
        let mut archive = zip::ZipWriter::new(File::create(case.path("a.npz")).unwrap());
        archive.start_file("x.npy", zip::write::SimpleFileOptions::default()).unwrap();
        for part in [b"\x93NUMPY\x01\0", &length[..], header.as_bytes(), &[0; 8]] {
            archive.write_all(part).unwrap();
        }
        archive.finish().unwrap();
        refusal(&case, "--inputs a.npz --library absent.so")
    };
    assert!(says("(1, 2)").contains("absent.so"));
    let nested = format!("{}1{}", "(".repeat(4_000), ",)".repeat(2_000));
    for shape in ["(4294967296, 4294967296)", "(0, 9223372036854775809)", &nested] {
        assert!(says(shape).contains("not that of a plain array"), "{shape}");
    }
}

#[test]
fn a_library_that_will_not_do_is_named_with_its_fault() {
    let case = taking(tensor("x:0", FLOAT, &[-1]));
    let assert_says = |library: &str, code: &str, cause: &str| {
        let error = refusal(&case, &format!("--library {library}"));
        assert!(
            error.starts_with(code) && error.contains(cause) && error.contains("--library"),
            "{error}"
        );
    };
    assert_says("absent.so", "unreadable-file", "no such file");
    assert_says("laptop.toml", "no-library", "cannot open");
    assert_says("m", "no-library", "no TensorFlow library in `m`");
    build_library(&case, "");
    assert_says("libfake.so", "no-library", "is not TensorFlow");
    let version = |body: &str| {
        format!("#[no_mangle] pub extern \"C\" fn TF_Version() -> *const u8 {{ {body} }}")
    };
    build_library(&case, &version("b\"1.4.1\\0\".as_ptr()"));
    assert_says("libfake.so", "library-too-old", "TensorFlow 1.4.1");
    build_library(&case, &version("eprintln!(\"no luck\"); std::process::exit(3)"));
    assert_says("libfake.so", "trial-failed", "exit status: 3, saying: no luck");
}

#[test]
fn tune_starts_from_the_profile_named_default() {
    let run = case("[profile.serve]\n[profile.default]\n").run(&format!("tune {SOURCE} --model m"));
    assert!(run.stderr.contains("cannot read `m`"), "{}", run.stderr);
}

#[test]
fn tune_needs_one_known_profile_to_start_from_and_a_name_of_its_own() {
    let case = case("[profile.serve]\n[profile.debug]\n");
    for (options, says) in [
        (SOURCE, "give `-p` one of `serve` or `debug`"),
        ("-p sevre", "did you mean `serve`?"),
        ("-p serve --name serve", "cannot extend itself"),
    ] {
        let run = case.run(&format!("tune --model m {options}"));
        assert!(run.status == 1 && run.stderr.contains(says), "{}", run.stderr);
    }
}

fn target(parent: &str, cpus: u32) -> Target {
    Target {
        name: "tuned".into(),
        parent: Some(parent.into()),
        guard: format!("cpu.count == {cpus}"),
        excuses_old_releases: true,
    }
}

fn put(source: &str, parent: &str, cpus: u32, threads: u32) -> Result<String, String> {
    let line = format!("intra_op_parallelism_threads = {threads}");
    let written = target(parent, cpus).put_in(source, &[format!("With\n{threads}")], &[&line]);
    written.map_err(|error| error.message.clone())
}

const MINE: &str = "# Mine.\n[profile.p]\nintra_op_parallelism_threads = 2 # why\n";

#[test]
fn results_from_several_machines_stand_together_and_each_replaces_only_its_own() {
    let first = put(MINE, "p", 4, 3).unwrap() + "\n# About q.\n[profile.q]\n";
    let both = put(&first, "p", 64, 16).unwrap();
    let again = put(&both, "p", 4, 1).unwrap();
    assert_eq!(again, both.replace("= 3", "= 1").replace("With 3", "With 1"));
    snapshot!(again);

    let case = case(&again);
    assert_eq!(case.run("fmt --check").status, 0);
    for (cpus, threads) in [(4, 1), (64, 16), (8, 2)] {
        case.write("here.toml", format!("[cpu]\ncount = {cpus}\n"));
        let shown = case.run("show -p tuned --machine here.toml");
        assert_eq!(
            shown.stdout,
            format!("intra_op_parallelism_threads: {threads}\n"),
            "{}",
            shown.stderr
        );
    }
}

#[test]
fn the_single_threaded_executor_brings_no_warning_about_older_releases() {
    let single =
        |source: &str, cpus| target("p", cpus).put_in(source, &[], &[ONE_OP_AT_A_TIME]).unwrap();
    for source in [MINE.to_owned(), put(MINE, "p", 4, 1).unwrap()] {
        let case = case(&single(&single(&source, 4), 8));
        case.write("here.toml", "[cpu]\ncount = 4\n");
        let checked = case.run("check --machine here.toml --deny-warnings");
        assert_eq!(checked.status, 0, "{}", checked.stderr);
    }
}

#[test]
fn a_file_keeps_its_line_ends_and_its_byte_order_mark() {
    let as_windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let twice = |source: &str| put(&put(source, "p", 4, 3).unwrap(), "p", 4, 1).unwrap();
    assert_eq!(twice(&as_windows(MINE.trim_end())), as_windows(&twice(MINE)));
}

#[test]
fn a_result_never_takes_the_place_of_a_profile_that_is_not_its_own() {
    assert_eq!(
        put("[profile.tuned]\n", "p", 4, 1).unwrap_err(),
        "the file's profile `tuned` is your own"
    );
    let one = put(MINE, "p", 4, 1).unwrap();
    assert_eq!(put(&one, "q", 4, 1), put(MINE, "q", 4, 1));
    assert!(put(&one, "q", 8, 1).unwrap_err().contains("measured from another profile"));
}
