//! `tfsession lsp`

use super::{Failure, Outcome};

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
    if crate::lsp::serve() { Ok(()) } else { Err(Failure::Shown) }
}
