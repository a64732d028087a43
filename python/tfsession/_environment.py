"""Sets a profile's variables in this process, and takes them back for the next profile."""

from __future__ import annotations

import os
import sys

from ._command import Compiled

# For each variable that `apply` has set: the text that it replaced, and its own.
_replaced: dict[str, tuple[str | None, str]] = {}
# The variables as TensorFlow first saw them, if `apply` came before it.
_at_import: dict[str, str] | None = None
# The names, from any profile so far, that TensorFlow may have read already.
_steering: set[str] = set()


def without_ours() -> dict[str, str]:
    """The environment as it would be without `apply`. What the program has changed since stays."""
    ours = {name: old for name, (old, new) in _replaced.items() if os.environ.get(name) == new}
    return {name: text for name, text in {**os.environ, **ours}.items() if text is not None}


def prepare(compiled: Compiled) -> None:
    """Sets the variables, if TensorFlow is still to be imported."""
    global _at_import
    if "tensorflow" not in sys.modules:
        _replace(compiled)
        _at_import = dict(os.environ)


def missing(compiled: Compiled) -> list[str]:
    """The names that this process lacks, or has with another value."""
    return [name for name, text in compiled.environment.items() if os.environ.get(name) != text]


def settle(compiled: Compiled) -> list[str]:
    """Returns the names that TensorFlow may not see as the profile has them."""
    if _at_import is None:
        return missing(compiled)
    touched = {*_replaced, *compiled.environment}
    _replace(compiled)
    return sorted(
        name for name in touched & _steering if os.environ.get(name) != _at_import.get(name)
    )


def _replace(compiled: Compiled) -> None:
    before = without_ours()
    for name in _replaced.keys() - before.keys():
        os.environ.pop(name, None)
    os.environ.update({name: before[name] for name in _replaced.keys() & before.keys()})
    _replaced.clear()
    _replaced.update({name: (before.get(name), it) for name, it in compiled.environment.items()})
    os.environ.update(compiled.environment)
    _steering.update(compiled.steering)
