//! `tfsession show`

use std::io::IsTerminal;
use std::mem::ManuallyDrop;
use std::path::PathBuf;

use super::compiling::compile;
use super::console::wrong_usage;
use super::options::{OneMachine, OneProfile, Package, choice};
use super::outputs::access_for;
use super::{Console, Outcome};
use crate::base::Code;
use crate::compiler::check::{Output, Route};
use crate::compiler::driver::Request;
use crate::compiler::emit::Format;
use crate::machine::world::World;
use crate::system::{System, atomic};
use crate::tensorflow::message::Message;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  tfsession show sessions.tfsession -p serve --format hex")]
pub struct Arguments {
    #[command(flatten)]
    profile: OneProfile,

    #[command(flatten)]
    machine: OneMachine,

    /// Print the RunOptions instead
    #[arg(long)]
    run: bool,

    /// The form to print
    #[arg(long, default_value = "text", value_parser = choice(&Format::TABLE))]
    format: Format,

    #[command(flatten)]
    options: Package,

    /// Write to this file, atomically
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn run(arguments: Arguments, console: &Console) -> Outcome {
    let Arguments { profile, machine, run, format, options, output } = arguments;
    if format == Format::Binary && output.is_none() && std::io::stdout().is_terminal() {
        wrong_usage(
            "binary output would garble the terminal: use `-o FILE`, a pipe or `--format hex`",
        );
    }
    let (file, request) = profile.request(machine.machine, console)?;
    let message = if run { Message::Run } else { Message::Config };
    let world = System::default();
    let route = if run && format == Format::Text { Route::Direct } else { Route::Shown(format) };
    let run = compile(&world, &file, &Request { route, ..request }, console, |output, report| {
        let rendered = format.render(&output, message, options.package.as_deref(), report)?;
        Ok((rendered, has_only_run_settings(&output)))
    });
    // The process is about to end, and freeing a large program piece by piece takes a while.
    let run = ManuallyDrop::new(run);
    let (compiled, (rendered, is_all_in_run)) = run.products(console)?[0];
    let name = run.project.name_of(compiled);
    if *is_all_in_run
        && message == Message::Config
        && format.files(name).len() == Message::BOTH.len()
    {
        console.note(&format!(
            "`{name}` has only `run` settings, so its ConfigProto is empty; `--run` prints its RunOptions"
        ));
    }
    let Some(output) = output else { return console.write(&rendered.bytes) };
    if world.identify(&output).is_ok_and(|target| {
        run.project
            .sources
            .iter()
            .any(|(_, source)| world.identify(&source.path).is_ok_and(|read| read == target))
    }) {
        return Err(Code::OutputConflict
            .error(format!(
                "`{}` is one of the inputs, so it was not overwritten",
                output.display()
            ))
            .into());
    }

    Ok(atomic::write(&output, &rendered.bytes, access_for(rendered)).map(drop)?)
}

fn has_only_run_settings(output: &Output<'_>) -> bool {
    Message::BOTH.map(|message| output.checked.message(message).written_fields().next().is_some())
        == [false, true]
}
