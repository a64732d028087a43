//! All that the Python package needs of a profile, so that loading one starts one process.

use serde_json::{Value, json};

use crate::compiler::check::Checked;
use crate::tensorflow::message::binary;

/// Beside the two messages, it lists the keys that the profile sets: the bytes alone cannot tell
/// `allow_soft_placement = false` from silence, and in eager code the two differ.
pub fn render(checked: &Checked) -> String {
    let keys = |written| {
        let leaves = checked.leaves().filter(|leaf| leaf.is_written == written);
        leaves.map(|leaf| leaf.path).collect::<Value>()
    };
    let environment = checked.environment.iter().map(|it| (&*it.name, &*it.text));
    let loaded = json!({
        "config": hex::encode(binary::encode(&checked.config)),
        "run": hex::encode(binary::encode(&checked.run)),
        "keys": keys(true),
        "zeros": keys(false),
        "environment": environment.collect::<Value>(),
    });
    format!("{loaded}\n")
}
