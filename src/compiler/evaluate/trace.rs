//! How each value came about, so that `explain` and the editor never have to evaluate.

use std::fmt;
use std::sync::Arc;

use crate::base::Span;
use crate::language::value::Value;
use crate::machine::rank::{RankFact, Share};
use crate::machine::{Attribute, Fact};

#[derive(Clone, Debug)]
pub struct Resolution {
    pub subject: Subject,
    /// `None` where it failed, or where every definition stands under a false guard.
    pub value: Option<Value>,
    /// Each definition, newest first.
    pub definitions: Vec<Considered>,
    pub inputs: Vec<Input>,
    /// Whether the value may hold a secret, and so must not be shown.
    pub is_secret: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Subject {
    /// By its path in a profile.
    Setting(String),
    Variable {
        name: Arc<str>,
        overridden: bool,
    },
    /// By the span of its condition.
    Guard(Span),
    Requirement,
}

#[derive(Clone, Copy, Debug)]
pub struct Considered {
    pub key: Span,
    pub value: Span,
    pub guard: Option<Span>,
    pub part: Part,
}

/// The part that a definition played.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    Sets,
    Appends,
    Overridden,
    /// Its guard is false.
    Skipped,
}

impl Part {
    /// What the final value does with the definition.
    pub fn verb(self) -> &'static str {
        match self {
            Self::Sets => "set by",
            Self::Appends => "adds",
            Self::Overridden => "overrides",
            Self::Skipped => "skips",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Input {
    Fact(Fact),
    /// With what it came to, since it rests on other processes and cannot be asked for again.
    Rank(RankFact, Arc<Share>),
    /// Which GPUs there are.
    Gpus,
    Attribute(Attribute),
    Environment {
        name: Arc<str>,
        is_secret: bool,
    },
    Variable(Arc<str>),
    Devices,
}

/// As an expression reads it.
impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fact(fact) => f.write_str(fact.name()),
            Self::Rank(fact, _) => f.write_str(fact.name()),
            Self::Gpus => f.write_str("gpus"),
            Self::Attribute(attribute) => write!(f, "gpus.{}", attribute.name()),
            Self::Environment { name, .. } => {
                write!(f, "env({})", crate::base::spelling::quoted(name))
            }
            Self::Variable(name) => write!(f, "vars.{name}"),
            Self::Devices => f.write_str("devices"),
        }
    }
}

impl Resolution {
    /// The newest definition that took effect.
    pub fn winner(&self) -> Option<&Considered> {
        self.definitions
            .iter()
            .find(|definition| matches!(definition.part, Part::Sets | Part::Appends))
    }
}
