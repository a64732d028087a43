//! The stages from text to bytes, and the one [`driver`] that chains them.

pub mod bind;
pub mod check;
pub mod driver;
pub mod emit;
pub mod evaluate;
pub mod load;
pub mod lower;
