"""What `consumer = "keras"` carries is what TensorFlow has after `apply`, on each release."""

import json

import pytest
from verdicts import HERE, MACHINES, RELEASE, RULES, diagnostics, exists, is_before, listing

ALLOW = f"allow = {json.dumps([name for name in RULES if name != 'ignored-by-consumer'])}"

# Prints `seen` as the script ends. A warning of ours that a script does not expect is an error.
PRELUDE = """
        import atexit, json, os, warnings, pytest, tfsession
        warnings.simplefilter("error", tfsession.ProfileWarning)
        seen = {}
        atexit.register(lambda: print(json.dumps(seen)))

        def config():
            from tensorflow.python.eager import context
            return context.context().config
"""


def settings():
    """A value other than the default for each plain field."""
    fields = listing("defaults", "--tensorflow", RELEASE)
    collections = tuple(f"{it['path']}." for it in fields if it["type"].startswith(("list", "map")))
    for field in fields:
        path, names = field["path"], [it["name"] for it in field["choices"] if exists(it)]
        if path.startswith(collections) or "coordination_config" in path:
            continue
        if field["type"] == "enum":
            yield path, "ON" if "ON" in names else "ON_1" if "ON_1" in names else names[1]
        elif field["type"] == "bool":
            yield path, "false" if path == "allow_soft_placement" else "true"
        elif field["type"].startswith("int"):
            yield path, "3"


def test_check_says_which_settings_arrive(python, tmp_path):
    written = dict(settings())
    lines = [f"{path} = {value}" for path, value in written.items()]
    profile = "\n".join([*lines, 'consumer = "keras"', ALLOW])
    flagged = [list(written)[it["line"]] for it in diagnostics(tmp_path, profile, "laptop")]
    seen = python(
        f"[profile.p]\n{profile}",
        PRELUDE
        + f"""
        import functools
        with pytest.warns(tfsession.NotAppliedWarning) as caught:
            asked = tfsession.apply(file="a.tfsession").config
        seen["named"] = str(caught[-1].message).splitlines()[0].partition(": ")[2].split(", ")
        value = lambda message, path: functools.reduce(getattr, path.split("."), message)
        paths = [path for path in {list(written)!r} if not path.startswith("run.")]
        seen["arrived"] = [it for it in paths if value(config(), it) == value(asked, it)]
        """,
    )
    carried = [path for path in written if path not in seen["named"]]
    # With no GPU there is nothing to grow: the test of two applies has some.
    assert sorted([*seen["arrived"], "gpu_options.allow_growth"]) == sorted(carried)
    assert len(carried) >= 22 and not set(flagged) & set(carried)
    assert {path.split(".")[0] for path in flagged} == {it.split(".")[0] for it in seen["named"]}


@pytest.mark.skipif(is_before("2.0"), reason="eager execution is off by default")
def test_the_settings_change_what_a_function_does(python):
    seen = python(
        """
        [profile.p]
        consumer = "keras"
        environment.TF_XLA_FLAGS = "--tf_xla_cpu_global_jit --tf_xla_min_cluster_size=1"
        graph_options.optimizer_options.global_jit_level = ON_1
        graph_options.rewrite_options.debug_stripper = ON
        intra_op_parallelism_threads = 1
        inter_op_parallelism_threads = 1
        """,
        PRELUDE
        + """
        tfsession.apply()
        import tensorflow as tf
        from tensorflow.python.eager import context

        @tf.function
        def step(x):
            return tf.sin(tf.debugging.check_numerics(tf.sqrt(x), "no number")) + tf.cos(x)

        with context.collect_graphs(optimized=True) as graphs:
            seen["passes a NaN"] = bool(tf.math.is_nan(step(tf.constant(-1.0))))
        seen["compiled"] = any("Xla" in node.op for graph in graphs for node in graph.node)
        """,
    )
    assert seen == {"passes a NaN": True, "compiled": True}


def test_a_second_apply_leaves_nothing_of_the_first(python):
    """With two GPUs faked in TensorFlow's Python layer, as far as the config that it would use."""
    seen = python(
        f"""
        [profile.none]
        {ALLOW}
        [profile.limits]
        extends = "none"
        devices = 1
        gpu_memory = [1GiB, 2GiB]
        device_count.CPU = 2
        intra_op_parallelism_threads = 3
        inter_op_parallelism_threads = 3
        allow_soft_placement = false
        log_device_placement = true
        graph_options.optimizer_options.global_jit_level = ON_1
        graph_options.rewrite_options = {{ remapping = OFF, min_graph_nodes = 9 }}
        [profile.growth]
        extends = "none"
        gpu_options.allow_growth = true
        """,
        PRELUDE
        + f"""
        import tensorflow as tf
        from tensorflow.python.eager import context
        from tfsession._command import compile_profile
        from tfsession._eager import configure

        eager = context.context()
        gpus = [context.PhysicalDevice(f"/physical_device:GPU:{{n}}", "GPU") for n in (0, 1)]
        eager._visible_device_list = eager._physical_devices = eager.list_physical_devices() + gpus
        eager._memory_growth_map = dict.fromkeys(gpus)

        def after(profile):
            compiled = compile_profile(profile, None, None, {str(MACHINES / "workstation.toml")!r})
            assert configure(tf.compat.v1.ConfigProto.FromString(compiled.config), compiled) == []
            return str(config())

        seen["untouched"] = [str(config())]
        for profile in "growth limits growth none limits limits none".split():
            seen.setdefault(profile, []).append(after(profile))
        """,
    )
    assert {*seen["untouched"], *seen["none"]} == {seen["untouched"][0]}
    assert len(set(seen["growth"])) == len(set(seen["limits"])) == 1
    assert "allow_growth: true" in seen["growth"][0] and "2048" in seen["limits"][0]


