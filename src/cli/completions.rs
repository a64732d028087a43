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
    clap_complete::generate(shell, &mut Cli::command(), "tfsession", &mut script);
    console.write(&script)
}
