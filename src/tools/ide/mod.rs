//! What an editor asks about a source, as plain functions of byte offsets with no protocol in them.

pub mod completion;
mod cursor;
pub mod hints;
pub mod hover;
pub mod outline;
mod scope;
pub mod symbols;
mod vocabulary;
