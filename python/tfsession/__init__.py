"""Compiles a profile for this machine, and hands it to TensorFlow.

    config, run = tfsession.load("serve")   # for tf.compat.v1.Session
    tfsession.apply("train")                # for Keras and eager code

The profile is checked against the installed release of TensorFlow.
TensorFlow is imported by the first call, and only once the profile has compiled.
"""

from __future__ import annotations

import warnings
from typing import TYPE_CHECKING, NamedTuple

from ._command import Compiled, CompileError, compile_profile

if TYPE_CHECKING:
    from tensorflow.core.protobuf.config_pb2 import ConfigProto, RunOptions

    from ._command import Path, Variables

__all__ = ["CompileError", "NotAppliedWarning", "Profile", "ProfileWarning", "apply", "load"]


class Profile(NamedTuple):
    """A profile's two messages."""

    config: ConfigProto
    run: RunOptions


class ProfileWarning(UserWarning):
    """The compiler's warnings, as the command prints them."""


class NotAppliedWarning(ProfileWarning):
    """Names the settings that `apply` could not carry."""


def load(
    profile: str | None = None,
    file: Path | None = None,
    *,
    vars: Variables | None = None,
    machine: Path | None = None,
) -> Profile:
    """Compiles a profile, and returns its `ConfigProto` and `RunOptions`.

    Its GPUs are claimed until this process ends. Under `tfsession exec`, a call for the same
    profile, or with no arguments, returns what `exec` compiled.

    Args:
        profile: Its name. The default is the file's only profile.
        file: The source. The default is the only `.tfsession` file in the current folder.
        vars: Overrides for variables, as `--set` gives them.
        machine: A machine file to compile for, in place of this machine.

    Raises:
        CompileError: The profile has errors.
    """
    return _parse(compile_profile(profile, file, vars, machine))


def apply(
    profile: str | None = None, file: Path | None = None, *, vars: Variables | None = None
) -> Profile:
    """Loads a profile as `load` does, and makes the `tf.config` calls that carry it.

    Call it before the first op. Settings that no such call carries are named in a
    `NotAppliedWarning`.

    Raises:
        CompileError: The profile has errors.
        RuntimeError: TensorFlow has already started with other threads or devices.
    """
    compiled = compile_profile(profile, file, vars, None)
    if compiled.own_mask:
        from ._mask import show_only

        show_only(compiled.own_mask["mask"])
        compiled = compiled._replace(config=bytes.fromhex(compiled.own_mask["config"]))
    messages = _parse(compiled)

    from ._eager import configure

    left_out = configure(messages.config, compiled)
    if left_out:
        message = f"tf.config cannot carry these settings: {', '.join(left_out)}"
        warnings.warn(message, NotAppliedWarning, stacklevel=2)
    return messages


def _parse(compiled: Compiled) -> Profile:
    if compiled.warnings:
        warnings.warn(f"\n{compiled.warnings}", ProfileWarning, stacklevel=3)

    from tensorflow.core.protobuf.config_pb2 import ConfigProto, RunOptions

    return Profile(ConfigProto.FromString(compiled.config), RunOptions.FromString(compiled.run))
