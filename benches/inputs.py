"""Seeded profiles for the benchmarks."""

import json
import random

Settings = dict[str, object]

REWRITE = "graph_options.rewrite_options."
OPTIMIZER = "graph_options.optimizer_options."
ROOT: Settings = {
    "allow_soft_placement": True,
    "intra_op_parallelism_threads": 8,
    "inter_op_parallelism_threads": 2,
    "operation_timeout_in_ms": 60_000,
    "use_per_session_threads": True,
    "gpu_options.allow_growth": True,
    "gpu_options.allocator_type": "BFC",
    "gpu_options.polling_active_delay_usecs": 10,
    "gpu_options.experimental.num_dev_to_dev_copy_streams": 2,
    "experimental.disable_thread_spinning": True,
    "experimental.session_metadata.name": "ranker",
    "experimental.session_metadata.version": 7,
    OPTIMIZER + "do_function_inlining": True,
    OPTIMIZER + "max_folded_constant_in_bytes": 1_000_000,
    OPTIMIZER + "cpu_global_jit": True,
}
MIDDLE: Settings = {
    REWRITE + "remapping": "OFF",
    REWRITE + "layout_optimizer": "OFF",
    REWRITE + "debug_stripper": "ON",
    REWRITE + "meta_optimizer_iterations": "ONE",
    REWRITE + "min_graph_nodes": 8,
    REWRITE + "meta_optimizer_timeout_ms": 30_000,
}
LEAF: Settings = {
    "log_device_placement": True,
    "graph_options.build_cost_model": 1,
    "gpu_options.per_process_gpu_memory_fraction": 0.4,
    "gpu_options.force_gpu_compatible": True,
}
MACHINE = "[cpu]\ncount = 64\ncores = 32\n"
WITH_GPUS = MACHINE + "".join(
    f'[[gpu]]\nname = "Tesla T4"\nmemory = "15GiB"\nfree = "{free}GiB"\ncompute = 7.5\n'
    for free in (3, 15, 9, 12)
)


def section(name: str, parent: str | None, settings: Settings, abstract: bool = False) -> str:
    own: Settings = {"extends": parent} if parent else {}
    own |= {"abstract": True} if abstract else {}
    lines = [f"{key} = {json.dumps(value)}\n" for key, value in (own | settings).items()]
    return f"[profile.{name}]\n{''.join(lines)}\n"


def small() -> str:
    """One profile of 25 values, through two levels of inheritance. It is plain TOML."""
    root = ROOT | {"intra_op_parallelism_threads": 2}
    source = section("root", None, root, True) + section("middle", "root", MIDDLE, True)
    return source + section("p", "middle", LEAF)


def overrides(count: int) -> list[tuple[int, Settings]]:
    pick = random.Random(count).randrange
    return [
        (
            pick(4),
            {
                "intra_op_parallelism_threads": pick(1, 64),
                "operation_timeout_in_ms": pick(1_000, 100_000),
                "gpu_options.per_process_gpu_memory_fraction": pick(5, 95) / 100,
                "experimental.session_metadata.name": f"model-{number}",
            },
        )
        for number in range(count)
    ]


def base(number: int) -> Settings:
    return ROOT | MIDDLE | LEAF | {"inter_op_parallelism_threads": number + 1}


def literals(count: int) -> str:
    """Profiles that each override 4 values of one of 4 bases. It is plain TOML."""
    bases = [section(f"base{number}", None, base(number), True) for number in range(4)]
    leaves = [section(f"p{n}", f"base{of}", own) for n, (of, own) in enumerate(overrides(count))]
    return "".join(bases + leaves)


def formulas(count: int) -> str:
    """Profiles that each have a formula, a unit and a percentage, over a base with lists."""
    shared = """[profile.shared]
abstract = true
device_filters = ["/device:CPU:0", "/device:GPU:*"]
session_inter_op_thread_pool = [{ global_name = "all" }, { num_threads = 2 }]
allow_soft_placement = true
gpu_options.allow_growth = true

[profile.shared.graph_options.rewrite_options]
meta_optimizer_iterations = ONE
loop_optimization = OFF
constant_folding = ON
"""
    pick = random.Random(count).randrange
    return shared + "".join(
        f"""
[profile.p{number}]
extends = "shared"
intra_op_parallelism_threads = cpu.cores // {pick(1, 9)}
operation_timeout_in_ms = {pick(1, 10_000)}s
gpu_options.per_process_gpu_memory_fraction = {pick(5, 95)}%
"""
        for number in range(count)
    )


def selectors(count: int) -> str:
    """Profiles that each fill in a base's variables, which choose GPUs, and have a guard."""
    shared = """[profile.shared]
abstract = true
require."needs two CPUs" = cpu.count >= 2
devices = gpus.where(free >= vars.memory + 1GiB).sort(-free).take(1) or "cpu"
gpu_memory = vars.memory
intra_op_parallelism_threads = max(1, cpu.cores // vars.replicas)
inter_op_parallelism_threads = if vars.replicas > 4 then 1 else 2
"""
    pick = random.Random(count).randrange
    return shared + "".join(
        f"""
# Service {number}, sized for its busiest hour.
[profile.p{number}]
extends = "shared"
vars = {{ memory = {pick(500, 8000)}MiB, replicas = {pick(1, 9)} }}
experimental.session_metadata = {{ name = "service-{number}", version = {pick(1, 99)} }}

[profile.p{number} if devices.any(compute >= 7)]
graph_options.rewrite_options.auto_mixed_precision = ON
"""
        for number in range(count)
    )


# Each with the machine that it is compiled for.
WORKLOADS = {literals: MACHINE, formulas: MACHINE, selectors: WITH_GPUS}


def literals_in_cue(count: int) -> str:
    """Each base's values are defaults, which a profile unifies with its own."""

    def fields(settings: Settings, default: bool) -> str:
        form = "{}: *{} | _" if default else "{}: {}"
        pairs = ((key.replace(".", ": "), json.dumps(value)) for key, value in settings.items())
        return ", ".join(form.format(*pair) for pair in pairs)

    bases = [f"_base{n}: {{{fields(base(n), True)}}}\n" for n in range(4)]
    leaves = [
        f"p{n}: _base{of} & {{{fields(own, False)}}}\n"
        for n, (of, own) in enumerate(overrides(count))
    ]
    return "".join(bases + leaves)


def growing(shape: str, count: int) -> dict[str, str]:
    """The files of an input that is large in one way."""
    numbers = range(count)
    if shape == "files":
        imports = json.dumps([f"part{n}.tfsession" for n in numbers])
        parts = {f"part{n}.tfsession": section(f"p{n}", None, ROOT) for n in numbers}
        return parts | {"a.tfsession": f"import = {imports}\n[profile.p]\nextends = 'p0'\n"}
    texts = {
        "profiles": lambda: literals(count),
        "errors": lambda: (
            "[profile.p]\n" + "".join(f"alow_growth{n} = 1\nx{n} = = {n}\n" for n in numbers[::2])
        ),
        "variables": lambda: (
            "[vars]\n"
            + "".join(f"v{n} = {n} + cpu.count\n" for n in numbers)
            + "[profile.p.environment]\n"
            + "".join(f"V{n} = vars.v{n}\n" for n in numbers)
        ),
        "list items": lambda: (
            "[profile.p]\ngraph_options.rewrite_options.scoped_allocator_optimization = ON\n"
            "graph_options.rewrite_options.scoped_allocator_opts.enable_op = "
            + json.dumps([f"Op{n}" for n in numbers], indent=2)
        ),
    }
    return {"a.tfsession": texts[shape]()}
