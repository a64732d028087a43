//! `devices`

use std::os::unix::process::CommandExt;

use rustix::thread::{CpuSet, sched_getcpu, sched_setaffinity};

use super::*;

/// What follows the lines about this host's own CPUs.
fn gpu_table(case: &Case) -> String {
    case.run("devices").stdout.split_once("\n\n").unwrap().1.to_owned()
}

#[test]
fn a_machine_file_is_shown_by_the_names_that_profiles_read() {
    snapshot!(Case::empty().transcript("devices --machine workstation.toml"));
}

#[test]
fn the_three_numberings_stand_beside_the_hidden_gpus() {
    let case = machine(&[DISPLAY, T4, A100]).env("CUDA_VISIBLE_DEVICES", "0,1");
    snapshot!(gpu_table(&case));
}

#[test]
fn slices_that_cuda_leaves_out_are_shown_as_hidden() {
    snapshot!(gpu_table(&machine(&[&format!("{A100}mig")])));
}

#[test]
fn a_selector_shows_what_it_picks_as_tensorflow_will_number_it() {
    snapshot!(
        Case::empty().transcript("devices 'gpus.sort(-free).take(2)' --machine workstation.toml")
    );
}

#[test]
fn a_selector_that_picks_nothing_is_explained() {
    snapshot!(machine(&[T4]).session("devices 'gpus.where(memory > 20GiB)'"));
}

#[test]
fn names_need_no_quotes_of_their_own() {
    for (selector, picked) in
        [("gpu:1", "[1]"), ("GPU-c3d8", "[2]"), ("[2,0]", "[2,0]"), ("1", "[1]"), ("cpu", "[]")]
    {
        let machine =
            json(&Case::empty(), &format!("devices {selector} --machine workstation.toml"));
        let indices = machine["gpu"].as_array().unwrap().iter().map(|gpu| gpu["index"].clone());
        assert_eq!(serde_json::Value::from_iter(indices).to_string(), picked);
    }
}

#[test]
fn a_bad_selector_is_an_error() {
    for selector in [
        "",
        "gpus.",
        "gpus.count > 1",
        "unset",
        "vars.x",
        "{}",
        "7",
        "a = 1",
        "cuda:0",
        "gpus gpus",
    ] {
        let run = Case::empty().run(&format!("devices '{selector}' --machine workstation.toml"));
        assert_eq!((run.status, run.stdout.as_str()), (1, ""), "{selector}");
        assert!(!run.stderr.is_empty(), "{selector}");
    }
}

#[test]
fn the_machine_file_reads_back_the_same() {
    let case = machine(&[T4, "A \"quoted\" \\ name;8191;12;1;48;"]);
    for source in ["live", "workstation.toml", "pod.toml"] {
        case.write(
            "copy.toml",
            case.run(&format!("devices --machine {source} --format toml")).stdout,
        );
        let original = json(&case, &format!("devices --machine {source}"));
        assert_eq!(json(&case, "devices --machine copy.toml"), original);
    }
}

#[test]
fn a_machine_file_is_written_with_units() {
    snapshot!(Case::empty().transcript("devices 2 --machine workstation.toml --format toml"));
}

#[test]
fn the_affinity_mask_sets_the_count_and_is_given_as_the_reason() {
    let mut one = CpuSet::new();
    one.set(sched_getcpu());
    let case = machine(&[]);
    let mut command = case.command("devices");
    // SAFETY: the closure makes one system call.
    unsafe { command.pre_exec(move || Ok(sched_setaffinity(None, &one)?)) };
    let text = String::from_utf8(command.output().unwrap().stdout).unwrap();
    let reason = match json(&case, "devices")["host"]["cpus"].as_u64().unwrap() {
        1 => "every online CPU".to_owned(),
        online => format!("the affinity mask or cpuset allows 1 of {online} CPUs"),
    };
    assert!(text.starts_with(&format!("cpu.count       1 ({reason}")), "{text}");
    assert!(text.contains("cpu.cores       1\ncpu.sockets     1\ncpu.numa_nodes  1\n"), "{text}");
}
