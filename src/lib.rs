//! Compiles readable profiles into validated TensorFlow `ConfigProto` and `RunOptions`.
//!
//! [`Loader`] is the way in. Turn the default `cli` feature off to leave out the command, its
//! watcher and its language server. `docs/architecture.md` describes the layers.

#![cfg_attr(
    not(feature = "cli"),
    allow(dead_code, unused_imports, reason = "the lower layers also serve the command")
)]

mod api;
mod base;
#[cfg(feature = "cli")]
mod cli;
mod compiler;
mod language;
#[cfg(feature = "cli")]
mod lsp;
mod machine;
mod system;
mod tensorflow;
#[cfg(feature = "cli")]
mod tools;

pub use api::{Diagnostic, Error, Label, Loader, Profile};
pub use base::diagnostic::Severity;

/// For the binary, the tests and the fuzz targets. Any release may change it.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod internals {
    pub use crate::base::{diagnostic, render, source};
    pub use crate::cli::main;
    pub use crate::compiler::{check, driver, emit};
    pub use crate::language::{syntax, value};
    pub use crate::machine::{Machine, world, write as write_machine};
    pub use crate::system::saved_model::open as open_model;
    pub use crate::system::{System, search};
    pub use crate::tensorflow::{message, saved_model};
    pub use crate::tools::{explain, format, ide, import, measure, tune};
}
