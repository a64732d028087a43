//! TensorFlow's messages as static tables, which the build script makes from `proto/`.

#[cfg(test)]
mod tests;

use crate::base::Unit;

// `CONFIG_PROTO`, `RUN_OPTIONS` and a static for every type below them, and the module `field`.
include!(concat!(env!("OUT_DIR"), "/schema.rs"));

/// The same types as an encoded `FileDescriptorSet`. Decoding it takes longer than a whole build,
/// so it is only for what needs reflection.
pub static DESCRIPTOR_SET: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/schema.pb"));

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
}

impl std::fmt::Display for Release {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

/// Types refer to each other in cycles, so they compare by address and debug-print by name.
pub struct MessageType {
    /// Without the package: `GPUOptions.Experimental`.
    pub name: &'static str,
    /// Ascending by number.
    pub fields: &'static [Field],
    pub removed: &'static [Removed],
}

impl MessageType {
    pub fn field(&self, name: &str) -> Option<&'static Field> {
        self.fields.iter().find(|field| field.name == name)
    }
}

pub struct Field {
    pub name: &'static str,
    pub number: u32,
    /// Of each item for a list, and of each value for a map.
    pub ty: Type,
    pub shape: Shape,
    /// What a plain number in this field counts.
    pub unit: Option<Unit>,
    pub since: Release,
    pub description: &'static str,
    /// What leaving the field out really does.
    pub default: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Single,
    /// An arm of its message's `oneof`. No message has two of those.
    Oneof,
    List,
    Map(KeyType),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyType {
    String,
    Int32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Bool,
    Int32,
    Int64,
    Uint32,
    Uint64,
    Float,
    Double,
    String,
    Bytes,
    Enum(&'static EnumType),
    Message(&'static MessageType),
}

pub struct EnumType {
    /// Without the package: `RewriterConfig.Toggle`.
    pub name: &'static str,
    /// In the order declared, which puts the zero value first.
    pub values: &'static [EnumValue],
    pub removed: &'static [Removed],
}

impl EnumType {
    pub fn value(&self, name: &str) -> Option<&'static EnumValue> {
        self.values.iter().find(|value| value.name.eq_ignore_ascii_case(name))
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct EnumValue {
    pub name: &'static str,
    pub number: i32,
    pub since: Release,
    pub description: &'static str,
}

/// A field or enum value that TensorFlow once had.
#[derive(Debug)]
pub struct Removed {
    pub name: &'static str,
    pub number: i32,
    /// The last release that had it.
    pub last: Release,
    /// What to write now, as a sentence for a diagnostic's help.
    pub advice: &'static str,
}

macro_rules! identified_by_address {
    ($($item:ty),*) => {$(
        impl PartialEq for $item {
            fn eq(&self, other: &Self) -> bool {
                std::ptr::eq(self, other)
            }
        }

        impl Eq for $item {}

        impl std::fmt::Debug for $item {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(self.name)
            }
        }
    )*};
}

identified_by_address!(MessageType, Field, EnumType);
