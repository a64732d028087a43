//! TensorFlow's messages as static tables, which the build script makes from `proto/`.

mod release;
#[cfg(test)]
mod tests;

pub use release::{Release, Releases};

use crate::base::Unit;

// `CONFIG_PROTO`, `RUN_OPTIONS` and a static for every type below them, and the module `field`.
include!(concat!(env!("OUT_DIR"), "/schema.rs"));

/// The same types as an encoded `FileDescriptorSet`. Decoding it takes longer than a whole build,
/// so it is only for what needs reflection.
pub static DESCRIPTOR_SET: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/schema.pb"));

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
    pub ended: Option<&'static Ended>,
    pub description: &'static str,
    /// What leaving the field out really does.
    pub default: &'static str,
    /// Where the two texts above are not true of older releases.
    pub earlier: &'static [Earlier],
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
}

impl EnumType {
    pub fn value(&self, name: &str) -> Option<&'static EnumValue> {
        self.values.iter().find(|value| value.name.eq_ignore_ascii_case(name))
    }

    /// Of the values that the newest release has.
    pub fn current_names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.values.iter().filter(|value| value.ended.is_none()).map(|value| value.name)
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct EnumValue {
    pub name: &'static str,
    pub number: i32,
    pub since: Release,
    pub ended: Option<&'static Ended>,
    pub description: &'static str,
}

/// The end of a field or enum value that can be written only for older releases.
#[derive(Debug, PartialEq, Eq)]
pub struct Ended {
    /// The last release that had it.
    pub last: Release,
    /// What to write now, as a sentence for a diagnostic's help.
    pub advice: &'static str,
}

/// What a field did up to some release.
pub struct Earlier {
    pub releases: Releases,
    pub text: &'static str,
}

/// A field that was gone before [`Release::OLDEST`], and whose number now means something else.
#[derive(Debug)]
pub struct Removed {
    pub name: &'static str,
    pub ended: Ended,
}

impl Ended {
    pub fn describe(&self, name: &str) -> String {
        format!("TensorFlow removed `{name}` after release {}", self.last)
    }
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
