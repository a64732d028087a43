//! The units that may follow a number, and how amounts read back in them.

/// What a unit measures. Sizes are held in bytes and durations in microseconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dimension {
    Size,
    Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unit {
    pub name: &'static str,
    pub dimension: Dimension,
    /// How many bytes or microseconds make one.
    pub scale: i128,
}

const fn size(name: &'static str, scale: i128) -> Unit {
    Unit { name, dimension: Dimension::Size, scale }
}

const fn duration(name: &'static str, scale: i128) -> Unit {
    Unit { name, dimension: Dimension::Duration, scale }
}

impl Unit {
    pub const BYTE: Self = size("B", 1);
    pub const MEBIBYTE: Self = size("MiB", 1 << 20);
    pub const MICROSECOND: Self = duration("us", 1);
    pub const MILLISECOND: Self = duration("ms", 1_000);

    /// Ascending within each dimension.
    pub const ALL: [Self; 14] = [
        Self::BYTE,
        size("KB", 1_000),
        size("KiB", 1 << 10),
        size("MB", 1_000_000),
        Self::MEBIBYTE,
        size("GB", 1_000_000_000),
        size("GiB", 1 << 30),
        size("TB", 1_000_000_000_000),
        size("TiB", 1 << 40),
        Self::MICROSECOND,
        Self::MILLISECOND,
        duration("s", 1_000_000),
        duration("min", 60_000_000),
        duration("h", 3_600_000_000),
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|unit| unit.name == name)
    }
}

impl Dimension {
    /// An amount as a literal, in the largest unit that holds it exactly: `8GiB`, `1500ms`.
    pub fn literal(self, amount: i128) -> String {
        let mut units = Unit::ALL.iter().rev().filter(|unit| unit.dimension == self);
        let exact = units.find(|unit| amount % unit.scale == 0 && (amount != 0 || unit.scale == 1));
        let unit = exact.expect("each dimension has a unit of scale 1");
        format!("{}{}", amount / unit.scale, unit.name)
    }
}

/// An amount of memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Bytes(pub u64);

impl Bytes {
    /// Rounded down.
    pub fn mebibytes(self) -> u64 {
        self.0 >> 20
    }
}

/// In whole MiB, as nvidia-smi and TensorFlow's logs give it.
impl std::fmt::Display for Bytes {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(&format!("{}MiB", self.mebibytes()))
    }
}