def test_once_tensorflow_has_started_an_apply_is_whole_or_nothing(python):
    seen = python(
        f"""
        [profile.a]
        {ALLOW}
        intra_op_parallelism_threads = 1
        graph_options.rewrite_options.remapping = OFF
        [profile.b]
        extends = "a"
        graph_options = unset
        [profile.c]
        {ALLOW}
        """,
        PRELUDE
        + """
        tfsession.apply("a")
        from tensorflow.python.eager import context
        context.context().ensure_initialized()
        with pytest.raises(RuntimeError, match="after initialization"):
            tfsession.apply("c")
        seen["refused"] = config().graph_options.rewrite_options.remapping
        tfsession.apply("b")
        seen["replaced"] = config().graph_options.rewrite_options.remapping
        """,
    )
    assert seen == {"refused": 2, "replaced": 0}


def test_load_names_the_variables_that_the_process_lacks(python):
    python(
        f"""
        [profile.a]
        {ALLOW}
        environment = {{ STAGE = "a", OMP_NUM_THREADS = 1 }}
        """,
        PRELUDE
        + """
        os.environ["STAGE"] = "a"
        with pytest.warns(tfsession.NotAppliedWarning, match="environment: OMP_NUM_THREADS\\n"):
            tfsession.load()
        """,
    )


def test_the_environment_is_set_and_taken_back(python):
    seen = python(
        f"""
        [profile.a]
        {ALLOW}
        environment = {{ STAGE = "a", HOME = "a", TF_CPP_MIN_LOG_LEVEL = 2 }}
        [profile.b]
        {ALLOW}
        environment = {{ SAW = env("STAGE", "nothing"), TF_CPP_MIN_LOG_LEVEL = 2 }}
        [profile.c]
        {ALLOW}
        """,
        PRELUDE
        + """
        os.environ["HOME"] = "mine"
        state = lambda: [os.environ.get(name) for name in ("STAGE", "HOME", "SAW")]
        for profile in "ab":
            tfsession.apply(profile)
            seen[profile] = state()
        with pytest.warns(tfsession.NotAppliedWarning, match=": environment.TF_CPP_MIN_LOG_LEVEL\\n"):
            tfsession.apply("c")
        seen["c"] = state()
        """,
    )
    assert seen == {
        "a": ["a", "a", None],
        "b": [None, "mine", "nothing"],
        "c": [None, "mine", None],
    }


def test_loads_are_held_together(python):
    pool = 'session_inter_op_thread_pool = [{ global_name = "io", num_threads = vars.pool }]'
    seen = python(
        f"""
        vars = {{ pool = 1, intra = 1 }}
        [profile.p]
        allow = ["more-threads-than-cpus"]
        intra_op_parallelism_threads = vars.intra
        {pool}
        """,
        PRELUDE
        + """
        assert tfsession.load() == tfsession.load()
        with pytest.raises(tfsession.CompileError, match="(?s)shared-pool-clash.*alone=True"):
            tfsession.load(vars={"pool": 2})
        tfsession.load(vars={"pool": 2}, alone=True)
        with pytest.warns(tfsession.ProfileWarning, match="first-session-sets-threads"):
            tfsession.load(vars={"intra": 2})
        seen["cpus"] = tfsession.devices()["cpu"]["visible"] == len(os.sched_getaffinity(0))
        """,
    )
    assert seen == {"cpus": True}


@pytest.mark.skipif(is_before("2.16"), reason="the example is for Keras 3")
def test_the_example_trains_with_its_profile(python):
    seen = python(
        "",
        PRELUDE
        + f"""
        import contextlib, runpy, sys
        with contextlib.redirect_stdout(sys.stderr):
            names = runpy.run_path({str(HERE.parents[1] / "examples" / "keras" / "train.py")!r})
        seen["loss"] = names["history"].history["loss"]
        seen["threads"] = config().intra_op_parallelism_threads == tfsession.devices()["cpu"]["cores"]
        seen["deterministic"] = os.environ["TF_DETERMINISTIC_OPS"]
        """,
    )
    assert seen["loss"][-1] < seen["loss"][0] / 10
    assert (seen["threads"], seen["deterministic"]) == (True, "1")
