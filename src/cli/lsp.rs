//! `tfsession lsp`

use super::{Failure, Outcome};

/// Run the language server on standard input and output
#[derive(clap::Args)]
#[command(
    after_help = "Example, for Neovim:\n  vim.lsp.config('tfsession', { cmd = { 'tfsession', 'lsp' }, filetypes = { 'tfsession' } })"
)]
pub struct Arguments {
    /// Some clients pass this to every server
    #[arg(long, hide = true)]
    stdio: bool,
}

pub fn run(_: Arguments) -> Outcome {
    if crate::lsp::serve() { Ok(()) } else { Err(Failure::Reported) }
}
