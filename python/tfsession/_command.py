"""Runs the `tfsession` command that was installed with this package."""

from __future__ import annotations

import functools
import json
import os
import subprocess
import sys
from typing import Mapping, NamedTuple, Union

from ._release import installed_release

if sys.version_info >= (3, 8):
    from importlib import metadata
else:
    import importlib_metadata as metadata

Path = Union[str, "os.PathLike[str]"]
Variables = Mapping[str, Union[str, bool, int, float]]


class CompileError(Exception):
    """A profile has errors. Its text is the command's report."""


class Compiled(NamedTuple):
    config: bytes
    run: bytes
    keys: list[str]
    """The dotted keys that reach the two messages."""
    zeros: list[str]
    """Those that the profile sets to zero or false, which the messages leave out."""
    environment: dict[str, str]
    warnings: str
    own_mask: dict[str, str] | None = None
    """A `mask` of just the GPUs in use and its `config`, where `tf.config` needs them."""


def compile_profile(
    profile: str | None, file: Path | None, variables: Variables | None, machine: Path | None
) -> Compiled:
    command = [_program(), "load", f"--claimant={os.getpid()}"]
    release = installed_release()
    if release is not None:
        command.append(f"--tensorflow={release}")
    if profile is not None:
        command.append(f"--profile={profile}")
    if machine is not None:
        command.append(f"--machine={os.fspath(machine)}")
    command += [f"--set={name}={_text(name, value)}" for name, value in (variables or {}).items()]
    if file is not None:
        command += ["--", os.fspath(file)]

    done = subprocess.run(command, capture_output=True, check=False)
    report = done.stderr.decode(errors="replace").rstrip()
    if done.returncode != 0:
        raise CompileError(f"\n{report}" if report else f"tfsession gave status {done.returncode}")
    output = json.loads(done.stdout)
    config, run = bytes.fromhex(output["config"]), bytes.fromhex(output["run"])
    compiled = Compiled(config, run, output["keys"], output["zeros"], output["environment"], report)
    return compiled._replace(own_mask=output.get("own_mask"))


def _text(name: str, value: object) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    # NumPy's numbers are neither `int` nor `float`.
    if isinstance(value, str) or hasattr(value, "__float__"):
        return str(value)
    raise TypeError(f"variable {name!r} must be a string, number or boolean, not {value!r}")


@functools.lru_cache(maxsize=None)
def _program() -> str:
    """PATH may hold another version, or none where the environment was not activated."""
    for file in metadata.files("tfsession") or []:
        if file.name in ("tfsession", "tfsession.exe"):
            return str(file.locate())
    raise FileNotFoundError("the tfsession package was installed without its command")
