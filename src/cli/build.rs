//! `tfsession build`

use super::outputs::{Build, Plan};
use super::{Console, Outcome, inputs, stale};
use crate::system::System;

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  tfsession build sessions.tfsession -o configs --format binary --format text"
)]
pub struct Arguments {
    #[command(flatten)]
    build: Build,

    /// Write nothing; fail if an output is missing, differs or belongs to no profile
    #[arg(long)]
    check: bool,
}

pub fn run(arguments: Arguments, console: &Console) -> Outcome {
    let plan = Plan::make(
        &arguments.build,
        inputs::many(&arguments.build.profiles.paths)?,
        &System::default(),
        console,
    );
    if arguments.check { stale::check(&plan, console) } else { plan.write(console) }
}
