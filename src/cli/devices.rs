//! `tfsession devices`

use super::{Console, Outcome};
use crate::diagnostic::Diagnostic;

#[derive(clap::Args)]
#[command(hide = true)]
pub struct Arguments {}

pub fn run(_: Arguments, _: &Console) -> Outcome {
    Err(Diagnostic::error("usage", "`devices` is not built yet").into())
}
