#!/usr/bin/env python3
"""Holds tfsession against the real CUDA driver. Needs Linux and an NVIDIA GPU.

Usage: tests/gpu/compare_with_cuda.py target/release/tfsession
"""

import ctypes
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path

MASK, ORDER = "CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER"
SPELLINGS = (
    "0|00|+0| 0|0 |0abc|0.5|0;1|0 1|0,1|0,-1|0,abc|0,|0, 1||1|1,0|-1|-1,0|,0|abc|abc,0|all|none"
    '|NoDevFiles|[0]|"0"|0,0|2,1|0,2,-1,1|4294967296|GPU-|GPU-ffffffff'
)


def print_cuda_devices():
    """Runs in a process of its own, because the driver reads the environment once."""
    cuda = ctypes.CDLL("libcuda.so.1")
    get_uuid = getattr(cuda, "cuDeviceGetUuid_v2", None) or cuda.cuDeviceGetUuid
    count, devices = ctypes.c_int(), []
    if cuda.cuInit(0) == 0:
        assert cuda.cuDeviceGetCount(ctypes.byref(count)) == 0
    for ordinal in range(count.value):
        device, memory = ctypes.c_int(), ctypes.c_size_t()
        identity = ctypes.create_string_buffer(16)
        assert cuda.cuDeviceGet(ctypes.byref(device), ordinal) == 0
        assert cuda.cuDeviceTotalMem_v2(ctypes.byref(memory), device) == 0
        assert get_uuid(identity, device) == 0
        devices.append([ordinal, str(uuid.UUID(bytes=identity.raw)), memory.value])
    print(json.dumps(devices))


def run(command, **variables):
    inherited = {name: value for name, value in os.environ.items() if name not in (MASK, ORDER)}
    env = inherited | {name: value for name, value in variables.items() if value is not None}
    return subprocess.run(command, env=env, check=True, capture_output=True, text=True)


def our_gpus(binary, **variables):
    machine = json.loads(run([binary, "devices", "--format", "json"], **variables).stdout)
    return machine.get("gpu", [])


def masks(uuids):
    first, last = uuids[0], uuids[-1]
    yield from [None, *SPELLINGS.split("|"), *uuids, ",".join(reversed(uuids))]
    yield from [first.upper(), first.lower(), first[4:], first[:5], first[:12]]
    yield from [f" {first}", f"{first} ", f"{first},{first}", f"0,{last}", f"{last},0"]
    yield from [f"{first},GPU-ffffffff", f"GPU-ffffffff,{first}"]


def agrees_under_each_mask(binary):
    uuids = [gpu["uuid"] for gpu in our_gpus(binary)]
    if not uuids:
        sys.exit("tfsession sees no GPU here; `tfsession doctor` says why")
    cases = [(mask, order) for mask in masks(uuids) for order in (None, "PCI_BUS_ID")]
    cases += [(None, order) for order in ("FASTEST_FIRST", "pci_bus_id", "")]
    wrong = 0
    for mask, order in cases:
        variables = {MASK: mask, ORDER: order}
        theirs = json.loads(run([sys.executable, __file__, "--cuda"], **variables).stdout)
        ours = [[g["index"], g["uuid"][4:], g["memory"]] for g in our_gpus(binary, **variables)]
        if ours != theirs:
            wrong += 1
            print(f"{variables}: tfsession has {ours}, CUDA has {theirs}")
    print(f"count, order, UUID and memory agree in {len(cases) - wrong} of {len(cases)} cases")
    return wrong == 0


def loads_a_driver_only_for_gpus(binary):
    def loads_driver(setting):
        with tempfile.TemporaryDirectory() as folder:
            profile = Path(folder, "a.tfsession")
            profile.write_text(f"[profile.p]\n{setting}\n")
            log = run([binary, "show", profile], LD_DEBUG="files").stderr
        return "libnvidia-ml" in log or "libcuda" in log

    without = loads_driver("intra_op_parallelism_threads = cpu.count")
    with_gpus = loads_driver("devices = gpus")
    print(f"driver loaded without a mention of GPUs: {without}; with one: {with_gpus}")
    return with_gpus and not without


def is_as_fast_as_nvidia_smi(binary):
    def seconds(command):
        start = time.perf_counter()
        run(command)
        return time.perf_counter() - start

    facts = "name,uuid,pci.bus_id,memory.total,memory.free,compute_cap,utilization.gpu"
    theirs = ["nvidia-smi", f"--query-gpu={facts}", "--format=csv"]
    ratio = statistics.median(seconds([binary, "devices"]) / seconds(theirs) for _ in range(51))
    print(f"`devices` takes {ratio:.2f} times as long as `nvidia-smi --query-gpu`")
    return ratio <= 1


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    if sys.argv[1] == "--cuda":
        print_cuda_devices()
    else:
        checks = [agrees_under_each_mask, loads_a_driver_only_for_gpus, is_as_fast_as_nvidia_smi]
        failed = [check.__name__ for check in checks if not check(sys.argv[1])]
        sys.exit(f"failed: {', '.join(failed)}" if failed else 0)
