//! All that a program needs of a profile, so that Python starts one process to load one.

use serde_json::{Value, json};

use crate::compiler::check::Output;
use crate::compiler::lower;
use crate::machine::usable;
use crate::tensorflow::message::binary;

pub struct Loaded {
    pub config: Vec<u8>,
    pub run: Vec<u8>,
    /// The keys that the profile sets, and those that it sets to zero: the bytes alone cannot tell
    /// `allow_soft_placement = false` from silence, and in eager code the two differ.
    pub keys: Vec<String>,
    pub zeros: Vec<String>,
    pub environment: Vec<(String, String)>,
    /// A mask of just the GPUs in use and the config to go with it, where eager code needs them.
    pub own_mask: Option<(String, Vec<u8>)>,
}

impl Loaded {
    pub fn of(output: &Output<'_>) -> Self {
        let checked = &output.checked;
        let keys = |written| {
            let leaves = checked.leaves().filter(|leaf| leaf.is_written == written);
            leaves.map(|leaf| leaf.path).collect()
        };
        let environment = checked.environment.iter();
        Self {
            config: binary::encode(&checked.config),
            run: binary::encode(&checked.run),
            keys: keys(true),
            zeros: keys(false),
            environment: environment.map(|it| (it.name.to_string(), it.text.to_string())).collect(),
            own_mask: own_mask(output),
        }
    }

    pub fn render(&self) -> String {
        let mut loaded = json!({
            "config": hex::encode(&self.config),
            "run": hex::encode(&self.run),
            "keys": self.keys,
            "zeros": self.zeros,
            "environment": Value::from_iter(self.environment.iter().cloned()),
        });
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
