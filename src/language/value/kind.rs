//! The kinds of value, which are checked both before evaluation and during it.

use std::fmt;

use crate::base::Dimension;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Not known until evaluation, or part of something that has failed. It fits everywhere.
    Unknown,
    Bool,
    Text,
    EnumName,
    Number,
    Amount(Dimension),
    List(&'static Kind),
    Table,
    Gpus,
    Unset,
}

impl Kind {
    pub const SIZE: Self = Self::Amount(Dimension::Size);
    pub const DURATION: Self = Self::Amount(Dimension::Duration);
    pub const LIST: Self = Self::List(&Self::Unknown);

    pub fn list_of(item: Self) -> Self {
        Self::List(match item {
            Self::Bool => &Self::Bool,
            Self::Text => &Self::Text,
            Self::EnumName => &Self::EnumName,
            Self::Number => &Self::Number,
            Self::SIZE => &Self::SIZE,
            Self::DURATION => &Self::DURATION,
            Self::List(_) => &Self::LIST,
            Self::Table => &Self::Table,
            Self::Gpus => &Self::Gpus,
            Self::Unknown | Self::Unset => &Self::Unknown,
        })
    }

    /// What is known of a value that may be of any of these kinds.
    pub fn common(kinds: impl IntoIterator<Item = Self>) -> Self {
        let either = |a, b| match (a, b) {
            _ if a == b => a,
            (Self::List(_), Self::List(_)) => Self::LIST,
            _ => Self::Unknown,
        };
        kinds.into_iter().reduce(either).unwrap_or(Self::Unknown)
    }

    /// Whether the two could turn out to be one kind.
    pub fn fits(self, other: Self) -> bool {
        match (self, other) {
            (Self::Unknown, _) | (_, Self::Unknown) => true,
            (Self::List(a), Self::List(b)) => a.fits(*b),
            _ => self == other,
        }
    }

    pub fn fits_any(self, choices: &[Self]) -> bool {
        choices.iter().any(|&choice| self.fits(choice))
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match *self {
            Self::Unknown => "a value",
            Self::Bool => "a boolean",
            Self::Text => "a string",
            Self::EnumName => "an enum name",
            Self::Number => "a number",
            Self::Amount(Dimension::Size) => "a size",
            Self::Amount(Dimension::Duration) => "a duration",
            Self::List(Self::Text) => "a list of strings",
            Self::List(Self::Number) => "a list of numbers",
            Self::List(_) => "a list",
            Self::Table => "a table",
            Self::Gpus => "GPUs",
            Self::Unset => "`unset`",
        })
    }
}
