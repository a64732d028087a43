//! The nodes of a graph and of its functions, and which of them serving the model runs.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::proto::collection_def::Kind;
use super::proto::{AttrEntry, MetaGraphDef, NodeDef};
use super::tensor::Tensor;

#[derive(Clone, Copy, Serialize)]
pub struct Node<'a> {
    pub name: &'a str,
    /// The function whose body it is in.
    pub function: Option<&'a str>,
}

pub fn top_level(meta: &MetaGraphDef) -> &[NodeDef] {
    meta.graph_def.as_ref().map_or(&[], |graph| &graph.node)
}

/// Each function's name and body.
pub fn functions(meta: &MetaGraphDef) -> impl Iterator<Item = (&str, &[NodeDef])> {
    let library = meta.graph_def.iter().flat_map(|graph| &graph.library);
    library.flat_map(|library| &library.function).map(|function| {
        (function.signature.as_ref().map_or("", |op| &op.name), &*function.node_def)
    })
}

/// The graph's own nodes under `None`, then each function's under its name.
pub fn bodies(meta: &MetaGraphDef) -> impl Iterator<Item = (Option<&str>, &[NodeDef])> {
    let functions = functions(meta).map(|(name, body)| (Some(name), body));
    std::iter::once((None, top_level(meta))).chain(functions)
}

/// The nodes that ask for each device, those outside functions first.
pub fn placements(meta: &MetaGraphDef) -> BTreeMap<&str, Vec<Node<'_>>> {
    let mut devices = BTreeMap::<_, Vec<_>>::new();
    for (function, body) in bodies(meta) {
        for node in body.iter().filter(|node| !node.device.is_empty()) {
            devices.entry(&*node.device).or_default().push(Node { name: &node.name, function });
        }
    }
    devices
}

/// Whether the graph can write to a variable, other than by restoring it.
pub fn changes_variables(meta: &MetaGraphDef) -> bool {
    const UPDATES: [&str; 5] =
        ["Apply", "AssignAdd", "AssignSub", "ResourceScatter", "ScatterUpdate"];
    bodies(meta).any(|(function, body)| {
        // Outside functions, an assignment is an initializer.
        let may_assign = function.is_none_or(|name| name.contains("_traced_restore"));
        body.iter().any(|node| {
            UPDATES.iter().any(|update| node.op.contains(update))
                || (node.op == "AssignVariableOp" && !may_assign)
        })
    })
}

/// The names in a node that may be those of functions: its op, and any in its attributes.
pub fn callees(node: &NodeDef) -> Vec<&str> {
    let mut names = vec![&*node.op];
    let mut pending: Vec<&[AttrEntry]> = vec![&node.attr];
    while let Some(attributes) = pending.pop() {
        for value in attributes.iter().flat_map(|entry| &entry.value) {
            let listed = value.list.iter().flat_map(|list| &list.func);
            for function in value.func.as_deref().into_iter().chain(listed) {
                names.push(&function.name);
                pending.push(&function.attr);
            }
        }
    }
    names
}

/// `node`, from `node:1` or `^node`.
pub fn node_of(tensor: &str) -> &str {
    tensor.trim_start_matches('^').split(':').next().unwrap_or_default()
}

/// What runs when the model is loaded and each of its signatures is called.
#[derive(Default)]
pub struct Served<'a> {
    top_level: FxHashSet<&'a str>,
    functions: FxHashSet<&'a str>,
}

impl<'a> Served<'a> {
    pub fn new(meta: &'a MetaGraphDef) -> Self {
        let mut served = Self::default();
        let nodes: FxHashMap<_, _> = top_level(meta).iter().map(|n| (&*n.name, n)).collect();
        let (mut tensors, mut called) = (entry_points(meta), Vec::new());
        while let Some(tensor) = tensors.pop() {
            if let Some(node) = nodes.get(node_of(tensor))
                && served.top_level.insert(&node.name)
            {
                tensors.extend(node.input.iter().map(String::as_str));
                called.extend(callees(node));
            }
        }
        let bodies: FxHashMap<_, _> = functions(meta).collect();
        while let Some(name) = called.pop() {
            if let Some(body) = bodies.get(name)
                && served.functions.insert(name)
            {
                called.extend(body.iter().flat_map(callees));
            }
        }
        served
    }

    pub fn runs(&self, node: Node) -> bool {
        match node.function {
            Some(function) => self.functions.contains(function),
            None => self.top_level.contains(node.name),
        }
    }
}

/// The signatures' outputs, and the ops that a loader runs to restore variables and fill tables.
fn entry_points(meta: &MetaGraphDef) -> Vec<&str> {
    let outputs = meta.signature_def.values().flat_map(|signature| signature.outputs.values());
    let mut tensors: Vec<_> = outputs.flat_map(|info| Tensor::new(info).names()).collect();
    tensors.extend(meta.saver_def.iter().map(|saver| &*saver.restore_op_name));
    for key in ["saved_model_main_op", "legacy_init_op"] {
        if let Some(Kind::NodeList(ops)) =
            meta.collection_def.get(key).and_then(|c| c.kind.as_ref())
        {
            tensors.extend(ops.value.iter().map(String::as_str));
        }
    }
    tensors
}
