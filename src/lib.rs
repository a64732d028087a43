//! Compiles readable profiles into validated TensorFlow `ConfigProto` and `RunOptions`.
//!
//! [`Loader`] is the way in. `docs/architecture.md` describes the stages behind it.

mod api;
mod bind;
mod defaults;
mod doctor;
mod evaluate;
mod launch;
mod limits;
mod load;
mod lower;
mod lsp;
mod parallel;
mod program;
mod schema;
mod units;

pub use api::{Error, Loader, Profile};

// Public only for the binary, the tests and the fuzz targets.
#[doc(hidden)]
pub mod check;
#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
pub mod compile;
#[doc(hidden)]
pub mod diagnostic;
#[doc(hidden)]
pub mod emit;
#[doc(hidden)]
pub mod explain;
#[doc(hidden)]
pub mod format;
#[doc(hidden)]
pub mod ide;
#[doc(hidden)]
pub mod import;
#[doc(hidden)]
pub mod machine;
#[doc(hidden)]
pub mod message;
#[doc(hidden)]
pub mod render;
#[doc(hidden)]
pub mod saved_model;
#[doc(hidden)]
pub mod source;
#[doc(hidden)]
pub mod syntax;
#[doc(hidden)]
pub mod system;
#[doc(hidden)]
pub mod value;
#[doc(hidden)]
pub mod world;
