//! `cpu.visible`, and the pools that it sizes.

use serde_json::{Value, json};

use crate::support::{Case, profile};

const WARNED: [&str; 1] = ["1:default-pool-ignores-quota"];

fn under_quota(lines: &str, count: u32, visible: u32) -> Case {
    profile(lines).file("m.toml", format!("[cpu]\ncount = {count}\nvisible = {visible}\n")).on("m")
}

#[test]
fn a_machine_file_that_leaves_it_out_has_no_quota() {
    let case = profile("placement_period = cpu.visible\nallow = 'no-effect'");
    let case = case.file("m.toml", "[host]\ncpus = 96\n[cpu]\ncount = 2\n").on("m");
    assert_eq!((case.config(), case.problems()), ("placement_period: 2".to_owned(), vec![]));
    assert_eq!(under_quota("", 4, 2).problems(), ["3:invalid-machine"]);
}

#[test]
fn the_warning_starts_at_four_threads_and_two_for_each_cpu() {
    for (count, visible, is_warned) in [(1, 3, false), (2, 4, true), (8, 15, false), (8, 16, true)]
    {
        assert_eq!(under_quota("", count, visible).problems() == WARNED, is_warned, "{visible}");
    }
}

#[test]
fn anything_that_sizes_a_pool_counts() {
    let intra = "intra_op_parallelism_threads = 2";
    for (lines, is_warned) in [
        ("inter_op_parallelism_threads = 2", false),
        ("inter_op_parallelism_threads = -1", false),
        ("environment.TF_NUM_INTEROP_THREADS = 2", false),
        ("session_inter_op_thread_pool = [{ num_threads = 2 }]", false),
        ("session_inter_op_thread_pool = [{ num_threads = 2 }, {}]", true),
        ("use_per_session_threads = true", true),
    ] {
        let problems = under_quota(&format!("{intra}\n{lines}"), 2, 96).problems();
        assert_eq!(problems, &WARNED[..usize::from(is_warned)], "{lines}");
    }
    assert_eq!(under_quota("consumer = 'remote'", 2, 96).problems(), [""; 0]);
}

#[test]
fn the_warning_names_both_numbers() {
    snapshot!(under_quota("", 2, 96).render());
}

#[test]
fn diff_shows_what_a_default_comes_to() {
    let case = under_quota("intra_op_parallelism_threads = 2", 2, 96);
    let diff = |more| case.run(&format!("diff --machine laptop.toml --machine {more}")).stdout;
    assert!(diff("m.toml").ends_with(
        "- inter_op_parallelism_threads = 12 (by default, from cpu.visible)\n\
         + inter_op_parallelism_threads = 96 (by default, from cpu.visible)\n"
    ));
    assert!(diff("laptop.toml").starts_with("no difference"));
    let found: Value = serde_json::from_str(&diff("m.toml --format json")).unwrap();
    assert_eq!(found["differences"], json!([]));
    assert_eq!(found["defaults"][0]["right"], "96");
}
