//! `tfsession doctor`

use std::ffi::OsString;

use anstyle::AnsiColor;
use serde_json::json;

use super::options::Listing;
use super::{Console, Failure, Outcome};
use crate::base::{Code, words};
use crate::system::doctor;
use crate::system::doctor::{Examination, Finding, Python, Status};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  tfsession doctor --tensorflow 2.15")]
pub struct Arguments {
    /// The interpreter whose packages to look in [default: python3, if there is one]
    #[arg(long, value_name = "PROGRAM")]
    python: Option<OsString>,

    /// The form to print
    #[arg(long, default_value = "human")]
    format: Listing,
}

pub fn run(arguments: Arguments, console: &Console) -> Outcome {
    let python = match &arguments.python {
        None => Python::in_use(),
        Some(program) => Python::ask(program).map_err(|cause| {
            Code::CannotRun.error(format!("cannot run `{}`: {cause}", program.display()))
        })?,
    };
    let examination = doctor::examine(console.release, &python);
    match arguments.format {
        Listing::Human => console.print(&report(&examination))?,
        Listing::Json => console.print_json(&json!({
            "tensorflow": examination.release.to_string(),
            "can_use_gpus": examination.can_use_gpus(),
            "findings": examination.findings,
        }))?,
    }
    if examination.can_use_gpus() { Ok(()) } else { Err(Failure::Shown) }
}

fn report(examination: &Examination) -> String {
    let findings: String = examination.findings.iter().map(lines).collect();
    let verdict = if examination.can_use_gpus() { "can" } else { "cannot" };
    format!("{findings}\nTensorFlow {} {verdict} use a GPU here.\n", examination.release)
}

fn lines(finding: &Finding) -> String {
    let (word, colour) = match finding.status {
        Status::Ok => ("ok", AnsiColor::Green),
        Status::Note => ("note", AnsiColor::Yellow),
        Status::Problem => ("problem", AnsiColor::Red),
    };
    let style = colour.on_default().bold();
    let next = finding.next_step.iter().map(|step| format!("{:9}→ {step}\n", ""));
    let text = format!("{}\n{}", finding.message, next.collect::<String>());
    format!("{style}{word:9}{style:#}{}", words::printable(&text))
}
