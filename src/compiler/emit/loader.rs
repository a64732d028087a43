//! All that a program needs of a profile, so that Python starts one process to load one.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::compiler::check::{Footprint, Output, rules};
use crate::compiler::lower;
use crate::language::program::Consumer;
use crate::machine::usable;
use crate::tensorflow::message::binary;
use crate::tensorflow::variables;

pub struct Loaded {
    pub config: Vec<u8>,
    pub run: Vec<u8>,
    pub notes: Notes,
    pub environment: Vec<(String, String)>,
    /// A mask of just the GPUs in use and the config to go with it, where eager code needs them.
    pub own_mask: Option<(String, Vec<u8>)>,
}

/// What the bytes alone do not tell.
#[derive(Clone, Serialize, Deserialize)]
pub struct Notes {
    /// The keys that the profile sets, and those that it sets to zero: in eager code,
    /// `allow_soft_placement = false` differs from silence.
    keys: Vec<String>,
    zeros: Vec<String>,
    /// The keys and tables that `apply` does not carry, each with what to do about it.
    ignored: Vec<(String, String)>,
    allows_ignored: bool,
    /// The names in `environment` that TensorFlow and its libraries read.
    steering: Vec<String>,
    pub footprint: Footprint,
}

impl Loaded {
    pub fn of(output: &Output<'_>) -> Self {
        let checked = &output.checked;
        let keys = |written| {
            let leaves = checked.leaves().filter(|leaf| leaf.is_written == written);
            leaves.map(|leaf| leaf.path).collect()
        };
        let environment = checked.environment.iter();
        let names = environment.clone().map(|it| it.name.to_string());
        let ignored = output.ignored_by(Consumer::Keras).into_iter();
        let notes = Notes {
            keys: keys(true),
            zeros: keys(false),
            ignored: ignored.map(|it| (it.key, it.help.to_owned())).collect(),
            allows_ignored: output.allowed.contains(&rules::IGNORED_BY_CONSUMER.name),
            steering: names
                .filter(|it| it.starts_with("TF_") || variables::named(it).is_some())
                .collect(),
            footprint: output.footprint(),
        };
        Self {
            config: binary::encode(&checked.config),
            run: binary::encode(&checked.run),
            notes,
            environment: environment.map(|it| (it.name.to_string(), it.text.to_string())).collect(),
            own_mask: own_mask(output),
        }
    }

    pub fn render(&self) -> String {
        let mut loaded = json!(self.notes);
        loaded["config"] = hex::encode(&self.config).into();
        loaded["run"] = hex::encode(&self.run).into();
        loaded["environment"] = Value::from_iter(self.environment.iter().cloned());
        if let Some((mask, config)) = &self.own_mask {
            loaded["own_mask"] = json!({ "mask": mask, "config": hex::encode(config) });
        }
        format!("{loaded}\n")
    }
}

/// Needed only where a GPU that TensorFlow skips would shift the numbers of those in use.
fn own_mask(output: &Output<'_>) -> Option<(String, Vec<u8>)> {
    let gpus: Vec<_> = output.demand().into_iter().map(|(gpu, _)| gpu).collect();
    let last = gpus.iter().map(|gpu| gpu.index).max()?;
    let (all, least) = (output.machine.gpus().ok()?, output.machine.least_multiprocessors());
    usable::first_skipped(all, least).filter(|&first| first <= last)?;
    let uuids: Option<Vec<&str>> = gpus.iter().map(|gpu| gpu.uuid.as_deref()).collect();
    let config = lower::renumbered(&output.checked.config, gpus.len());
    Some((uuids?.join(","), binary::encode(&config)))
}
