"""Each setting of eager TensorFlow, with the calls that read and change it.

`tf.config` has no way back from a JIT level or from logical devices. Only for those two does this
reach into TensorFlow's context.
"""

from __future__ import annotations

from typing import Any, Callable, NamedTuple

import tensorflow as tf
from tensorflow.python.eager import context

# Every release from 1.15 on has the calls for devices here, and only later ones in `tf.config`.
devices = tf.config.experimental


class Knob(NamedTuple):
    getter: Callable[..., Any]
    setter: Callable[..., None]
    of: tuple[Any, ...] = ()
    """The calls' first arguments."""
    is_fixed: bool = False
    """Whether TensorFlow refuses a change once it has started."""
    has_moving_default: bool = False
    """Whether it must be set even when it already reads as wanted."""

    def read(self) -> Any:
        return self.getter(*self.of)

    def original(self) -> Any:
        """Its value apart from `apply`."""
        return _originals[self] if self in _originals else self.read()


_originals: dict[Knob, Any] = {}


def turn(wanted: dict[Knob, Any]) -> None:
    """Sets these, and puts back each other one that an earlier call set."""
    steps = [(knob, value) for knob, value in _originals.items() if knob not in wanted]
    # Read first: between two GPUs' changes of growth, TensorFlow's config cannot be read.
    current = {knob: knob.read() for knob in {**_originals, **wanted}}
    # The fixed ones come first, so that a call that TensorFlow refuses changes nothing.
    for knob, value in sorted([*steps, *wanted.items()], key=lambda step: not step[0].is_fixed):
        if current[knob] != value or knob.has_moving_default:
            knob.setter(*knob.of, value)
        if knob in wanted:
            _originals.setdefault(knob, current[knob])
        else:
            del _originals[knob]


def threads(key: str) -> Knob:
    getter, setter = (getattr(tf.config.threading, f"{verb}_{key}") for verb in ("get", "set"))
    return Knob(getter, setter, is_fixed=True)


def growth(gpu: Any) -> Knob:
    return Knob(devices.get_memory_growth, devices.set_memory_growth, (gpu,), is_fixed=True)


def parts(device: Any) -> Knob:
    return Knob(devices.get_virtual_device_configuration, _set_parts, (device,), is_fixed=True)


def rewrite(name: str) -> Knob:
    return Knob(_get_rewrite, _set_rewrite, (name,))


def _set_parts(device: Any, parts: list[Any] | None) -> None:
    devices.set_virtual_device_configuration(device, parts or [])
    if parts is None:
        del context.context()._virtual_device_map[device]


def _get_rewrite(name: str) -> Any:
    return tf.config.optimizer.get_experimental_options().get(name)


def _set_rewrite(name: str, value: Any) -> None:
    tf.config.optimizer.set_experimental_options({name: value})


def _set_jit(is_on: bool | None) -> None:
    context.context().optimizer_jit = is_on


VISIBLE_GPUS = Knob(
    lambda: devices.get_visible_devices("GPU"),
    lambda gpus: devices.set_visible_devices(gpus, "GPU"),
    is_fixed=True,
)
# Until it is set, it is on exactly when execution is eager, which a script may turn on later.
SOFT_PLACEMENT = Knob(
    tf.config.get_soft_device_placement,
    tf.config.set_soft_device_placement,
    has_moving_default=True,
)
LOG_PLACEMENT = Knob(tf.debugging.get_log_device_placement, tf.debugging.set_log_device_placement)
JIT = Knob(lambda: context.context()._optimizer_jit, _set_jit)
