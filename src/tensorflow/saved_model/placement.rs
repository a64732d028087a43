//! The devices that a graph asks for, with its nodes grouped by how TensorFlow treats their asking.

use std::collections::BTreeMap;

use super::graph::{self, Node, Served};
use super::proto::MetaGraphDef;
use super::quoted;
use crate::base::words;

/// How many nodes a message names.
const MOST_NAMED: usize = 3;

pub struct Placement {
    /// As the model spells it.
    pub device: String,
    pub in_function: bool,
    /// Whether loading the model or calling a signature runs the nodes.
    pub served: bool,
    pub count: usize,
    /// The first few, each with its function.
    samples: Vec<(String, Option<String>)>,
}

impl Placement {
    pub fn samples(&self) -> impl Iterator<Item = Node<'_>> {
        self.samples.iter().map(|(name, function)| Node { name, function: function.as_deref() })
    }
}

pub(super) fn group(meta: &MetaGraphDef) -> Vec<Placement> {
    let served = Served::new(meta);
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (device, nodes) in graph::placements(meta) {
        for node in nodes {
            let key = (device, node.function.is_some(), !served.runs(node));
            groups.entry(key).or_default().push(node);
        }
    }
    let owned = |node: &Node<'_>| (node.name.to_owned(), node.function.map(str::to_owned));
    let placements = groups.into_iter().map(|((device, in_function, idle), nodes)| Placement {
        device: device.to_owned(),
        in_function,
        served: !idle,
        count: nodes.len(),
        samples: nodes.iter().take(MOST_NAMED).map(owned).collect(),
    });
    placements.collect()
}

/// The first few of `count` nodes by name, and how many more there are.
pub fn name_some<'a>(nodes: impl Iterator<Item = Node<'a>>, count: usize) -> String {
    let named: Vec<_> = nodes.take(MOST_NAMED).collect();
    let runs = named.chunk_by(|a, b| a.function == b.function).map(|run| {
        let names: Vec<_> = run.iter().map(|node| quoted(node.name)).collect();
        let function = run[0].function.map(|name| format!(" in {}", quoted(name)));
        names.join(", ") + &function.unwrap_or_default()
    });
    let more = (count > named.len()).then(|| format!("{} more", count - named.len()));
    words::list(runs.chain(more), "and")
}
