//! TensorFlow's releases, and the stretches of them that a fact holds for.

use std::fmt;

/// A TensorFlow release, without its patch number: the schema never changes in a patch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Release {
    pub major: u32,
    pub minor: u32,
}

impl Release {
    /// The oldest that a file may name: before it, field numbers had other meanings.
    pub const OLDEST: Self = Self { major: 1, minor: 7 };
    pub const NEWEST: Self = Self { major: 2, minor: 22 };

    /// Reads `2.15` or `2.15.1`.
    pub fn parse(text: &str) -> Option<Self> {
        let number = |part: &str| part.parse().ok().filter(|_| !part.starts_with('+'));
        match *text.split('.').map(number).collect::<Option<Vec<u32>>>()? {
            [major, minor] | [major, minor, _] => Some(Self { major, minor }),
            _ => None,
        }
    }

    /// Reads what a build calls itself, such as `2.16.0-rc0` or a vendor's `2.15.0+nv24.02`.
    pub fn of_build(version: &str) -> Option<Self> {
        version.split(['-', '+']).next().and_then(Self::parse)
    }

    /// 2.0 followed 1.15.
    pub fn skips_numbering(self) -> bool {
        self.major == 1 && self.minor > 15
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

/// Consecutive releases, with both ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Releases {
    pub first: Release,
    pub last: Release,
}

impl Releases {
    pub const ALL: Self = Self { first: Release::OLDEST, last: Release::NEWEST };

    pub const fn since(major: u32, minor: u32) -> Self {
        Self { first: Release { major, minor }, ..Self::ALL }
    }

    pub const fn until(major: u32, minor: u32) -> Self {
        Self { last: Release { major, minor }, ..Self::ALL }
    }

    pub const fn up_to(self, major: u32, minor: u32) -> Self {
        Self { last: Release { major, minor }, ..self }
    }

    pub const fn starting_with(first: Release) -> Self {
        Self { first, ..Self::ALL }
    }

    pub fn contains(self, release: Release) -> bool {
        (self.first..=self.last).contains(&release)
    }

    /// Those that are older than all of these.
    pub const fn earlier(self) -> Self {
        match self.first {
            Release { minor: 0, .. } => Self::until(1, 15),
            Release { major, minor } => Self::until(major, minor - 1),
        }
    }
}

impl fmt::Display for Releases {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { first, last } = *self;
        match (first > Release::OLDEST, last < Release::NEWEST) {
            (false, false) => f.write_str("all"),
            (false, true) => write!(f, "{last} and older"),
            (true, false) => write!(f, "{first} and newer"),
            (true, true) if first == last => write!(f, "{first}"),
            (true, true) => write!(f, "{first} to {last}"),
        }
    }
}
