//! Each rule's firing and silent sides, and the `rules` command.

mod clusters;
mod command;
mod debug;
mod devices;
mod environment;
mod examples;
mod gpus;
mod ignored;
mod messages;
mod optimizers;
mod releases;
mod threads;

use std::{env, fs};

use crate::support::{Case, profile, repository};

/// Long paths, as the tables of [`verdicts`] shorten them.
const SHORT: [(&str, &str); 6] = [
    ("REWRITE.", "graph_options.rewrite_options."),
    ("CLASSIC.", "graph_options.optimizer_options."),
    ("VIRTUAL ", "gpu_options.experimental.virtual_devices "),
    ("FRACTION ", "gpu_options.per_process_gpu_memory_fraction "),
    ("POOLS ", "session_inter_op_thread_pool "),
    ("WATCHES ", "run.debug_options.debug_tensor_watch_opts "),
];

/// Holds a table of `settings => findings` on one machine. ` & ` separates settings, and a finding
/// is `N:severity:rule`, where N counts the settings from 1.
#[track_caller]
fn verdicts(machine: &str, table: &str) {
    verdicts_with(machine, "", table);
}

/// As [`verdicts`], with more options for the command.
#[track_caller]
fn verdicts_with(machine: &str, options: &str, table: &str) {
    let mut wrong = Vec::new();
    for row in table.lines().map(str::trim).filter(|row| !row.is_empty()) {
        let (settings, expected) = row.split_once(" => ").unwrap();
        let lines = SHORT
            .iter()
            .fold(settings.replace(" & ", "\n"), |text, (short, long)| text.replace(short, long));
        let found = findings(&profile(&lines).on(machine), options);
        if found != expected {
            wrong.push(format!("{row}\n    but found: {found}"));
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

fn findings(case: &Case, options: &str) -> String {
    let diagnostics =
        case.show(&format!("--format hex --message-format json {options}")).diagnostics();
    let shown = diagnostics.iter().map(|found| {
        let [severity, code] = ["severity", "code"].map(|key| found[key].as_str().unwrap());
        format!("{}:{severity}:{code}", found["line"].as_u64().unwrap() - 1)
    });
    if diagnostics.is_empty() { "clean".to_owned() } else { shown.collect::<Vec<_>>().join(" ") }
}

/// What a listing command prints with `--format json`.
pub fn listed(arguments: &str) -> Vec<serde_json::Value> {
    serde_json::from_str(&Case::empty().run(&format!("{arguments} --format json")).stdout).unwrap()
}

/// Fails if a generated page is stale, or rewrites it under `INSTA_UPDATE=always`.
#[track_caller]
pub fn assert_page(path: &str, text: &str) {
    if env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        fs::write(repository(path), text).unwrap();
    }
    let current = fs::read_to_string(repository(path)).unwrap().replace("\r\n", "\n");
    assert!(current == text, "{path} is stale: run this test with INSTA_UPDATE=always");
}
