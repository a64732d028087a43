//! A field that a server takes under a name of its own, as a flag or a parameter.

use super::message::Node;
use super::schema::{Field, Releases};
use crate::base::Diagnostic;

#[derive(Debug, PartialEq, Eq)]
pub struct Setting {
    /// Without a flag's dashes.
    pub name: &'static str,
    /// The path to its field in a `ConfigProto`.
    pub field: &'static [&'static Field],
    pub releases: Releases,
}

/// A setting with the value that a config gives it.
pub struct Given<'a> {
    pub setting: &'static Setting,
    pub value: &'a Node,
}

impl Setting {
    pub(super) const fn new(name: &'static str, field: &'static [&'static Field]) -> Self {
        Self { name, field, releases: Releases::ALL }
    }

    pub(super) const fn since(self, major: u32, minor: u32) -> Self {
        Self { releases: Releases::since(major, minor), ..self }
    }

    /// The key of its field in a profile.
    pub fn field_key(&self) -> String {
        self.field.iter().map(|field| field.name).collect::<Vec<_>>().join(".")
    }

    /// Its field's own name.
    pub fn field_name(&self) -> &'static str {
        self.field.last().expect("a path has a field").name
    }
}

/// Those of `settings` whose field the config sets, even to zero.
pub fn given<'a>(
    settings: &'static [Setting],
    config: &'a Node,
) -> impl Iterator<Item = Given<'a>> {
    settings
        .iter()
        .filter_map(|setting| Some(Given { setting, value: config.field(setting.field)? }))
}

impl Given<'_> {
    pub fn label(&self, diagnostic: Diagnostic, message: &str) -> Diagnostic {
        match self.value.origin {
            Some(origin) => diagnostic.at(origin.setting(), message),
            None => diagnostic,
        }
    }
}
