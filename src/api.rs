//! The library's interface: a profile in, two serialized messages out.

use std::fmt;
use std::path::PathBuf;

use crate::base::diagnostic::{self, Severity};
use crate::base::render::MessageFormat;
use crate::base::{Position, Sources, render};
use crate::compiler::driver::{MachineChoice, Profiles, Project, Request};
use crate::compiler::emit::loader::Loaded;
use crate::system::System;
use crate::system::claims::Claimant;
use crate::system::handover::Handover;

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
/// assert_eq!(error.diagnostics()[0].code, "unknown-profile");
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
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Profile {
    /// The serialized `ConfigProto`.
    pub config: Vec<u8>,
    /// The serialized `RunOptions`.
    pub run: Vec<u8>,
    /// Each warning, as the command prints it.
    pub warnings: Vec<String>,
    /// The same warnings, with their codes and places.
    pub diagnostics: Vec<Diagnostic>,
    /// The profile's `environment`, for the caller to set before TensorFlow starts.
    pub environment: Vec<(String, String)>,
}

/// An error or a warning. It displays as the command's own report, without colour.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    pub severity: Severity,
    /// The name of the mistake or rule, as the manual lists it: `unknown-key`.
    pub code: &'static str,
    pub message: String,
    pub help: Option<String>,
    /// The text most at fault comes first.
    pub labels: Vec<Label>,
    report: String,
}

/// A place in a file. Lines and columns count from 1, in characters.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Label {
    pub file: PathBuf,
    pub line: usize,
    pub column: usize,
    pub message: String,
}

/// Why a profile did not compile. It displays as the command's own report, without colour.
#[derive(Clone)]
pub struct Error {
    diagnostics: Vec<Diagnostic>,
}

impl Loader {
    /// Starts with the file's `default` profile or its only one, and the machine that this process runs on.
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

    /// Reads the files and the machine afresh, compiles the profile, and claims its GPUs until this
    /// process ends. Under `tfsession exec` of the same profile, it gives what that compiled.
    pub fn load(&self) -> Result<Profile, Error> {
        let claimant = Claimant { id: std::process::id(), covers_children: false };
        let world = &System::for_claimant(claimant);
        if let Some(loaded) = Handover::take(world, Some(&self.file), &self.request) {
            return Ok(Profile::of(&loaded, Vec::new()));
        }
        let mut project = Project::load(world, std::slice::from_ref(&self.file));
        let compilation = project.compile(world, &self.request, |output, _| {
            Ok((Loaded::of(&output), world.machine.wanted(&output)))
        });
        let public = |found: &_| Diagnostic::of(found, &project.sources);
        let mut diagnostics: Vec<_> = compilation.diagnostics.iter().map(public).collect();
        let Ok([(_, (loaded, wanted))]) = compilation.products().as_deref().map(|it| [it[0]])
        else {
            return Err(Error { diagnostics });
        };
        diagnostics.extend(world.machine.claim(wanted).iter().map(public));
        Ok(Profile::of(loaded, diagnostics))
    }
}

impl Profile {
    fn of(loaded: &Loaded, diagnostics: Vec<Diagnostic>) -> Self {
        Self {
            config: loaded.config.clone(),
            run: loaded.run.clone(),
            warnings: diagnostics.iter().map(|it| it.report.clone()).collect(),
            diagnostics,
            environment: loaded.environment.clone(),
        }
    }
}

impl Diagnostic {
    fn of(found: &diagnostic::Diagnostic, sources: &Sources) -> Self {
        let label = |diagnostic::Label { span, message }: &diagnostic::Label| {
            let source = &sources[span.file];
            let Position { line, column } = source.position(span.start as usize);
            Label { file: source.path.clone(), line, column, message: message.clone() }
        };
        Self {
            severity: found.severity,
            code: found.code.name(),
            message: found.message.clone(),
            help: found.help.clone(),
            labels: found.labels.iter().map(label).collect(),
            report: render::render(found, sources, MessageFormat::Human, false),
        }
    }
}

impl Error {
    /// Every error, and any warning, in source order.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

/// Only the names in `environment` are shown, since its values may be secrets.
impl fmt::Debug for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Profile")
            .field("config", &self.config)
            .field("run", &self.run)
            .field("warnings", &self.warnings)
            .field("environment", &Vec::from_iter(self.environment.iter().map(|(name, _)| name)))
            .finish_non_exhaustive()
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.report.trim_end())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(
            &Vec::from_iter(self.diagnostics.iter().map(Diagnostic::to_string)).join("\n\n"),
        )
    }
}

/// The same report, since that is what `main` prints of an error that it returns.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
