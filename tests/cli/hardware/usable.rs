//! `gpus` holds the GPUs that TensorFlow can use, whatever the drivers get wrong.

use super::*;
use crate::support::profile;

fn listed(case: &Case) -> String {
    case.run("show").one_line().split('"').nth(1).unwrap().to_owned()
}

fn problems(case: &Case) -> Vec<String> {
    case.run("show --message-format json").problems()
}

#[test]
fn a_gpu_that_tensorflow_cannot_use_is_left_out_with_the_reason() {
    for (card, reason) in [
        (DISPLAY, "it has 2 multiprocessors"),
        ("Tesla K10;4096;3;0;8;", "below 3.5"),
        (&format!("{T4}prohibited"), "prohibits contexts"),
        (&format!("{T4}exclusive"), "another process has it"),
        (&format!("{T4}dead"), "cannot read it"),
    ] {
        let on = |lines| {
            let case = profile(lines).with_cards(&[card, A100]).env("FAKE_USERS", "0 1 300");
            case.env("CUDA_DEVICE_ORDER", "PCI_BUS_ID")
        };
        let case = on("gpu_memory = 1GiB");
        assert_eq!(listed(&case), "1");
        assert!(case.run("devices").stdout.contains(reason), "{card}");
        assert_eq!(problems(&on("devices = [0, 1]")), ["2:unusable-gpu"]);
    }
}

#[test]
fn a_small_gpu_can_be_named_alone_or_let_in() {
    let on = |lines| profile(lines).with_cards(&[A100, DISPLAY]);
    assert_eq!(listed(&on("devices = 1")), "1");
    assert_eq!(listed(&on("devices = 'GPU-a1'")), "1");
    assert_eq!(listed(&on("devices = gpus").env("TF_MIN_GPU_MULTIPROCESSOR_COUNT", "2")), "0,1");
    assert_eq!(
        listed(&on("devices = gpus\nenvironment.TF_MIN_GPU_MULTIPROCESSOR_COUNT = 2")),
        "0,1"
    );
}

#[test]
fn a_machine_file_keeps_what_leaves_a_gpu_out() {
    let case = profile("devices = gpus").with_cards(&[&format!("{A100}prohibited"), T4, DISPLAY]);
    case.write("copy.toml", case.run("devices --format toml").stdout);
    assert_eq!(case.run("show --machine copy.toml").one_line(), case.run("show").one_line());
    assert_eq!(listed(&case), "1");
}

#[test]
fn cuda_answers_where_nvml_is_odd() {
    let expected = json(&machine(&[T4]), "devices")["gpu"][0].clone();
    for case in [
        machine(&[&format!("{T4}garbled")]),
        machine(&[&format!("{T4}v1")]),
        machine(&[&format!("{T4}jetson shared")]),
        machine(&[T4, &format!("{T4}lost")]),
        machine(&[T4]).env("FAKE_NVML_STATUS", "9"),
        machine(&[T4]).env("FAKE_NVML_STATUS", "999"),
        machine(&[T4]).env("CUDA_MPS_PIPE_DIRECTORY", "pipes"),
    ] {
        let gpus = json(&case, "devices")["gpu"].clone();
        assert_eq!(case.started(), ["NVML", "CUDA"]);
        assert_eq!(gpus.as_array().unwrap().len(), 1);
        for fact in ["name", "uuid", "pci", "memory", "compute"] {
            assert_eq!(gpus[0][fact], expected[fact]);
        }
    }
}

#[test]
fn memory_is_cudas_under_wsl_and_the_hosts_on_an_integrated_gpu() {
    let wsl = machine(&[T4]).env("WSL_DISTRO_NAME", "Debian");
    assert_eq!(json(&wsl, "devices")["gpu"][0]["memory"], 15360u64 << 20);
    let jetson = machine(&[&format!("{T4}jetson shared")]);
    assert!(json(&jetson, "devices")["gpu"][0]["free"].is_u64());
}

#[test]
fn cards_of_one_model_take_cudas_order_where_their_clocks_differ() {
    let case = machine(&[T4, &format!("{T4}faster")]);
    assert_eq!(json(&case, "devices")["gpu"][0]["uuid"], uuid(1));
}

#[test]
fn a_share_is_not_compared_with_a_number_above_one() {
    for lines in [
        "devices = gpus.where(utilization < 10)",
        "devices = gpus.where(10 >= utilization)",
        "require.idle = gpus.max(utilization) < 10",
        "devices = gpus.where(utilization < vars.most)\nvars.most = 10",
    ] {
        let case = profile(lines).on("workstation");
        assert_eq!(case.problems(), ["2:out-of-range"]);
        assert!(case.show("").stderr.contains("`10%`"));
    }
    assert_eq!(
        profile("devices = gpus.where(utilization * 100 < 99)").on("node").problems(),
        [""; 0]
    );
}

#[test]
fn a_ranks_shares_are_explained() {
    let case = profile("devices = rank.gpus\nintra_op_parallelism_threads = rank.cores")
        .env("OMPI_COMM_WORLD_LOCAL_RANK", "1")
        .env("OMPI_COMM_WORLD_LOCAL_SIZE", "2");
    let commands = ["explain --machine node.toml", "devices --machine node.toml"];
    snapshot!(commands.map(|command| case.session(command)).join("\n"));
}

#[test]
fn a_rank_keeps_its_gpu_when_another_rank_has_taken_an_exclusive_one() {
    let card = &format!("{T4}idle exclusive");
    let case =
        profile("devices = rank.gpus").with_cards(&[card, card]).env("FAKE_USERS", "0 1 300");
    let case = case.env("LOCAL_WORLD_SIZE", "2").env("LOCAL_RANK", "1");
    assert_eq!(listed(&case), "1");
    assert_eq!(problems(&case.env("LOCAL_RANK", "0")), ["2:unusable-gpu"]);
}
