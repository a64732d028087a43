"""Hides a card that TensorFlow skips, which would shift every number in `tf.config`."""

from __future__ import annotations

import ctypes
import os

_MASK = "CUDA_VISIBLE_DEVICES"


def show_only(mask: str) -> None:
    """Makes CUDA show this process just these GPUs.

    Raises:
        RuntimeError: CUDA has already started, and so has read the mask.
    """
    before = os.environ.get(_MASK)
    os.environ[_MASK] = mask
    if _count() == len(mask.split(",")):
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
    cuda = ctypes.CDLL("nvcuda.dll" if os.name == "nt" else "libcuda.so.1")
    count = ctypes.c_int()
    cuda.cuInit(0)
    cuda.cuDeviceGetCount(ctypes.byref(count))
    return count.value
