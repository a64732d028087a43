//! What `explain` and hover show, which is also the shape of `explain --format json`.

use serde::Serialize;

use crate::compiler::evaluate::trace::Part;

/// One key's final value, and all that had a part in it.
#[derive(Debug, Serialize)]
pub struct Explanation {
    pub key: String,
    /// As a literal. `unset` where the key ends up not set.
    pub value: String,
    /// Newest first.
    pub definitions: Vec<Definition>,
    /// The variables, facts and environment variables that it read, through guards and variables
    /// too.
    pub inputs: Vec<Reading>,
    /// For `devices`: each step of the selector, in order.
    pub steps: Vec<Step>,
}

#[derive(Debug, Serialize)]
pub struct Definition {
    pub role: Part,
    pub file: String,
    pub line: usize,
    /// `None` in a file's `[vars]`.
    pub profile: Option<String>,
    pub expression: String,
    pub guard: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Reading {
    pub name: String,
    pub value: String,
    /// `file:line`, `--set`, `environment` or the machine.
    pub from: String,
}

#[derive(Debug, Serialize)]
pub struct Step {
    pub step: String,
    pub kept: Vec<usize>,
    /// Each GPU that the step saw, with the attributes that it read.
    pub saw: Vec<String>,
}
