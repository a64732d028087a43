//! What is built on the compiler, as plain functions with no terminal or protocol in them.

pub mod defaults;
pub mod explain;
pub mod format;
pub mod ide;
pub mod import;
pub mod measure;
pub mod tune;
