"""What we say of a SavedModel is what TensorFlow reads in it, and does with it."""

import json
import os
import subprocess

import pytest
import saved_models
import tensorflow as tf
from tensorflow.core.protobuf import meta_graph_pb2, saver_pb2
from tensorflow.python.saved_model import loader_impl, nested_structure_coder


def tfsession(*arguments):
    return subprocess.run([os.environ["TFSESSION"], *arguments], capture_output=True, check=False)


def tensor(info):
    """A TensorInfo, read by TensorFlow's own classes, in the form that we print."""
    dtype, shape = info.dtype, tf.TensorShape(info.tensor_shape)
    match info.WhichOneof("encoding"):
        case "name":
            layout = {"kind": "dense", "name": info.name}
        case "coo_sparse":
            parts = ["values", "indices", "dense_shape"]
            layout = {part: getattr(info.coo_sparse, f"{part}_tensor_name") for part in parts}
            layout["kind"] = "sparse"
        case "composite_tensor":
            composite = info.composite_tensor
            value = nested_structure_coder.struct_pb2.StructuredValue
            spec = nested_structure_coder.decode_proto(value(type_spec_value=composite.type_spec))
            dtype, shape = spec.dtype.as_datatype_enum, spec.shape
            layout = {"kind": "composite", "type_spec": type(spec).__name__}
            layout["components"] = [tensor(component) for component in composite.components]
    names = info.DESCRIPTOR.fields_by_name["dtype"].enum_type.values_by_number
    return layout | {
        "dtype": names[dtype].name if dtype else None,
        "shape": None if shape.rank is None else shape.as_list(),
    }


def collection(definition):
    field = definition.WhichOneof("kind")
    values = list(getattr(definition, field).value)
    if kind := {"bytes_list": "bytes", "any_list": "messages"}.get(field):
        return {"kind": kind, "count": len(values)}
    kind = {"node_list": "nodes", "int64_list": "integers", "float_list": "floats"}[field]
    return {"kind": kind, "values": values}


def description(meta: meta_graph_pb2.MetaGraphDef):
    functions = meta.graph_def.library.function
    bodies = [(None, meta.graph_def.node)] + [(f.signature.name, f.node_def) for f in functions]
    devices = {}
    for function, nodes in bodies:
        for node in filter(lambda node: node.device, nodes):
            devices.setdefault(node.device, []).append({"name": node.name, "function": function})
    saver = {f.name: getattr(meta.saver_def, f.name) for f in saver_pb2.SaverDef.DESCRIPTOR.fields}
    saver["version"] = saver_pb2.SaverDef.CheckpointFormatVersion.Name(saver["version"])
    assets = loader_impl.get_asset_tensors("", meta).items()
    return {
        "tags": list(meta.meta_info_def.tags),
        "tensorflow_version": tf.__version__,
        "nodes": len(meta.graph_def.node),
        "functions": len(functions),
        "signatures": {
            name: {
                "method": signature.method_name,
                "inputs": {key: tensor(info) for key, info in signature.inputs.items()},
                "outputs": {key: tensor(info) for key, info in signature.outputs.items()},
            }
            for name, signature in meta.signature_def.items()
        },
        "saver": saver,
        "assets": [
            {"filename": os.path.basename(path).decode(), "tensor": name} for name, path in assets
        ],
        "collections": {name: collection(value) for name, value in meta.collection_def.items()},
        "devices": devices,
    }


@pytest.mark.parametrize(
    "save",
    [
        lambda folder: saved_models.save_graph(folder, "/device:GPU:0"),
        lambda folder: saved_models.save_function(folder, "/device:GPU:0"),
        saved_models.save_keras,
        saved_models.save_function_with_asset,
        saved_models.save_many_kinds,
    ],
    ids=["graph", "function", "keras", "asset", "many-kinds"],
)
def test_our_description_is_tensorflows(save, tmp_path):
    model = save(tmp_path / "model")
    ours = json.loads(tfsession("model", model, "--format", "json").stdout)
    theirs = loader_impl.parse_saved_model(str(model)).meta_graphs
    assert ours["meta_graphs"] == [description(meta) for meta in theirs]


