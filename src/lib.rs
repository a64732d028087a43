//! Compiles readable profiles into validated TensorFlow `ConfigProto` and `RunOptions`.

pub mod diagnostic;
pub mod limits;
pub mod machine;
pub mod saved_model;
pub mod schema;
pub mod source;
pub mod syntax;
pub mod system;
pub mod units;
pub mod value;
pub mod world;
