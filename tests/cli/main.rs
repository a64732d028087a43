//! Tests of the real binary, one module for each behaviour.

#[macro_use]
pub mod support;

mod defaults;
mod formats;
mod hardware;
mod import;
mod model;
mod rules;
