//! `exec` and the `env` format.

use std::collections::BTreeMap;
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::*;
use crate::support::profile;

const SERVE: &str = "devices = gpus.sort(-free).take(2)
gpu_memory = 1GiB
intra_op_parallelism_threads = cpu.cores
gpu_options.allow_growth = true
run.timeout_in_ms = 1s
environment.GREETING = 'hello, world'";

/// The variables that `exec` gives a program, of those with these starts.
fn given(case: &Case, starts: &[&str]) -> BTreeMap<String, String> {
    let run = case.run("exec -- env -0");
    assert_eq!(run.status, 0, "{}", run.stderr);
    let ours = run.stdout.split('\0').filter(|it| starts.iter().any(|start| it.starts_with(start)));
    let pairs = ours.map(|pair| pair.split_once('=').unwrap());
    pairs.map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
}

fn problems(lines: &str) -> Vec<String> {
    let case = profile(lines).with_cards(&[T4]);
    case.run("exec --message-format json -- true").problems()
}

#[test]
fn the_env_format_shows_what_is_set_and_what_is_not_carried() {
    snapshot!(profile(SERVE).transcript("show --format env --machine workstation.toml"));
}

#[test]
fn the_mask_names_uuids_and_the_config_counts_from_zero() {
    let case = profile("devices = [2, 1]").with_cards(&[T4, T4, DISPLAY, A100]);
    let variables = given(&case.env("CUDA_VISIBLE_DEVICES", "3,2,0"), &["CUDA_", "TF"]);
    assert_eq!(variables["CUDA_VISIBLE_DEVICES"], format!("{},{}", uuid(3), uuid(1)));
    assert_eq!(
        BASE64_STANDARD.decode(&variables["TFSESSION_CONFIG"]).unwrap(),
        b"\x32\x05\x2a\x030,1"
    );
}

#[test]
fn a_variable_is_set_only_where_the_profile_sets_its_key() {
    for (lines, expected) in [
        ("", "CUDA_VISIBLE_DEVICES=0 TF_NUM_INTEROP_THREADS=9"),
        ("devices = 'cpu'", "CUDA_VISIBLE_DEVICES= TF_NUM_INTEROP_THREADS=9"),
        ("inter_op_parallelism_threads = 0", "CUDA_VISIBLE_DEVICES=0 TF_NUM_INTEROP_THREADS=0"),
        (
            "gpu_options.allow_growth = false",
            "CUDA_VISIBLE_DEVICES=0 TF_FORCE_GPU_ALLOW_GROWTH=false TF_NUM_INTEROP_THREADS=9",
        ),
    ] {
        let case =
            profile(lines).env("CUDA_VISIBLE_DEVICES", "0").env("TF_NUM_INTEROP_THREADS", "9");
        let set: Vec<_> = given(&case, &["CUDA_", "TF_"])
            .iter()
            .map(|(name, value)| format!("{name}={value}"))
            .collect();
        assert_eq!(set.join(" "), expected);
    }
}

#[test]
fn a_shell_reads_the_env_format_as_exec_sets_it() {
    let values = ["", "a b", "it's $HOME `id` $(id) \"q\" \\ \\$", "~", "a:~", "1\n2\r\n", "#;*é!"];
    let lines = values
        .iter()
        .enumerate()
        .map(|(at, it)| format!("environment.V_{at} = {}\n", serde_json::json!(it)));
    let case = profile(&lines.collect::<String>());
    assert_eq!(Vec::from_iter(given(&case, &["V_"]).into_values()), values);

    assert_eq!(case.run("build --format env -o .").status, 0);
    let mut shell = Command::new("sh");
    shell.args(["-c", ". ./p.env && env -0"]).current_dir(case.path(""));
    let exported = String::from_utf8(shell.output().unwrap().stdout).unwrap();
    for (at, value) in values.iter().enumerate() {
        assert!(exported.split('\0').any(|pair| pair == format!("V_{at}={value}")), "{value:?}");
    }
}

#[test]
fn a_name_that_a_shell_would_run_is_refused() {
    let run = profile("environment.'A;id' = 1").show("--format env");
    assert_eq!((run.status, run.stdout.as_str()), (1, ""));
}

