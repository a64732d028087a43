//! The signature to call, as the plain tensors that a session feeds and fetches.

use super::proto::{Element, Tensor};
use crate::base::{Code, Diagnostic, words};
use crate::tensorflow::saved_model::proto::tensor_info::Encoding;
use crate::tensorflow::saved_model::proto::{MetaGraphDef, TensorInfo};
use crate::tensorflow::saved_model::{quoted, tensor};

pub const DEFAULT: &str = "serving_default";

pub struct Signature {
    pub name: String,
    pub inputs: Vec<Slot>,
    pub outputs: Vec<Slot>,
}

/// An input or output, or one of the tensors that make up a sparse or ragged one.
pub struct Slot {
    /// What users call it. A part has a suffix: `ids.values`, `tokens.0`.
    pub key: String,
    /// What the graph calls it.
    pub tensor: String,
    pub element: Element,
    /// `None` for an unknown rank, or for a dimension of unknown length.
    pub shape: Option<Vec<Option<i64>>>,
    pub is_part: bool,
}

impl Signature {
    /// Without a name it is the only one, or else `serving_default`.
    pub fn choose(graph: &MetaGraphDef, name: Option<&str>) -> Result<Self, Diagnostic> {
        let offered = graph.signature_def.keys().filter(|name| !name.starts_with("__saved_model"));
        let offered: Vec<_> = offered.map(String::as_str).collect();
        let name = name.unwrap_or(if let [only] = offered[..] { only } else { DEFAULT });
        let Some(found) = graph.signature_def.get(name).filter(|_| offered.contains(&name)) else {
            let names = words::list(offered.iter().map(|name| quoted(name)), "or");
            let error = Code::UnknownSignature
                .error(format!("the model has no signature {}", quoted(name)));
            return Err(error.help(match offered.len() {
                0 => "it has none at all: export it again with `signatures=`".to_owned(),
                _ => format!("give `--signature` one of {names}"),
            }));
        };
        Ok(Self {
            name: name.to_owned(),
            inputs: found.inputs.iter().flat_map(|(key, info)| slots(key, info)).collect(),
            outputs: found.outputs.iter().flat_map(|(key, info)| slots(key, info)).collect(),
        })
    }

    /// For a message about a name that is none of them.
    pub fn input_names(&self) -> String {
        let names = words::list(self.inputs.iter().map(|slot| quoted(&slot.key)), "and");
        format!("{} takes {}", quoted(&self.name), if names.is_empty() { "none" } else { &names })
    }
}

fn slots(key: &str, info: &TensorInfo) -> Vec<Slot> {
    let slot = |key: String, tensor: &str, element, shape, is_part| Slot {
        key,
        tensor: tensor.to_owned(),
        element,
        shape,
        is_part,
    };
    match &info.encoding {
        None => Vec::new(),
        Some(Encoding::Name(name)) => {
            let element = Element::try_from(info.dtype).unwrap_or_default();
            vec![slot(key.to_owned(), name, element, tensor::Tensor::new(info).shape, false)]
        }
        Some(Encoding::CooSparse(sparse)) => [
            ("values", &sparse.values_tensor_name, info.dtype.try_into().unwrap_or_default()),
            ("indices", &sparse.indices_tensor_name, Element::Int64),
            ("dense_shape", &sparse.dense_shape_tensor_name, Element::Int64),
        ]
        .map(|(part, name, element)| slot(format!("{key}.{part}"), name, element, None, true))
        .into(),
        Some(Encoding::CompositeTensor(composite)) => {
            let parts = composite.components.iter().enumerate();
            let parts = parts.flat_map(|(place, part)| slots(&format!("{key}.{place}"), part));
            parts.map(|part| Slot { is_part: true, ..part }).collect()
        }
    }
}

impl Slot {
    /// Fails if a value of this shape does not fit.
    pub fn takes(&self, shape: &[i64]) -> Result<(), String> {
        let Some(own) = &self.shape else { return Ok(()) };
        let fits = |(own, &length): (&Option<i64>, &i64)| own.is_none_or(|own| own == length);
        if own.len() == shape.len() && own.iter().zip(shape).all(fits) {
            return Ok(());
        }
        Err(format!("input {} has the shape {}, not {shape:?}", quoted(&self.key), self.outline()))
    }

    /// `[?, 64]`
    pub fn outline(&self) -> String {
        let length = |length: &Option<i64>| length.map_or("?".to_owned(), |it| it.to_string());
        let lengths = |shape: &Vec<_>| Vec::from_iter(shape.iter().map(length)).join(", ");
        format!("[{}]", self.shape.as_ref().map_or("…".to_owned(), lengths))
    }

    /// `x float32[1, 64]`
    pub fn describe(&self, value: &Tensor) -> String {
        format!("{} {}{:?}", self.key, value.element().name(), value.shape)
    }
}
