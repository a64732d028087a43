"""Asks tfsession, and then TensorFlow, what becomes of a profile.

TENSORFLOW_RELEASE names an older release to ask, in place of the one that this Python has.
"""

import json
import os
import subprocess
import sys
from importlib import metadata
from pathlib import Path

HERE = Path(__file__).parent
MACHINES = HERE.parents[1] / "examples" / "machines"

OLDER = os.environ.get("TENSORFLOW_RELEASE")
if OLDER:
    installer = [HERE.parents[1] / ".ci" / "tensorflow", OLDER]
    PYTHON = Path(subprocess.check_output(installer, text=True).strip(), "bin", "python")
else:
    PYTHON = sys.executable
RELEASE = OLDER or metadata.version("tensorflow-cpu").rpartition(".")[0]


def is_before(release):
    return list(map(int, RELEASE.split("."))) < list(map(int, release.split(".")))


def exists(entry):
    """Whether the release has something that `defaults` lists."""
    has_ended = entry["until"] not in (None, RELEASE) and not is_before(entry["until"])
    return not is_before(entry["since"]) and not has_ended


def unsteered(**variables):
    """This process's environment, with nothing in it that steers TensorFlow but `variables`."""
    inherited = {key: text for key, text in os.environ.items() if not key.startswith("TF_")}
    return inherited | {"CUDA_VISIBLE_DEVICES": "", "NO_GCE_CHECK": "true"} | variables


def tfsession(*arguments, check=True):
    command = [os.environ["TFSESSION"], *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=check)


def listing(*arguments):
    return json.loads(tfsession(*arguments, "--format", "json").stdout)


RULES = {rule["name"]: rule for rule in listing("rules")}


def diagnostics(folder, lines, machine, release=RELEASE):
    """What `check` says of a profile, with each `line` counted from 0 within `lines`."""
    source = folder / "checked.tfsession"
    source.write_text(f"[profile.p]\n{lines}\n")
    options = ["--machine", MACHINES / f"{machine}.toml", "--message-format", "json"]
    options += ["--tensorflow", release] if release else []
    found = map(json.loads, tfsession("check", source, *options, check=False).stderr.splitlines())
    return [each | {"line": each["line"] - 2} for each in found]


def run_in_tensorflow(folder, profiles, machine):
    """Compiles each profile with every rule allowed, and gives what TensorFlow did with it.

    The step of one whose name starts with `slow` takes far longer than 20 ms.
    """
    sections = (
        f"[profile.p]\nallow = {json.dumps(list(RULES))}\n{lines}\n".replace(
            "[profile.p", f"[profile.{name}"
        )
        for name, lines in profiles.items()
    )
    source, built = folder / "all.tfsession", folder / "built"
    source.write_text("\n".join(sections))
    tfsession("build", source, "-o", built, "--machine", MACHINES / f"{machine}.toml")
    # glibc reserves 64 MiB for each arena, which would use up the memory cap.
    runner = [PYTHON, HERE / "capped_sessions.py", built]
    subprocess.run(runner, env=unsteered(MALLOC_ARENA_MAX="1"), check=True)
    return {name: json.loads((built / f"{name}.json").read_text()) for name in profiles}
