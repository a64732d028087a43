//! Tests of the real binary, one module for each behaviour.

#[macro_use]
pub mod support;

mod beside;
mod build;
mod defaults;
mod diagnostics;
mod everyday;
mod examples;
mod explain;
mod expressions;
mod fmt;
mod formats;
mod hardware;
mod import;
mod inheritance;
mod keras;
mod layers;
mod limits;
mod lsp;
mod manual;
mod model;
mod outputs;
mod pods;
mod project;
mod random_projects;
mod release;
mod rules;
#[cfg(unix)]
mod safety;
#[cfg(unix)]
mod search;
#[cfg(unix)]
mod secrets;
mod selectors;
mod serving;
mod triton;
mod values;
#[cfg(unix)]
mod watch;
