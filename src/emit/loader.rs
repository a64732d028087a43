//! All that the Python package needs of a profile, so that loading one starts one process.

use serde_json::{Value, json};

use super::binary;
use crate::check::Checked;
use crate::message::{Key, Node};

/// Beside the two messages, it lists the keys that the profile sets: the bytes alone cannot tell
/// `allow_soft_placement = false` from silence, and in eager code the two differ.
pub fn render(checked: &Checked) -> String {
    let mut keys = Keys::default();
    keys.collect("", &checked.config);
    keys.collect("run.", &checked.run);
    let environment = checked.environment.iter().map(|(name, value)| (&**name, &**value));
    let loaded = json!({
        "config": hex::encode(binary::encode(&checked.config)),
        "run": hex::encode(binary::encode(&checked.run)),
        "keys": keys.written,
        "zeros": keys.zeros,
        "environment": environment.collect::<Value>(),
    });
    format!("{loaded}\n")
}

#[derive(Default)]
struct Keys {
    written: Vec<String>,
    /// Those set to zero, false or nothing, which the bytes leave out.
    zeros: Vec<String>,
}

impl Keys {
    fn collect(&mut self, prefix: &str, table: &Node) {
        for (key, node) in table.entries() {
            let path = format!("{prefix}{key}");
            if !node.entries().is_empty() {
                self.collect(&format!("{path}."), node);
            } else if node.is_zero() && matches!(key, Key::Field(_)) {
                self.zeros.push(path);
            } else {
                self.written.push(path);
            }
        }
    }
}
