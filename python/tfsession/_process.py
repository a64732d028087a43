"""Remembers the profiles that this process has taken, so that each new one is held against them."""

from __future__ import annotations

import os

from ._command import Path


class Process:
    """The footprints of its profiles."""

    def __init__(self) -> None:
        self.loaded: list[object] = []
        self.applied: list[object] = []
        """At most one, since each `apply` replaces the last."""


_processes: dict[tuple[int, str], Process] = {}


def on(machine: Path | None) -> Process:
    """Profiles for a machine file make a process of their own, and so do those of a forked child."""
    name = "live" if machine is None else os.fspath(machine)
    return _processes.setdefault((os.getpid(), name), Process())
