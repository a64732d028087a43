//! `tfsession build`

use super::outputs::{Build, Plan};
use super::stale::{self, OnDisk};
use super::{Console, Outcome, inputs};
use crate::system::System;

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  tfsession build sessions.tfsession -o configs --format binary --format text"
)]
pub struct Arguments {
    #[command(flatten)]
    build: Build,

    /// Write nothing; fail if an output in any format is missing, differs or belongs to no profile
    #[arg(long)]
    check: bool,
}

pub fn run(arguments: Arguments, console: &Console) -> Outcome {
    let Arguments { build, check } = arguments;
    let sources = inputs::many(&build.profiles.paths)?;
    let on_disk = check.then(|| OnDisk::list(&build, &sources));
    let plan = Plan::make(&build, &sources, &System::default(), console, |output| {
        on_disk.as_ref().map_or_else(Vec::new, |on_disk| on_disk.of(output, &build))
    });
    let outcome = match &on_disk {
        Some(on_disk) => stale::check(&plan, on_disk, &build, console),
        None => plan.write(console),
    };
    // The process is about to end, and freeing a large program piece by piece takes a while.
    std::mem::forget(plan);
    outcome
}
