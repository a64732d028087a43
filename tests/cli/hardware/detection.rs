//! The live GPUs are the ones that CUDA shows, in its order.

use serde_json::{Value, json};

use super::*;
use crate::support::profile;

const MIB: u64 = 1 << 20;

fn gpus(case: &Case) -> Vec<Value> {
    json(case, "devices")["gpu"].as_array().unwrap().clone()
}

fn uuids(case: &Case) -> Vec<String> {
    gpus(case).iter().map(|gpu| gpu["uuid"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn cards_of_one_model_need_only_nvml() {
    let case = machine(&[T4, T4, T4]).env("CUDA_VISIBLE_DEVICES", "2,0");
    let expected = |index, card, pci| {
        json!({
            "index": index, "name": "Tesla T4", "uuid": uuid(card), "pci": pci,
            "memory": 14880 * MIB, "free": 12832 * MIB, "compute": 7.5, "utilization": 0.07,
        })
    };
    assert_eq!(gpus(&case), [expected(0, 2, "fa4e:1c:00.0"), expected(1, 0, "fa4e:1a:00.0")]);
    assert_eq!(case.started(), ["NVML"]);
}

#[test]
fn mixed_models_take_cudas_order() {
    let case = profile("devices = gpus.where(name ~ 'T4')").with_cards(&[T4, A100]);
    assert_eq!(case.run("show").one_line(), r#"gpu_options { visible_device_list: "1" }"#);
    assert_eq!(case.started(), ["NVML", "CUDA"]);

    let case = case.env("CUDA_DEVICE_ORDER", "PCI_BUS_ID");
    assert_eq!(case.run("show").one_line(), r#"gpu_options { visible_device_list: "0" }"#);
    assert_eq!(case.started(), ["NVML", "CUDA"]);

    let case = case.env("CUDA_VISIBLE_DEVICES", "0");
    assert_eq!((case.run("show").status, case.started()), (0, vec!["NVML".to_owned()]));
}

#[test]
fn with_and_without_nvml_the_answer_is_the_same() {
    let identities = |case: &Case| -> Vec<_> {
        let facts = ["index", "name", "uuid", "pci", "memory", "compute"];
        gpus(case).iter().map(|gpu| facts.map(|fact| gpu[fact].clone())).collect()
    };
    for cards in [[T4, T4, T4], [T4, A100, DISPLAY], [&format!("{A100}mig"), T4, A100]] {
        let (mut both, mut cuda) = (machine(&cards), machine(&cards).without(NVML));
        for mask in ["0", "2,1", "1,7,0", "", "1,1", "GPU-a2,GPU-a1", "GPU-a", "0,GPU-a1"] {
            for order in ["FASTEST_FIRST", "PCI_BUS_ID", "pci_bus_id"] {
                let set = |case: Case| {
                    case.env("CUDA_VISIBLE_DEVICES", mask).env("CUDA_DEVICE_ORDER", order)
                };
                (both, cuda) = (set(both), set(cuda));
                assert_eq!(identities(&both), identities(&cuda), "{cards:?} {mask} {order}");
            }
        }
    }
}

#[test]
fn a_mig_slice_has_its_own_memory_and_uuid() {
    let case = machine(&[&format!("{A100}mig")]);
    assert_eq!(uuids(&case), [slice_uuid(0, 0)]);
    let expected = json!({
        "index": 0, "name": "NVIDIA A100-SXM4-40GB MIG 2g.10gb", "uuid": slice_uuid(0, 2),
        "pci": "fa4e:1a:00.0", "memory": 9760 * MIB, "free": 7712 * MIB, "compute": 8.0,
    });
    assert_eq!(gpus(&case.env("CUDA_VISIBLE_DEVICES", &slice_uuid(0, 2))), [expected]);
}

#[test]
fn an_old_driver_gives_the_same_facts_by_way_of_cuda() {
    let old = Case::empty().with_driver("old", &[T4, T4]);
    assert_eq!(gpus(&old), gpus(&machine(&[T4, T4])));
    assert_eq!(old.started(), ["NVML", "CUDA"]);
}

#[test]
fn an_old_drivers_slice_is_never_named_by_its_cards_uuid() {
    let case = profile("devices = gpus").with_driver("old", &[&format!("{A100}mig")]);
    assert_eq!(gpus(&case)[0]["memory"], 9760 * MIB);
    assert_eq!(case.run("exec --message-format json -- true").problems(), ["2:no-uuid"]);
    assert_eq!(gpus(&case.without(NVML))[0]["uuid"], Value::Null);
}

#[test]
fn a_fact_that_the_gpu_lacks_is_an_error_only_when_read() {
    let on_shared_memory = |lines| {
        let case = profile(lines).with_cards(&[&format!("{A100}shared")]);
        case.run("show --message-format json").problems()
    };
    assert_eq!(on_shared_memory("devices = gpus.where(memory > 32GiB)"), [""; 0]);
    assert_eq!(on_shared_memory("devices = gpus.sort(-free)"), ["2:missing-fact"]);
}

#[test]
fn cards_that_the_scheduler_withholds_are_not_numbered() {
    let case = machine(&[&format!("{T4}forbidden"), T4]).env("CUDA_VISIBLE_DEVICES", "0");
    assert_eq!(uuids(&case), [uuid(1)]);
}

#[test]
fn no_library_and_no_kernel_module_both_mean_no_gpus() {
    assert_eq!(uuids(&machine(&[T4]).without(NVML).without(CUDA)), [""; 0]);
    assert_eq!(
        uuids(&machine(&[T4]).env("FAKE_NVML_STATUS", "9").env("FAKE_CUDA_STATUS", "999")),
        [""; 0]
    );
}

#[test]
fn a_failing_driver_is_an_error_and_not_a_fall_back_to_the_cpu() {
    let case = |cards| profile("devices = gpus or 'cpu'").with_cards(cards);
    for case in [
        case(&[T4]).env("FAKE_NVML_STATUS", "18").env("FAKE_CUDA_STATUS", "803"),
        case(&[T4, A100]).env("FAKE_CUDA_STATUS", "802"),
        case(&[&format!("{T4}lost")]),
    ] {
        assert_eq!(case.run("show --message-format json").problems(), ["2:gpu-driver"]);
        assert_eq!(case.run("devices --message-format json").problems(), ["null:gpu-driver"]);
        let hidden = case.env("CUDA_VISIBLE_DEVICES", "-1");
        assert_eq!(hidden.run("show").one_line(), r#"device_count { key: "GPU" value: 0 }"#);
    }
}

#[test]
fn a_profile_that_mentions_no_gpu_loads_no_driver() {
    for lines in ["intra_op_parallelism_threads = cpu.cores", "devices = 'cpu'"] {
        let case = profile(lines).with_cards(&[T4]).env("LD_DEBUG", "files");
        for command in ["show", "check", "exec -- true"] {
            let run = case.run(command);
            assert!(run.status == 0 && run.stderr.contains("libc.so"), "{}", run.stderr);
            assert!(!run.stderr.contains("libnvidia-ml") && !run.stderr.contains("libcuda"));
        }
    }
}
