"""Carries a `ConfigProto` into eager TensorFlow. The compiler has said which settings can go."""

from __future__ import annotations

from typing import Any

import tensorflow as tf
from tensorflow.core.protobuf.config_pb2 import ConfigProto, GPUOptions, OptimizerOptions
from tensorflow.core.protobuf.rewriter_config_pb2 import RewriterConfig

from . import _knobs
from ._command import Compiled
from ._knobs import devices

_VISIBLE = "gpu_options.visible_device_list"
_VIRTUAL = "gpu_options.experimental.virtual_devices"
_REWRITES = "graph_options.rewrite_options."


def configure(config: ConfigProto, compiled: Compiled) -> list[str]:
    """Replaces what an earlier call set. Returns the settings that it could not carry."""
    plan = _Plan(compiled)
    for key in ("intra_op_parallelism_threads", "inter_op_parallelism_threads"):
        plan.carry(key, _knobs.threads(key), getattr(config, key))
    _cpus(config, plan)
    _gpus(config, plan)
    plan.carry("allow_soft_placement", _knobs.SOFT_PLACEMENT, config.allow_soft_placement)
    plan.carry("log_device_placement", _knobs.LOG_PLACEMENT, config.log_device_placement)
    level = config.graph_options.optimizer_options.global_jit_level
    jit = None if level == OptimizerOptions.DEFAULT else level == OptimizerOptions.ON_1
    plan.carry("graph_options.optimizer_options.global_jit_level", _knobs.JIT, jit)
    rewrites = _rewrites(config.graph_options.rewrite_options, plan)
    _knobs.turn(plan.wanted)
    # `exec` may have compiled for a newer release, whose call reads more passes than this one's.
    return plan.left_out + [_REWRITES + it for it in rewrites if _knobs.rewrite(it).read() is None]


class _Plan:
    """The keys that a profile sets. Each counts as left out until a knob takes it."""

    def __init__(self, compiled: Compiled) -> None:
        ignored = tuple(f"{key}." for key, _ in compiled.ignored)
        self.is_quiet = compiled.allows_ignored
        self.carried = [it for it in compiled.keys if not f"{it}.".startswith(ignored)]
        self.left_out = list(self.carried if self.is_quiet else compiled.keys)
        self.wanted: dict[_knobs.Knob, Any] = {}
        self._zeros = compiled.zeros

    def take(self, key: str) -> bool:
        """Whether the profile sets the key, even to zero, and it can be carried."""
        if key in self.carried:
            self.left_out.remove(key)
            return True
        return key in self._zeros

    def carry(self, key: str, knob: _knobs.Knob, value: object) -> None:
        if self.take(key):
            self.wanted[knob] = value


def _cpus(config: ConfigProto, plan: _Plan) -> None:
    count = config.device_count.get("CPU", 0)
    # One is the default, and configuring any device makes TensorFlow drop `allow_growth`.
    if count > 0 and plan.take("device_count.CPU") and count > 1:
        cpu = devices.list_physical_devices("CPU")[0]
        plan.wanted[_knobs.parts(cpu)] = [devices.VirtualDeviceConfiguration()] * count


def _gpus(config: ConfigProto, plan: _Plan) -> None:
    gpus = _visible_gpus(config, plan)
    # Limits belong to GPUs by position, so with the wrong GPUs they would be the wrong limits.
    if gpus and _VISIBLE not in plan.left_out and plan.take(_VIRTUAL):
        for gpu, parts in zip(gpus, config.gpu_options.experimental.virtual_devices):
            logical = [_logical_gpu(parts, at) for at in range(len(parts.memory_limit_mb))]
            if logical:
                plan.wanted[_knobs.parts(gpu)] = logical
    # TensorFlow refuses or drops growth once any device is split, by the program itself too.
    splits = map(_knobs.parts, gpus and gpus + devices.list_physical_devices("CPU"))
    is_split = any(knob in plan.wanted or knob.original() for knob in splits)
    if not is_split and plan.take("gpu_options.allow_growth"):
        plan.wanted.update({_knobs.growth(gpu): config.gpu_options.allow_growth for gpu in gpus})


def _logical_gpu(
    parts: GPUOptions.Experimental.VirtualDevices, at: int
) -> tf.config.LogicalDeviceConfiguration:
    """Passes only what the profile sets: an older release lacks the rest, or refuses None."""
    lists = {name: getattr(parts, name, ()) for name in ("priority", "device_ordinal")}
    more = {f"experimental_{name}": items[at] for name, items in lists.items() if items}
    return devices.VirtualDeviceConfiguration(memory_limit=parts.memory_limit_mb[at], **more)


def _visible_gpus(config: ConfigProto, plan: _Plan) -> list[tf.config.PhysicalDevice]:
    """Hides the other GPUs, and returns the profile's in its own order."""
    present, gpus = devices.list_physical_devices("GPU"), _knobs.VISIBLE_GPUS.original()
    listed = config.gpu_options.visible_device_list
    if listed:
        indices = [int(index) for index in listed.split(",")]
        # A build of TensorFlow without CUDA sees fewer GPUs than the compiler does.
        gpus = [present[index] for index in indices if 0 <= index < len(present)]
        if len(gpus) == len(indices):
            plan.take(_VISIBLE)
    if config.device_count.get("GPU", -1) >= 0 and plan.take("device_count.GPU"):
        gpus = gpus[: config.device_count["GPU"]]
    if listed or "GPU" in config.device_count:
        plan.wanted[_knobs.VISIBLE_GPUS] = gpus
        if gpus != [gpu for gpu in present if gpu in gpus] and not plan.is_quiet:
            plan.left_out.append(f"the order of {_VISIBLE}")
    return list(gpus)


def _rewrites(rewriter: RewriterConfig, plan: _Plan) -> list[str]:
    """Returns the names of those that it asks for."""
    asked = []
    for field, value in rewriter.ListFields():
        if field.message_type is None and plan.take(_REWRITES + field.name):
            asked.append(field.name)
            is_toggle = field.enum_type is not None
            plan.wanted[_knobs.rewrite(field.name)] = (
                value == RewriterConfig.ON if is_toggle else value
            )
    return asked
