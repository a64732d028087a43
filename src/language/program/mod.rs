//! A file and its imports with every key, name and parent resolved, ready to meet a machine.

pub mod layers;
mod own_key;

mod term;

use std::path::PathBuf;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
pub use own_key::OwnKey;
use rustc_hash::FxBuildHasher;
pub use term::{Function, Selector, Term, TermKind};

use crate::base::diagnostic::Diagnostic;
use crate::base::source::{FileId, Span};
use crate::language::value::Name;
use crate::tensorflow::message::{Key, Place};
use crate::tensorflow::schema::Release;

/// Variables tend to be read in the order written, so keeping that order keeps many of them in cache.
pub type OrderedMap<K, V> = IndexMap<K, V, FxBuildHasher>;

#[derive(Debug, Default)]
pub struct Program {
    /// The file that was asked for, if it could be read.
    pub root: Option<FileId>,
    /// The `tensorflow` key that is in force.
    pub release: Option<(Release, Span)>,
    /// The definitions in the files' `[vars]`, the importer's first.
    pub variables: OrderedMap<Arc<str>, Vec<Tree>>,
    pub profiles: Vec<Profile>,
    /// Every variable that any expression reads.
    pub variables_read: IndexSet<Arc<str>, FxBuildHasher>,
    /// Problems that concern every profile: syntax, imports, top-level keys and headers.
    pub faults: Vec<Diagnostic>,
    /// Where text could not be parsed.
    pub syntax_errors: Vec<Span>,
    /// Whether a file or line was lost to an error, so that an unknown name may be defined there.
    pub incomplete: bool,
}

/// An index into [`Program::profiles`].
pub type ProfileId = usize;

#[derive(Debug)]
pub struct Profile {
    pub name: Name,
    pub is_abstract: bool,
    /// Each parent as written, and the profile that it names.
    pub extends: Vec<(Name, Option<ProfileId>)>,
    /// Its ancestors in the order that they apply, then itself. Empty where a fault leaves that unknown.
    pub lineage: Vec<ProfileId>,
    /// The unguarded keys, then each guarded section.
    pub layers: Vec<Layer>,
    pub literals: Option<Box<Literals>>,
    /// Whether a fault in one of the keys that shape it makes evaluating it pointless.
    pub misshapen: bool,
    pub faults: Vec<Diagnostic>,
}

/// The inherited keys that take literals only.
#[derive(Debug, Default)]
pub struct Literals {
    pub consumer: Option<Consumer>,
    pub machines: Option<Inherited<(PathBuf, Span)>>,
    pub allow: Option<Inherited<&'static str>>,
}

#[derive(Debug)]
pub struct Inherited<T> {
    pub appends: bool,
    pub items: Vec<T>,
}

/// What receives the config.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Consumer {
    #[default]
    Session,
    Serving,
    Remote,
    Server,
    Eager,
}

impl Consumer {
    pub const ALL: [Self; 5] =
        [Self::Session, Self::Serving, Self::Remote, Self::Server, Self::Eager];

    pub fn name(self) -> &'static str {
        ["session", "serving", "remote", "server", "eager"][self as usize]
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::Session => "A session in this process, through any binding.",
            Self::Serving => "TF Serving.",
            Self::Remote => "A session whose target is `grpc://`.",
            Self::Server => "A server's `default_session_config`.",
            Self::Eager => "An eager context, as in Keras.",
        }
    }
}

#[derive(Debug)]
pub struct Layer {
    pub guard: Option<Box<Formula>>,
    /// Fields of `ConfigProto`.
    pub fields: Vec<Tree>,
    pub own: Vec<(OwnKey, Tree)>,
    /// Whether any of it must be checked again once a profile gives the variables their kinds.
    pub reads_variables: bool,
}

/// A key, and what is written at or below it.
#[derive(Debug)]
pub struct Tree {
    pub key: Key,
    pub span: Span,
    pub body: Body,
}

#[derive(Debug)]
pub enum Body {
    /// Sorted by key, except that `require` and `environment` are in the order written.
    Table(Vec<Tree>),
    Formula(Formula),
}

