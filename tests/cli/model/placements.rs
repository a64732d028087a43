use super::*;
use crate::support::profile;

const SOFT: &str = "allow_soft_placement = true";
const PRUNED: &str = "graph_options.place_pruned_graph = true";
const NO_INLINING: &str = "graph_options.rewrite_options.function_optimization = OFF";

/// The model rules' findings for a profile on the workstation, which has three GPUs.
fn verdict(meta: &MetaGraphDef, lines: &str) -> String {
    let case = with_model(profile(lines), std::slice::from_ref(meta));
    let found = findings(&case, &check_on("workstation"));
    let ours = found.iter().filter(|it| it.contains(":model-")).map(|it| it.replace("model-", ""));
    ours.collect::<Vec<_>>().join(" ")
}

#[test]
fn a_graph_node_needs_its_device_and_the_line_that_withholds_it_is_named() {
    for (device, lines, expected) in [
        ("/device:GPU:2", "", ""),
        ("/device:GPU:3", "", "1:error:missing-device"),
        ("/device:GPU:3", SOFT, ""),
        ("/device:GPU:3", "allow_soft_placement = false", "2:error:missing-device"),
        ("/gpu:0", "devices = \"cpu\"", "2:error:missing-device"),
        ("/device:GPU:*", "device_count.GPU = 0", "2:error:missing-device"),
        ("/gpu:0", "device_filters = [\"/cpu:0\"]", "2:error:missing-device"),
        ("/gpu:0", "devices = 2", ""),
        ("/gpu:1", "devices = 2", "2:error:missing-device"),
        ("/gpu:1", "devices = 1\ngpu_memory = [1GiB, 1GiB]", ""),
        ("/device:gpu:0", "", "1:error:missing-device"),
        ("/device:TPU:0", "", "1:error:missing-device"),
        ("/job:localhost/replica:0/task:0/device:CPU:0", "", ""),
        ("/cpu:1", "device_count.CPU = 1", "2:error:missing-device"),
        ("/cpu:1", "device_count.CPU = 2", ""),
        ("GPU:0", SOFT, "1:error:missing-device"),
        ("/gpu:7", "consumer = \"serving\"", "1:error:missing-device"),
        ("/gpu:7", "consumer = \"remote\"", ""),
        ("/gpu:7", "allow = [\"model-missing-device\"]", ""),
        // The selection's own error is the only one.
        ("/gpu:7", "devices = 9", ""),
    ] {
        assert_eq!(verdict(&pinned_graph(device), lines), expected, "{device}: {lines}");
    }
}

#[test]
fn a_function_node_is_a_warning_unless_inlining_is_off() {
    let meta = pinned_function("/gpu:7");
    assert_eq!(verdict(&meta, ""), "1:warning:missing-device");
    assert_eq!(verdict(&meta, SOFT), "");
    assert_eq!(verdict(&meta, NO_INLINING), "1:error:missing-device");
    assert_eq!(verdict(&meta, &format!("{NO_INLINING}\n{SOFT}")), "");
}

#[test]
fn another_task_is_an_error_whatever_the_soft_placement() {
    for device in ["/job:worker", "/task:1", "/replica:1/cpu:0"] {
        for meta in [pinned_graph(device), pinned_function(device)] {
            assert_eq!(verdict(&meta, SOFT), "1:error:other-task", "{device}");
        }
    }
}

#[test]
fn a_remote_session_has_the_tasks_of_its_cluster() {
    let cluster = "cluster_def.job = [{ name = \"worker\", tasks.1 = \"host:2222\" }]";
    let remote = format!("{cluster}\nconsumer = \"remote\"");
    assert_eq!(verdict(&pinned_graph("/job:worker/task:1"), &remote), "");
    assert_eq!(verdict(&pinned_graph("/job:worker/task:0"), &remote), "2:error:other-task");
    assert_eq!(verdict(&pinned_graph("/job:ps"), &remote), "2:error:other-task");
    assert_eq!(verdict(&pinned_graph("/job:ps"), "consumer = \"remote\""), "");
    assert_eq!(verdict(&pinned_graph("/job:ps"), "consumer = \"eager\""), "1:warning:other-task");
    assert_eq!(verdict(&pinned_graph("/job:worker/task:1"), cluster), "2:error:other-task");
}

#[test]
fn pruning_spares_only_the_nodes_that_serving_never_runs() {
    let mut meta = graph(&[node("answer", ""), node("weight", "/job:ps")], &[]);
    assert_eq!(verdict(&meta, ""), "1:error:other-task");
    assert_eq!(verdict(&meta, PRUNED), "1:warning:other-task");
    let restore = NodeDef { input: vec!["^weight".into()], ..node("restore", "") };
    meta.graph_def.as_mut().unwrap().node.push(restore);
    meta.saver_def = Some(SaverDef { restore_op_name: "restore".into(), ..Default::default() });
    assert_eq!(verdict(&meta, PRUNED), "1:error:other-task");
}

#[test]
fn a_function_counts_only_if_something_calls_it() {
    let recursive = [node("x", "/job:ps"), call("again", "f")];
    let with_caller = |caller| graph(&[caller], &[("f", &recursive)]);
    assert_eq!(verdict(&with_caller(node("answer", "")), ""), "1:warning:other-task");
    let as_op = NodeDef { op: "f".into(), ..node("answer", "") };
    assert_eq!(verdict(&with_caller(as_op), ""), "1:error:other-task");
}

#[test]
fn a_missing_gpu_names_the_nodes_and_the_fixes() {
    let nodes = ["answer", "a", "b", "c"].map(|name| node(name, "/device:GPU:0"));
    let meta = graph(&[&nodes[..], &[node("d", "/cpu:1")]].concat(), &[]);
    let case = with_model(profile("devices = \"cpu\"\nallow_soft_placement = false"), &[meta]);
    snapshot!(case.transcript(&check_on("workstation")));
}

#[test]
fn a_function_on_a_missing_gpu_says_why_it_is_a_warning() {
    let case = with_model(profile(""), &[pinned_function("/device:GPU:0")]);
    snapshot!(case.transcript(&check_on("laptop")));
}

#[test]
fn another_job_says_that_soft_placement_cannot_help() {
    let case = with_model(profile(SOFT), &[pinned_function("/job:worker/task:1")]);
    snapshot!(case.transcript(&check_on("laptop")));
}
