//! `tfsession defaults`

use super::{Console, Outcome};
use crate::diagnostic::Diagnostic;

#[derive(clap::Args)]
#[command(hide = true)]
pub struct Arguments {}

pub fn run(_: Arguments, _: &Console) -> Outcome {
    Err(Diagnostic::error("usage", "`defaults` is not built yet").into())
}
