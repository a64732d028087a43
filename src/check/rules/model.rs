//! Rules that hold a profile against a SavedModel.

use crate::check::Rule;

pub const RULES: &[Rule] = &[];
