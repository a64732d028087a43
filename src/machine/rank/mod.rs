//! A process's place among its job's processes on one host, and its share of that host.

pub mod cores;
mod gpus;
mod launcher;
#[cfg(test)]
mod tests;

pub use cores::Binding;
pub use launcher::Rank;

use super::{Machine, usable};
use crate::base::{Code, Diagnostic, words};

/// Reads an environment variable. An empty one counts as unset.
pub type Variables<'a> = &'a dyn Fn(&str) -> Option<String>;

/// What a profile can read after `rank.`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum RankFact {
    Index,
    Count,
    Cores,
    Gpus,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Part {
    Number(usize),
    /// CUDA's ordinals.
    Gpus(Vec<usize>),
}

/// A value of a [`RankFact`], and how it came about.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Share {
    pub part: Part,
    pub reason: String,
}

impl RankFact {
    const TABLE: [(Self, &str, &str); 4] = [
        (
            Self::Index,
            "rank.index",
            "This process's place among its job's processes on this host, from 0.",
        ),
        (Self::Count, "rank.count", "How many processes of this job run on this host."),
        (Self::Cores, "rank.cores", "This process's share of the physical cores. At least 1."),
        (Self::Gpus, "rank.gpus", "This process's share of `gpus`."),
    ];

    pub fn all() -> impl Iterator<Item = Self> + Clone {
        Self::TABLE.iter().map(|row| row.0)
    }

    /// As a profile writes it.
    pub fn name(self) -> &'static str {
        Self::TABLE[self as usize].1
    }

    /// The part of its name after `rank.`.
    pub fn member(self) -> &'static str {
        &self.name()["rank.".len()..]
    }

    pub fn description(self) -> &'static str {
        Self::TABLE[self as usize].2
    }

    /// `least` is TensorFlow's threshold for multiprocessors, where one is set.
    pub fn share(
        self,
        machine: &dyn Machine,
        variables: Variables<'_>,
        least: Option<u32>,
    ) -> Result<Share, Diagnostic> {
        let rank = Rank::read(variables)?;
        let placed = |number| Share { part: Part::Number(number), reason: rank.to_string() };
        match self {
            Self::Index => Ok(placed(rank.index)),
            Self::Count => Ok(placed(rank.count)),
            Self::Cores => {
                let binding = machine.binding(&rank).ok_or_else(|| {
                    Code::MissingFact.error(format!("{} does not give its cores", machine.title()))
                })?;
                Ok(cores::share(&rank, &binding, variables))
            }
            Self::Gpus => {
                let all = machine.gpus().map_err(super::driver_failure)?;
                gpus::share(&rank, &usable::to_divide(all, least), variables)
            }
        }
    }
}

impl std::fmt::Display for Part {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Number(number) => write!(f, "{number}"),
            Self::Gpus(gpus) if gpus.is_empty() => f.write_str("no GPU"),
            Self::Gpus(gpus) => {
                f.write_str(&words::list(gpus.iter().map(|it| format!("GPU {it}")), "and"))
            }
        }
    }
}
