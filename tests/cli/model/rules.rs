use super::*;
use crate::support::{case, profile};

fn watching(name: &str) -> Case {
    let watch = format!(
        "[[profile.p.run.debug_options.debug_tensor_watch_opts]]\nnode_name = \"{name}\"\n\
         debug_ops = [\"DebugIdentity\"]\ndebug_urls = [\"file:///tmp/dumps\"]"
    );
    let mut meta = pinned_function("");
    let layers = (0..2000).map(|number| node(&format!("block_{number}/Relu"), ""));
    meta.graph_def.as_mut().unwrap().node.extend(layers);
    with_model(profile(&watch), &[meta])
}

/// The help of the watch's finding, if it has one.
fn advice(name: &str) -> Option<String> {
    let run = watching(name).run(&format!("{} --message-format json", check_on("laptop")));
    let found = run.diagnostics().into_iter().find(|it| it["code"] == "model-unmatched-watch")?;
    Some(found["help"].as_str().unwrap().to_owned())
}

#[test]
fn a_watch_matches_graph_nodes_and_inlined_ones() {
    for name in ["*", "call", "block_7/Relu", "call/layer", "call/layer/dense/MatMul"] {
        assert_eq!(advice(name), None, "{name}");
    }
}

#[test]
fn an_unmatched_watch_gets_the_nearest_name() {
    for (typed, meant) in [
        ("call:0", "call"),
        ("block_1999/Rleu", "block_1999/Relu"),
        ("dense/MatMul", "call/layer/dense/MatMul"),
        ("matmul", "call/layer/dense/MatMul"),
        ("call/layer/dense/MatMol", "call/layer/dense/MatMul"),
    ] {
        assert_eq!(advice(typed).unwrap(), format!("did you mean `\"{meant}\"`?"));
    }
    assert!(!advice("nothing_alike").unwrap().contains("did you mean"));
    snapshot!(watching("dense/MatMul").transcript(&check_on("laptop")));
}

fn written_by(version: &str, top: &str) -> Case {
    let meta = MetaGraphDef { meta_info_def: header(&["serve"], version), ..pinned_graph("") };
    with_model(case(&format!("{top}\n[profile.p]")), &[meta])
}

#[test]
fn a_model_from_a_later_release_is_a_warning() {
    let warns = |version, top| findings(&written_by(version, top), &check_on("laptop"));
    for version in ["2.10.0", "2.16.0-rc0", "2.15.0+nv24.02", "3.0.0"] {
        assert_eq!(warns(version, "tensorflow = \"2.9\""), ["1:warning:model-too-new"]);
    }
    for version in ["2.9.3", "1.15.5", "unknown", ""] {
        assert!(warns(version, "tensorflow = \"2.9.1\"").is_empty(), "{version}");
    }
    assert!(warns("2.16.0", "").is_empty());
    snapshot!(written_by("2.16.1", "tensorflow = \"2.9\"").transcript(&check_on("laptop")));
}

#[test]
fn check_takes_the_graph_tagged_serve_unless_told_otherwise() {
    let tagged =
        |tags, device| MetaGraphDef { meta_info_def: header(tags, ""), ..pinned_graph(device) };
    let (gpu, train) = (tagged(&["serve", "gpu"], "/gpu:0"), tagged(&["train"], "/job:ps"));
    let found = |graphs: &[_], more| {
        findings(&with_model(profile(""), graphs), &format!("{} {more}", check_on("laptop")))
    };
    let several = [gpu.clone(), pinned_graph("")];
    assert!(found(&several, "").is_empty());
    assert_eq!(found(&several, "--tags serve,gpu"), ["1:error:model-missing-device"]);
    assert_eq!(found(std::slice::from_ref(&train), ""), ["1:error:model-other-task"]);
    assert_eq!(found(&[gpu, train], ""), ["null:error:unknown-tags"]);
    assert_eq!(profile("").run("check --tags serve").status, 2);
}

#[test]
fn each_rules_bad_example_fires_and_its_good_one_is_clean() {
    for rule in
        tfsession::internals::check::rules::all().filter(|rule| rule.name.starts_with("model-"))
    {
        // The first line of an example says, in backticks, what else it needs.
        let found = |example: &str| {
            let needs = || example.lines().next().unwrap().split('`');
            let device = needs().find(|text| text.starts_with('/')).unwrap_or_default();
            let top = needs().find(|text| text.starts_with("tensorflow")).unwrap_or_default();
            let source = case(&format!("{top}\n[profile.p]\n{example}"));
            findings(&with_model(source, &[pinned_graph(device)]), &check_on("laptop"))
        };
        let [bad] = &found(rule.bad)[..] else { panic!("{}: {:?}", rule.name, found(rule.bad)) };
        assert!(bad.ends_with(&format!("{}:{}", rule.severity.name(), rule.name)), "{bad}");
        assert_eq!(found(rule.good), [""; 0], "{}", rule.name);
    }
}
