//! `tfsession model`

use super::{Console, Outcome};
use crate::diagnostic::Diagnostic;

#[derive(clap::Args)]
#[command(hide = true)]
pub struct Arguments {}

pub fn run(_: Arguments, _: &Console) -> Outcome {
    Err(Diagnostic::error("usage", "`model` is not built yet").into())
}

/// The options of `check` that name a model.
#[derive(clap::Args)]
pub struct Against {}

impl Against {
    pub fn open(&self) -> Outcome<Option<std::sync::Arc<crate::saved_model::SavedModel>>> {
        Ok(None)
    }
}
