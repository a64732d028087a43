//! `tfsession bench` and `tfsession tune`, the two commands that run a model.

pub mod bench;
mod comparison;
mod rig;
mod table;
pub mod tune;
mod tuning;
mod workload;

use std::path::PathBuf;

use super::Outcome;
use crate::system::trial::child;

/// As a shell reports a command that Ctrl-C ended.
fn end_interrupted() -> ! {
    std::process::exit(130)
}

// For the child process that each trial is.
#[derive(clap::Args)]
pub struct Trial {
    library: PathBuf,
}

pub fn trial(arguments: &Trial) -> Outcome {
    child::main(&arguments.library)
}

/// How a message refers to a profile, or to none.
fn subject(profile: Option<&str>) -> String {
    profile.map_or("TensorFlow's default".to_owned(), |name| format!("`{name}`"))
}
