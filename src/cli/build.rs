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
    let Arguments { build, check } = arguments;
    let plan =
        Plan::make(&build, &inputs::many(&build.profiles.paths)?, &System::default(), console);
    let outcome = if check { stale::check(&plan, &build, console) } else { plan.write(console) };
    // The process is about to end, and freeing a large program piece by piece takes a while.
    std::mem::forget(plan);
    outcome
}
