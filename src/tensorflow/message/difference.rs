//! Compares two messages field by field, as TensorFlow would read them.

use std::collections::BTreeMap;

use super::{Content, Key, Node};

/// A value that differs. `None` is a side where it is not set.
#[derive(Debug, PartialEq, Eq, serde::Serialize)]
pub struct Difference {
    pub key: String,
    pub left: Option<String>,
    pub right: Option<String>,
}

/// `prefix` is the key of the messages themselves, if they have one.
pub fn between(prefix: &str, left: &Node, right: &Node) -> Vec<Difference> {
    let mut found = Vec::new();
    descend(prefix, Some(left), Some(right), &mut found);
    found
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Step<'a> {
    Key(&'a Key),
    Position(usize),
}

/// The parts that are compared one by one. A list of plain values is compared whole.
fn parts(node: &Node) -> Vec<(Step<'_>, &Node)> {
    match &node.content {
        Content::Table(entries) => {
            let is_written = |(key, node): &&(Key, Node)| !matches!(key, Key::Field(field) if !node.is_written_in(field));
            entries.iter().filter(is_written).map(|(key, node)| (Step::Key(key), node)).collect()
        }
        Content::List(items) if items.iter().any(is_table) => {
            items.iter().enumerate().map(|(at, item)| (Step::Position(at), item)).collect()
        }
        _ => Vec::new(),
    }
}

fn is_table(node: &Node) -> bool {
    matches!(node.content, Content::Table(_))
}

fn descend(key: &str, left: Option<&Node>, right: Option<&Node>, found: &mut Vec<Difference>) {
    let mut pairs = BTreeMap::<_, [Option<&Node>; 2]>::new();
    for (side, node) in [left, right].into_iter().enumerate() {
        for (step, part) in node.map(parts).unwrap_or_default() {
            pairs.entry(step).or_default()[side] = Some(part);
        }
    }
    if pairs.is_empty() {
        let shown = |node: &Node| if is_table(node) { "{}".to_owned() } else { node.to_string() };
        let (left, right) = (left.map(shown), right.map(shown));
        found.extend((left != right).then(|| Difference { key: key.to_owned(), left, right }));
    }
    for (step, [left, right]) in pairs {
        let key = match step {
            Step::Key(part) if key.is_empty() => part.to_string(),
            Step::Key(part) => format!("{key}.{part}"),
            Step::Position(at) => format!("{key}[{at}]"),
        };
        descend(&key, left, right, found);
    }
}

/// `key: old → new`
impl std::fmt::Display for Difference {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let [left, right] =
            [&self.left, &self.right].map(|side| side.as_deref().unwrap_or("unset"));
        write!(f, "{}: {left} → {right}", self.key)
    }
}
