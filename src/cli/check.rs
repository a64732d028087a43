//! `tfsession check`

use super::compiling::compile;
use super::options::ManyProfiles;
use super::{Console, Outcome, inputs, model};
use crate::compiler::check::Route;
use crate::compiler::driver::Request;
use crate::system::System;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  tfsession check . --deny-warnings")]
pub struct Arguments {
    #[command(flatten)]
    profiles: ManyProfiles,

    #[command(flatten)]
    model: model::Against,
}

pub fn run(arguments: Arguments, console: &Console) -> Outcome {
    let files = inputs::many(&arguments.profiles.paths)?;
    let request = Request {
        model: arguments.model.open()?,
        route: Route::Foreseen,
        ..arguments.profiles.request(console)
    };
    let run = compile(&System::default(), &files, &request, console, |_, _| Ok(()));
    let outcome = run.report(console);
    run.summarise("checked", console);
    // The process is about to end, and freeing a large program piece by piece takes a while.
    std::mem::forget(run);
    outcome
}
