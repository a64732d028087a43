//! SavedModels, without TensorFlow: what they offer, and where their nodes ask to run.

pub mod description;
pub mod graph;
pub mod inlined;
pub mod placement;
pub mod tensor;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::OnceLock;

use crate::base::{Code, Diagnostic, words};

/// The types generated from `proto/saved_model.proto`.
#[allow(clippy::enum_variant_names, reason = "the names are TensorFlow's")]
pub mod proto {
    include!(concat!(env!("OUT_DIR"), "/saved_model.rs"));
}

use placement::Placement;
use proto::MetaGraphDef;

pub struct SavedModel {
    /// The `saved_model.pb` that was read.
    pub path: PathBuf,
    /// Never empty.
    pub meta_graphs: Vec<MetaGraphDef>,
    placements: OnceLock<Vec<Placement>>,
}

impl SavedModel {
    pub fn new(path: PathBuf, meta_graphs: Vec<MetaGraphDef>) -> Self {
        Self { path, meta_graphs, placements: OnceLock::new() }
    }

    /// The graph that [`Self::select`] left.
    pub fn graph(&self) -> &MetaGraphDef {
        &self.meta_graphs[0]
    }

    /// Those of [`Self::graph`], found once for all the profiles that are held against it.
    pub fn placements(&self) -> &[Placement] {
        self.placements.get_or_init(|| placement::group(self.graph()))
    }

    /// The graph that a loader picks for `tags`: the one with exactly those, in any order.
    /// Without any it is the only graph, or else the one tagged `serve`.
    pub fn select(mut self, tags: &[String]) -> Result<Self, Diagnostic> {
        let wanted: BTreeSet<&str> = match tags {
            [] if self.meta_graphs.len() == 1 => return Ok(self),
            [] => ["serve"].into(),
            tags => tags.iter().map(String::as_str).collect(),
        };
        let matches =
            |graph: &MetaGraphDef| wanted == graph.tags().iter().map(String::as_str).collect();
        let Some(index) = self.meta_graphs.iter().position(matches) else {
            let wanted = Vec::from_iter(wanted).join(",");
            let message = format!("the model has no graph tagged {}", quoted(&wanted));
            let sets = self.meta_graphs.iter().map(|graph| quoted(&graph.tags().join(",")));
            let help = format!("give `--tags` one of its tag sets: {}", words::list(sets, "or"));
            return Err(Code::UnknownTags.error(message).help(help));
        };
        Ok(Self::new(self.path, vec![self.meta_graphs.swap_remove(index)]))
    }
}

impl MetaGraphDef {
    pub fn tags(&self) -> &[String] {
        self.meta_info_def.as_ref().map_or(&[], |info| &info.tags)
    }

    /// As TensorFlow wrote it, such as `2.16.0-rc0`.
    pub fn tensorflow_version(&self) -> Option<&str> {
        Some(&*self.meta_info_def.as_ref()?.tensorflow_version).filter(|text| !text.is_empty())
    }
}

/// A name from a model, on one line and safe for a terminal.
pub fn escaped(name: &str) -> String {
    // Far longer than `words::clipped` allows, since people copy whole names out of the output.
    const MOST: usize = 500;
    let start = &name[..name.floor_char_boundary(MOST)];
    let ending = if start.len() < name.len() { "…" } else { "" };
    words::printable(start).replace('\n', "\\n") + ending
}

/// A name from a model, for a message.
pub fn quoted(name: &str) -> String {
    format!("`{}`", escaped(name))
}
