//! What limits the CPUs here, and whether TensorFlow can use the GPUs. TensorFlow itself is never loaded.

mod build;
mod cards;
mod cpus;
mod driver;
mod libraries;
mod overrides;
mod python;
mod toolkit;

pub use python::Python;
use serde::Serialize;
use toolkit::Toolkit;

use crate::base::Code;
use crate::system::hardware::LiveMachine;
use crate::tensorflow::schema::Release;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Ok,
    /// Worth knowing, but TensorFlow can still use a GPU.
    Note,
    /// Keeps TensorFlow from every GPU.
    Problem,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    pub status: Status,

    pub code: Code,
    pub message: String,
    pub next_step: Option<String>,
}

impl Finding {
    fn ok(code: Code, message: impl Into<String>) -> Self {
        Self { status: Status::Ok, code, message: message.into(), next_step: None }
    }

    fn note(code: Code, message: impl Into<String>, next: impl Into<String>) -> Self {
        Self { status: Status::Note, next_step: Some(next.into()), ..Self::ok(code, message) }
    }

    fn problem(code: Code, message: impl Into<String>, next: impl Into<String>) -> Self {
        Self { status: Status::Problem, ..Self::note(code, message, next) }
    }

    /// The same finding, where it is not what stands in the way.
    fn softened(self) -> Self {
        let status = if self.status == Status::Problem { Status::Note } else { self.status };
        Self { status, ..self }
    }
}

pub struct Examination {
    pub release: Release,
    pub findings: Vec<Finding>,
}

impl Examination {
    pub fn can_use_gpus(&self) -> bool {
        self.findings.iter().all(|finding| finding.status != Status::Problem)
    }
}

/// Examines this machine for a release: by default the one that Python has, or else the newest.
pub fn examine(asked: Option<Release>, python: &Python) -> Examination {
    let wheel = python.wheel();
    let release = asked.or(wheel.as_ref().map(|wheel| wheel.release)).unwrap_or(Release::NEWEST);
    let toolkit = Toolkit::of(release);

    // Naming another release says that the wheel is not the TensorFlow in question.
    let wheel = wheel.filter(|wheel| wheel.release == release);
    let build = wheel.as_ref().map(|wheel| &wheel.build);

    let evidence = driver::Evidence::gather(build.and_then(|build| build.oldest));
    let mut findings = cpus::examine(&LiveMachine::default());
    findings.extend(driver::examine(&evidence, toolkit));
    // With no card, installing CUDA would change nothing.
    if findings.iter().all(|finding| finding.code != Code::NoGpu) {
        let search_path = build.and_then(|build| build.search_path.as_deref());
        findings.extend(libraries::examine(toolkit, release, python, search_path));
        findings.extend(wheel.map(|wheel| wheel.finding()));
    }
    findings.extend(overrides::examine(release, variable));
    Examination { release, findings }
}

fn variable(name: &str) -> Option<String> {
    std::env::var_os(name).map(|value| value.to_string_lossy().into_owned())
}
