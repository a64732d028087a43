//! `tfsession lsp`

use super::{Console, Failure, Outcome};

#[derive(clap::Args)]
#[command(
    after_help = "Example, for Neovim:\n  vim.lsp.config('tfsession', { cmd = { 'tfsession', 'lsp' }, filetypes = { 'tfsession' } })"
)]
pub struct Arguments {
    /// Some clients pass this to every server
    #[arg(long, hide = true)]
    stdio: bool,
}

pub fn run(_: Arguments, console: &Console) -> Outcome {
    if crate::lsp::serve(console.release) { Ok(()) } else { Err(Failure::Shown) }
}
