//! Every file of a run, each bound once however many others import it.

use std::ops::{Index, Range};
use std::sync::OnceLock;

use rustc_hash::FxHashSet;

use super::{Layer, Profile, ProfileId, Tree};
use crate::base::{FileId, Report, Reported, Span};
use crate::language::value::Name;
use crate::tensorflow::schema::Release;

#[derive(Debug, Default)]
pub struct Modules {
    /// By [`FileId::index`].
    pub files: Vec<Module>,
    pub profiles: Vec<Profile>,
}

#[derive(Debug, Default)]
pub struct Module {
    /// Each path as written, and the file that it names once that has been read.
    pub imports: Vec<(Name, Option<FileId>)>,
    /// The file and all that it imports, directly or not. Found once, when linking first asks.
    pub reached: OnceLock<FxHashSet<FileId>>,
    pub release: Option<(Release, Span)>,
    /// Those of `[vars]`.
    pub variables: Vec<Tree>,
    pub profiles: Range<ProfileId>,
    pub reads: Reads,
    /// Problems that concern every profile: syntax, imports, top-level keys and headers.
    pub faults: Report,
    /// Where text could not be parsed.
    pub syntax_errors: Vec<Span>,
    /// The fault that lost a line or an import, where an unknown name may be defined.
    pub incomplete: Option<Reported>,
}

/// The variables that a file's expressions name.
#[derive(Debug, Default)]
pub struct Reads {
    pub variables: Vec<Name>,
    /// Names that mean nothing, and may be variables without their `vars.`.
    pub bare_names: Vec<Name>,
}

impl Module {
    /// Adds what other sections of the same file came to.
    pub fn absorb(&mut self, other: Self) {
        self.imports.extend(other.imports);
        self.release = self.release.or(other.release);
        self.variables.extend(other.variables);
        self.reads.absorb(other.reads);
        self.faults.extend(other.faults.diagnostics().iter().cloned());
        self.incomplete = self.incomplete.take().or(other.incomplete);
    }
}

impl Reads {
    pub fn absorb(&mut self, other: Self) {
        self.variables.extend(other.variables);
        self.bare_names.extend(other.bare_names);
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.variables.iter().chain(&self.bare_names).map(|name| &*name.text)
    }
}

impl Index<FileId> for Modules {
    type Output = Module;

    fn index(&self, file: FileId) -> &Module {
        &self.files[file.index()]
    }
}

impl Modules {
    /// Each definition of a variable in a file, with the profile that holds it unless it is in
    /// `[vars]`.
    pub fn variables_in<'m>(
        &'m self,
        module: &'m Module,
    ) -> impl Iterator<Item = (Option<ProfileId>, &'m Tree)> {
        let in_profiles = module.profiles.clone().flat_map(|id| {
            self.profiles[id]
                .layers
                .iter()
                .flat_map(Layer::variables)
                .map(move |tree| (Some(id), tree))
        });
        module.variables.iter().map(|tree| (None, tree)).chain(in_profiles)
    }
}