/// An expression in the place that it is to fill.
#[derive(Debug)]
pub struct Formula {
    pub term: Term,
    pub target: Target,
    pub appends: bool,
    /// Whether it has a fault that was reported when it was bound.
    pub failed: bool,
    pub reads_variables: bool,
}

/// What a formula's value is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Field(Place),
    Guard,
    Requirement,
    Devices,
    GpuMemory,
    Variable,
    Environment,
    /// A key that holds a table, where the only value is `unset`.
    Table,
}

impl Program {
    pub fn profile_named(&self, name: &str) -> Option<ProfileId> {
        self.profiles.iter().position(|profile| &*profile.name.text == name)
    }

    /// The profiles of the file itself that are not abstract.
    pub fn own_profiles(&self) -> impl Iterator<Item = ProfileId> {
        let is_own =
            |profile: &Profile| Some(profile.name.span.file) == self.root && !profile.is_abstract;
        (0..self.profiles.len()).filter(move |&id| is_own(&self.profiles[id]))
    }

    /// Every definition of a variable, with the profile that holds it unless it is in `[vars]`.
    pub fn variable_definitions(&self) -> impl Iterator<Item = (Option<ProfileId>, &Tree)> {
        let in_profiles = self.profiles.iter().enumerate().flat_map(|(id, profile)| {
            profile.layers.iter().flat_map(Layer::variables).map(move |tree| (Some(id), tree))
        });
        self.variables.values().flatten().map(|tree| (None, tree)).chain(in_profiles)
    }

    pub fn defines_variable(&self, name: &str) -> bool {
        self.variable_definitions().any(|(_, tree)| tree.name() == name)
    }

    fn literals(&self, profile: ProfileId) -> impl Iterator<Item = &Literals> {
        self.profiles[profile]
            .lineage
            .iter()
            .filter_map(|&id| self.profiles[id].literals.as_deref())
    }

    pub fn consumer(&self, profile: ProfileId) -> Consumer {
        self.literals(profile).filter_map(|literals| literals.consumer).last().unwrap_or_default()
    }

    pub fn machines(&self, profile: ProfileId) -> Vec<&(PathBuf, Span)> {
        inherit(self.literals(profile).filter_map(|literals| literals.machines.as_ref()))
    }

    /// The names of the rules that a profile silences.
    pub fn allowed(&self, profile: ProfileId) -> Vec<&'static str> {
        inherit(self.literals(profile).filter_map(|literals| literals.allow.as_ref()))
            .into_iter()
            .copied()
            .collect()
    }
}

fn inherit<'a, T>(oldest_first: impl Iterator<Item = &'a Inherited<T>>) -> Vec<&'a T> {
    oldest_first.fold(Vec::new(), |mut list, setting| {
        if !setting.appends {
            list.clear();
        }
        list.extend(&setting.items);
        list
    })
}

impl Layer {
    pub fn own(&self, key: OwnKey) -> Option<&Tree> {
        self.own.iter().find(|(own, _)| *own == key).map(|(_, tree)| tree)
    }

    pub fn variables(&self) -> &[Tree] {
        self.own(OwnKey::Vars).map_or(&[], Tree::children)
    }

    /// Every key, at every depth.
    pub fn trees(&self) -> impl Iterator<Item = &Tree> {
        let mut pending: Vec<_> =
            self.fields.iter().chain(self.own.iter().map(|(_, tree)| tree)).collect();
        std::iter::from_fn(move || pending.pop().inspect(|tree| pending.extend(tree.children())))
    }

    /// The guard and every value.
    pub fn formulas(&self) -> impl Iterator<Item = &Formula> {
        self.guard.as_deref().into_iter().chain(self.trees().filter_map(Tree::formula))
    }
}

impl Tree {
    pub fn children(&self) -> &[Self] {
        match &self.body {
            Body::Table(children) => children,
            Body::Formula(_) => &[],
        }
    }

    pub fn formula(&self) -> Option<&Formula> {
        match &self.body {
            Body::Formula(formula) => Some(formula),
            Body::Table(_) => None,
        }
    }

    /// The key of a variable, a requirement or an environment variable.
    pub fn name(&self) -> &str {
        match &self.key {
            Key::Text(name) => name,
            Key::Field(field) => field.name,
            Key::Int(_) => "",
        }
    }
}
