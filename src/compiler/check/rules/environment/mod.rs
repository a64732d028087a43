//! A profile's `environment`. A variable's text may be a secret, so no finding quotes that of one.

mod conflicts;
mod variables;

use super::{Scope, Topic};

pub const TOPIC: Topic = Topic {
    title: "Environment variables",
    scope: Scope::When(|subject| !subject.evaluated.environment.is_empty()),
    rules: &[
        variables::BAD_VALUE,
        variables::MISSPELT,
        variables::NOT_READ,
        conflicts::OVERRIDDEN_BY_ENVIRONMENT,
        conflicts::ENVIRONMENT_OVERRULED,
        conflicts::ENVIRONMENT_HIDES_GPU,
    ],
};
