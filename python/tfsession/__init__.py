"""Compiles a profile for this machine, and hands it to TensorFlow.

    config, run = tfsession.load("serve")   # for tf.compat.v1.Session
    tfsession.apply("train")                # for Keras and eager code
    tfsession.devices()                     # the CPUs and GPUs, as a profile sees them

The profile is checked against the installed release of TensorFlow.
TensorFlow is imported by the first `load` or `apply`, and only once the profile has compiled.
"""

from __future__ import annotations

import warnings
from typing import TYPE_CHECKING, NamedTuple

from . import _environment, _mask, _process
from ._command import Compiled, CompileError, compile_profile, devices
from ._current import current

if TYPE_CHECKING:
    from tensorflow.core.protobuf.config_pb2 import ConfigProto, RunOptions

    from ._command import Path, Variables

__all__ = [
    "CompileError",
    "NotAppliedWarning",
    "Profile",
    "ProfileWarning",
    "apply",
    "current",
    "devices",
    "load",
]


class Profile(NamedTuple):
    """A profile's two messages."""

    config: ConfigProto
    run: RunOptions


class ProfileWarning(UserWarning):
    """The compiler's warnings, as the command prints them."""


class NotAppliedWarning(ProfileWarning):
    """Names the settings that `apply` or `load` could not carry."""


def load(
    profile: str | None = None,
    file: Path | None = None,
    *,
    vars: Variables | None = None,
    machine: Path | None = None,
    alone: bool = False,
) -> Profile:
    """Compiles a profile, and returns its `ConfigProto` and `RunOptions`.

    Its GPUs are claimed until this process ends. Under `tfsession exec`, a call for the same
    profile, or with no arguments, returns what `exec` compiled. It is held against the profiles
    that this process has loaded or applied, as if it named them in `beside`. Variables of its
    `environment` that this process lacks are named in a `NotAppliedWarning`.

    Args:
        profile: Its name. The default is the profile named `default`, or the only one.
        file: The source. The default is the only `.tfsession` file in the current folder.
        vars: Overrides for variables, as `--set` gives them.
        machine: A machine file to compile for, in place of this machine.
        alone: Holds it against no other profile, for a config that another process will use.

    Raises:
        CompileError: The profile has errors.
    """
    process = _process.Process() if alone else _process.on(machine)
    others = process.applied + process.loaded
    compiled = compile_profile(profile, file, vars, machine, beside=others)
    _warn(compiled)
    if compiled.footprint not in process.loaded:
        process.loaded.append(compiled.footprint)
    missing = [] if alone or machine is not None else _environment.missing(compiled)
    if missing:
        warnings.warn(
            f"load does not set the profile's environment: {', '.join(missing)}\n"
            "  start the program with `tfsession exec`, or set them before TensorFlow is imported",
            NotAppliedWarning,
            stacklevel=2,
        )
    return _parse(compiled)


def apply(
    profile: str | None = None, file: Path | None = None, *, vars: Variables | None = None
) -> Profile:
    """Loads a profile for `consumer = "keras"`, and makes the `tf.config` calls that carry it.

    Call it before the first op, and before TensorFlow or Keras is imported if the profile has an
    `environment`. It takes back what an earlier call set. Settings that it cannot carry are named
    in a `NotAppliedWarning`.

    Raises:
        CompileError: The profile has errors.
        RuntimeError: TensorFlow has already started with other threads or devices.
    """
    process, environment = _process.on(None), _mask.without_ours(_environment.without_ours())
    compiled = compile_profile(
        profile, file, vars, None, beside=process.loaded, to_apply=True, environment=environment
    )
    _warn(compiled)
    _environment.prepare(compiled)
    _mask.show_only(compiled.own_mask["mask"] if compiled.own_mask else None)
    if compiled.own_mask:
        compiled = compiled._replace(config=bytes.fromhex(compiled.own_mask["config"]))
    messages = _parse(compiled)

    from ._eager import configure

    left_out = configure(messages.config, compiled)
    process.applied = [compiled.footprint]
    late = _environment.settle(compiled)
    if left_out or late:
        warnings.warn(_not_applied(compiled, left_out, late), NotAppliedWarning, stacklevel=2)
    return messages


def _not_applied(compiled: Compiled, settings: list[str], variables: list[str]) -> str:
    names = settings + [f"environment.{name}" for name in variables]
    advice = [f"{key}: {text}" for key, text in compiled.ignored if not compiled.allows_ignored]
    if variables:
        advice.append("environment: TensorFlow was imported before these were set or taken back")
    return "\n  ".join([f"tf.config cannot carry these settings: {', '.join(names)}", *advice])


def _warn(compiled: Compiled) -> None:
    if compiled.warnings:
        warnings.warn(f"\n{compiled.warnings}", ProfileWarning, stacklevel=3)


def _parse(compiled: Compiled) -> Profile:
    from tensorflow.core.protobuf.config_pb2 import ConfigProto, RunOptions

    return Profile(ConfigProto.FromString(compiled.config), RunOptions.FromString(compiled.run))
