"""Carries a `ConfigProto` into eager TensorFlow, through public calls alone."""

from __future__ import annotations

import os

import tensorflow as tf
from tensorflow.core.protobuf.config_pb2 import ConfigProto, GPUOptions, OptimizerOptions
from tensorflow.core.protobuf.rewriter_config_pb2 import RewriterConfig

from ._command import Compiled

# Every release from 1.15 on has the calls for devices here, and only later ones in `tf.config`.
_devices = tf.config.experimental

# All that the newest `set_experimental_options` reads. It takes any other name in silence.
_REWRITER_TOGGLES = (
    "arithmetic_optimization",
    "auto_mixed_precision",
    "auto_mixed_precision_mkl",
    "auto_mixed_precision_onednn_bfloat16",
    "constant_folding",
    "debug_stripper",
    "dependency_optimization",
    "function_optimization",
    "implementation_selector",
    "layout_optimizer",
    "loop_optimization",
    "pin_to_host_optimization",
    "remapping",
    "scoped_allocator_optimization",
    "shape_optimization",
    "use_plugin_optimizers",
)
_REWRITER_VALUES = ("disable_meta_optimizer", "disable_model_pruning", "min_graph_nodes")

_VISIBLE = "gpu_options.visible_device_list"
_VIRTUAL = "gpu_options.experimental.virtual_devices"


def configure(config: ConfigProto, compiled: Compiled) -> list[str]:
    """Returns the settings that it could not carry."""
    settings = _Settings(compiled)
    _threads(config, settings)
    _cpus(config, settings)
    _gpus(config, settings)
    _placement(config, settings)
    _optimizers(config, settings)
    absent = [name for name, text in compiled.environment.items() if os.environ.get(name) != text]
    return settings.left_out + [f"environment.{name}" for name in absent]


class _Settings:
    """The keys that a profile sets. Each counts as left out until a call takes it."""

    def __init__(self, compiled: Compiled) -> None:
        self.left_out = list(compiled.keys)
        self._zeros = compiled.zeros

    def take(self, key: str) -> bool:
        """Whether the profile sets the key, even to zero."""
        if key in self.left_out:
            self.left_out.remove(key)
            return True
        return key in self._zeros


def _threads(config: ConfigProto, settings: _Settings) -> None:
    for key, carry in (
        ("intra_op_parallelism_threads", tf.config.threading.set_intra_op_parallelism_threads),
        ("inter_op_parallelism_threads", tf.config.threading.set_inter_op_parallelism_threads),
    ):
        # The calls refuse -1, which runs ops in the caller's thread.
        if getattr(config, key) >= 0 and settings.take(key):
            carry(getattr(config, key))


def _cpus(config: ConfigProto, settings: _Settings) -> None:
    count = config.device_count.get("CPU", 0)
    # One is the default, and configuring any device makes TensorFlow drop `allow_growth`.
    if count > 0 and settings.take("device_count.CPU") and count > 1:
        devices = [_devices.VirtualDeviceConfiguration()] * count
        cpu = _devices.list_physical_devices("CPU")[0]
        _devices.set_virtual_device_configuration(cpu, devices)


def _gpus(config: ConfigProto, settings: _Settings) -> None:
    gpus = _visible_gpus(config, settings)
    # Limits belong to GPUs by position, so with the wrong GPUs they would be the wrong limits.
    if gpus and _VISIBLE not in settings.left_out and settings.take(_VIRTUAL):
        for gpu, parts in zip(gpus, config.gpu_options.experimental.virtual_devices):
            devices = [_logical_gpu(parts, at) for at in range(len(parts.memory_limit_mb))]
            if devices:
                _devices.set_virtual_device_configuration(gpu, devices)
    # TensorFlow refuses or drops growth once any GPU has a limit, or the CPU is split.
    devices = gpus and gpus + _devices.list_physical_devices("CPU")
    is_limited = any(_devices.get_virtual_device_configuration(device) for device in devices)
    if not is_limited and settings.take("gpu_options.allow_growth"):
        for gpu in gpus:
            _devices.set_memory_growth(gpu, config.gpu_options.allow_growth)


def _logical_gpu(
    parts: GPUOptions.Experimental.VirtualDevices, at: int
) -> tf.config.LogicalDeviceConfiguration:
    """Passes only what the profile sets: an older release lacks the rest, or refuses None."""
    lists = {name: getattr(parts, name, ()) for name in ("priority", "device_ordinal")}
    more = {f"experimental_{name}": items[at] for name, items in lists.items() if items}
    return _devices.VirtualDeviceConfiguration(memory_limit=parts.memory_limit_mb[at], **more)


def _visible_gpus(config: ConfigProto, settings: _Settings) -> list[tf.config.PhysicalDevice]:
    """Hides the other GPUs, and returns the profile's in its own order."""
    gpus = _devices.get_visible_devices("GPU")
    listed = config.gpu_options.visible_device_list
    if listed:
        present = _devices.list_physical_devices("GPU")
        indices = [int(index) for index in listed.split(",")]
        # A build of TensorFlow without CUDA sees fewer GPUs than the compiler does.
        gpus = [present[index] for index in indices if 0 <= index < len(present)]
        if len(gpus) == len(indices):
            settings.take(_VISIBLE)
    if config.device_count.get("GPU", -1) >= 0 and settings.take("device_count.GPU"):
        gpus = gpus[: config.device_count["GPU"]]
    if listed or "GPU" in config.device_count:
        _devices.set_visible_devices(gpus, "GPU")
        if gpus != [gpu for gpu in _devices.list_physical_devices("GPU") if gpu in gpus]:
            settings.left_out.append(f"the order of {_VISIBLE}")
    return list(gpus)


def _placement(config: ConfigProto, settings: _Settings) -> None:
    if settings.take("allow_soft_placement"):
        tf.config.set_soft_device_placement(config.allow_soft_placement)
    if settings.take("log_device_placement"):
        tf.debugging.set_log_device_placement(config.log_device_placement)


def _optimizers(config: ConfigProto, settings: _Settings) -> None:
    level = config.graph_options.optimizer_options.global_jit_level
    if level in (OptimizerOptions.ON_1, OptimizerOptions.OFF):
        settings.take("graph_options.optimizer_options.global_jit_level")
        tf.config.optimizer.set_jit("autoclustering" if level == OptimizerOptions.ON_1 else False)

    rewriter = config.graph_options.rewrite_options
    values = {name: getattr(rewriter, name) for name in _REWRITER_VALUES}
    for name in _REWRITER_TOGGLES:
        # An older TensorFlow lacks some, and the call has no way to say AGGRESSIVE.
        toggle = getattr(rewriter, name, None)
        if toggle in (RewriterConfig.ON, RewriterConfig.OFF):
            values[name] = toggle == RewriterConfig.ON
    prefix = "graph_options.rewrite_options."
    asked = {name: value for name, value in values.items() if settings.take(prefix + name)}
    tf.config.optimizer.set_experimental_options(asked)
    toggles = [name for name in asked if name in _REWRITER_TOGGLES]
    # An older release has toggles that its call does not read.
    kept = tf.config.optimizer.get_experimental_options() if toggles else {}
    settings.left_out += [prefix + name for name in toggles if name not in kept]
