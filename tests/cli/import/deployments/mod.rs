//! Flags and variables, in the files that start programs: what holds for every kind of file.

mod doubts;
mod servers;
mod syntaxes;

use super::{assert_refusals, import, refusal, transcript};
use crate::support::{Case, SOURCE};

/// The profile's lines on one line, then the code of each warning about the input. The name and
/// the content must both show the form, and the way that the file was saved must not matter.
#[track_caller]
fn read(name: &str, text: &str) -> String {
    let options = "--name p --machine workstation.toml --message-format json";
    let run = Case::empty().file(name, text).run(&format!("import {name} {options}"));
    assert_eq!(run.status, 0, "{text}\n{}", run.stderr);
    let from_windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(import(from_windows, "").stdout, run.stdout, "{text}");
    let lines = run.stdout.lines().filter(|line| !line.is_empty() && !line.starts_with('['));
    let diagnostics = run.diagnostics();
    let warnings = diagnostics.iter().filter(|it| it["file"] != "p.tfsession");
    let warnings = warnings.map(|it| format!("({})", it["code"].as_str().unwrap()));
    let parts: Vec<_> =
        lines.map(|line| line.replace("_op_parallelism_threads", "")).chain(warnings).collect();
    parts.join("; ")
}

#[track_caller]
fn assert_reads(name: &str, cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        assert_eq!(read(name, text), *expected, "{text}");
    }
}

#[test]
fn the_rules_find_the_mistakes_in_variables() {
    let run = import(
        "TF_FORCE_GPU_ALLOW_GROWTH=1\nTF_NUM_THREADS=2\nTF_CPP_MIN_LOG_LEVL=2\nXLA_FLAGS=$X",
        "",
    );
    let expected = ["4:bad-environment-value", "5:environment-not-read", "6:misspelt-environment"];
    assert_eq!(run.problems(), expected);
}

#[test]
fn two_values_are_both_shown() {
    snapshot!(transcript(
        "job.sh",
        "export OMP_NUM_THREADS=4\nprepare\nsrun env OMP_NUM_THREADS=${CPUS} train"
    ));
}

#[test]
fn a_file_with_no_setting_is_refused_and_not_quoted() {
    let run =
        Case::empty().file(".env", "PASSWORD=hunter2\nTF_TOKEN_app=hunter2").run("import .env");
    assert_eq!((run.status, &*run.stdout), (1, ""));
    assert!(!run.stderr.contains("hunter2"), "{}", run.stderr);
}

#[test]
fn a_message_shows_no_value_of_another_variable() {
    for text in [
        "PASSWORD=hunter2\nNAME=x",
        "docker run -e A=hunter2 -e B='é hunter2' -e OMP_NUM_THREADS=$1 -e \"C=hunter2\" image",
        "srun --export=ALL,A=hunter2,OMP_NUM_THREADS=$1,B=hunter2 train",
        "FROM a\nENV OMP_NUM_THREADS=1\nENV KEY=\"hunter2\" OMP_NUM_THREADS=2",
    ] {
        let run = Case::empty().stdin(text).run("import");
        assert!(run.status == 1 && !run.stderr.contains("hunter2"), "{}", run.stderr);
    }
}

#[test]
fn a_deployment_past_a_limit_is_refused() {
    let doubling = format!(
        "A=x\n{}export XLA_FLAGS=x\n{}",
        "A=$A$A\n".repeat(99),
        "XLA_FLAGS=$XLA_FLAGS$XLA_FLAGS\n".repeat(99)
    );
    for (form, text, words) in [
        ("shell", "run; ".repeat(60_000), "256 KiB"),
        (
            "shell",
            format!("export OMP_NUM_THREADS={}1{}", "${A:-".repeat(5_000), "}".repeat(5_000)),
            "not known",
        ),
        ("shell", doubling, "not known"),
        ("env", "OMP_NUM_THREADS=1\n".repeat(1_001), "1,000 settings"),
        ("yaml", "[".repeat(100), "64 levels"),
        ("yaml", format!("- &a {}\n{}", "a".repeat(1_000), "- *a\n".repeat(1_000)), "aliases"),
    ] {
        let refusal = refusal(text, &format!("--from {form}"));
        assert!(refusal.contains(words), "{refusal}");
    }
}

#[test]
fn diff_holds_a_deployment_against_a_profile() {
    let source = "[profile.p]\nintra_op_parallelism_threads = 4\nrun.timeout_in_ms = 5\n\
        environment = { TF_NUM_INTEROP_THREADS = 2, OMP_NUM_THREADS = 1, MODEL = \"m\" }";
    let script = "export OMP_NUM_THREADS=2 TF_NUM_INTEROP_THREADS=2\nserve --tensorflow_intra_op_parallelism=$N";
    let case = Case::empty().file(SOURCE, source).file("start.sh", script);
    assert!(case.run("diff --against start.sh").stderr.contains("no environment variable `N`"));
    snapshot!(case.env("N", "3").transcript("diff --against start.sh --machine laptop.toml"));
}

#[test]
fn a_profile_with_a_mask_agrees_with_its_own_env_file() {
    let case = Case::empty().file(SOURCE, "[profile.p]\ndevices = 1\nrun.timeout_in_ms = 5");
    case.write("p.env", case.run("show --format env --machine workstation.toml").stdout);
    let run = case.run("diff --against p.env --machine workstation.toml");
    assert!(run.stdout.starts_with("no difference"), "{}{}", run.stdout, run.stderr);
}
