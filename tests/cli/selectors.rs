//! `devices` and `gpu_memory`, on the three GPUs of the example workstation.

use crate::support::{Case, profile};

fn workstation(lines: &str) -> Case {
    profile(lines).on("workstation")
}

#[test]
fn devices_become_ordinals_in_the_order_selected() {
    for (devices, list) in [
        ("gpus", "0,1,2"),
        ("gpus.sort(-free)", "1,2,0"),
        ("gpus.sort(-memory).take(2)", "0,1"),
        ("gpus.sort(name).where(utilization < 50%)", "1,2"),
        ("gpus.where(utilization == 90%)", "0"),
        ("gpus.where(memory == gpus.min(memory))", "2"),
        ("gpus.exactly(4) or gpus[7] or gpus.exactly(2)", "0,1"),
        ("gpus.where(compute > 9) or 2", "2"),
        ("['/device:gpu:2', 0, 'GPU-5E2']", "2,0,1"),
    ] {
        let config = workstation(&format!("devices = {devices}")).config();
        assert_eq!(
            config,
            format!("gpu_options {{ visible_device_list: \"{list}\" }}"),
            "{devices}"
        );
    }
}

#[test]
fn what_names_no_single_gpu_is_refused() {
    for (devices, code) in [
        ("[1, 'gpu:1']", "duplicate-device"),
        ("'GPU-5e'", "ambiguous-device"),
        ("3", "no-matching-device"),
        ("-1", "out-of-range"),
        ("['cpu']", "unknown-device"),
        ("gpus.take(0)", "out-of-range"),
        ("gpus or 'cuda:0'", "unknown-device"),
        ("gpus.where(free > gpus.memory)", "not-one-gpu"),
        ("true", "wrong-kind"),
    ] {
        assert_eq!(
            workstation(&format!("devices = {devices}")).problems(),
            [format!("2:{code}")],
            "{devices}"
        );
    }
}

#[test]
fn an_attribute_is_not_in_scope_in_a_variable() {
    assert_eq!(
        workstation("vars.room = free\ndevices = gpus.where(vars.room > 1GiB)").problems(),
        ["2:unknown-name"]
    );
}

#[test]
fn falling_back_warns_only_where_there_are_gpus() {
    let lines = "devices = gpus.where(memory > 1TiB) or 'cpu'";
    assert_eq!(workstation(lines).problems(), ["2:fell-back-to-cpu"]);
    assert!(profile(lines).problems().is_empty());
    assert_eq!(workstation(lines).show("--deny-warnings").bytes, b"");
}

#[test]
fn memory_is_evaluated_for_each_gpu() {
    let config = workstation("devices = [2, 1]\ngpu_memory = [10%, min(free / 2, 8GB)]").config();
    let limits: Vec<_> = config
        .split("memory_limit_mb: ")
        .skip(1)
        .map(|rest| rest.split('.').next().unwrap())
        .collect();
    assert_eq!(limits, ["1500", "7500", "4800", "7629"]);
}

#[test]
fn memory_that_is_unset_needs_no_gpu() {
    assert_eq!(profile("gpu_memory = if gpus.count > 0 then free / 2 else unset").config(), "");
    assert_eq!(profile("gpu_memory = free / 2").problems(), ["2:no-matching-device"]);
    assert_eq!(
        workstation("gpu_memory = if index == 0 then 1GiB else unset").problems(),
        ["2:invalid-gpu-memory"]
    );
}

#[test]
fn fields_set_by_hand_conflict_until_they_are_unset() {
    for lines in [
        "devices = 0\ndevice_count.GPU = 1",
        "gpu_memory = 1GiB\ngpu_options.visible_device_list = '0'",
        "gpu_memory = 1GiB\ngpu_options.experimental.virtual_devices = [{}]",
        "allow_soft_placement = devices.count > 0\ngpu_options.visible_device_list = '0'",
    ] {
        assert_eq!(workstation(lines).problems(), ["2:device-conflict"], "{lines}");
    }
    assert!(
        workstation("devices = 0\ndevice_count.GPU = 1\n[profile.p if true]\ndevice_count = unset")
            .problems()
            .is_empty()
    );
}

#[test]
fn a_conflict_shows_even_where_the_selection_fails() {
    for choice in ["devices = gpus.take(1)", "gpu_memory = 1GiB"] {
        let mut problems =
            profile(&format!("{choice}\ngpu_options.visible_device_list = '0'")).problems();
        problems.sort();
        assert_eq!(problems, ["2:device-conflict", "2:no-matching-device"], "{choice}");
    }
    assert_eq!(
        profile("gpu_memory = 1GiB\nintra_op_parallelism_threads = devices.count").problems(),
        ["2:no-matching-device"]
    );
}

#[test]
fn a_literal_that_suits_no_gpu_is_refused_on_a_machine_with_none() {
    for memory in ["-1GiB", "500KB", "[]", "[60%, 1GiB, 60%]"] {
        assert_eq!(
            profile(&format!("devices = gpus or 'cpu'\ngpu_memory = {memory}")).problems(),
            ["3:invalid-gpu-memory"],
            "{memory}"
        );
    }
    assert_eq!(
        profile("devices = if gpus.count > 0 then [0, 'gpu:0'] else 'cpu'").problems(),
        ["2:duplicate-device"]
    );
}
