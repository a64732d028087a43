//! Finds the TensorFlow library to run trials on.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use crate::base::{Code, Diagnostic};
use crate::machine::world;
use crate::system::doctor::Python;
use crate::tensorflow::schema::Release;
use crate::tools::measure::proto::{Job, Stage};
use crate::tools::measure::{Failure, Launch, Limits};

const OLDEST: &str = "1.15";
const NAMES: &[&str] = if cfg!(target_os = "macos") {
    &["libtensorflow.2.dylib", "libtensorflow.dylib", "libtensorflow_cc.2.dylib"]
} else if cfg!(windows) {
    &["tensorflow.dll"]
} else {
    &["libtensorflow.so.2", "libtensorflow.so", "libtensorflow_cc.so.2", "libtensorflow.so.1"]
};
/// Where a wheel older than 2.12 has the C API.
const PYTHON_MODULE: &str = "python/_pywrap_tensorflow_internal.so";
const NEXT_STEP: &str = "`pip install tensorflow` in the active Python, or give `--library` the path of \
    a `libtensorflow.so` or of a wheel's `libtensorflow_cc.so.2`";

pub struct Library {
    pub path: PathBuf,
    /// As TensorFlow gives it, such as `2.16.0-rc0`.
    pub version: String,
    pub release: Release,
}

/// `named` is the library or its folder. Without it, this looks in the active Python's wheel, then
/// in the conda environment, then in the system.
pub fn find(named: Option<&Path>, cap: Duration) -> Result<Library, Diagnostic> {
    if let Some(named) = named {
        let path = fs::canonicalize(named)
            .map_err(|error| world::unreadable(named, &error).help(NEXT_STEP))?;
        let none =
            || no_library(format!("there is no TensorFlow library in `{}`", named.display()));
        let path = if path.is_dir() { within(&path).ok_or_else(none)? } else { path };
        return probe(path, cap);
    }
    let python = Python::in_use();
    let wheels = python.import_path().iter();
    let wheels = wheels.flat_map(|it| ["tensorflow", "tensorflow_core"].map(|name| it.join(name)));
    let conda = env::var_os("CONDA_PREFIX").map(|prefix| Path::new(&prefix).join("lib"));
    if let Some(path) = wheels.chain(conda).find_map(|folder| within(&folder)) {
        return probe(path, cap);
    }
    // The system's loader knows where to look for a bare name.
    let paths = NAMES.iter().map(PathBuf::from).chain(within(Path::new("/usr/local/lib")));
    let is_absent =
        |error: &Diagnostic| error.code == Code::NoLibrary && error.message.contains("o such file");
    let mut found =
        paths.map(|path| probe(path, cap)).filter(|it| !it.as_ref().is_err_and(is_absent));
    found.next().unwrap_or_else(|| {
        Err(no_library("there is no TensorFlow library in the active Python, a conda environment or the system"))
    })
}

fn within(folder: &Path) -> Option<PathBuf> {
    NAMES.iter().chain([&PYTHON_MODULE]).map(|name| folder.join(name)).find(|path| path.is_file())
}

/// Opening a library runs its code, so that too is left to a child.
fn probe(path: PathBuf, cap: Duration) -> Result<Library, Diagnostic> {
    let name = path.display();
    let limits = Limits { patience: cap, time_left: cap };
    let mut outcomes = super::run(&path, &Job::default(), &[&Launch::default()], 1, limits);
    let version = match outcomes.remove(0) {
        Ok(observation) => observation.version,
        Err(Failure::Refused(refusal)) if refusal.stage() == Stage::FindFunction => {
            return Err(no_library(format!(
                "`{name}` is not TensorFlow: it lacks `{}`",
                refusal.message
            )));
        }
        Err(Failure::Refused(refusal)) => {
            return Err(no_library(format!(
                "cannot open `{name}` as a library: {}",
                refusal.message
            )));
        }
        Err(Failure::TimedOut(_) | Failure::OutOfTime) => {
            return Err(crate::tools::measure::budget_too_short(cap, cap * 10));
        }
        Err(failure) => return Err(failure.diagnostic(&format!("`{name}`")).help(NEXT_STEP)),
    };
    let release = Release::of_build(&version);
    match release.filter(|&release| Some(release) >= Release::parse(OLDEST)) {
        Some(release) => Ok(Library { path, version, release }),
        None => Err(Code::LibraryTooOld
            .error(format!(
                "`{name}` is TensorFlow {version}, which is too old: trials need {OLDEST} or later"
            ))
            .help(NEXT_STEP)),
    }
}

fn no_library(message: impl Into<String>) -> Diagnostic {
    Code::NoLibrary.error(message).help(NEXT_STEP)
}

/// The `libpython` that an old wheel's library needs to find loaded.
#[cfg(unix)]
pub fn interpreter_for(library: &Path) -> Option<PathBuf> {
    let is_versioned = |it: &&Path| {
        it.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"python3."))
    };
    let folder =
        library.ancestors().find(is_versioned).filter(|_| library.ends_with(PYTHON_MODULE))?;
    // A virtual environment's `python` is a link into the real installation.
    let executable = fs::canonicalize(folder.join("../../bin/python3")).unwrap_or_default();
    let names = ["", "m"]
        .map(|abi| format!("lib{}{abi}.so.1.0", folder.file_name().unwrap_or_default().display()));
    let installed =
        names.iter().filter_map(|name| Some(executable.parent()?.join("../lib").join(name)));
    installed.into_iter().find(|path| path.is_file()).or_else(|| Some(PathBuf::from(&names[0])))
}
