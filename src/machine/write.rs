//! Writes a machine in the shape of a machine file. A fact that it does not offer is left out.

use serde_json::{Map, Value, json};

use super::{Fact, FactValue, Gpu, Machine};
use crate::units::{Bytes, Dimension};

/// A machine file with these GPUs, which reads back the same.
pub fn toml(machine: &dyn Machine, gpus: &[&Gpu]) -> String {
    let size: Size = |bytes| Dimension::Size.literal(bytes.0.into()).into();
    let mut document = facts(machine, size);
    if !gpus.is_empty() {
        document.insert("gpu".into(), gpus.iter().map(|gpu| attributes(gpu, size)).collect());
    }
    toml::to_string(&document).expect("the document has no nulls")
}

/// With sizes in bytes, and each GPU's `index`.
pub fn json(machine: &dyn Machine, gpus: &[&Gpu]) -> Value {
    let size: Size = |bytes| bytes.0.into();
    let indexed = |gpu: &&Gpu| {
        let index = ("index".to_owned(), json!(gpu.index));
        [index].into_iter().chain(attributes(gpu, size)).collect::<Value>()
    };
    let mut document = facts(machine, size);
    document.insert("gpu".into(), gpus.iter().map(indexed).collect());
    document.into()
}

/// How a format spells a size.
type Size = fn(Bytes) -> Value;

fn facts(machine: &dyn Machine, size: Size) -> Map<String, Value> {
    let spelled = |value| match value {
        FactValue::Count(count) => count.into(),
        FactValue::Size(bytes) => size(bytes),
        FactValue::Text(text) => text.into(),
        FactValue::Words(words) => words.into(),
    };
    let table = |group: &str| {
        let entry = |fact: Fact| Some((fact.name_in(group)?, spelled(machine.fact(fact)?)));
        (group.to_owned(), Fact::all().filter_map(entry).collect())
    };
    ["host", "cpu"].into_iter().map(table).collect()
}

fn attributes(gpu: &Gpu, size: Size) -> Map<String, Value> {
    let entries = [
        ("name", json!(gpu.name)),
        ("uuid", json!(gpu.uuid)),
        ("pci", json!(gpu.pci)),
        ("memory", size(gpu.memory)),
        ("free", json!(gpu.free.map(size))),
        ("compute", json!(gpu.compute.to_string().parse::<f64>().ok())),
        ("utilization", json!(gpu.utilization)),
        ("numa_node", json!(gpu.numa_node)),
    ];
    let offered = entries.into_iter().filter(|(_, value)| !value.is_null());
    offered.map(|(key, value)| (key.to_owned(), value)).collect()
}
