//! What every layer speaks in: places in sources, diagnostics, limits and units.

pub mod diagnostic;
pub mod limits;
pub mod parallel;
pub mod render;
pub mod source;
pub mod spelling;
pub mod units;

pub use diagnostic::{Code, Diagnostic, Fix, Report, Reported, Severity, suggest, words};
pub use source::{FileId, Position, Source, Sources, Span};
pub use units::{Bytes, Dimension, Unit};
