use serde_json::{Value, json};

use super::*;

fn described(case: &Case, arguments: &str) -> Value {
    serde_json::from_str(&case.run(&format!("model {arguments} --format json")).stdout).unwrap()
}

fn model_with_every_part() -> Case {
    let mut meta = pinned_function("/device:GPU:0");
    let nodes = &mut meta.graph_def.as_mut().unwrap().node;
    nodes.extend(["a", "b", "c", "d", "e"].map(|name| node(name, "/cpu:0")));
    let sparse = Encoding::CooSparse(CooSparse {
        values_tensor_name: "values:0".into(),
        indices_tensor_name: "indices:0".into(),
        dense_shape_tensor_name: "shape:0".into(),
    });
    let ragged = Encoding::CompositeTensor(CompositeTensor {
        type_spec: Some(TypeSpecProto { type_spec_class: 3, ..Default::default() }),
        components: vec![tensor("flat:0", 7, &[-1]), tensor("splits:0", 9, &[-1])],
    });
    let signature = meta.signature_def.get_mut("serving_default").unwrap();
    signature.method_name = "tensorflow/serving/predict".into();
    signature.inputs = [
        ("image".into(), tensor("image:0", 4, &[-1, 224, 224, 3])),
        ("of_a_later_type".into(), tensor("later:0", 99, &[0])),
        ("clicks".into(), TensorInfo { encoding: Some(sparse), ..tensor("", 1, &[-1, 8]) }),
        ("words".into(), TensorInfo { encoding: Some(ragged), ..Default::default() }),
    ]
    .into();
    meta.saver_def = Some(SaverDef {
        filename_tensor_name: "path:0".into(),
        save_tensor_name: "save:0".into(),
        restore_op_name: "restore".into(),
        version: 2,
        ..Default::default()
    });
    let tensor_info = Some(tensor("vocabulary:0", 7, &[]));
    meta.asset_file_def = vec![AssetFileDef { tensor_info, filename: "words.txt".into() }];
    let kind = Some(collection_def::Kind::NodeList(NodeList { value: vec!["a".into()] }));
    meta.collection_def = [("saved_model_main_op".into(), CollectionDef { kind })].into();
    with_model(Case::empty(), &[meta])
}

#[test]
fn every_part_for_people() {
    snapshot!(model_with_every_part().transcript("model m"));
}

#[test]
fn every_part_as_json() {
    snapshot!(model_with_every_part().transcript("model m --format json"));
}

#[test]
fn the_folder_and_its_file_are_the_same_model() {
    let case = model_with_every_part();
    assert_eq!(described(&case, "m"), described(&case, "m/saved_model.pb"));
}

#[test]
fn of_numbered_versions_the_highest_is_read() {
    let case = Case::empty();
    for version in ["9", "0010", "2", "temp-99"] {
        case.write(&format!("base/{version}/saved_model.pb"), encode(&[pinned_graph("")]));
    }
    case.write("base/11", "a file, not a version");
    let path = described(&case, "base")["path"].as_str().unwrap().replace('\\', "/");
    assert_eq!(path, "base/0010/saved_model.pb");
}

#[test]
fn tags_pick_one_graph_in_any_order() {
    let other = MetaGraphDef { meta_info_def: header(&["serve", "gpu"], ""), ..pinned_graph("") };
    let case = with_model(Case::empty(), &[pinned_graph(""), other]);
    let tags = |arguments| {
        let graphs = described(&case, arguments)["meta_graphs"].take();
        Value::from_iter(graphs.as_array().unwrap().iter().map(|graph| graph["tags"].clone()))
    };
    assert_eq!(tags("m"), json!([["serve"], ["serve", "gpu"]]));
    assert_eq!(tags("m --tags gpu,serve"), json!([["serve", "gpu"]]));
    assert_eq!(tags("m --tags gpu --tags serve"), json!([["serve", "gpu"]]));
    snapshot!(case.transcript("model m --tags gpu"));
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let name = "a\x1b[2J\u{9b}\x7f\r\nb";
    let mut meta = graph(&[node(name, name), call("call", name)], &[(name, &[node(name, name)])]);
    meta.meta_info_def = header(&[name], &format!("2.15.0-{name}"));
    meta.asset_file_def = vec![AssetFileDef { tensor_info: None, filename: name.into() }];
    let signature = SignatureDef {
        method_name: name.into(),
        inputs: [(name.into(), tensor(name, 1, &[]))].into(),
        ..Default::default()
    };
    meta.signature_def.insert(name.into(), signature);
    let source = crate::support::case("tensorflow = \"2.4\"\n[profile.p]");
    let case = with_model(source, &[meta]).env("CLICOLOR_FORCE", "1");
    let check = check_on("laptop");
    let json = format!("{check} --message-format json");
    for command in ["model m", "model m --format json", "model m --tags other", &check, &json] {
        let run = case.run(command);
        let output = run.stdout + &run.stderr;
        assert!(output.contains("[2J"), "{command}: {output}");
        for raw in ["\x1b[2J", "\u{9b}", "\x7f", "\r", "\nb"] {
            assert!(!output.contains(raw), "{command}: {output:?}");
        }
    }
    assert_eq!(described(&case, "m")["meta_graphs"][0]["tags"][0], name);
}
