//! Compiles readable profiles into validated TensorFlow `ConfigProto` and `RunOptions`.
//!
//! ```text
//! World ─► load ─► syntax ─► bind ─► evaluate ─► lower ─► check ─► emit
//!                    │        ▲         ▲                   ▲
//!                    ▼      schema   machine             machine
//!                 format
//! ```

mod api;
pub mod bind;
pub mod check;
pub mod cli;
pub mod compile;
pub mod defaults;
pub mod diagnostic;
pub mod doctor;
pub mod emit;
pub mod evaluate;
pub mod explain;
pub mod format;
pub mod ide;
pub mod import;
pub mod launch;
pub mod limits;
pub mod load;
pub mod lower;
pub mod lsp;
pub mod machine;
pub mod message;
pub mod parallel;
pub mod program;
pub mod render;
pub mod saved_model;
pub mod schema;
pub mod source;
pub mod syntax;
pub mod system;
pub mod units;
pub mod value;
pub mod world;

pub use api::{Error, Loader, Profile};
