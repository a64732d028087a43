//! The `.tfsession` language: its values, its syntax, the bound program and the rules of kinds.

pub mod kinds;
pub mod program;
pub mod syntax;
pub mod value;
