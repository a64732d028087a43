"""Hides a card that TensorFlow skips, which would shift every number in `tf.config`."""

from __future__ import annotations

import os

_MASK = "CUDA_VISIBLE_DEVICES"
# The mask that `apply` replaced and its own, once it has set one.
_replaced: tuple[str | None, str] | None = None


def without_ours(environment: dict[str, str]) -> dict[str, str]:
    """The environment with the mask that the process had before `apply`."""
    if _replaced is None:
        return environment
    others = {name: text for name, text in environment.items() if name != _MASK}
    return others if _replaced[0] is None else {**others, _MASK: _replaced[0]}


def show_only(mask: str | None) -> None:
    """Makes CUDA show this process just these GPUs, or with None those that it always had.

    Raises:
        RuntimeError: CUDA has already started, and so has read the mask.
    """
    global _replaced
    if _replaced is not None and mask != _replaced[1]:
        raise RuntimeError(
            f"an earlier tfsession.apply set {_MASK} for its own GPUs, and CUDA reads that only "
            "once: to use other GPUs, start a new process"
        )
    if _replaced is not None or mask is None:
        return
    before = os.environ.get(_MASK)
    os.environ[_MASK] = mask
    if _count() == len(mask.split(",")):
        _replaced = before, mask
        return
    if before is None:
        del os.environ[_MASK]
    else:
        os.environ[_MASK] = before
    raise RuntimeError(
        "TensorFlow skips one of the GPUs here, so tf.config would reach the wrong card: call "
        "tfsession.apply before anything lists the GPUs, or start the program with `tfsession exec`"
    )


def _count() -> int:
    # Few hosts need it, and every program imports this module.
    import ctypes

    cuda = ctypes.CDLL("nvcuda.dll" if os.name == "nt" else "libcuda.so.1")
    count = ctypes.c_int()
    cuda.cuInit(0)
    cuda.cuDeviceGetCount(ctypes.byref(count))
    return count.value
