//! `tfsession completions`

use clap::CommandFactory;

use super::{Cli, Console, Outcome};

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  tfsession completions bash > ~/.local/share/bash-completion/completions/tfsession"
)]
pub struct Arguments {
    /// The shell
    shell: clap_complete::Shell,
}

pub fn run(Arguments { shell }: Arguments, console: &Console) -> Outcome {
    let mut script = Vec::new();
    // The generator would offer hidden commands too.
    let whole = Cli::command();
    let public = whole.get_subcommands().filter(|command| !command.is_hide_set()).cloned();
    let command = clap::Command::new("tfsession").version(env!("CARGO_PKG_VERSION"));
    let mut command = command.args(whole.get_arguments().cloned()).subcommands(public);
    clap_complete::generate(shell, &mut command, "tfsession", &mut script);
    console.write(&script)
}
