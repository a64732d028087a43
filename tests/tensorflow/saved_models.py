"""Saves small models with real TensorFlow, and loads and runs them through its C API."""

import ctypes
from ctypes import byref, c_char_p, c_int, c_size_t, c_void_p
from pathlib import Path

import keras
import tensorflow as tf
from tensorflow.core.protobuf import saved_model_pb2

v1 = tf.compat.v1


def save_graph(folder, device="", pinned="answer"):
    """In TensorFlow 1's style, with one of `weight`, `answer` and `unused` on `device`."""
    # Saving runs the graph, so it has to be saved unpinned and be given its devices afterwards.
    with tf.Graph().as_default(), v1.Session() as session:
        answer = tf.multiply(v1.Variable(2.0, name="weight"), 21.0, name="answer")
        tf.negative(answer, name="unused")
        session.run(v1.global_variables_initializer())
        outputs = {"answer": v1.saved_model.build_tensor_info(answer)}
        signature = v1.saved_model.build_signature_def({}, outputs, "tensorflow/serving/predict")
        builder = v1.saved_model.Builder(str(folder))
        builder.add_meta_graph_and_variables(session, ["serve"], {"serving_default": signature})
        builder.save()
    model = read(folder)
    for node in model.meta_graphs[0].graph_def.node:
        if node.name == pinned:
            node.device = device
    (folder / "saved_model.pb").write_bytes(model.SerializeToString())
    return folder


def save_function(folder, device="", served=True):
    """In TensorFlow 2's style, with `device` in a function that the signature may call."""
    module = tf.Module()
    module.weight = tf.Variable(2.0)

    @tf.function(input_signature=[])
    def pinned():
        weight = module.weight.read_value()
        with tf.device(device):
            return tf.multiply(weight, 21.0, name="answer")

    @tf.function(input_signature=[])
    def serve():
        return {"answer": pinned() if served else module.weight + 1}

    module.pinned = pinned
    tf.saved_model.save(module, str(folder), signatures=serve)
    return folder


def keras_model():
    return keras.Sequential([keras.Input((4,)), keras.layers.Dense(2)])


def save_keras(folder):
    keras_model().export(str(folder), verbose=False)
    return folder


def save_function_with_asset(folder):
    vocabulary = folder.with_suffix(".txt")
    vocabulary.write_text("word\n")
    module = tf.Module()
    module.vocabulary = tf.saved_model.Asset(str(vocabulary))

    @tf.function(input_signature=[tf.RaggedTensorSpec([None, None], tf.int32)])
    def serve(rows):
        return tf.reduce_sum(rows, axis=1), tf.io.read_file(module.vocabulary)

    tf.saved_model.save(module, str(folder), signatures=serve)
    return folder


def save_many_kinds(folder):
    """Sparse and ragged inputs, an asset, every kind of collection and two tag sets."""
    vocabulary = folder.with_suffix(".txt")
    vocabulary.write_text("word\n")
    with tf.Graph().as_default(), v1.Session() as session:
        tensors = {
            "sparse": v1.sparse_placeholder(tf.float32, [None, 8], name="sparse"),
            "ragged": v1.ragged.placeholder(tf.int64, 1, [3], name="ragged"),
            "anything": v1.placeholder(tf.string, name="anything"),
            "scalar": v1.Variable(1.0, name="scalar", use_resource=False),
        }
        session.run(v1.global_variables_initializer())
        v1.add_to_collection("sizes", 7)
        v1.add_to_collection("rates", 0.5)
        v1.add_to_collection("entries", tensors["anything"])
        infos = {key: v1.saved_model.build_tensor_info(value) for key, value in tensors.items()}
        signatures = {"echo": v1.saved_model.build_signature_def(infos, infos, "echo")}
        assets = [tf.constant(str(vocabulary), name="vocabulary")]
        builder = v1.saved_model.Builder(str(folder))
        builder.add_meta_graph_and_variables(session, ["serve"], signatures, assets)
        with tf.device("/gpu:0"):
            tf.constant(1, name="on_gpu")
        builder.add_meta_graph(["serve", "gpu"], signatures)
        builder.save()
    return folder


def read(folder):
    return saved_model_pb2.SavedModel.FromString((folder / "saved_model.pb").read_bytes())


class Output(ctypes.Structure):
    _fields_ = [("operation", c_void_p), ("index", c_int)]


class Buffer(ctypes.Structure):
    _fields_ = [("data", c_char_p), ("length", c_size_t), ("deallocator", c_void_p)]


LIBRARY = ctypes.CDLL(str(Path(tf.__file__).with_name("libtensorflow_cc.so.2")))


def call(name, *arguments, returns=c_void_p):
    function = getattr(LIBRARY, f"TF_{name}")
    function.restype = returns
    result = function(*arguments)
    return c_void_p(result) if returns is c_void_p else result


def load_and_run(folder, config, run_options=b""):
    """The error from loading the model as TF Serving does and running its signature, or ''."""
    status, options, graph = call("NewStatus"), call("NewSessionOptions"), call("NewGraph")
    call("SetConfig", options, config, c_size_t(len(config)), status)
    path, tags = bytes(folder), (c_char_p * 1)(b"serve")
    session = call("LoadSessionFromSavedModel", options, None, path, tags, 1, graph, None, status)
    if session:
        signature = read(folder).meta_graphs[0].signature_def["serving_default"]
        node, index = signature.outputs["answer"].name.split(":")
        output = Output(call("GraphOperationByName", graph, node.encode()), int(index))
        run = byref(Buffer(run_options, len(run_options)))
        feeds, fetches, targets = (None, None, 0), (byref(output), byref(c_void_p()), 1), (None, 0)
        call("SessionRun", session, run, *feeds, *fetches, *targets, None, status)
    error = call("Message", status, returns=c_char_p).decode()
    if session:
        call("DeleteSession", session, status)
    return error
