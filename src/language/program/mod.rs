//! Files with every key, name and parent resolved, ready to meet a machine.

mod consumer;
mod format;
mod layer;
pub mod layers;
mod module;
mod own_key;
mod profile;
mod secrets;
mod term;

use std::sync::OnceLock;

pub use consumer::Consumer;
pub use format::{Format, package};
use indexmap::IndexMap;
pub use layer::{Branch, Formula, Layer, Target, Tree};
pub use module::{Module, Modules, Reads};
pub use own_key::OwnKey;
pub use profile::{Inherited, Profile, ProfileId};
use rustc_hash::FxBuildHasher;
use secrets::Secrets;
pub use term::{Function, Selector, Term, TermKind};

use crate::base::{FileId, Report, Reported, Span};
use crate::tensorflow::schema::Release;

/// Variables tend to be read in the order written, so keeping that order keeps many of them in
/// cache.
pub type OrderedMap<K, V> = IndexMap<K, V, FxBuildHasher>;

/// What one file sees: itself and its imports.
#[derive(Debug)]
pub struct Program<'p> {
    pub modules: &'p Modules,
    /// Each after those that it imports, so the file itself is last.
    pub files: Vec<FileId>,
    /// The `tensorflow` key that is in force.
    pub release: Option<(Release, Span)>,
    /// For each variable in the files' `[vars]`, the definition that wins.
    pub variables: OrderedMap<&'p str, &'p Tree>,
    /// For those that have more, the definitions that it overrides, newest first.
    pub overridden: OrderedMap<&'p str, Vec<&'p Tree>>,
    /// Problems that arise only where these files meet.
    pub faults: Report,
    /// The fault that lost a line or a file, where an unknown name may be defined.
    pub incomplete: Option<Reported>,
    /// Whether a secret of any file in the run counts as one here.
    pub hides_others_secrets: bool,
    secrets: OnceLock<Secrets>,
}

impl<'p> Program<'p> {
    /// A program of no files.
    pub fn empty(modules: &'p Modules) -> Self {
        Self {
            modules,
            files: Vec::new(),
            release: None,
            variables: OrderedMap::default(),
            overridden: OrderedMap::default(),
            faults: Report::default(),
            incomplete: None,
            hides_others_secrets: false,
            secrets: OnceLock::new(),
        }
    }

    pub fn each_module(&self) -> impl Iterator<Item = &'p Module> {
        self.files.iter().map(|&file| &self.modules[file])
    }

    pub fn profiles(&self) -> impl Iterator<Item = (ProfileId, &'p Profile)> {
        let ids = self.each_module().flat_map(|module| module.profiles.clone());
        ids.map(|id| (id, &self.modules.profiles[id]))
    }

    pub fn profile_named(&self, name: &str) -> Option<ProfileId> {
        self.profiles().find(|(_, profile)| &*profile.name.text == name).map(|(id, _)| id)
    }

    /// The profiles of the file itself that are not abstract.
    pub fn own_profiles(&self) -> impl Iterator<Item = ProfileId> {
        let ids =
            self.files.last().into_iter().flat_map(|&root| self.modules[root].profiles.clone());
        ids.filter(|&id| !self.modules.profiles[id].is_abstract)
    }

    /// The name in each definition of a variable, in `[vars]` or in a profile.
    pub fn variable_names(&self) -> impl Iterator<Item = &'p str> {
        self.each_module().flat_map(|it| self.modules.variables_in(it)).map(|(_, tree)| tree.name())
    }

    /// Whether a fault in one of its files stops every profile.
    pub fn is_faulty(&self) -> bool {
        self.each_module()
            .map(|it| &it.faults)
            .chain([&self.faults])
            .any(|it| it.verdict().is_err())
    }
}
