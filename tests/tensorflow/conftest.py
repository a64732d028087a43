import json
import os
import subprocess
import textwrap

import pytest
from verdicts import HERE, PYTHON, unsteered


@pytest.fixture
def site(tmp_path):
    """A folder for PYTHONPATH, with the module and the command laid out as pip would."""
    site = tmp_path / "site"
    for folder in ("bin", "tfsession-0.dist-info"):
        (site / folder).mkdir(parents=True)
    (site / "tfsession").symlink_to(HERE.parents[1] / "python" / "tfsession")
    (site / "bin" / "tfsession").symlink_to(os.path.abspath(os.environ["TFSESSION"]))
    (site / "tfsession-0.dist-info" / "METADATA").write_text("Name: tfsession\nVersion: 0\n")
    (site / "tfsession-0.dist-info" / "RECORD").write_text("bin/tfsession,,\n")
    return site


@pytest.fixture
def python(tmp_path, site):
    """Runs a script beside a source, and returns the JSON that it prints."""

    def python(source, script):
        (tmp_path / "a.tfsession").write_text(textwrap.dedent(source))
        command = [PYTHON, "-B", "-c", textwrap.dedent(script)]
        environment = unsteered(PYTHONPATH=str(site))
        return json.loads(subprocess.check_output(command, cwd=tmp_path, env=environment))

    return python
