"""The manual's snippets that need TensorFlow or the installed package, taken from their pages."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]

SAVE_RANKER = """
import keras
model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(2)])
model.save("ranker.keras")
model.export("models/ranker")
"""
C_PROGRAM = """
#include <stdio.h>
#include "tensorflow/c/c_api.h"

int main(void) {
    TF_Status *status = TF_NewStatus();
    TF_SessionOptions *options = TF_NewSessionOptions();
    %s
    if (TF_GetCode(status) != TF_OK) return 1;
    TF_Graph *graph = TF_NewGraph();
    TF_Operation *step = TF_FinishOperation(TF_NewOperation(graph, "NoOp", "step"), status);
    const TF_Operation *targets[] = {step};
    TF_Session *session = TF_NewSession(graph, options, status);
    TF_SessionRun(session, &run, NULL, NULL, 0, NULL, NULL, 0, targets, 1, NULL, status);
    return printf("status %%d", TF_GetCode(status)) < 0;
}
"""


def blocks(page, language):
    text = (ROOT / "docs" / f"{page}.md").read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def run(folder, *command):
    path = os.pathsep.join([str(folder), sysconfig.get_path("scripts"), os.environ["PATH"]])
    return subprocess.check_output(command, cwd=folder, env=os.environ | {"PATH": path}, text=True)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A folder with the files that the pages speak of."""
    folder = tmp_path_factory.mktemp("project")
    (folder / "sessions.tfsession").write_text(blocks("python", "tfsession")[0])
    shutil.copytree(ROOT / "examples" / "machines", folder / "machines")
    run(folder, sys.executable, "-c", SAVE_RANKER)
    return folder


def test_a_session_and_keras(project):
    session, keras = blocks("python", "python")
    assert run(project, sys.executable, "-c", session) == "3\n"
    threads = (
        "import tensorflow as tf; print(tf.config.threading.get_intra_op_parallelism_threads())"
    )
    assert int(run(project, sys.executable, "-c", keras + threads)) > 0


def test_c(tmp_path):
    _, snippet = blocks("using", "c")
    (tmp_path / "main.c").write_text(C_PROGRAM % snippet)
    (tmp_path / "session.tfsession").write_text(blocks("using", "tfsession")[0])
    shutil.copy(ROOT / "examples" / "c" / "Makefile", tmp_path)
    make = ["make", "--silent", "run", f"PYTHON={sys.executable}", "TFSESSION=tfsession"]
    assert run(tmp_path, *make) == "status 0"


def test_the_machine_file(tmp_path):
    [machine] = blocks("hardware", "toml")
    (tmp_path / "node.toml").write_text(machine)
    assert "Tesla T4" in run(tmp_path, "tfsession", "devices", "--machine", "node.toml")


def test_a_program_under_exec_loads_the_config(project):
    [snippet] = blocks("using", "python")
    program = snippet + "print(config.gpu_options.allow_growth)"
    assert run(project, "tfsession", "exec", "--", sys.executable, "-c", program) == "True\n"


def test_the_model_is_described_as_shown_and_fits_the_profile(project):
    [commands], [shown] = blocks("models", "sh"), blocks("models", "text")
    assert shown in run(project, "sh", "-ec", commands)
