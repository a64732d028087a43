//! The library's interface: a profile in, two serialized messages out.

use std::fmt;
use std::path::PathBuf;

use crate::base::render;
use crate::base::render::MessageFormat;
use crate::compiler::driver;
use crate::compiler::driver::{MachineChoice, Profiles, Request};
use crate::system::System;
use crate::tensorflow::message::binary;

/// Compiles one profile of a `.tfsession` file, as `tfsession show` does.
///
/// ```
/// # fn main() -> Result<(), Box<dyn std::error::Error>> {
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("sessions.tfsession");
/// std::fs::write(&path, "
///     vars.threads = 1
///
///     [profile.serve]
///     intra_op_parallelism_threads = vars.threads
///     run.timeout_in_ms = 100ms
/// ")?;
///
/// let profile = tfsession::Loader::new(&path).profile("serve").set("threads", 4).load()?;
/// assert_eq!(profile.config, [0x10, 4]); // for `SessionOptions::set_config`
/// assert_eq!(profile.run, [0x10, 100]); // for `SessionRunArgs::set_run_options`
///
/// let error = tfsession::Loader::new(&path).profile("srve").load().unwrap_err();
/// assert!(error.to_string().contains("did you mean `serve`?"));
/// # Ok(())
/// # }
/// ```
#[derive(Clone)]
#[must_use]
pub struct Loader {
    file: PathBuf,
    request: Request,
}

/// A profile that compiled without errors.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Profile {
    /// The serialized `ConfigProto`.
    pub config: Vec<u8>,
    /// The serialized `RunOptions`.
    pub run: Vec<u8>,
    /// Each warning, as the command prints it.
    pub warnings: Vec<String>,
}

/// Why a profile did not compile. It displays as the command's own report, without colour.
#[derive(Clone)]
pub struct Error {
    report: String,
}

impl Loader {
    /// Starts with the file's only profile, and the machine that this process runs on.
    pub fn new(file: impl Into<PathBuf>) -> Self {
        let machines = vec![MachineChoice::Live];
        let request = Request { profiles: Profiles::Only, machines, ..Request::default() };
        Self { file: file.into(), request }
    }

    /// Chooses the profile, as `--profile` does.
    pub fn profile(mut self, name: impl Into<String>) -> Self {
        self.request.profiles = Profiles::Named(vec![name.into()]);
        self
    }

    /// Overrides a variable, as `--set NAME=VALUE` does.
    pub fn set(mut self, name: impl Into<String>, value: impl fmt::Display) -> Self {
        self.request.overrides.push((name.into(), value.to_string()));
        self
    }

    /// Compiles for the machine that a file describes, as `--machine` does.
    pub fn machine(mut self, file: impl Into<PathBuf>) -> Self {
        self.request.machines = vec![MachineChoice::File(file.into())];
        self
    }

    /// Reads the files and the machine afresh, and compiles the profile.
    pub fn load(&self) -> Result<Profile, Error> {
        let analysis = driver::compile(&System::default(), &self.file, &self.request);
        let rendered = analysis.diagnostics.iter().map(|diagnostic| {
            render::render(diagnostic, &analysis.sources, MessageFormat::Human, false)
        });
        let reports: Vec<_> = rendered.collect();
        match analysis.results.first().and_then(|result| result.product.as_ref()) {
            Some(checked) if !analysis.has_errors() => Ok(Profile {
                config: binary::encode(&checked.config),
                run: binary::encode(&checked.run),
                warnings: reports,
            }),
            _ => Err(Error { report: reports.join("\n") }),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.report.trim_end())
    }
}

/// The same report, since that is what `main` prints of an error that it returns.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
