"""Runs configs in real TensorFlow, each in a child process with a time and a memory cap.

As a program it takes a folder of NAME.config.pb and NAME.run.pb, and writes each NAME.json.
It imports TensorFlow once and forks for each config, since the first session of a process
sizes its thread pools for good. Every session is local: nothing listens or connects.
It runs under each release's own Python, from 3.7 on.
"""

import collections
import contextlib
import ctypes
import json
import multiprocessing.connection
import os
import resource
import signal
import sys
import time
from pathlib import Path

import tensorflow as tf
from tensorflow.core.protobuf import saved_model_pb2

v1 = tf.compat.v1

SECONDS = 20
SPARE_MEMORY = 1536 << 20
CPUS = sorted(os.sched_getaffinity(0))[:2]


def library_with_c_api():
    """Older releases have it in Python's own module."""
    loaded = Path("/proc/self/maps").read_text().split()
    names = ("/libtensorflow_cc.so.2", "/_pywrap_tensorflow_internal.so")
    return next(path for name in names for path in loaded if path.endswith(name))


C_API = ctypes.CDLL(library_with_c_api())
for function in (C_API.TF_NewStatus, C_API.TF_NewSessionOptions, C_API.TF_NewGraph):
    function.restype = ctypes.c_void_p
C_API.TF_Message.restype = ctypes.c_char_p


def graph_on(second_device):
    """Has work for each optimizer: constants, a repeat, a numeric check, fusable ops and a loop."""
    with tf.Graph().as_default() as graph:
        x = v1.placeholder(tf.float32, (8, 8), name="x")
        rounds = v1.placeholder(tf.int32, (), name="rounds")
        weights = tf.constant(1.0, shape=(8, 8)) * tf.sqrt(tf.constant(4.0))
        logits = tf.matmul(tf.debugging.check_numerics(x, "x"), weights, name="logits")
        with tf.device(second_device):
            scores = tf.tanh(tf.sin(logits) * tf.cos(logits)) * tf.exp(tf.sin(logits))
        _, total = tf.while_loop(
            lambda done, _: done < rounds, lambda done, total: (done + 1, total + 1), (0, scores)
        )
        tf.identity(total, name="answer")
    return graph.as_graph_def()


def save_graphs():
    """Runs in a child, because building a loop starts TensorFlow's process-wide pools."""
    for devices in (1, 2):
        Path(f"graph{devices}").write_bytes(
            graph_on(f"/device:CPU:{devices - 1}").SerializeToString()
        )
    model = saved_model_pb2.SavedModel()
    model.meta_graphs.add(graph_def=graph_on(""), meta_info_def={"tags": ["serve"]})
    os.mkdir("model")
    Path("model/saved_model.pb").write_bytes(model.SerializeToString())


def settled_threads():
    """Waits until the others all sleep, so that one that is just ending is not counted."""
    while True:
        others = [
            task for task in Path("/proc/self/task").iterdir() if task.name != str(os.getpid())
        ]
        with contextlib.suppress(OSError):
            if all("\nState:\tS" in (task / "status").read_text() for task in others):
                return len(others)
        time.sleep(0.002)


def step(config, options, rounds):
    """What can be seen of a session after one step."""
    devices = 2 if config.device_count.get("CPU", 1) > 1 else 1
    with tf.Graph().as_default() as graph:
        tf.import_graph_def(
            v1.GraphDef.FromString(Path(f"../graph{devices}").read_bytes()), name=""
        )
    are_kept = not getattr(config.experimental, "disable_output_partition_graphs", False)
    options.output_partition_graphs |= are_kept
    metadata = v1.RunMetadata()
    threads_before = settled_threads()
    with v1.Session(graph=graph, config=config) as session:
        feeds = {"x:0": [[1.0] * 8] * 8, "rounds:0": rounds}
        session.run("answer:0", feeds, options=options, run_metadata=metadata)
        nodes = [node for part in metadata.partition_graphs for node in part.node]
        return {
            "threads": settled_threads() - threads_before,
            "devices": [device.name for device in session.list_devices()],
            "ops": collections.Counter(node.op for node in nodes),
            "costs": len(metadata.cost_graph.node),
            "dumps": len(list(Path().rglob("logits_0_Debug*"))),
        }


def load_saved_model(config):
    """The C API's loader reports some faults that a plain session swallows."""
    serialized = config.SerializeToString()
    status, options, graph = (
        ctypes.c_void_p(make())
        for make in (C_API.TF_NewStatus, C_API.TF_NewSessionOptions, C_API.TF_NewGraph)
    )
    C_API.TF_SetConfig(options, serialized, ctypes.c_size_t(len(serialized)), status)
    tags = (ctypes.c_char_p * 1)(b"serve")
    C_API.TF_LoadSessionFromSavedModel(options, None, b"../model", tags, 1, graph, None, status)
    message = C_API.TF_Message(status)
    if message:
        raise ValueError(message.decode())


def observe(name, rounds):
    config = v1.ConfigProto.FromString(Path(f"../{name}.config.pb").read_bytes())
    options = v1.RunOptions.FromString(Path(f"../{name}.run.pb").read_bytes())
    try:
        seen = step(config, options, rounds)
        load_saved_model(config)
    except (tf.errors.OpError, ValueError, MemoryError) as error:
        return {"outcome": f"error: {error}"}
    return {"outcome": "ran", **seen}


def run_capped(name):
    os.mkdir(name)
    os.chdir(name)
    log = os.open("log", os.O_WRONLY | os.O_CREAT)
    os.dup2(log, 1)
    os.dup2(log, 2)
    os.sched_setaffinity(0, CPUS)
    in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (in_use + SPARE_MEMORY,) * 2)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.alarm(SECONDS)
    rounds = 200_000 if name.startswith("slow") else 2
    Path(f"../{name}.json").write_text(json.dumps(observe(name, rounds)))


def start(work, *arguments):
    child = multiprocessing.get_context("fork").Process(target=work, args=arguments)
    child.start()
    return child


def reap(running):
    ended = multiprocessing.connection.wait(running)[0]
    name, child = running.pop(ended)
    child.join()
    if child.exitcode:
        ending = "hang" if child.exitcode == -signal.SIGALRM else "abort"
        log = Path(name, "log").read_text(errors="replace")
        Path(f"{name}.json").write_text(json.dumps({"outcome": f"{ending}: {log}"}))


def main(folder):
    os.chdir(folder)
    start(save_graphs).join()
    running = {}
    for path in sorted(Path().glob("*.config.pb")):
        name = path.name[: -len(".config.pb")]
        if len(running) == len(CPUS):
            reap(running)
        child = start(run_capped, name)
        running[child.sentinel] = name, child
    while running:
        reap(running)


if __name__ == "__main__":
    main(sys.argv[1])
