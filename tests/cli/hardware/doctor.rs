//! `doctor`

use super::*;

const CUDA_12: &str =
    "cudart.so.12 cublas.so.12 cublasLt.so.12 cufft.so.11 cusolver.so.11 cusparse.so.12 cudnn.so.9";
const PACKAGES: &str = "venv/lib/python3.12/site-packages";

/// Puts libraries that load into a folder.
fn install(case: &Case, folder: &str, libraries: &str) {
    fs::create_dir_all(case.path(folder)).unwrap();
    for name in libraries.split(' ') {
        std::os::unix::fs::symlink(fake_driver("new"), case.path(&format!("{folder}/lib{name}")))
            .unwrap();
    }
}

/// No Python of this host's is found, and an empty virtual environment is active.
fn isolated(case: Case) -> Case {
    case.env("PATH", "bin").env("VIRTUAL_ENV", "venv")
}

fn ready(cards: &[&str]) -> Case {
    let case = isolated(machine(cards));
    install(&case, "lib", CUDA_12);
    case
}

/// The report without its first lines, which are about the CPUs of the host that runs the tests.
fn about_gpus(case: &Case, arguments: &str) -> String {
    let is_of_cpus = |line: &&str| line.contains("this process may use") || line.contains("quota");
    Vec::from_iter(case.session(arguments).lines().filter(|line| !is_of_cpus(line))).join("\n")
}

