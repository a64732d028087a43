"""Asks tfsession, and then TensorFlow, what becomes of a profile."""

import json
import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
MACHINES = HERE.parents[1] / "examples" / "machines"


def tfsession(*arguments, check=True):
    command = [os.environ["TFSESSION"], *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=check)


def listing(*arguments):
    return json.loads(tfsession(*arguments, "--format", "json").stdout)


RULES = {rule["name"]: rule for rule in listing("rules")}


def diagnostics(folder, lines, machine):
    """What `check` says of a profile, with each `line` counted from 0 within `lines`."""
    source = folder / "checked.tfsession"
    source.write_text(f"[profile.p]\n{lines}\n")
    options = ["--machine", MACHINES / f"{machine}.toml", "--message-format", "json"]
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
    unsteered = {key: text for key, text in os.environ.items() if not key.startswith("TF_")}
    # glibc reserves 64 MiB for each arena, which would use up the memory cap.
    environment = unsteered | {"MALLOC_ARENA_MAX": "1", "CUDA_VISIBLE_DEVICES": ""}
    runner = [sys.executable, HERE / "capped_sessions.py", built]
    subprocess.run(runner, env=environment, check=True)
    return {name: json.loads((built / f"{name}.json").read_text()) for name in profiles}
