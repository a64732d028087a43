//! Where pip has put TensorFlow and NVIDIA's libraries.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::Finding;
use super::build::Build;
use crate::base::Code;
use crate::machine::world;
use crate::tensorflow::schema::Release;

/// `sys` is built in, so no file in the working folder can be imported in its place.
const WHERE: &str = "import sys; print('\\n'.join([sys.prefix] + sys.path))";
const PACKAGES: [&str; 5] =
    ["tensorflow", "tensorflow_gpu", "tensorflow_cpu", "tf_nightly", "tf_nightly_cpu"];

/// A Python environment. The default is none at all, as on a host that runs Java or C.
#[derive(Default)]
pub struct Python {
    prefix: Option<PathBuf>,
    import_path: Vec<PathBuf>,
}

pub struct Wheel {
    pub release: Release,
    /// `tensorflow-cpu 2.22.1`.
    title: String,
    folder: PathBuf,
    has_cuda: bool,
    pub build: Build,
}

impl Python {
    /// The active virtual environment, and then whatever `python3` imports.
    pub fn in_use() -> Self {
        let mut python = Self::ask("python3".as_ref()).unwrap_or_default();
        let libraries =
            std::env::var_os("VIRTUAL_ENV").map(|it| entries(&Path::new(&it).join("lib")));
        let packages = libraries.into_iter().flatten().map(|version| version.join("site-packages"));
        python.import_path.splice(..0, packages);
        python
    }

    /// Asks an interpreter for its folders.
    pub fn ask(interpreter: &OsStr) -> Result<Self, String> {
        let output = Command::new(interpreter).args(["-c", WHERE]).output();
        let output = output.map_err(|error| world::cause(&error))?;
        if !output.status.success() {
            return Err(format!("it ended with {}", output.status));
        }
        let text = String::from_utf8_lossy(&output.stdout);
        let mut folders = text.lines().filter(|line| !line.is_empty()).map(PathBuf::from);
        Ok(Self { prefix: folders.next(), import_path: folders.collect() })
    }

    pub fn import_path(&self) -> &[PathBuf] {
        &self.import_path
    }

    /// The library folders of pip's `nvidia-*` packages.
    pub(super) fn pip_libraries(&self) -> Vec<PathBuf> {
        let packages = self.import_path.iter().flat_map(|folder| entries(&folder.join("nvidia")));
        packages.map(|package| package.join("lib")).collect()
    }

    /// Where conda puts libraries, if this is a conda environment.
    pub(super) fn conda_libraries(&self) -> Option<PathBuf> {
        let prefix = self.prefix.as_ref()?;
        prefix.join("conda-meta").is_dir().then(|| prefix.join("lib"))
    }

    /// Whether conda installed TensorFlow here. pip's wheel does not search conda's folder.
    pub(super) fn has_condas_tensorflow(&self) -> bool {
        let mut records = self.prefix.iter().flat_map(|it| entries(&it.join("conda-meta")));
        records.any(|it| {
            it.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b"tensorflow-base-"))
        })
    }

    pub(super) fn wheel(&self) -> Option<Wheel> {
        self.import_path.iter().flat_map(|folder| entries(folder)).find_map(|it| Wheel::at(&it))
    }
}

impl Wheel {
    fn at(dist_info: &Path) -> Option<Self> {
        let name = dist_info.file_name()?.to_str()?.strip_suffix(".dist-info")?;
        let (package, version) = name.split_once('-').filter(|it| PACKAGES.contains(&it.0))?;
        let release: Vec<&str> = version.split('.').take(2).collect();
        let folder = dist_info.parent()?.to_owned();
        // The plain `tensorflow` wheel has no CUDA either on Arm, and says so only here.
        let build = Build::in_folder(&folder);
        Some(Self {
            release: Release::parse(&release.join("."))?,
            title: format!("{} {version}", package.replace('_', "-")),
            has_cuda: !package.ends_with("_cpu") && build.has_cuda != Some(false),
            build,
            folder,
        })
    }

    pub(super) fn finding(&self) -> Finding {
        let found = format!("{} in {}", self.title, self.folder.display());
        if self.has_cuda {
            return Finding::ok(Code::Wheel, found);
        }
        Finding::problem(
            Code::CpuOnlyWheel,
            format!("{found} is built without CUDA"),
            "uninstall it, then `pip install 'tensorflow[and-cuda]'`",
        )
    }
}

/// A folder's entries in order, and none if it cannot be read.
pub(super) fn entries(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}
