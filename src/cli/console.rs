//! Where a command's results, diagnostics and exit status go.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use anstream::{AutoStream, ColorChoice};

use crate::base::diagnostic::{Code, Diagnostic, Severity, words};
use crate::base::render::MessageFormat;
use crate::base::source::Sources;
use crate::base::{parallel, render};
use crate::machine::world;

/// Why a command ends with status 1.
pub enum Failure {
    /// It has said why.
    Reported,
    /// This, which has no label, is still to be printed.
    Unreported(Diagnostic),
}

impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Self {
        Self::Unreported(error)
    }
}

pub type Outcome<T = ()> = Result<T, Failure>;

pub struct Console {
    format: MessageFormat,
    pub deny_warnings: bool,
}

impl Console {
    pub fn new(format: MessageFormat, deny_warnings: bool) -> Self {
        Self { format, deny_warnings }
    }

    /// Prints diagnostics, and fails if any is an error.
    pub fn report(&self, diagnostics: &[Diagnostic], sources: &Sources) -> Outcome {
        if diagnostics.is_empty() {
            return Ok(());
        }
        let colour = AutoStream::choice(&io::stderr()) != ColorChoice::Never;
        let reports = parallel::map(diagnostics, |diagnostic| {
            let mut diagnostic = diagnostic.clone();
            if self.deny_warnings {
                diagnostic.severity = Severity::Error;
            }
            let gap = if self.format == MessageFormat::Human { "\n" } else { "" };
            render::render(&diagnostic, sources, self.format, colour) + gap
        });
        let mut stderr = io::BufWriter::new(io::stderr().lock());
        // With standard error gone there is nowhere left to complain.
        let _ = reports.iter().try_for_each(|report| stderr.write_all(report.as_bytes()));
        if self.deny_warnings || diagnostics.iter().any(Diagnostic::is_error) {
            Err(Failure::Reported)
        } else {
            Ok(())
        }
    }

    /// Prints a result exactly as it is.
    pub fn write(&self, bytes: &[u8]) -> Outcome {
        let mut stdout = io::stdout().lock();
        written(stdout.write_all(bytes).and_then(|()| stdout.flush()))
    }

    /// Prints a result for people. Its ANSI styles are kept only where colour is wanted.
    pub fn print(&self, text: &str) -> Outcome {
        let mut stdout = anstream::stdout().lock();
        written(stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()))
    }

    pub fn print_json(&self, value: &impl serde::Serialize) -> Outcome {
        let json = serde_json::to_string_pretty(value).expect("our results have string keys");
        self.write(render::json_line(&json).as_bytes())
    }

    /// Prints a line of progress or summary, unless standard error is to hold nothing but JSON.
    pub fn note(&self, line: &str) {
        if self.format != MessageFormat::Json {
            let _ = io::stderr().write_all(format!("{}\n", words::printable(line)).as_bytes());
        }
    }

    pub fn shows_progress(&self) -> bool {
        self.format != MessageFormat::Json && io::stderr().is_terminal()
    }

    pub fn conclude(&self, outcome: Outcome) -> ExitCode {
        if let Err(Failure::Unreported(error)) = &outcome {
            let _ = self.report(std::slice::from_ref(error), &Sources::default());
        }
        ExitCode::from(u8::from(outcome.is_err()))
    }
}

/// A reader that has had enough, such as `head`, is no error.
fn written(result: io::Result<()>) -> Outcome {
    match result {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Diagnostic::error(
            Code::UnwritableFile,
            format!("cannot write to standard output: {}", world::cause(&error)),
        )
        .into()),
        _ => Ok(()),
    }
}

/// Ends the process with status 2, for arguments that clap alone cannot tell are wrong.
pub fn wrong_usage(message: &str) -> ! {
    clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, format!("{message}\n")).exit()
}
