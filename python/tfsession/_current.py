"""Asks a running TensorFlow for its settings, and has `tfsession import` write their profile.

TensorFlow has no public way to read a session's config, so this reads private attributes that
every release from 1.15 on has.
"""

from __future__ import annotations

import base64
import gc
import json
import os
import shlex
import sys
import warnings
from typing import Any, Mapping, NamedTuple

from ._command import run
from ._release import installed_release

SESSION = "client.session"
CONTEXT = "eager.context"


def current(session: Any = None, *, name: str = "captured") -> str:
    """Returns the profile that this program is really using, as text.

    Args:
        session: The `tf.compat.v1.Session` to describe. Without one it is the default session,
            or else the open ones, or else eager execution and its `tf.config` calls.
        name: The profile's name.

    Raises:
        RuntimeError: TensorFlow has not been imported, or the open sessions have different configs.
    """
    from . import ProfileWarning

    if loaded(SESSION) is None:
        raise RuntimeError("TensorFlow has not been imported, so it has no settings yet")
    session = session or sys.modules["tensorflow"].compat.v1.get_default_session() or _open_one()
    settings = of_eager() if session is None else of_session(session._config, session._target)
    text, report = settings.profile(name, changed_variables(_first_environment()))
    if report:
        warnings.warn(f"\n{report}", ProfileWarning, stacklevel=2)
    return text


class Settings(NamedTuple):
    config: bytes
    consumer: str
    zeros: str = ""
    """Lines for what is set to zero or false, which the bytes leave out."""
    note: str = ""

    def profile(self, name: str, variables: Mapping[str, str]) -> tuple[str, str]:
        """The profile's text, and what the rules and this module have to say of it."""
        config = base64.b64encode(self.config).decode()
        given = {**_calls_as_variables(), **variables, "TFSESSION_CONFIG": config}
        lines = "".join(f"export {key}={shlex.quote(text)}\n" for key, text in given.items())
        options = ["--from=shell", f"--name={name}", f"--consumer={self.consumer}"]
        text, report = run(["import", f"--tensorflow={installed_release()}", *options], lines)
        consumer = f'consumer = "{self.consumer}"\n'
        notes = [report, self.note, _inherited_note(variables)]
        return text.replace(consumer, consumer + self.zeros, 1), "\n".join(filter(None, notes))


def loaded(name: str) -> Any:
    """One of TensorFlow's inner modules, if it has been imported. 1.15 has them by two names."""
    names = (f"{package}.python.{name}" for package in ("tensorflow", "tensorflow_core"))
    return next((sys.modules[name] for name in names if name in sys.modules), None)


def of_session(config: Any, target: bytes, hides_gpus: bool = False) -> Settings:
    # A session that is given no config takes the eager context's, which always has these.
    if config.gpu_options.HasField("experimental") and set(config.device_count) >= {"CPU", "GPU"}:
        eager = loaded(CONTEXT).context().config
        if (eager.gpu_options, eager.device_count) == (config.gpu_options, config.device_count):
            config = _without_the_machine(config, hides_gpus)
    consumer = "remote" if target.startswith(b"grpc://") else "session"
    return Settings(config.SerializeToString(), consumer)


def of_eager(hides_gpus: bool = False) -> Settings:
    context = loaded(CONTEXT).context()
    config = _without_the_machine(context.config, hides_gpus)
    # It is on by default, so only a call makes it a setting.
    placement = context._soft_device_placement
    config.allow_soft_placement = bool(placement)
    zeros = "allow_soft_placement = false\n" if placement is not None and not placement else ""
    notes = [f"note: a profile cannot hold `{call}`, so keep that call" for call in _other_calls()]
    if not hides_gpus and not context.list_physical_devices("GPU"):
        notes.append("note: TensorFlow sees no GPU here, so any calls for each GPU are missing")
    return Settings(config.SerializeToString(), "keras", zeros, "\n".join(notes))


def _calls_as_variables() -> dict[str, str]:
    """The `tf.config` calls that leave no trace in a config, as the variables that do the same."""
    config, found = loaded("framework.config"), {}
    if getattr(config, "is_op_determinism_enabled", lambda: False)():
        found["TF_DETERMINISTIC_OPS"] = "1"
    if not getattr(config, "tensor_float_32_execution_enabled", lambda: True)():
        found["NVIDIA_TF32_OVERRIDE"] = "0"
    return {name: text for name, text in found.items() if name not in os.environ}


def _other_calls() -> list[str]:
    """Those that have been made, and that neither a field nor a variable stands for."""
    config = sys.modules["tensorflow"].config
    is_made = {
        "run_functions_eagerly": getattr(config, "functions_run_eagerly", lambda: False)(),
        "set_synchronous_execution": not config.experimental.get_synchronous_execution(),
    }
    return [call for call in is_made if is_made[call]]


def _without_the_machine(described: Any, hides_gpus: bool) -> Any:
    """The eager context's config counts and lists this machine's devices, even with no call."""
    config = type(described)()
    config.CopyFrom(described)
    gpus = loaded(CONTEXT).context().list_physical_devices("GPU")
    for kind in set(config.device_count) - {"CPU", "GPU"}:
        del config.device_count[kind]
    if config.device_count["CPU"] == 1:
        del config.device_count["CPU"]
    if config.device_count["GPU"] > 0 or not (gpus or hides_gpus):
        del config.device_count["GPU"]
    options = config.gpu_options
    if not any(gpu.memory_limit_mb for gpu in options.experimental.virtual_devices):
        del options.experimental.virtual_devices[:]
        if options.visible_device_list == ",".join(map(str, range(len(gpus)))):
            options.visible_device_list = ""
    if hasattr(config, "pluggable_device_options"):
        config.ClearField("pluggable_device_options")
    _prune(config)
    return config


def _prune(message: Any) -> None:
    """Clears the inner messages that have nothing in them."""
    for field, value in message.ListFields():
        if hasattr(value, "ListFields"):
            _prune(value)
            if not value.ListFields():
                message.ClearField(field.name)


def _open_one() -> Any:
    base = loaded(SESSION).BaseSession
    # `isinstance` would wake lazy modules and proxies, by asking each for its `__class__`.
    sessions = [it for it in gc.get_objects() if issubclass(type(it), base)]
    sessions = [it for it in sessions if getattr(it, "_session", None) and not it._closed]
    if any(it._config != sessions[0]._config for it in sessions):
        raise RuntimeError("the open sessions have different configs: call current(session)")
    return sessions[0] if sessions else None


def changed_variables(inherited: Mapping[str, str]) -> dict[str, str]:
    """Those that the program set itself. Only names that may be TensorFlow's are looked at."""
    known = _known_variables()
    return {
        key: text
        for key, text in os.environ.items()
        if inherited.get(key) != text and (key in known or key.startswith("TF_"))
        if key.isidentifier()
    }


def _inherited_note(own: Mapping[str, str]) -> str:
    names = ", ".join(key for key in _known_variables() if key in os.environ and key not in own)
    return names and f"note: also in effect, from the shell that started the program: {names}"


def _known_variables() -> list[str]:
    listed = json.loads(run(["defaults", "environment", "--format=json"])[0])
    return [it["path"].partition(".")[2] for it in listed if it["type"] == "environment variable"]


def _first_environment() -> dict[str, str]:
    """What the process was started with. Only Linux keeps that, so elsewhere it is empty."""
    if not sys.platform.startswith("linux"):
        return {}
    with open("/proc/self/environ", "rb") as file:
        pairs = (os.fsdecode(entry).partition("=") for entry in file.read().split(b"\0"))
    return {key: text for key, _, text in pairs}
