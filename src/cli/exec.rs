//! `tfsession exec`

use std::ffi::OsString;
use std::io;
use std::process::{self, Command};

use super::compiling::compile;
use super::options::{OneMachine, OneProfile};
use super::{Console, Outcome};
use crate::base::Code;
use crate::compiler::driver::Request;
use crate::compiler::emit::{Format, launch};
use crate::machine::world;
use crate::system::System;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  tfsession exec sessions.tfsession -p serve -- python serve.py")]
pub struct Arguments {
    #[command(flatten)]
    profile: OneProfile,

    #[command(flatten)]
    machine: OneMachine,

    /// The program and its arguments
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

pub fn run(arguments: Arguments, console: &Console) -> Outcome {
    let (file, request) = arguments.profile.request(arguments.machine.machine, console)?;
    let world = System::default();
    let request = Request { delivery: Format::delivery(&[Format::Env]), ..request };
    let run = compile(&world, &file, &request, console, |output, report| {
        launch::variables(&output, report)
    });
    let (_, variables) = run.products(console)?[0];
    let variables = variables.iter().map(|it| (&it.name, &it.value));

    let (program, rest) = arguments.command.split_first().expect("clap requires a command");
    let error = become_command(Command::new(program).args(rest).envs(variables));
    let message = format!("cannot run `{}`: {}", program.display(), world::cause(&error));
    console.conclude(Err(Code::CannotRun.error(message).into()));
    // As in a shell, so that a caller can tell this from the command's own status 1.
    process::exit(if error.kind() == io::ErrorKind::NotFound { 127 } else { 126 })
}

/// Returns only if the command cannot be started.
#[cfg(unix)]
fn become_command(command: &mut Command) -> io::Error {
    std::os::unix::process::CommandExt::exec(command)
}

/// Windows cannot replace a process, so this one waits and passes the status on.
#[cfg(not(unix))]
fn become_command(command: &mut Command) -> io::Error {
    // Ctrl-C reaches the command too, and it decides whether to end.
    let _ = ctrlc::set_handler(|| {});
    match command.status() {
        Ok(status) => process::exit(status.code().unwrap_or(1)),
        Err(error) => error,
    }
}
