//! One layer of a profile: its keys, and the formula that each is set to.

use std::sync::OnceLock;

use super::{OwnKey, Term};
use crate::base::{Reported, Span};
use crate::tensorflow::message::{Key, Node, Place};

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
    pub branch: Branch,
    /// For a tree of literals in an abstract profile: what it comes to, once a descendant has
    /// worked that out. The others that leave it as it is take a copy.
    pub shared: Option<Box<OnceLock<Option<Node>>>>,
}

#[derive(Debug)]
pub enum Branch {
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
    /// What binding found wrong with it.
    pub fault: Option<Reported>,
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
    pub fn new(key: Key, span: Span, branch: Branch) -> Self {
        Self { key, span, branch, shared: None }
    }

    /// Makes room in each part that is all literals, and says whether the whole is.
    pub fn share_literals(&mut self) -> bool {
        let is_literal = match &mut self.branch {
            Branch::Formula(formula) => formula.fault.is_none() && formula.term.is_literal(),
            Branch::Table(children) => {
                children.iter_mut().map(Self::share_literals).filter(|it| !it).count() == 0
            }
        };
        self.shared = is_literal.then(Box::default);
        is_literal
    }

    pub fn children(&self) -> &[Self] {
        match &self.branch {
            Branch::Table(children) => children,
            Branch::Formula(_) => &[],
        }
    }

    pub fn formula(&self) -> Option<&Formula> {
        match &self.branch {
            Branch::Formula(formula) => Some(formula),
            Branch::Table(_) => None,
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
