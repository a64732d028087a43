"""Runs a script until TensorFlow starts, and prints the profile that it started with.

Nothing here imports TensorFlow before the script does, since the script may first set variables.
"""

from __future__ import annotations

import os
import runpy
import sys
import threading
import traceback
from typing import Any, Callable, NoReturn

from ._command import CompileError
from ._current import CONTEXT, SESSION, Settings, changed_variables, loaded, of_eager, of_session


def capture(script: str, arguments: list[str], name: str) -> NoReturn:
    """Ends the process: with status 0 once it has printed a profile, and else with another."""
    watcher = _Watcher(script, name)
    sys.meta_path.insert(0, watcher)
    sys.argv = [script, *arguments]
    # As `python SCRIPT` has it.
    sys.path[0] = os.path.dirname(os.path.realpath(script))
    try:
        runpy.run_path(script, run_name="__main__")
        for thread in threading.enumerate():
            if not thread.daemon and thread is not threading.current_thread():
                thread.join()
    except SystemExit as ending:
        if isinstance(ending.code, str):
            print(ending.code, file=sys.stderr)
    sys.exit(
        f"nothing was captured: {script} ended before it made a session or ran an eager op "
        "in its own process"
    )


class _Watcher:
    """Wraps the calls that start TensorFlow. It is an import hook only to learn when they exist."""

    def __init__(self, script: str, name: str) -> None:
        self._script = script
        self._name = name
        self._process = os.getpid()
        self._inherited = dict(os.environ)
        self._hides_gpus = False
        self._stopping = threading.Lock()
        # Only the profile goes to standard output, whatever the script and its libraries print.
        self._output = os.dup(1)
        os.dup2(2, 1)
        # A variable that the script sets is its own, even where it had that value already.
        _before(type(os.environ), "__setitem__", self._note_variable)
        self._waiting = {SESSION: self._watch_sessions, CONTEXT: self._watch_eager}

    def find_spec(self, *_: object, **__: object) -> None:
        for name, watch in list(self._waiting.items()):
            module = loaded(name)
            if module is not None and watch(module):
                del self._waiting[name]

    def _watch_sessions(self, module: Any) -> bool:
        if not hasattr(module, "BaseSession"):
            return False

        # It has the config as the runtime would get it, and no thread or GPU is in use yet.
        def make_options(target: bytes | None = None, config: object = None) -> None:
            self._stop("a session", lambda: of_session(config, target or b"", self._hides_gpus))

        _before(module.tf_session, "TF_NewSessionOptions", make_options)
        return True

    def _watch_eager(self, module: Any) -> bool:
        if not hasattr(module, "Context"):
            return False

        def start(_: object) -> None:
            # Graph code can start the context too, on its way to a session.
            if module.default_execution_mode == module.EAGER_MODE:
                self._stop("eager execution", lambda: of_eager(self._hides_gpus))

        # With no GPU here, the call leaves no trace in the context.
        def show(_: object, devices: Any, device_type: str | None = None) -> None:
            listed = devices if isinstance(devices, list) else [devices]
            if device_type in (None, "GPU"):
                self._hides_gpus = all(device.device_type != "GPU" for device in listed)

        _before(module.Context, "ensure_initialized", start)
        _before(module.Context, "set_visible_devices", show)
        return True

    def _note_variable(self, _: object, key: str, value: str) -> None:
        self._inherited.pop(key, None)

    def _stop(self, started: str, settings: Callable[[], Settings]) -> None:
        if os.getpid() != self._process:
            return
        self._stopping.acquire()
        sys.stdout.flush()
        status = 1
        try:
            text, report = settings().profile(self._name, changed_variables(self._inherited))
            lines = [it.lineno for it in traceback.extract_stack() if it.filename == self._script]
            place = f"{self._script}:{lines[-1]}" if lines else self._script
            note = f"note: stopped where {place} starts {started}; later settings are not seen"
            os.write(2, os.fsencode(f"{report}\n{note}\n".lstrip("\n")))
            with open(self._output, "wb") as output:
                output.write(text.encode())
            status = 0
        except Exception as error:
            cause = error if isinstance(error, CompileError) else repr(error)
            os.write(2, f"nothing was captured: {cause}\n".encode())
        finally:
            # An exception could be caught, and would run the script's `finally` and `atexit` code.
            os._exit(status)


def _before(owner: object, name: str, observe: Callable[..., None]) -> None:
    """Has `observe` see each call of a function before the function does."""
    original = getattr(owner, name)

    def observed(*arguments: object, **named: object) -> object:
        observe(*arguments, **named)
        return original(*arguments, **named)

    setattr(owner, name, observed)