@pytest.mark.parametrize("name", ["model.keras", "model.h5"])
def test_keras_own_formats_are_named(name, tmp_path):
    saved_models.keras_model().save(tmp_path / name)
    disguised = (tmp_path / name).rename(tmp_path / "saved_model.pb")
    assert b"is a Keras" in tfsession("model", disguised).stderr


class Profile:
    """Some lines of a profile, for a machine with no GPU, which is all that this TensorFlow sees."""

    def __init__(self, folder, lines):
        (folder / "machine.toml").write_text("cpu.count = 2\n")
        (folder / "p.tfsession").write_text(f"[profile.p]\n{lines}\n")
        self.arguments = [folder / "p.tfsession", "--machine", folder / "machine.toml"]

    def compiled(self, *more):
        result = tfsession("show", *self.arguments, "--format", "binary", *more)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def findings(self, model):
        result = tfsession("check", *self.arguments, "--model", model, "--message-format", "json")
        found = map(json.loads, result.stderr.splitlines())
        return [finding for finding in found if finding["code"].startswith("model-")]


STYLES = {
    "graph": saved_models.save_graph,
    "variable": lambda folder, device: saved_models.save_graph(folder, device, "weight"),
    "unused-node": lambda folder, device: saved_models.save_graph(folder, device, "unused"),
    "function": saved_models.save_function,
    "unused-function": lambda folder, device: saved_models.save_function(folder, device, False),
}
DEVICES = [
    "/device:CPU:0",
    "/device:CPU:1",
    "/device:GPU:0",
    "/device:FOO:0",
    "/job:localhost/replica:0/task:0/device:GPU:3",
    "/job:worker/task:1",
    "/task:1",
]
GRAPPLER = "graph_options.rewrite_options"
SETTINGS = [
    "",
    "allow_soft_placement = true",
    "device_count.CPU = 2",
    "graph_options.place_pruned_graph = true",
    f"{GRAPPLER}.function_optimization = OFF",
    f"{GRAPPLER}.function_optimization = EXPERIMENTAL_MLIR",
    f"{GRAPPLER}.function_optimization = OFF\nallow_soft_placement = true",
    f"{GRAPPLER}.function_optimization = OFF\n{GRAPPLER}.disable_meta_optimizer = true",
    f'{GRAPPLER}.function_optimization = OFF\n{GRAPPLER}.optimizers = ["constfold"]',
]
# Python would refuse or rewrite these, but other tools can write them into a graph.
RAW_DEVICES = ["/device:cpu:0", "/device:*:1", "/gpu:*", "GPU:0"]


@pytest.mark.parametrize(
    ("style", "device"),
    [(style, device) for style in STYLES for device in DEVICES]
    + [("graph", device) for device in RAW_DEVICES],
)
def test_we_report_an_error_exactly_where_loading_or_running_fails(style, device, tmp_path):
    model = STYLES[style](tmp_path / "model", device)
    for lines in SETTINGS:
        profile = Profile(tmp_path, lines)
        failure = saved_models.load_and_run(model, profile.compiled())
        errors = [found for found in profile.findings(model) if found["severity"] == "error"]
        assert bool(errors) == bool(failure), (lines, errors, failure)
        assert not failure or "device" in failure


@pytest.mark.parametrize("save", [saved_models.save_graph, saved_models.save_function])
def test_a_misnamed_watch_dumps_nothing_and_our_suggestion_does(save, tmp_path):
    model = save(tmp_path / "model")

    def watch(name):
        dumps = tmp_path / name.replace("/", "-")
        fields = f'node_name = "{name}", debug_ops = ["DebugIdentity"]'
        watches = f'[{{ {fields}, debug_urls = ["file://{dumps}"] }}]'
        profile = Profile(tmp_path, f"run.debug_options.debug_tensor_watch_opts = {watches}")
        assert saved_models.load_and_run(model, b"", profile.compiled("--run")) == ""
        return profile.findings(model), list(dumps.rglob("*_DebugIdentity_*"))

    [finding], dumps = watch("anwser")
    assert not dumps
    findings, dumps = watch(finding["help"].split('"')[1])
    assert dumps and not findings
