//! What a command takes for granted, and what it says where a newcomer would be puzzled.

use crate::support::{Case, case, profile};

#[test]
fn the_profile_named_default_is_the_default() {
    let source = "[profile.a]\n[profile.default]\nallow_soft_placement = true\n";
    assert_eq!(case(source).run("show").one_line(), "allow_soft_placement: true");
    assert!(case(source).run("check").stderr.contains("checked 2 profiles"));
    let run = case("[profile.a]\n[profile.b]\n[profile.default]\nabstract = true").run("show");
    assert!(run.stderr.contains("choose `a` or `b` with `-p`"), "{}", run.stderr);
}

#[test]
fn show_says_where_the_settings_are() {
    let says_so = |lines, more| profile(lines).show(more).stderr.contains("`--run` prints");
    assert!(
        says_so("run.timeout_in_ms = 1s", "") && says_so("run.timeout_in_ms = 1s", "--format hex")
    );
    assert!(
        !says_so("run.timeout_in_ms = 1s", "--run")
            && !says_so("run.timeout_in_ms = 1s", "--format c")
    );
    assert!(
        !says_so("run.timeout_in_ms = 1s\nallow_soft_placement = true", "") && !says_so("", "")
    );
}

#[test]
fn a_selector_that_fails_here_mentions_the_profiles_machines() {
    let case = profile("machines = ['node.toml', 'workstation.toml']\ndevices = gpus.take(1)");
    let case = case.env("CUDA_VISIBLE_DEVICES", "");
    snapshot!(case.transcript("show"));
    assert!(!case.run("show --machine laptop.toml").stderr.contains("`machines`"));
}

fn with_two_pods() -> Case {
    let threads = "intra_op_parallelism_threads = cpu.count";
    case(&format!(
        "[profile.a]\nmachines = ['a/m.toml', 'a/big.toml']\n{threads}\n\
         [profile.b]\nmachines = 'b/m.toml'\n{threads}\n[profile.c]\n{threads}"
    ))
    .file("a/m.toml", "cpu.count = 1")
    .file("a/big.toml", "cpu.count = 9")
    .file("b/m.toml", "cpu.count = 2")
}

#[test]
fn a_machine_is_found_by_its_name() {
    let case = with_two_pods();
    let threads = |options| case.run(&format!("show {options}")).one_line().pop().unwrap();
    let options = ["-p a --machine m", "-p b --machine m.toml", "-p c --machine big"];
    assert_eq!(options.map(threads), ['1', '2', '9']);
    case.write("big", "cpu.count = 5");
    assert_eq!(threads("-p a --machine big"), '5');
}

#[test]
fn a_name_that_means_no_machine_or_two_is_an_error() {
    let run = |options| with_two_pods().run(&format!("show {options}"));
    assert!(run("-p a --machine bg").stderr.contains("a name from `machines`: `m` or `big`"));
    assert_eq!(run("-p c --machine m --message-format json").problems(), ["2:invalid-machine"]);
}
