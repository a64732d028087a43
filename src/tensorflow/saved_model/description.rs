//! What `tfsession model` shows of a graph. Its JSON form is these types, as they stand.

use std::collections::BTreeMap;

use prost::Message;
use serde::Serialize;

use super::graph::{self, Node};
use super::proto::collection_def::Kind;
use super::proto::{AssetFileDef, CollectionDef, MetaGraphDef, SaverDef, TensorInfo};
use super::tensor::Tensor;

#[derive(Serialize)]
pub struct Description<'a> {
    pub tags: &'a [String],
    pub tensorflow_version: Option<&'a str>,
    /// Outside functions.
    pub nodes: usize,
    pub functions: usize,
    pub signatures: BTreeMap<&'a str, Signature<'a>>,
    pub saver: Option<Saver<'a>>,
    pub assets: Vec<Asset>,
    pub collections: BTreeMap<&'a str, Collection<'a>>,
    /// The nodes that ask for each device, by its name as written.
    pub devices: BTreeMap<&'a str, Vec<Node<'a>>>,
}

#[derive(Serialize)]
pub struct Signature<'a> {
    pub method: &'a str,
    pub inputs: BTreeMap<&'a str, Tensor<'a>>,
    pub outputs: BTreeMap<&'a str, Tensor<'a>>,
}

#[derive(Serialize)]
pub struct Saver<'a> {
    pub filename_tensor_name: &'a str,
    pub save_tensor_name: &'a str,
    pub restore_op_name: &'a str,
    pub max_to_keep: i32,
    pub sharded: bool,
    pub keep_checkpoint_every_n_hours: f32,
    pub version: &'static str,
}

#[derive(Serialize)]
pub struct Asset {
    pub filename: String,
    pub tensor: String,
}

/// Encoded messages are only counted.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Collection<'a> {
    Nodes { values: &'a [String] },
    Integers { values: &'a [i64] },
    Floats { values: &'a [f32] },
    Bytes { count: usize },
    Messages { count: usize },
    Empty,
}

impl<'a> Description<'a> {
    pub fn new(meta: &'a MetaGraphDef) -> Self {
        let tensors = |infos| keyed(infos, Tensor::new);
        Self {
            tags: meta.tags(),
            tensorflow_version: meta.tensorflow_version(),
            nodes: graph::top_level(meta).len(),
            functions: graph::functions(meta).count(),
            signatures: keyed(&meta.signature_def, |signature| Signature {
                method: &signature.method_name,
                inputs: tensors(&signature.inputs),
                outputs: tensors(&signature.outputs),
            }),
            saver: meta.saver_def.as_ref().map(saver),
            assets: assets(meta),
            collections: keyed(&meta.collection_def, collection),
            devices: graph::placements(meta),
        }
    }
}

fn keyed<'a, T, U>(
    map: &'a BTreeMap<String, T>,
    describe: impl Fn(&'a T) -> U,
) -> BTreeMap<&'a str, U> {
    map.iter().map(|(key, value)| (key.as_str(), describe(value))).collect()
}

fn saver(saver: &SaverDef) -> Saver<'_> {
    Saver {
        filename_tensor_name: &saver.filename_tensor_name,
        save_tensor_name: &saver.save_tensor_name,
        restore_op_name: &saver.restore_op_name,
        max_to_keep: saver.max_to_keep,
        sharded: saver.sharded,
        keep_checkpoint_every_n_hours: saver.keep_checkpoint_every_n_hours,
        version: saver.version().as_str_name(),
    }
}

/// TensorFlow 1 lists assets in a collection, which a loader reads only if the newer list is empty.
fn assets(meta: &MetaGraphDef) -> Vec<Asset> {
    let older = meta.collection_def.get("saved_model_assets").and_then(|list| list.kind.as_ref());
    let files = match older {
        Some(Kind::AnyList(list)) if meta.asset_file_def.is_empty() => {
            list.value.iter().filter_map(|any| AssetFileDef::decode(&*any.value).ok()).collect()
        }
        _ => meta.asset_file_def.clone(),
    };
    let name = |info: TensorInfo| Tensor::new(&info).names().join(", ");
    let asset = |file: AssetFileDef| Asset {
        filename: file.filename,
        tensor: file.tensor_info.map(name).unwrap_or_default(),
    };
    files.into_iter().map(asset).collect()
}

fn collection(collection: &CollectionDef) -> Collection<'_> {
    match &collection.kind {
        Some(Kind::NodeList(list)) => Collection::Nodes { values: &list.value },
        Some(Kind::Int64List(list)) => Collection::Integers { values: &list.value },
        Some(Kind::FloatList(list)) => Collection::Floats { values: &list.value },
        Some(Kind::BytesList(list)) => Collection::Bytes { count: list.value.len() },
        Some(Kind::AnyList(list)) => Collection::Messages { count: list.value.len() },
        None => Collection::Empty,
    }
}
