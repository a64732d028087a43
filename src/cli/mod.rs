//! The `tfsession` command, one subcommand to a file.

mod build;
mod changes;
mod check;
mod columns;
mod compiling;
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
mod load;
mod lsp;
mod man;
mod measuring;
mod model;
mod options;
mod outputs;
mod progress;
mod rules;
mod show;
mod stale;
mod watch;
mod writing;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
pub use console::{Console, Failure, Outcome};

use crate::base::render::MessageFormat;
use crate::base::words;
use crate::tensorflow::schema::Release;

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
        default_value = "human", value_parser = options::choice(&MessageFormat::TABLE),
        display_order = 100
    )]
    message_format: MessageFormat,

    /// Count warnings as errors
    #[arg(long, global = true, display_order = 100)]
    deny_warnings: bool,

    /// The TensorFlow release at hand, in place of the one that a file names
    #[arg(
        long,
        global = true,
        value_name = "RELEASE",
        value_parser = options::release,
        display_order = 100
    )]
    tensorflow: Option<Release>,
}

// Only the one that is used gets built. A doc comment on a struct of arguments would replace its
// help.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Compile profiles to files
    Build(build::Arguments),
    /// Print one profile's ConfigProto, or its RunOptions
    Show(show::Arguments),
    /// Compile and validate profiles, writing nothing
    Check(check::Arguments),
    /// Build, and again whenever a source, an import or a machine file changes
    Watch(watch::Arguments),
    /// Compile a profile for this machine, then run a command under the result
    Exec(exec::Arguments),
    /// Show where each of a profile's values came from
    Explain(explain::Arguments),
    /// Compare two profiles, one profile on two machines, or a profile and a compiled file
    Diff(diff::Arguments),
    /// Show every field, its type, and what leaving it out does
    Defaults(defaults::Arguments),
    /// List the rules, or explain one
    Rules(rules::Arguments),
    /// Show the machine as a profile sees it, or the GPUs that a selector picks
    Devices(devices::Arguments),
    /// Say whether TensorFlow can use the GPUs here, and if not, why
    Doctor(doctor::Arguments),
    /// Turn an existing config into a profile
    Import(import::Arguments),
    /// Describe a SavedModel: its signatures, assets and the devices it asks for
    Model(model::Arguments),
    /// Measure a model under each profile, beside TensorFlow's default
    Bench(measuring::bench::Arguments),
    /// Search for a profile under which a model runs faster
    Tune(measuring::tune::Arguments),
    #[command(name = crate::system::trial::SUBCOMMAND, hide = true)]
    Trial(measuring::Trial),
    /// Format sources in place
    Fmt(fmt::Arguments),
    /// Write a starter file
    Init(init::Arguments),
    /// Run the language server on standard input and output
    Lsp(lsp::Arguments),
    /// Print a shell's completion script
    Completions(completions::Arguments),
    /// Print the manual page
    Man(man::Arguments),
    /// Hand a profile to the Python package
    #[command(hide = true)]
    Load(load::Arguments),
}

/// clap quotes arguments as they are, so it is asked again with their control characters escaped.
fn printable(error: clap::Error) -> clap::Error {
    let escaped = std::env::args_os().map(|it| words::printable(&it.to_string_lossy()));
    Cli::try_parse_from(escaped).err().unwrap_or(error)
}

pub fn main() -> ExitCode {
    let cli = Cli::try_parse().unwrap_or_else(|error| printable(error).exit());
    // A trial measures TensorFlow on the heap that the user's program would have.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if !matches!(cli.command, Command::Trial(_)) {
        crate::system::heap::prefer_huge_pages();
    }
    let console = &Console::new(cli.message_format, cli.deny_warnings, cli.tensorflow);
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
        Command::Bench(arguments) => measuring::bench::run(arguments, console),
        Command::Tune(arguments) => measuring::tune::run(arguments, console),
        Command::Trial(arguments) => measuring::trial(&arguments),
        Command::Fmt(arguments) => fmt::run(arguments, console),
        Command::Init(arguments) => init::run(arguments, console),
        Command::Load(arguments) => load::run(arguments, console),
        Command::Lsp(arguments) => lsp::run(arguments, console),
        Command::Completions(arguments) => completions::run(arguments, console),
        Command::Man(arguments) => man::run(arguments, console),
    };
    console.conclude(outcome)
}
