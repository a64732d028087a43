//! `tfsession build`

use super::outputs::{Build, Plan};
use super::{Console, Outcome};
use crate::system::System;

/// Compile profiles to files
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  tfsession build sessions.tfsession -o configs --format binary --format text"
)]
pub struct Arguments {
    #[command(flatten)]
    build: Build,
}

pub fn run(arguments: Arguments, console: &Console) -> Outcome {
    let plan = Plan::make(&arguments.build, &System::default(), console)?;
    plan.write(console)
}
