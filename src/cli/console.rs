//! Where a command's results, diagnostics and exit status go.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use anstream::{AutoStream, ColorChoice};

use crate::base::render::MessageFormat;
use crate::base::{Code, Diagnostic, Report, Reported, Sources, parallel, render, spelling, words};
use crate::machine::world;
use crate::tensorflow::schema::Release;

/// Why a command ends with status 1.
#[derive(Debug)]
pub enum Failure {
    /// It has printed its errors, or an answer that is no.
    Shown,

    /// This, which has no label, is still to be printed.
    Unreported(Diagnostic),
}

impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Self {
        Self::Unreported(error)
    }
}

impl From<Reported> for Failure {
    fn from(_: Reported) -> Self {
        Self::Shown
    }
}

pub type Outcome<T = ()> = Result<T, Failure>;

pub struct Console {
    format: MessageFormat,
    pub deny_warnings: bool,
    /// What `--tensorflow` gives.
    pub release: Option<Release>,
}

impl Console {
    pub fn new(format: MessageFormat, deny_warnings: bool, release: Option<Release>) -> Self {
        Self { format, deny_warnings, release }
    }

    pub fn show(&self, diagnostics: &[Diagnostic], sources: &Sources) {
        if diagnostics.is_empty() {
            return;
        }
        let colour = AutoStream::choice(&io::stderr()) != ColorChoice::Never;
        let gap = if self.format == MessageFormat::Human { "\n" } else { "" };
        let reports =
            parallel::map(diagnostics, |it| render::render(it, sources, self.format, colour) + gap);
        let mut stderr = io::BufWriter::new(io::stderr().lock());
        // With standard error gone there is nowhere left to complain.
        let _ = reports.iter().try_for_each(|report| stderr.write_all(report.as_bytes()));
    }

    /// Prints problems that no compile has judged, and fails if any counts as an error.
    pub fn report(
        &self,
        diagnostics: impl IntoIterator<Item = Diagnostic>,
        sources: &Sources,
    ) -> Outcome {
        let mut report = Report::new(self.deny_warnings);
        report.extend(diagnostics);
        self.show(report.diagnostics(), sources);
        Ok(report.verdict()?)
    }

    /// Passes a value on, or prints the errors that there are instead.
    pub fn accept<T>(&self, result: Result<T, Vec<Diagnostic>>, sources: &Sources) -> Outcome<T> {
        result.map_err(|errors| self.report(errors, sources).expect_err("a refusal has an error"))
    }

    /// Prints a result exactly as it is, unless a terminal would obey some of it.
    pub fn write(&self, bytes: &[u8]) -> Outcome {
        let mut stdout = io::stdout().lock();
        let safe = stdout.is_terminal().then(|| {
            words::printable_but(&String::from_utf8_lossy(bytes).replace("\r\n", "\n"), &['\t'])
        });
        written(
            stdout
                .write_all(safe.as_ref().map_or(bytes, String::as_bytes))
                .and_then(|()| stdout.flush()),
        )
    }

    /// Prints a result for people. Its ANSI styles are kept only where colour is wanted.
    pub fn print(&self, text: &str) -> Outcome {
        let mut stdout = anstream::stdout().lock();
        written(
            stdout
                .write_all(words::printable_but(text, &['\t', '\x1b']).as_bytes())
                .and_then(|()| stdout.flush()),
        )
    }

    pub fn print_json(&self, value: &impl serde::Serialize) -> Outcome {
        let json = serde_json::to_string_pretty(value).expect("our results have string keys");
        self.write((spelling::without_controls(json) + "\n").as_bytes())
    }

    /// Prints a line of progress or summary, unless standard error is to hold nothing but JSON.
    pub fn note(&self, line: &str) {
        if self.format != MessageFormat::Json {
            let _ = io::stderr().write_all(format!("{}\n", words::printable(line)).as_bytes());
        }
    }

    /// As [`Self::note`], for a line that was asked for, and so is never left out.
    pub fn log(&self, line: &str) {
        if self.format == MessageFormat::Json {
            let object = serde_json::json!({ "severity": "note", "message": line });
            let _ = writeln!(io::stderr(), "{}", spelling::without_controls(object.to_string()));
        }
        self.note(line);
    }

    pub fn shows_progress(&self) -> bool {
        self.format != MessageFormat::Json && io::stderr().is_terminal()
    }

    pub fn conclude(&self, outcome: Outcome) -> ExitCode {
        if let Err(Failure::Unreported(error)) = &outcome {
            self.show(std::slice::from_ref(error), &Sources::default());
        }
        ExitCode::from(u8::from(outcome.is_err()))
    }
}

/// A reader that has had enough, such as `head`, is no error.
fn written(result: io::Result<()>) -> Outcome {
    match result {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Code::UnwritableFile
            .error(format!("cannot write to standard output: {}", world::cause(&error)))
            .into()),
        _ => Ok(()),
    }
}

/// Ends the process with status 2, for arguments that clap alone cannot tell are wrong.
pub fn wrong_usage(message: &str) -> ! {
    let message = words::printable(message);
    clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, format!("{message}\n")).exit()
}
