"""What `exec` sets reaches real TensorFlow, and `doctor` knows the real wheel."""

import json
import os
import subprocess
import sys

import pytest

TFSESSION = os.environ["TFSESSION"]

COUNT_THREADS = """
import collections, json, pathlib
names = [path.read_text().strip() for path in pathlib.Path("/proc/self/task").glob("*/comm")]
print(json.dumps(collections.Counter(names)))
"""
UNCHANGED_PROGRAMS = {
    "eager": "tf.matmul(tf.ones((64, 64)), tf.ones((64, 64)))",
    "session": "with tf.Graph().as_default(): tf.compat.v1.Session().run(tf.constant(1))",
}


def run_under(folder, settings, program):
    source = folder / "a.tfsession"
    source.write_text(f"[profile.p]\n{settings}\n")
    python = [sys.executable, "-c", f"import tensorflow as tf\n{program}"]
    result = subprocess.run(
        [TFSESSION, "exec", source, "--", *python], capture_output=True, check=True
    )
    return json.loads(result.stdout)


@pytest.mark.parametrize("style", UNCHANGED_PROGRAMS)
def test_an_unchanged_program_gets_the_thread_counts(tmp_path, style):
    def threads(intra, inter):
        settings = f"intra_op_parallelism_threads = {intra}\ninter_op_parallelism_threads = {inter}"
        names = run_under(tmp_path, settings, UNCHANGED_PROGRAMS[style] + COUNT_THREADS)
        assert names.pop("tf_Compute") == inter
        return sum(names.values())

    # The intra-op pool's threads have no name of their own, so they show as a difference.
    assert threads(intra=9, inter=3) - threads(intra=4, inter=7) == 5


def test_a_program_that_loads_the_config_gets_the_rest(tmp_path):
    program = """
import base64, json, os
config = tf.compat.v1.ConfigProto.FromString(base64.b64decode(os.environ["TFSESSION_CONFIG"]))
run = tf.compat.v1.RunOptions.FromString(base64.b64decode(os.environ["TFSESSION_RUN"]))
print(json.dumps([len(tf.compat.v1.Session(config=config).list_devices()), run.timeout_in_ms]))
"""
    settings = 'devices = "cpu"\ndevice_count.CPU = 3\nrun.timeout_in_ms = 2s'
    assert run_under(tmp_path, settings, program) == [3, 2000]


def test_doctor_finds_the_wheel_and_blames_it_only_where_there_is_a_card():
    command = [TFSESSION, "doctor", "--python", sys.executable, "--format", "json"]
    result = subprocess.run(command, capture_output=True, check=False)
    report = json.loads(result.stdout)
    assert (result.returncode, report["tensorflow"]) == (1, "2.22")
    codes = [finding["code"] for finding in report["findings"]]
    assert ("cpu-only-wheel" in codes) != ("no-gpu" in codes)
