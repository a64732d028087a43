//! The names that nodes have when a step runs, which are the names that a debug watch matches.
//!
//! Grappler inlines functions, and the node `y` of a function that `x` calls becomes `x/y`.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{self, callees};
use super::proto::{MetaGraphDef, NodeDef};
use crate::base::suggest;

/// Nobody mistypes a longer path of calls, and a chain of them takes quadratic space to spell.
const LONGEST_PATH: usize = 512;

type NodesByName<'a> = FxHashMap<&'a str, &'a NodeDef>;

pub struct InlinedNames<'a> {
    meta: &'a MetaGraphDef,
    /// By function, with the graph itself under `None`.
    bodies: FxHashMap<Option<&'a str>, NodesByName<'a>>,
}

impl<'a> InlinedNames<'a> {
    pub fn new(meta: &'a MetaGraphDef) -> Self {
        let by_name = |nodes: &'a [NodeDef]| nodes.iter().map(|node| (&*node.name, node)).collect();
        let bodies = graph::bodies(meta).map(|(function, nodes)| (function, by_name(nodes)));
        Self { meta, bodies: bodies.collect() }
    }

    pub fn contains(&self, name: &str) -> bool {
        // Names have slashes of their own, so any slash may be the one that follows a call.
        let mut pending = vec![(None, name)];
        let mut seen = FxHashSet::default();
        while let Some((function, rest)) = pending.pop() {
            let Some(body) = self.bodies.get(&function) else { continue };
            if body.contains_key(rest) {
                return true;
            }
            for (slash, _) in rest.match_indices('/').take_while(|&(at, _)| at < LONGEST_PATH) {
                let inner = &rest[slash + 1..];
                let called = body.get(&rest[..slash]).into_iter().flat_map(|call| callees(call));
                let unseen = called.filter(|&callee| seen.insert((callee, inner.len())));
                pending.extend(unseen.map(|callee| (Some(callee), inner)));
            }
        }
        false
    }

    /// The node whose path ends in `/typed`, or else the one spelled most like it.
    pub fn nearest(&self, typed: &str) -> Option<String> {
        let scoped = format!("/{typed}");
        let distance = |name: &str| {
            if name.ends_with(&scoped) {
                return Some(0);
            }
            let own_part = name.rsplit('/').next().unwrap_or(name);
            let alike = suggest::nearest(typed, [name, own_part])?;
            Some(strsim::osa_distance(typed, alike))
        };
        let ranked = self.names().filter_map(|name| Some((distance(&name)?, name)));
        ranked.min_by_key(|&(distance, _)| distance).map(|(_, name)| name)
    }

    /// Each node once, under the shortest path of calls that leads to it.
    fn names(&self) -> impl Iterator<Item = String> {
        let mut uncalled: FxHashMap<_, _> = graph::functions(self.meta).collect();
        let mut pending = VecDeque::from([(String::new(), graph::top_level(self.meta))]);
        let bodies = std::iter::from_fn(move || {
            let (path, nodes) = pending.pop_front()?;
            for node in nodes.iter().filter(|node| path.len() + node.name.len() < LONGEST_PATH) {
                let called = callees(node).into_iter().filter_map(|name| uncalled.remove(name));
                pending.extend(called.map(|body| (format!("{path}{}/", node.name), body)));
            }
            Some(nodes.iter().map(move |node| format!("{path}{}", node.name)))
        });
        bodies.flatten()
    }
}