#[test]
fn the_command_takes_over_the_process_with_its_input_status_and_signals() {
    let case = profile("").stdin("typed");
    let run = case.run("exec -- sh -c 'cat; echo \" $1\"; exit 42' sh --help");
    assert_eq!((run.status, run.stdout.as_str(), run.stderr.as_str()), (42, "typed --help\n", ""));

    // Rust ignores SIGPIPE, which the command must not inherit.
    let mut command = case.command("exec -- sh -c 'echo $$; kill -PIPE $$'");
    let child = command.stdout(Stdio::piped()).spawn().unwrap();
    let (id, output) = (child.id(), child.wait_with_output().unwrap());
    assert_eq!((output.stdout, output.status.signal()), (format!("{id}\n").into_bytes(), Some(13)));
}

#[test]
fn a_command_that_cannot_start_has_the_shells_statuses() {
    for (command, status) in [("./absent", 127), ("./case.tfsession", 126)] {
        let run = profile("").run(&format!("exec -- {command}"));
        assert_eq!(run.status, status);
        assert!(run.stderr.contains(&format!("cannot run `{command}`")), "{}", run.stderr);
    }
    assert_eq!(profile("").run("exec").status, 2);
}

#[test]
fn nothing_runs_after_an_error() {
    for (lines, option) in
        [("no_such_key = 1", ""), ("allow_soft_placement = true", "--deny-warnings")]
    {
        let run = profile(lines).run(&format!("exec {option} -- echo ran"));
        assert_eq!((run.status, run.stdout.as_str()), (1, ""));
    }
}

#[test]
fn only_what_no_variable_carries_is_warned_of() {
    for quiet in [
        "devices = gpus\nintra_op_parallelism_threads = 1\ngpu_options.allow_growth = true",
        "devices = 'cpu'\ngpu_memory = 1GiB",
        "gpu_options = { allow_growth = true }",
        "allow_soft_placement = true\nallow = ['not-carried']",
    ] {
        assert_eq!(problems(quiet), [""; 0], "{quiet}");
    }
    for lines in [
        "gpu_memory = 1GiB",
        "device_count.GPU = 0",
        "gpu_options.visible_device_list = '0'",
        "gpu_options = { allow_growth = true, per_process_gpu_memory_fraction = 0.5 }",
        "run.trace_level = FULL_TRACE",
    ] {
        assert_eq!(problems(lines), ["2:not-carried"], "{lines}");
    }
}

#[test]
fn a_variable_that_contradicts_a_setting_is_an_error() {
    let threads = "intra_op_parallelism_threads = 1\nenvironment.TF_NUM_INTRAOP_THREADS";
    assert_eq!(problems(&format!("{threads} = 1")), [""; 0]);
    assert_eq!(problems(&format!("{threads} = 2")), ["2:environment-conflict"]);
    let case = profile("devices = 1\nenvironment.CUDA_VISIBLE_DEVICES = 0");
    snapshot!(case.transcript("exec --machine workstation.toml -- true"));
}

#[test]
fn a_gpu_without_a_uuid_is_an_error_unless_its_file_stands_for_a_pool() {
    let gpu = "[[gpu]]\nname = 'Tesla T4'\nmemory = '15GiB'\ncompute = 7.5\n";
    let file = format!("cpu.count = 2\n{gpu}{gpu}uuid = 'GPU-1'");
    let case = profile("devices = gpus").file("t4.toml", file);
    snapshot!(case.transcript("exec --machine t4.toml -- true"));
    case.write("t4.toml", format!("cpu.count = 2\n{gpu}uuid = '1'"));
    assert!(case.run("show --format env --machine t4.toml").stderr.contains("no known UUID"));
}

#[test]
fn verbose_logs_one_line_with_no_secret_in_it() {
    let case = profile(SERVE);
    snapshot!(
        case.run("exec --verbose --machine workstation.toml --message-format short -- true").stderr
    );

    let lines = "vars.key = env('KEY')\nenvironment.TOKEN = vars.key\nallow = 'not-carried'\n\
                 experimental.session_metadata.name = vars.key";
    let run = profile(lines).env("KEY", "hunter2").run("exec -v --message-format json -- true");
    let [logged] = &run.diagnostics()[..] else { panic!("{}", run.stderr) };
    assert!(logged["message"].as_str().unwrap().contains("TOKEN="));
    assert!(!run.stderr.contains("hunter2"), "{}", run.stderr);
}
