//! The two messages that a profile compiles to.

use super::Place;
use crate::tensorflow::schema::{self, MessageType};

/// One of a profile's two messages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Message {
    Config,
    Run,
}

impl Message {
    pub const BOTH: [Self; 2] = [Self::Config, Self::Run];

    /// What file names and constants call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Config => "config",
            Self::Run => "run",
        }
    }

    /// The key that a profile writes it under, if there is one.
    pub fn key(self) -> &'static str {
        match self {
            Self::Config => "",
            Self::Run => "run",
        }
    }

    pub fn ty(self) -> &'static MessageType {
        match self {
            Self::Config => &schema::CONFIG_PROTO,
            Self::Run => &schema::RUN_OPTIONS,
        }
    }

    pub fn place(self) -> Place {
        match self {
            Self::Config => Place::CONFIG,
            Self::Run => Place::RUN,
        }
    }

    pub fn other(self) -> Self {
        match self {
            Self::Config => Self::Run,
            Self::Run => Self::Config,
        }
    }
}
