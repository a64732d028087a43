import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import standin

HOSTS_OWN = ("TF_", "CUDA_", "TFSESSION_", "SLURM_", "OMPI_", "LOCAL_", "LD_LIBRARY_PATH")


@pytest.fixture(scope="session")
def clean():
    """An environment without the host's own settings."""
    kept = {name: text for name, text in os.environ.items() if not name.startswith(HOSTS_OWN)}
    return kept | {"NO_GCE_CHECK": "true", "TFSESSION": os.path.abspath(os.environ["TFSESSION"])}


@pytest.fixture(scope="session")
def driver(clean, tmp_path_factory):
    return clean | standin.build(tmp_path_factory.mktemp("driver"))


@pytest.fixture(scope="session")
def cuda_build(driver):
    """An environment whose Python imports TensorFlow's CUDA build, and this checkout's package."""
    folders = [os.environ["TENSORFLOW_CUDA"], str(standin.ROOT / "python")]
    return driver | {"PYTHONPATH": os.pathsep.join(folders), "TF_CPP_MIN_LOG_LEVEL": "0"}


@pytest.fixture(scope="session")
def tensorflow(cuda_build):
    """Asks `probe.py` which devices come of loading a folder's profile in one way."""
    command, pipe = [sys.executable, Path(__file__).with_name("probe.py")], subprocess.PIPE
    with subprocess.Popen(command, env=cuda_build, stdin=pipe, stdout=pipe, text=True) as probe:

        def ask(way, folder, environment):
            request = {"way": way, "folder": str(folder), "environment": environment}
            print(json.dumps(request), file=probe.stdin, flush=True)
            return json.loads(probe.stdout.readline())

        yield ask
