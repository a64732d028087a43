"""A session made from our bytes does what its profile asked.

TensorFlow ignores unknown fields, so each test asserts an effect. Thread pools belong to the
process, so each session gets a process of its own.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

TFSESSION = os.environ["TFSESSION"]
EXAMPLES = Path(__file__).parents[2] / "examples"

PROBE = """
import collections, json, pathlib, sys
import tensorflow as tf

tf = tf.compat.v1
config, options = (pathlib.Path(f"{sys.argv[1]}.{part}.pb") for part in ("config", "run"))
config = tf.ConfigProto.FromString(config.read_bytes())
options = tf.RunOptions.FromString(options.read_bytes())
with tf.Graph().as_default(), tf.Session(config=config) as session:
    x = tf.placeholder(tf.float32)
    metadata = tf.RunMetadata()
    session.run(tf.matmul(x, x, name="product"), {x: [[1.0]]}, options, metadata)
    timed_out = False
    if options.timeout_in_ms:
        try:
            session.run(tf.FIFOQueue(1, tf.int32).dequeue(), options=options)
        except tf.errors.DeadlineExceededError:
            timed_out = True
    threads = [path.read_text().strip() for path in pathlib.Path("/proc/self/task").glob("*/comm")]
    steps = metadata.step_stats.dev_stats
    print(json.dumps({
        "devices": [device.name.rsplit("device:")[1] for device in session.list_devices()],
        "threads": collections.Counter(threads),
        "traced": [node.node_name for device in steps for node in device.node_stats],
        "graphs": len(metadata.partition_graphs),
        "timed_out": timed_out,
    }))
"""


def observe(folder, source, profile):
    build = [TFSESSION, "build", source, "-p", profile, "-o", folder, "--machine", "live"]
    subprocess.run(build, check=True)
    probe = [sys.executable, "-c", PROBE, folder / profile]
    # Placement logging goes to standard output too.
    return json.loads(subprocess.check_output(probe, timeout=120).splitlines()[-1])


def observe_lines(folder, lines):
    source = folder / "a.tfsession"
    source.write_text(f"[profile.base]\nabstract = true\n{lines}\n[profile.p]\nextends = 'base'")
    return observe(folder, source, "p")


def test_devices_and_thread_pools(tmp_path):
    def session(intra):
        pools = "[{ num_threads = 3 }, { num_threads = 2 * 2 }]"
        return observe_lines(
            tmp_path,
            f"devices = gpus.take(1) or 'cpu'\ndevice_count.CPU = 3\n"
            f"intra_op_parallelism_threads = {intra}\nsession_inter_op_thread_pool = {pools}",
        )

    few, many = session("cpu.count"), session("cpu.count + 5")
    assert few["devices"] == ["CPU:0", "CPU:1", "CPU:2"]
    assert (few["threads"]["tf_Compute0"], few["threads"]["tf_Compute1"]) == (3, 4)
    # The intra-op pool's threads have no name of their own.
    assert sum(many["threads"].values()) - sum(few["threads"].values()) == 5


def test_the_serving_example_runs_with_its_threads_and_timeout(tmp_path):
    seen = observe(tmp_path, EXAMPLES / "serving.tfsession", "serve")
    machine = json.loads(subprocess.check_output([TFSESSION, "devices", "--format", "json"]))
    assert seen["threads"]["tf_Compute"] == min(2, machine["cpu"]["count"])
    assert seen["timed_out"]
    assert seen["traced"] == []


def test_the_debug_example_inherits_a_trace_and_adds_graphs(tmp_path):
    seen = observe(tmp_path, EXAMPLES / "team/service.tfsession", "debug")
    assert "product" in seen["traced"]
    assert seen["graphs"] == 1
    assert not seen["timed_out"]
