//! The environment variables that TensorFlow and its CUDA and oneDNN libraries read.
//!
//! `table.rs` is to them what `proto/` is to fields.

mod names;
mod table;
mod values;
mod xla_flags;

pub use names::{meant_by, myth};
pub use table::*;
pub use values::{Fault, Outcome, Values, leaves_out_gpus, truth, whole};
pub use xla_flags::turn_xla_on;

use super::schema::{Field, Releases};

/// Which GPUs CUDA shows a process.
pub const MASK: &str = "CUDA_VISIBLE_DEVICES";

/// Those that hold their field's value, and so carry it into code that loads no config.
pub const CARRIERS: [Variable; 3] = [INTRA_OP_THREADS, INTER_OP_THREADS, ALLOW_GROWTH];

#[derive(Debug, PartialEq, Eq)]
pub struct Variable {
    pub name: &'static str,
    /// What it does, as the rest of a sentence that starts with its name.
    pub effect: &'static str,
    pub values: Values,
    /// What any other value leads to.
    pub otherwise: Outcome,
    pub releases: Releases,
    /// The path to the field that it stands in for or overrides, if there is one.
    pub field: &'static [&'static Field],
}

pub struct Group {
    pub title: &'static str,
    /// Whether its variables can make a session differ from what a profile asks.
    pub steers_sessions: bool,
    pub variables: &'static [Variable],
}

pub fn all() -> impl Iterator<Item = &'static Variable> + Clone {
    GROUPS.iter().flat_map(|group| group.variables)
}

pub fn named(name: &str) -> Option<&'static Variable> {
    all().find(|variable| variable.name == name)
}

impl Variable {
    /// One that every release reads, and ignores if its value is wrong.
    const fn new(name: &'static str, values: Values, effect: &'static str) -> Self {
        let (otherwise, releases) = (Outcome::Ignored, Releases::ALL);
        Self { name, effect, values, otherwise, releases, field: &[] }
    }

    const fn otherwise(self, otherwise: Outcome) -> Self {
        Self { otherwise, ..self }
    }

    const fn since(self, major: u32, minor: u32) -> Self {
        Self { releases: Releases::since(major, minor), ..self }
    }

    const fn until(self, major: u32, minor: u32) -> Self {
        Self { releases: Releases::until(major, minor), ..self }
    }

    const fn field(self, field: &'static [&'static Field]) -> Self {
        Self { field, ..self }
    }

    /// The key of its field in a profile.
    pub fn field_key(&self) -> Option<String> {
        let names: Vec<_> = self.field.iter().map(|field| field.name).collect();
        (!names.is_empty()).then(|| names.join("."))
    }
}
