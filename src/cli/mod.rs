//! The `tfsession` command, one subcommand to a file.

mod batch;
mod build;
mod changes;
mod check;
mod completions;
mod console;
mod defaults;
mod devices;
mod diff;
mod doctor;
mod exec;
mod explain;
mod fmt;
mod import;
mod init;
mod inputs;
mod lsp;
mod model;
mod options;
mod outputs;
mod progress;
mod rules;
mod show;
mod stale;
mod watch;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

pub use console::{Console, Failure, Outcome};

use crate::render::MessageFormat;

/// Compiles readable profiles into validated TensorFlow ConfigProto and RunOptions
#[derive(Parser)]
#[command(
    name = "tfsession",
    version,
    after_help = "Example:\n  tfsession show sessions.tfsession -p serve"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// How to print diagnostics
    #[arg(
        long,
        global = true,
        value_name = "FORMAT",
        default_value = "human",
        display_order = 100
    )]
    message_format: MessageFormat,

    /// Count warnings as errors
    #[arg(long, global = true, display_order = 100)]
    deny_warnings: bool,
}

/// Each one's help text is on its arguments.
#[derive(Subcommand)]
enum Command {
    Build(build::Arguments),
    Show(show::Arguments),
    Check(check::Arguments),
    Watch(watch::Arguments),
    Exec(exec::Arguments),
    Explain(explain::Arguments),
    Diff(diff::Arguments),
    Defaults(defaults::Arguments),
    Rules(rules::Arguments),
    Devices(devices::Arguments),
    Doctor(doctor::Arguments),
    Import(import::Arguments),
    Model(model::Arguments),
    Fmt(fmt::Arguments),
    Init(init::Arguments),
    Lsp(lsp::Arguments),
    Completions(completions::Arguments),
}

pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let console = &Console::new(cli.message_format, cli.deny_warnings);
    let outcome: Outcome = match cli.command {
        Command::Build(arguments) => build::run(arguments, console),
        Command::Show(arguments) => show::run(arguments, console),
        Command::Check(arguments) => check::run(arguments, console),
        Command::Watch(arguments) => watch::run(arguments, console),
        Command::Exec(arguments) => exec::run(arguments, console),
        Command::Explain(arguments) => explain::run(arguments, console),
        Command::Diff(arguments) => diff::run(arguments, console),
        Command::Defaults(arguments) => defaults::run(arguments, console),
        Command::Rules(arguments) => rules::run(arguments, console),
        Command::Devices(arguments) => devices::run(arguments, console),
        Command::Doctor(arguments) => doctor::run(arguments, console),
        Command::Import(arguments) => import::run(arguments, console),
        Command::Model(arguments) => model::run(arguments, console),
        Command::Fmt(arguments) => fmt::run(arguments, console),
        Command::Init(arguments) => init::run(arguments, console),
        Command::Lsp(arguments) => lsp::run(arguments),
        Command::Completions(arguments) => completions::run(arguments, console),
    };
    console.conclude(outcome)
}
