//! Looks for the CUDA libraries without which TensorFlow logs one line and runs on the CPU.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::python::entries;
use super::{Finding, Python, Toolkit};
use crate::base::Code;
use crate::base::words::list;
use crate::system::hardware::nvidia::library_path;
use crate::tensorflow::schema::Release;

/// The first wheel with the `and-cuda` extra, and so the first that looks in pip's folders.
const FIRST_WITH_PIP_CUDA: Release = Release { major: 2, minor: 14 };
const LAST_WITH_WINDOWS_CUDA: Release = Release { major: 2, minor: 10 };

enum Whereabouts {
    /// The system's loader finds it.
    Loads,
    /// In a folder that only Python's TensorFlow searches.
    InPython(PathBuf),
    /// In a folder that TensorFlow does not search.
    OffPath(PathBuf),
    /// The loader finds it, and refuses it for this reason.
    Broken(String),
    /// Only under this name.
    OtherVersion(String),
    Missing,
}

/// `search_path` is the wheel's own, where it could be read.
pub fn examine(
    toolkit: &Toolkit,
    release: Release,
    python: &Python,
    search_path: Option<&[PathBuf]>,
) -> Vec<Finding> {
    if !cfg!(target_os = "linux") {
        return vec![off_linux(toolkit, release)];
    }
    let has_extra = release >= FIRST_WITH_PIP_CUDA;
    let (pips, condas) = (python.pip_libraries(), python.conda_libraries());
    let searched = search_path.map(<[_]>::to_vec).unwrap_or_else(|| {
        let condas = condas.iter().filter(|_| python.has_condas_tensorflow());
        condas.chain(pips.iter().filter(|_| has_extra)).cloned().collect()
    });
    let mut others = library_path();
    others.extend(pips.into_iter().chain(condas));
    others.extend(toolkit_folders().chain(default_folders()));

    let (mut in_python, mut off_path) = (BTreeSet::new(), BTreeSet::new());
    let (mut broken, mut other_versions, mut missing) = (Vec::new(), Vec::new(), Vec::new());
    for name in toolkit.libraries() {
        match locate(&name, &searched, &others) {
            Whereabouts::Loads => {}
            Whereabouts::InPython(folder) => _ = in_python.insert(folder),
            Whereabouts::OffPath(folder) => _ = off_path.insert(folder),
            Whereabouts::Broken(reason) => broken.push(format!("{name} ({reason})")),
            Whereabouts::OtherVersion(found) => {
                other_versions.push(format!("{name} (found {found})"))
            }
            Whereabouts::Missing => missing.push(name),
        }
    }

    let cuda = toolkit.name();
    let install = match has_extra {
        true => format!("`pip install 'tensorflow[and-cuda]=={release}.*'`, or install {cuda}"),
        false => format!("install {cuda}"),
    } + " and its cuDNN, which can stand beside other versions";
    let mut findings = Vec::new();
    for (code, fault, names) in [
        (Code::WrongCudaVersion, "needs other versions of these", other_versions),
        (Code::MissingLibraries, "cannot find", missing),
        (Code::BrokenLibraries, "cannot load", broken),
    ] {
        if !names.is_empty() {
            let message = format!("TensorFlow {release} {fault}: {}", list(names, "and"));
            findings.push(Finding::problem(code, message, &install));
        }
    }
    if !off_path.is_empty() {
        let message = format!("{cuda} libraries are installed where the loader does not look");
        findings.push(Finding::problem(Code::LibrariesOffPath, message, add_to_path(&off_path)));
    }
    if !findings.is_empty() {
        return findings;
    }
    vec![match in_python.is_empty() {
        true => Finding::ok(Code::Libraries, format!("all the {cuda} libraries load")),
        false => Finding::note(
            Code::LibrariesInPython,
            format!("all the {cuda} libraries are here, but only Python's TensorFlow finds them"),
            format!("for C, Java and other bindings, {}", add_to_path(&in_python)),
        ),
    }]
}

fn locate(name: &str, searched: &[PathBuf], others: &[PathBuf]) -> Whereabouts {
    let Err(reason) = crate::system::shared_library::load(name.as_ref()) else {
        return Whereabouts::Loads;
    };
    let holder = |folders: &[PathBuf]| folders.iter().find(|it| it.join(name).exists()).cloned();
    if let Some(folder) = holder(searched) {
        return Whereabouts::InPython(folder);
    }
    if holder(&library_path()).or_else(|| holder(&default_folders())).is_some() || is_cached(name) {
        return Whereabouts::Broken(reason);
    }
    if let Some(folder) = holder(others) {
        return Whereabouts::OffPath(folder);
    }
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.').to_owned() + ".";
    let files = searched.iter().chain(others).flat_map(|folder| entries(folder));
    let mut names = files.filter_map(|file| Some(file.file_name()?.to_str()?.to_owned()));
    names
        .find(|other| other.starts_with(&stem))
        .map_or(Whereabouts::Missing, Whereabouts::OtherVersion)
}

/// Whether `ldconfig` has told the loader of such a file. Its cache holds paths as C strings.
fn is_cached(name: &str) -> bool {
    let cache = std::fs::read("/etc/ld.so.cache").unwrap_or_default();
    let texts = cache.split(|&byte| byte == 0).filter_map(|text| str::from_utf8(text).ok());
    texts.map(Path::new).any(|path| path.is_absolute() && path.ends_with(name) && path.exists())
}

/// Where the distributions put CUDA, and the loader looks unasked.
fn default_folders() -> [PathBuf; 3] {
    let debian = format!("/usr/lib/{}-linux-gnu", std::env::consts::ARCH);
    [&debian, "/usr/lib64", "/usr/lib"].map(PathBuf::from)
}

/// Where NVIDIA's installers put CUDA.
fn toolkit_folders() -> impl Iterator<Item = PathBuf> {
    let toolkits = glob::glob("/usr/local/cuda*").into_iter().flatten().flatten();
    let named = ["CUDA_HOME", "CUDA_PATH"].into_iter().filter_map(std::env::var_os);
    let toolkits = named.map(PathBuf::from).chain(toolkits).chain(["/opt/cuda".into()]);
    toolkits.map(|toolkit| toolkit.join("lib64"))
}

fn add_to_path(folders: &BTreeSet<PathBuf>) -> String {
    let folders: Vec<_> = folders.iter().map(|folder| folder.to_string_lossy()).collect();
    format!("add {} to LD_LIBRARY_PATH", folders.join(":"))
}

fn off_linux(toolkit: &Toolkit, release: Release) -> Finding {
    if cfg!(windows) && release <= LAST_WITH_WINDOWS_CUDA {
        let next = format!("check that the DLLs of {} and its cuDNN are on PATH", toolkit.name());
        return Finding::note(
            Code::LibrariesUnchecked,
            "libraries are checked on Linux only",
            next,
        );
    }
    Finding::problem(
        Code::NoCudaBuild,
        format!("TensorFlow {release} has no CUDA build for this operating system"),
        "use Linux, or WSL 2 on Windows",
    )
}
