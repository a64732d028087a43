//! Findings as people read them.

use std::fmt::Write as _;

use super::listed;
use crate::support::{case, profile};

#[test]
fn each_bad_example_says_what_would_happen_and_what_to_do() {
    let mut text = String::new();
    for rule in listed("rules") {
        let bad = rule["bad"].as_str().unwrap();
        for found in
            profile(bad).on("workstation").show("--format hex --message-format json").diagnostics()
        {
            let [code, message, help] =
                ["code", "message", "help"].map(|key| found[key].as_str().unwrap());
            writeln!(text, "{code}: {message}").unwrap();
            for label in found["labels"].as_array().unwrap() {
                writeln!(
                    text,
                    "  {}:{} {}",
                    label["line"],
                    label["column"],
                    label["message"].as_str().unwrap()
                )
                .unwrap();
            }
            writeln!(text, "  help: {help}\n").unwrap();
        }
    }
    snapshot!(text);
}

#[test]
fn a_conflict_with_a_parent_shows_both_lines() {
    let source = "\
[profile.base]
abstract = true
gpu_options.per_process_gpu_memory_fraction = 50%

[profile.p]
extends = \"base\"
devices = gpus.sort(-free).take(1)
gpu_memory = 8GiB
";
    snapshot!(case(source).on("workstation").render());
}

#[test]
fn a_mistyped_filter_gets_its_spelling() {
    let filters = "device_filters = [\n  \"job:ps\",\n  \"/job:ps/\",\n  \"gpu\",\n  \"GPU:1\",\n  \"/job:a,/job:b\",\n]";
    snapshot!(profile(&format!("consumer = \"remote\"\n{filters}")).render());
}
