//! What a run asks of the compiler.

use std::path::PathBuf;
use std::sync::Arc;

use crate::compiler::check::Route;
use crate::language::program::ProfileId;
use crate::tensorflow::saved_model::SavedModel;
use crate::tensorflow::schema::Release;

#[derive(Clone, Default)]
pub struct Request {
    pub profiles: Profiles,
    /// Each profile is compiled for each of these. With none, for its own `machines`, or else the
    /// live one.
    pub machines: Vec<MachineChoice>,
    /// The pairs given to `--set`.
    pub overrides: Vec<(String, String)>,
    pub deny_warnings: bool,
    pub route: Route,
    /// Whether to record how each value came about.
    pub trace: bool,
    /// A model to hold the profiles against.
    pub model: Option<Arc<SavedModel>>,
    /// The release that is really at hand. It comes before any that a file names.
    pub release: Option<Release>,
}

#[derive(Clone, Debug, Default)]
pub enum Profiles {
    /// Those of each file itself that are not abstract.
    #[default]
    All,
    /// Of the file's own that are not abstract, the one named `default` or else the only one.
    Only,
    /// From each file that has them, itself or by import.
    Named(Vec<String>),
    /// Abstract ones too, for an editor that shows what their expressions come to.
    Exactly { root: usize, profiles: Vec<ProfileId> },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum MachineChoice {
    Live,
    File(PathBuf),
}
