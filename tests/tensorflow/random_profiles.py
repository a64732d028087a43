"""Makes random profiles for a local session, from the fields that `defaults` lists."""

import json
import re

from verdicts import RELEASE, exists, listing

FIELDS = {field["path"]: field for field in listing("defaults", "--tensorflow", RELEASE)}

INT32, INT64 = 2**31 - 1, 2**63 - 1
BY_TYPE = {
    "bool": [True, True, False],
    "int32": [-INT32 - 1, -2, -1, 0, 1, 2, 3, 100, INT32],
    "int64": [-INT64 - 1, -2, -1, 0, 1, 2, 3, 100, INT64],
    "float": [-1.0, 0.0, 0.25, 1.0, 1024.0],
    "double": [-1.0, 0.0, 0.25, 0.5, 1.0, 2.0],
    "string": ["", "a", "a b/c"],
}

THREADS = [-3, -1, 0, 1, 2, 3, 8]
# A short timeout would end a sound step, on a busy machine.
TIMEOUTS = [-1, 0, 60_000, INT64]
PASSES = """pruning function constfold shape remap layout memory arithmetic loop dependency
    common_subgraph_elimination debug_stripper scoped_allocator pin_to_host autoparallel
    auto_mixed_precision auto_mixed_precision_cpu auto_mixed_precision_mkl
    auto_mixed_precision_onednn_bfloat16 noop_elimination constant_folding""".split()
WATCH = "run.debug_options.debug_tensor_watch_opts"

# For a list, the values of one item.
BY_PATH = {
    "intra_op_parallelism_threads": [*THREADS, INT32],
    "inter_op_parallelism_threads": [*THREADS, INT32],
    "session_inter_op_thread_pool.num_threads": THREADS,
    "device_count": [
        {kind: count} for kind in ("CPU", "CPU", "GPU", "cpu") for count in (-1, 0, 1, 2, 3)
    ],
    "device_filters": ["", "/job:ps", "/cpu:0", "CPU:0", "/device:GPU", "/task:*", "CPU", "/a:b"],
    "operation_timeout_in_ms": TIMEOUTS,
    "run.timeout_in_ms": TIMEOUTS,
    "run.inter_op_thread_pool": [-2, -1, 0, 1, 2],
    "cluster_def.job.tasks": [{"0": "localhost:1"}, {"-1": ""}],
    "experimental.executor_type": ["DEFAULT", "SINGLE_THREADED_EXECUTOR", "default"],
    "experimental.session_metadata.name": ["a", "_a", ".a/b-c>d", "-a", "a b", "a:0", "é"],
    "gpu_options.visible_device_list": ["0", "1,0", "0,0", "-1"],
    "graph_options.rewrite_options.optimizers": PASSES,
    "graph_options.rewrite_options.custom_optimizers.name": PASSES,
    "graph_options.rewrite_options.auto_parallel.num_replicas": [-1, 0, 1, 2, 3],
    "graph_options.rewrite_options.scoped_allocator_opts.enable_op": ["Sin", "nope", ""],
    f"{WATCH}.node_name": ["logits", "logits", "logits", "*", "logits:0", ""],
    f"{WATCH}.output_slot": [0, 0, 0, -1],
    f"{WATCH}.debug_ops": [
        *["DebugIdentity", "DebugNanCount", "DebugIdentityV3(io_index=1)", "DebugIdentity()"] * 2,
        "DebugNumericSummary(mute_if_healthy=T; lower_bound=-1.5;)",
        "DebugNumericSummary(upper_bound=high)",
        "DebugIdentity(gated_grpc=1)",
        "DebugIdentity(gated_grpc=maybe)",
        "DebugIdentity(device_name=a;tensor_name=b)",
        "DebugIdentity(a=1)",
        "DebugIdentity(",
        "DebugNope",
    ],
    f"{WATCH}.debug_urls": ["file://./dump"] * 4
    + ["FILE://./dump", "file://dump", "dump", "file://./a;b", "memcbk://a"],
}

# Fields that act on each other are drawn together, or their conflicts would seldom come up.
GROUPS = [
    "_threads|thread_pool|run_handler|timeout_in_ms$",
    "device_count|device_filters|numa|executor_type|soft_placement|place_pruned",
    "optimizers|auto_parallel|disable_meta",
    "optimizer_options|mlir|lowering|function_optimization",
    "jit|session_metadata",
    "rewrite_options",
    "partition_graphs|cost_model|trace_level|debug_options",
    "^experimental",
]


def children(path):
    return [other for other in FIELDS if other.rpartition(".")[0] == path]


def settable(path=""):
    """The paths that dotted keys reach."""
    for child in children(path):
        if FIELDS[child]["type"] == "table":
            yield from settable(child)
        else:
            yield child


def value(random, path):
    field = FIELDS[path]
    if field["type"].startswith("list of "):
        return [item(random, path) for _ in range(random.choice([1, 1, 2, 3]))]
    return item(random, path)


def item(random, path):
    field = FIELDS[path]
    kind = field["type"].removeprefix("list of ").split()[0]
    if path in BY_PATH:
        return random.choice(BY_PATH[path])
    if kind == "table":
        below = [child for child in children(path) if not child.endswith("parameter_map")]
        chosen = [child for child in below if random.random() < 0.8]
        return {child.rpartition(".")[2]: value(random, child) for child in chosen}
    if kind == "enum":
        return random.choice(list(filter(exists, field["choices"])))["name"]
    return random.choice(BY_TYPE[kind])


def literal(data):
    if isinstance(data, dict):
        return "{" + ", ".join(f'"{key}" = {literal(each)}' for key, each in data.items()) + "}"
    if isinstance(data, list):
        return "[" + ", ".join(map(literal, data)) + "]"
    return json.dumps(data)


PATHS = list(settable())


def profile(random):
    group = random.choice(GROUPS)
    related = [path for path in PATHS if re.search(group, path)]
    paths = random.choices(related, k=random.randint(2, 6)) + random.sample(PATHS, 3)
    return "\n".join(f"{path} = {literal(value(random, path))}" for path in dict.fromkeys(paths))
