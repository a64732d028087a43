//! An input or output of a signature.

use heck::ToUpperCamelCase;
use serde::Serialize;

use super::proto::tensor_info::Encoding;
use super::proto::{CompositeTensor, TensorInfo, TensorShapeProto, TypeSpecProto};
use crate::tensorflow::schema::DATA_TYPE;

#[derive(Serialize)]
pub struct Tensor<'a> {
    #[serde(flatten)]
    pub layout: Layout<'a>,
    /// Such as `DT_FLOAT`. An op that yields nothing has none, nor has every composite.
    pub dtype: Option<String>,
    /// `None` for an unknown rank, or for a dimension of unknown length.
    pub shape: Option<Vec<Option<i64>>>,
}

/// Which tensors of the graph carry the value.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Layout<'a> {
    Dense { name: &'a str },
    Sparse { values: &'a str, indices: &'a str, dense_shape: &'a str },
    Composite { type_spec: String, components: Vec<Tensor<'a>> },
}

impl<'a> Tensor<'a> {
    pub fn new(info: &'a TensorInfo) -> Self {
        let layout = match &info.encoding {
            None => Layout::Dense { name: "" },
            Some(Encoding::Name(name)) => Layout::Dense { name },
            Some(Encoding::CooSparse(sparse)) => Layout::Sparse {
                values: &sparse.values_tensor_name,
                indices: &sparse.indices_tensor_name,
                dense_shape: &sparse.dense_shape_tensor_name,
            },
            Some(Encoding::CompositeTensor(composite)) => return Self::composite(info, composite),
        };
        let shape = info.tensor_shape.as_ref().map_or(Some(Vec::new()), dimensions);
        Self { layout, dtype: type_name(info.dtype), shape }
    }

    /// TensorFlow records a composite's type and shape among its class's constructor arguments.
    fn composite(info: &TensorInfo, composite: &'a CompositeTensor) -> Self {
        let spec = composite.type_spec.as_ref();
        let tuple = spec.and_then(|spec| spec.type_state.as_ref()?.tuple_value.as_ref());
        let arguments = || tuple.iter().flat_map(|tuple| &tuple.values);
        let dtype = arguments().find_map(|argument| argument.tensor_dtype_value);
        let shape = arguments().find_map(|argument| argument.tensor_shape_value.as_ref());
        Self {
            layout: Layout::Composite {
                type_spec: spec.map(class_name).unwrap_or_default(),
                components: composite.components.iter().map(Self::new).collect(),
            },
            dtype: type_name(dtype.unwrap_or(info.dtype)),
            shape: shape.or(info.tensor_shape.as_ref()).and_then(dimensions),
        }
    }

    /// The names of the tensors that carry the value.
    pub fn names(&self) -> Vec<&'a str> {
        match self.layout {
            Layout::Dense { name } => vec![name],
            Layout::Sparse { values, indices, dense_shape } => vec![values, indices, dense_shape],
            Layout::Composite { ref components, .. } => {
                components.iter().flat_map(Self::names).collect()
            }
        }
    }
}

/// A type newer than the schema keeps its number.
fn type_name(number: i32) -> Option<String> {
    let known = DATA_TYPE.values.iter().find(|value| value.number == number);
    (number != 0).then(|| known.map_or_else(|| number.to_string(), |value| value.name.into()))
}

fn dimensions(shape: &TensorShapeProto) -> Option<Vec<Option<i64>>> {
    let sizes = shape.dim.iter().map(|dim| (dim.size >= 0).then_some(dim.size));
    (!shape.unknown_rank).then(|| sizes.collect())
}

fn class_name(spec: &TypeSpecProto) -> String {
    match &*spec.type_spec_class_name {
        "" => spec.type_spec_class().as_str_name().to_upper_camel_case(),
        name => name.to_owned(),
    }
}
