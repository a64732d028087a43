//! The live machine, `devices`, `doctor` and `exec`, against fake NVIDIA drivers.

#![cfg(target_os = "linux")]

mod claims;
mod detection;
mod devices;
mod doctor;
mod exec;
mod usable;

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{Case, repository};

/// Cards as `fake_driver.rs` reads them. A trait such as `mig` may be added to the end.
const T4: &str = "Tesla T4;15360;7;5;40;";
const A100: &str = "NVIDIA A100-SXM4-40GB;40960;8;0;108;";
const DISPLAY: &str = "Quadro P400;4096;6;1;2;";

const NVML: &str = "lib/libnvidia-ml.so.1";
const CUDA: &str = "lib/libcuda.so.1";

/// Builds the fake once for each state of its source, and keeps it for other tests and runs.
fn fake_driver(age: &str) -> PathBuf {
    let source = repository("tests/cli/hardware/fake_driver.rs");
    let mut hasher = DefaultHasher::new();
    fs::read(&source).unwrap().hash(&mut hasher);
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let library = folder.join(format!("fake-driver-{age}-{:x}.so", hasher.finish()));
    if !library.exists() {
        let scratch = tempfile::tempdir_in(folder).unwrap();
        let built = scratch.path().join("driver.so");
        let mut rustc = Command::new("rustc");
        rustc.args([
            "--edition=2024",
            "--crate-type=cdylib",
            "-Cstrip=symbols",
            "--cfg",
            age,
            "-o",
        ]);
        assert!(rustc.arg(&built).arg(source).status().unwrap().success());
        fs::rename(built, &library).unwrap();
    }
    library
}

/// A case whose live machine has a fake driver, which hides any real one.
trait FakeGpus {
    fn with_driver(self, age: &str, cards: &[&str]) -> Case;
    fn with_cards(self, cards: &[&str]) -> Case;
    /// Leaves a file that the loader refuses, so that it looks no further.
    fn without(self, library: &str) -> Case;
    /// Which of `NVML` and `CUDA` have been started since the last call.
    fn started(&self) -> Vec<String>;
    /// A run without the files and variables that set the fake up.
    fn session(&self, arguments: &str) -> String;
}

impl FakeGpus for Case {
    fn with_driver(self, age: &str, cards: &[&str]) -> Case {
        let library = fs::read(fake_driver(age)).unwrap();
        self.write(NVML, &library);
        self.write(CUDA, &library);
        self.env("LD_LIBRARY_PATH", "lib")
            .env("FAKE_LOG", "log")
            .env("FAKE_CARDS", &cards.join("\n"))
    }

    fn with_cards(self, cards: &[&str]) -> Case {
        self.with_driver("new", cards)
    }

    fn without(self, library: &str) -> Case {
        self.write(library, "");
        self
    }

    fn started(&self) -> Vec<String> {
        let log = fs::read_to_string(self.path("log")).unwrap_or_default();
        self.write("log", "");
        log.lines().map(str::to_owned).collect()
    }

    fn session(&self, arguments: &str) -> String {
        let run = self.run(arguments);
        let output = (run.stderr + &run.stdout).replace(self.path("").to_str().unwrap(), "");
        format!("──── tfsession {arguments}\n{output}──── status {}", run.status)
    }
}

fn machine(cards: &[&str]) -> Case {
    Case::empty().with_cards(cards)
}

fn uuid(card: usize) -> String {
    format!("GPU-a{card}000000-0000-0000-0000-000000000000")
}

fn slice_uuid(card: usize, slot: usize) -> String {
    format!("MIG-a{card}000000-0000-0000-0000-{:012}", slot + 1)
}

fn json(case: &Case, arguments: &str) -> serde_json::Value {
    let run = case.run(&format!("{arguments} --format json"));
    serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{}", run.stderr))
}
