"""The program in examples/c gives our header to TF_SetConfig, and the session obeys it."""

import shutil
import subprocess
import sys
from pathlib import Path

EXAMPLE = Path(__file__).parents[2] / "examples" / "c"


def test_the_session_has_the_profiles_devices(tmp_path):
    folder = shutil.copytree(EXAMPLE, tmp_path / "c", ignore=shutil.ignore_patterns("*.out"))
    command = ["make", "--silent", "run", f"PYTHON={sys.executable}"]
    printed = subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True)
    devices = [name.rpartition("/device:")[2] for name in printed.stdout.split()]
    assert devices == ["CPU:0", "CPU:1", "CPU:2"]
