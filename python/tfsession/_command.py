"""Runs the `tfsession` command that was installed with this package."""

from __future__ import annotations

import functools
import json
import os
import subprocess
import sys
from typing import Any, Mapping, NamedTuple, Sequence, Union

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
    ignored: list[list[str]]
    """Each key or table that `apply` does not carry, and what to do about it."""
    allows_ignored: bool
    steering: list[str]
    """The names in `environment` that TensorFlow and its libraries read."""
    footprint: object
    """What its session settles for the process, which only the command reads."""
    own_mask: dict[str, str] | None = None
    """A `mask` of just the GPUs in use and its `config`, where `tf.config` needs them."""


def compile_profile(
    profile: str | None,
    file: Path | None,
    variables: Variables | None,
    machine: Path | None,
    *,
    beside: Sequence[object] = (),
    to_apply: bool = False,
    environment: Mapping[str, str] | None = None,
) -> Compiled:
    """`beside` has the footprints of the process's other profiles."""
    command = ["load", f"--claimant={os.getpid()}", *_machine(machine)]
    command += ["--apply"] * to_apply + ["--beside"] * bool(beside)
    release = installed_release()
    if release is not None:
        command.append(f"--tensorflow={release}")
    if profile is not None:
        command.append(f"--profile={profile}")
    command += [f"--set={name}={_text(name, value)}" for name, value in (variables or {}).items()]
    if file is not None:
        command += ["--", os.fspath(file)]

    output, report = _ask(command, json.dumps(beside), environment)
    messages = {name: bytes.fromhex(output[name]) for name in ("config", "run")}
    return Compiled(**{**output, **messages, "warnings": report})


def devices(selector: str | None = None, *, machine: Path | None = None) -> dict[str, Any]:
    """Describes this machine as `tfsession devices --format json` does, without TensorFlow.

    It has `cpu` and `host`, with the facts that a profile reads, and the list `gpu`. Sizes are in
    bytes. Nothing is claimed.

    Args:
        selector: Anything that a profile's `devices` takes. `gpu` then has only those GPUs.
        machine: A machine file to describe, in place of this machine.

    Raises:
        CompileError: The selector has errors or selects nothing, or the GPU driver fails.
    """
    chosen = [] if selector is None else ["--", str(selector)]
    return _ask(["devices", "--format=json", *_machine(machine), *chosen])[0]


def _machine(machine: Path | None) -> list[str]:
    return [] if machine is None else [f"--machine={os.fspath(machine)}"]


def _ask(
    arguments: list[str], given: str = "", environment: Mapping[str, str] | None = None
) -> tuple[dict[str, Any], str]:
    """Returns the command's JSON and its warnings."""
    output, report = run(arguments, given, environment)
    return json.loads(output), report


def run(
    arguments: list[str], given: str = "", environment: Mapping[str, str] | None = None
) -> tuple[str, str]:
    """Returns what the command prints, and its warnings."""
    command = [_program(), *arguments]
    done = subprocess.run(
        command, input=given.encode(), env=environment, capture_output=True, check=False
    )
    report = done.stderr.decode(errors="replace").rstrip()
    if done.returncode != 0:
        raise CompileError(f"\n{report}" if report else f"tfsession gave status {done.returncode}")
    return done.stdout.decode(), report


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
