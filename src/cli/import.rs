//! `tfsession import`

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::options::{OneMachine, choice, profile_name};
use super::{Console, Outcome};
use crate::base::Sources;
use crate::compiler::driver::Request;
use crate::language::program::Consumer;
use crate::machine::world;
use crate::system;
use crate::system::System;
use crate::tensorflow::message::Message;
use crate::tools::import;
use crate::tools::import::{Input, InputForm};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  tfsession import Dockerfile\n  helm template . | tfsession import\n  echo '{0x32, 0x2, 0x20, 0x1}' | tfsession import --name serve >> sessions.tfsession\n\nFor a Python program: python -m tfsession capture SCRIPT"
)]
pub struct Arguments {
    /// A file, or `-` for standard input
    #[arg(default_value = "-")]
    input: PathBuf,

    /// The input's form [default: told from its name, or else its content]
    #[arg(long, value_name = "FORM", value_parser = choice(&InputForm::TABLE))]
    from: Option<InputForm>,

    /// The input is a RunOptions, as it is taken to be if it is named NAME.run.EXTENSION
    #[arg(long)]
    run: bool,

    /// What will receive the config [default: the server that the input is for, or else a session]
    #[arg(long, value_name = "NAME", value_parser = consumer())]
    consumer: Option<Consumer>,

    /// The profile's name
    #[arg(long, default_value = "imported", value_parser = profile_name)]
    name: String,

    #[command(flatten)]
    machine: OneMachine,
}

pub fn run(arguments: Arguments, console: &Console) -> Outcome {
    let world = System::default();
    let (path, bytes) = match arguments.input.as_path() {
        dash if dash == "-" => (Path::new("<stdin>"), standard_input(console)),
        path => (path, system::read_stream(path)),
    };
    let bytes = bytes.map_err(|error| {
        world::unreadable(path, &error)
            .help("give a file, or pipe the config in: `echo 32022001 | tfsession import`")
    })?;
    let message = if arguments.run { Message::Run } else { import::message_named(path) };
    let mut sources = Sources::default();
    let input = Input { path, bytes: &bytes, world: &world };
    let found = import::read(&input, arguments.from, message, &mut sources);
    let mut found = console.accept(found, &sources)?;
    found.consumer = arguments.consumer.unwrap_or(found.consumer);
    let read_cleanly = console.report(found.warnings.clone(), &sources);
    let request = Request {
        machines: vec![arguments.machine.machine],
        release: console.release,
        ..Request::default()
    };
    let profile = found.into_profile(&arguments.name, &request, &world)?;
    let obeys_rules = console.report(profile.findings, &profile.sources);
    console.write(profile.text.as_bytes())?;
    // The import has succeeded even where the config is a bad one.
    read_cleanly.and(if console.deny_warnings { obeys_rules } else { Ok(()) })
}

fn standard_input(console: &Console) -> io::Result<Vec<u8>> {
    if io::stdin().is_terminal() {
        console.note("paste the config, then press Ctrl-D");
    }
    system::read_limited(io::stdin(), 0)
}

fn consumer() -> impl TypedValueParser<Value = Consumer> {
    let named = |name: String| Consumer::ALL.into_iter().find(|it| it.name() == name);
    PossibleValuesParser::new(Consumer::ALL.map(Consumer::name))
        .map(move |name| named(name).expect("clap has checked it"))
}
