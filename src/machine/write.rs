//! Writes a machine in the shape of a machine file. A fact that it does not offer is left out.

use serde_json::{Map, Value, json};

use super::usable::ENOUGH_MULTIPROCESSORS;
use super::{Access, Attribute, Fact, FactValue, Gpu, Machine};
use crate::base::{Bytes, Dimension};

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
    let table = |group: &str| {
        let entry = |fact: Fact| Some((fact.name_in(group)?, spelled(machine.fact(fact)?, size)));
        (group.to_owned(), Fact::all().filter_map(entry).collect())
    };
    ["host", "cpu"].into_iter().map(table).collect()
}

/// A GPU's index is its position in the file.
fn attributes(gpu: &Gpu, size: Size) -> Map<String, Value> {
    let entry = |it: Attribute| Some((it.name().to_owned(), spelled(it.of(gpu)?, size)));
    let known = Attribute::all().filter(|&it| it != Attribute::Index).filter_map(entry);
    // These two are written only where they can keep TensorFlow from the GPU.
    let few = gpu.multiprocessors.filter(|&count| count < ENOUGH_MULTIPROCESSORS);
    let few = few.map(|count| ("multiprocessors".to_owned(), json!(count)));
    let closed = (gpu.access != Access::Open).then(|| ("access".to_owned(), json!(gpu.access)));
    known.chain(few).chain(closed).collect()
}

fn spelled(value: FactValue, size: Size) -> Value {
    match value {
        FactValue::Count(count) => count.into(),
        FactValue::Decimal(digits) => json!(digits.parse::<f64>().ok()),
        FactValue::Size(bytes) => size(bytes),
        FactValue::Text(text) => text.into(),
        FactValue::Words(words) => words.into(),
    }
}