/// The codes of the findings with this status, apart from those about the CPUs.
fn codes(case: &Case, options: &str, status: &str) -> Vec<String> {
    let arguments = format!("doctor {options}");
    let report = json(case, &arguments);
    assert_eq!(case.run(&arguments).status, i32::from(report["can_use_gpus"] == false));
    let findings = report["findings"].as_array().unwrap();
    assert!(findings.iter().all(|it| it["status"] == "ok" || it["next_step"].is_string()));
    let is_of_cpus = |code| ["cpus", "cpu-quota", "throttling"].iter().any(|it| code == it);
    let wanted = findings.iter().filter(|it| it["status"] == status && !is_of_cpus(&it["code"]));
    wanted.map(|finding| finding["code"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_working_machine_passes_with_its_overrides_listed() {
    let case = ready(&[T4, A100, DISPLAY, T4])
        .env("CUDA_VISIBLE_DEVICES", "0,3")
        .env("TF_FORCE_GPU_ALLOW_GROWTH", "1")
        .env("TF_XLA_FLAGS", "--tf_xla_auto_jit=2");
    snapshot!(about_gpus(&case, "doctor"));
}

#[test]
fn a_host_with_no_card_hears_of_its_cpus_and_not_of_cuda() {
    let case = isolated(machine(&[])).env("TF_NUM_INTRAOP_THREADS", "96");
    case.write(&format!("{PACKAGES}/tensorflow_cpu-2.22.1.dist-info/METADATA"), "");
    let cpus = json(&case, "devices")["cpu"]["count"].to_string();
    let report = case.session("doctor");
    assert!(report.contains(&format!("this process may use {cpus} CPU")), "{report}");
    assert!(report.contains("TF_NUM_INTRAOP_THREADS") && !report.contains("install"), "{report}");
    assert_eq!(codes(&case, "", "note"), ["override"]);
}

#[test]
fn each_cause_has_its_own_finding() {
    let set = |name, value| ready(&[T4]).env(name, value);
    for (case, code) in [
        (ready(&[]), "no-gpu"),
        (set("FAKE_NVML_STATUS", "18").env("FAKE_CUDA_STATUS", "803"), "driver-failing"),
        (set("FAKE_CUDA_STATUS", "802"), "driver-failing"),
        (set("FAKE_CUDA_STATUS", "100"), "driver-failing"),
        (set("FAKE_CUDA_STATUS", "34"), "no-cuda-driver"),
        (ready(&[T4]).without(CUDA), "no-cuda-driver"),
        (ready(&[T4]).with_driver("old", &[T4]), "driver-too-old"),
        (set("CUDA_VISIBLE_DEVICES", ""), "all-gpus-hidden"),
        (set("CUDA_VISIBLE_DEVICES", "1"), "all-gpus-hidden"),
        (set("CUDA_VISIBLE_DEVICES", "0,0"), "all-gpus-hidden"),
        (set("CUDA_DEVICE_ORDER", "pci_bus_id"), "bad-device-order"),
        (ready(&[&format!("{A100}mig unsliced")]), "no-mig-slices"),
        (set("TF_MIN_GPU_MULTIPROCESSOR_COUNT", "41"), "gpu-too-small"),
        (ready(&[&format!("{T4}prohibited")]), "gpu-unusable"),
        (ready(&["Tesla K10;4096;3;0;8;"]), "gpu-unusable"),
        (set("TF_ENABLED_DEVICE_TYPES", "CPU"), "gpus-disabled"),
        (set("TF_XLA_FLAGS", "--tf_xla_autojit=2"), "fatal-variable"),
    ] {
        assert_eq!(codes(&case, "", "problem"), [code]);
    }
}

#[test]
fn a_small_gpu_is_used_where_it_is_the_only_one() {
    assert_eq!(codes(&ready(&[DISPLAY]), "", "ok"), ["driver", "gpus", "libraries"]);
    assert_eq!(codes(&ready(&[DISPLAY]), "", "note"), [""; 0]);
}

/// A release this old is asked for so that no CUDA on the host can answer.
#[test]
fn libraries_of_another_version_are_told_from_missing_ones() {
    let case = ready(&[T4]);
    install(&case, "lib", "curand.so.9.0");
    fs::write(case.path("lib/libcudnn.so.7"), "").unwrap();
    snapshot!(about_gpus(&case, "doctor --tensorflow 1.12"));
    let problems = codes(&isolated(machine(&[T4])), "--tensorflow 1.12", "problem");
    assert!(matches!(&*problems[0], "missing-libraries" | "wrong-cuda-version"), "{problems:?}");
}

#[test]
fn an_old_driver_suits_an_old_release() {
    let case = isolated(Case::empty().with_driver("old", &[T4]));
    install(&case, "lib", "cudart.so.11.0 cublas.so.11 cublasLt.so.11 cufft.so.10 curand.so.10");
    install(&case, "lib", "cusolver.so.11 cusparse.so.11 cudnn.so.8");
    assert_eq!(codes(&case, "--tensorflow 2.14.1", "problem"), [""; 0]);
    assert_eq!(codes(&case, "--tensorflow 2.15", "problem")[0], "driver-too-old");
}

#[test]
fn pips_libraries_and_release_are_found() {
    let case = ready(&[T4]);
    case.write("lib/libcudnn.so.8", "");
    case.write(&format!("{PACKAGES}/tensorflow-2.17.0rc1.dist-info/METADATA"), "");
    install(&case, &format!("{PACKAGES}/nvidia/cudnn/lib"), "cudnn.so.8");
    snapshot!(about_gpus(&case, "doctor"));
}

#[test]
fn libraries_that_the_loader_misses_are_pointed_out() {
    let case = isolated(machine(&[T4])).env("CUDA_HOME", "cuda");
    install(&case, "cuda/lib64", "cudart.so.9.0 cublas.so.9.0 cufft.so.9.0 curand.so.9.0");
    install(&case, "cuda/lib64", "cusolver.so.9.0 cudnn.so.7");
    let report = case.session("doctor --tensorflow 1.12");
    assert!(report.contains("add cuda/lib64 to LD_LIBRARY_PATH"), "{report}");
    assert_eq!(
        codes(&case.env("LD_LIBRARY_PATH", "lib:cuda/lib64"), "--tensorflow 1.12", "problem"),
        [""; 0]
    );
}

#[test]
fn a_cpu_wheel_matters_unless_another_release_is_asked_about() {
    let case = ready(&[T4]);
    case.write(&format!("{PACKAGES}/tensorflow_cpu-2.22.1.dist-info/METADATA"), "");
    assert_eq!(codes(&case, "", "problem"), ["cpu-only-wheel"]);
    assert_eq!(codes(&case, "--tensorflow 2.19", "problem"), [""; 0]);
}

#[test]
fn a_skipped_gpu_before_a_usable_one_is_pointed_out() {
    let is_told = |cards| {
        let case = ready(cards).env("CUDA_DEVICE_ORDER", "PCI_BUS_ID");
        case.run("doctor").one_line().contains("Keras and eager code")
    };
    assert!(is_told(&[DISPLAY, T4]) && !is_told(&[T4, DISPLAY]));
}

#[test]
fn a_wheel_is_taken_at_its_word() {
    for (release, package, info, code) in [
        ("1.14.0", "tensorflow", "is_cuda_build = False", "cpu-only-wheel"),
        ("1.15.5", "tensorflow_core", "is_cuda_build = False", "cpu-only-wheel"),
        ("2.22.1", "tensorflow", "build_info = {'is_cuda_build': False}", "cpu-only-wheel"),
        (
            "2.22.1",
            "tensorflow",
            "[('cuda_compute_capabilities', ['sm_80', 'compute_90'])]",
            "gpu-unusable",
        ),
    ] {
        let case = ready(&[T4]);
        case.write(&format!("{PACKAGES}/tensorflow-{release}.dist-info/METADATA"), "");
        case.write(&format!("{PACKAGES}/{package}/python/platform/build_info.py"), info);
        assert!(codes(&case, "", "problem").contains(&code.to_owned()), "{info}");
    }
}

#[test]
fn pips_wheel_does_not_search_condas_folder() {
    let case = ready(&[T4]);
    // A shell writes it, since a file that this process has open for writing cannot be run.
    let script = "mkdir bin; printf '#!/bin/sh\necho conda' >bin/python3; chmod +x bin/python3";
    assert!(
        Command::new("sh")
            .args(["-c", script])
            .current_dir(case.path(""))
            .status()
            .unwrap()
            .success()
    );
    case.write("conda/conda-meta/history", "");
    install(&case, "conda/lib", "cudnn.so.8");
    assert_eq!(codes(&case, "--tensorflow 2.17", "problem"), ["libraries-off-path"]);
    case.write("conda/conda-meta/tensorflow-base-2.17.0-cuda.json", "");
    assert_eq!(codes(&case, "--tensorflow 2.17", "problem"), [""; 0]);
}

#[test]
fn bad_options_are_refused() {
    let case = ready(&[T4]);
    assert_eq!(case.run("doctor --tensorflow two").status, 2);
    let run = case.run("doctor --python ./absent --message-format json");
    assert_eq!(run.problems(), ["null:cannot-run"]);
}
