"""Finds which TensorFlow is installed, where it can without the seconds that importing takes."""

from __future__ import annotations

import functools
import importlib
import importlib.util
import os
import re
import sys

# What pip leaves beside each distribution that provides the `tensorflow` package.
_RECORD = re.compile(
    r"(?:tensorflow|tf_nightly|intel_tensorflow)(?:_(?:cpu|gpu|macos|aarch64|intel|rocm))?"
    r"-(\d+\.\d+)\..*-info"
)


@functools.lru_cache(maxsize=None)
def installed_release() -> str | None:
    """Such as "2.15", or None where there is no TensorFlow."""
    if "tensorflow" not in sys.modules:
        spec = importlib.util.find_spec("tensorflow")
        if spec is None or spec.origin is None:
            return None
        recorded = _recorded_in(os.path.dirname(os.path.dirname(spec.origin)))
        if len(recorded) == 1:
            return recorded.pop()
    # The stand-alone copies of TensorFlow's protobuf modules have no version.
    version = getattr(importlib.import_module("tensorflow"), "__version__", None)
    return ".".join(version.split(".")[:2]) if isinstance(version, str) else None


def _recorded_in(folder: str) -> set[str]:
    names = os.listdir(folder) if os.path.isdir(folder) else []
    return {found.group(1) for found in map(_RECORD.fullmatch, names) if found}
