//! SavedModels built by hand. `tests/tensorflow/` has those that TensorFlow itself writes.

mod bad_input;
mod describing;
mod placements;
mod rules;
mod running;

use prost::Message;
use tfsession::internals::saved_model::proto::tensor_info::Encoding;
use tfsession::internals::saved_model::proto::*;

use crate::support::{Case, SOURCE};

fn node(name: &str, device: &str) -> NodeDef {
    NodeDef { name: name.into(), op: "Const".into(), device: device.into(), ..Default::default() }
}

fn call(name: &str, function: &str) -> NodeDef {
    let func = Some(Box::new(NameAttrList { name: function.into(), attr: Vec::new() }));
    let attr = vec![AttrEntry { value: Some(AttrValue { func, list: None }) }];
    NodeDef { op: "PartitionedCall".into(), attr, ..node(name, "") }
}

fn tensor(name: &str, dtype: i32, sizes: &[i64]) -> TensorInfo {
    let dim = sizes.iter().map(|&size| Dim { size }).collect();
    TensorInfo {
        encoding: Some(Encoding::Name(name.into())),
        dtype,
        tensor_shape: Some(TensorShapeProto { dim, unknown_rank: false }),
    }
}

/// Written by 2.15 and tagged `serve`. Its signature's output is the first node.
fn graph(nodes: &[NodeDef], functions: &[(&str, &[NodeDef])]) -> MetaGraphDef {
    let function = functions.iter().map(|&(name, body)| FunctionDef {
        signature: Some(OpDef { name: name.into() }),
        node_def: body.to_vec(),
    });
    let signature = SignatureDef {
        outputs: [("y".into(), tensor(&format!("{}:0", nodes[0].name), 1, &[]))].into(),
        ..Default::default()
    };
    MetaGraphDef {
        meta_info_def: header(&["serve"], "2.15.1"),
        graph_def: Some(GraphDef {
            node: nodes.to_vec(),
            library: Some(FunctionDefLibrary { function: function.collect() }),
        }),
        signature_def: [("serving_default".into(), signature)].into(),
        ..Default::default()
    }
}

fn header(tags: &[&str], version: &str) -> Option<MetaInfoDef> {
    let tags = tags.iter().map(|&tag| tag.into()).collect();
    Some(MetaInfoDef { tags, tensorflow_version: version.into() })
}

fn pinned_graph(device: &str) -> MetaGraphDef {
    graph(&[node("answer", device)], &[])
}

fn pinned_function(device: &str) -> MetaGraphDef {
    let inner = [node("dense/MatMul", device)];
    graph(&[call("call", "serve")], &[("serve", &[call("layer", "inner")]), ("inner", &inner)])
}

fn encode(graphs: &[MetaGraphDef]) -> Vec<u8> {
    const SCHEMA_VERSION: &[u8] = b"\x08\x01";
    [SCHEMA_VERSION, &SavedModel { meta_graphs: graphs.to_vec() }.encode_to_vec()].concat()
}

/// The case, with a model in the folder `m`.
fn with_model(case: Case, graphs: &[MetaGraphDef]) -> Case {
    case.write("m/saved_model.pb", encode(graphs));
    case
}

fn check_on(machine: &str) -> String {
    format!("check {SOURCE} --model m --machine {machine}.toml")
}

/// Each finding as `line:severity:code`.
fn findings(case: &Case, arguments: &str) -> Vec<String> {
    let run = case.run(&format!("{arguments} --message-format json"));
    let brief = |it: &serde_json::Value| {
        format!("{}:{}:{}", it["line"], it["severity"], it["code"]).replace('"', "")
    };
    run.diagnostics().iter().map(brief).collect()
}
