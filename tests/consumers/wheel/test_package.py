"""The installed package. TensorFlow's settings last for a process, so each test starts its own."""

import subprocess
import sys
import sysconfig
import textwrap
from pathlib import Path

import pytest

TWO_GPUS = Path(__file__).parents[3] / "examples" / "machines" / "workstation.toml"


@pytest.fixture
def python(tmp_path):
    """Runs a script beside a source, with nothing on PATH and with our warnings as errors."""

    def python(source, script):
        (tmp_path / "-a.tfsession").write_text(textwrap.dedent(source))
        prelude = "import warnings, pytest, tfsession\n"
        prelude += "warnings.simplefilter('error', tfsession.ProfileWarning)\n"
        command = [sys.executable, "-c", prelude + textwrap.dedent(script)]
        subprocess.run(command, cwd=tmp_path, env={"PATH": ""}, check=True)

    return python


def test_the_command_is_installed():
    command = Path(sysconfig.get_path("scripts"), "tfsession")
    assert subprocess.check_output([command, "--version"]).startswith(b"tfsession ")


def test_an_error_raises_its_report_before_tensorflow_is_imported(python):
    python(
        "[profile.p]\nalow_soft_placement = true",
        """
        import sys
        with pytest.raises(tfsession.CompileError, match="(?s)2 │ alow_soft.*did you mean"):
            tfsession.load("p", "-a.tfsession")
        with pytest.raises(tfsession.CompileError, match="no profile `--help`"):
            tfsession.apply("--help")
        with pytest.raises(TypeError, match="'n' must be"):
            tfsession.load(vars={"n": None})
        assert "tensorflow" not in sys.modules
        """,
    )


def test_a_session_obeys_what_load_returns(python):
    python(
        """
        vars = { cpus = 1, trace = false }
        [profile.p]
        allow = ["cpu-devices-are-not-cores"]
        device_count.CPU = vars.cpus
        run.trace_level = if vars.trace then FULL_TRACE else NO_TRACE
        [profile.warns]
        vars.idle = 1
        """,
        """
        import pathlib
        import tensorflow.compat.v1 as tf
        file = pathlib.Path("-a.tfsession")
        config, run = tfsession.load("p", file, vars={"cpus": 3, "trace": True})
        with tf.Graph().as_default(), tf.Session(config=config) as session:
            assert len(session.list_devices()) == 3
            metadata = tf.RunMetadata()
            session.run(tf.random.uniform([]), options=run, run_metadata=metadata)
            assert metadata.step_stats.dev_stats
        with pytest.warns(tfsession.ProfileWarning, match="unused-variable") as caught:
            tfsession.load("warns")
        assert caught[0].filename == "<string>"
        """,
    )


def test_eager_code_obeys_apply(python):
    python(
        """
        [profile.p]
        allow = ["cpu-devices-are-not-cores", "more-threads-than-cpus"]
        devices = "cpu"
        device_count.CPU = 2
        intra_op_parallelism_threads = 7
        inter_op_parallelism_threads = 5
        allow_soft_placement = false
        gpu_options.allow_growth = true
        graph_options.optimizer_options.global_jit_level = OFF
        graph_options.rewrite_options = { remapping = OFF, min_graph_nodes = 9 }
        [profile.late]
        intra_op_parallelism_threads = 1
        """,
        """
        import pathlib
        tfsession.apply("p")
        import tensorflow as tf
        tasks = pathlib.Path("/proc/self/task")
        before = set(tasks.glob("*/comm"))
        tf.function(tf.matmul)(tf.ones([9, 9]), tf.ones([9, 9]))
        threads = [path.read_text() for path in set(tasks.glob("*/comm")) - before]
        # The intra-op pool's threads keep the program's name.
        assert (threads.count("python\\n"), threads.count("tf_Compute\\n")) == (7, 5), threads
        assert len(tf.config.list_logical_devices()) == 2
        with pytest.raises(Exception, match="GPU:0"), tf.device("GPU:0"):
            tf.add(1.0, 2.0)
        options = tf.config.optimizer.get_experimental_options()
        assert (options["remapping"], options["min_graph_nodes"]) == (False, 9)
        with pytest.raises(RuntimeError, match="after initialization"):
            tfsession.apply("late")
        """,
    )


def test_apply_names_each_setting_that_it_cannot_carry(python):
    python(
        """
        [profile.p]
        inter_op_parallelism_threads = -1
        operation_timeout_in_ms = 5s
        use_per_session_threads = false
        graph_options.optimizer_options.global_jit_level = ON_2
        graph_options.rewrite_options = { arithmetic_optimization = AGGRESSIVE, remapping = ON }
        run.trace_level = FULL_TRACE
        environment.OMP_NUM_THREADS = 1
        """,
        """
        import tensorflow
        with pytest.warns(tfsession.ProfileWarning) as caught:
            tfsession.apply()
        assert caught[-1].category is tfsession.NotAppliedWarning
        assert str(caught[-1].message).splitlines()[0].partition(": ")[2].split(", ") == [
            "inter_op_parallelism_threads",
            "graph_options.optimizer_options.global_jit_level",
            "graph_options.rewrite_options.arithmetic_optimization",
            "operation_timeout_in_ms",
            "run.trace_level",
            "environment.OMP_NUM_THREADS",
        ]
        """,
    )


def test_apply_selects_and_limits_gpus(python):
    """With two GPUs faked in TensorFlow's Python layer, as far as the config that it would use."""
    python(
        """
        [profile.growth]
        devices = 1
        gpu_options.allow_growth = true
        [profile.limits]
        devices = [1, 0]
        gpu_memory = if index == 0 then [512MiB] else [1GiB, 2GiB]
        gpu_options.allow_growth = true
        """,
        f"""
        import tensorflow as tf
        from tensorflow.python.eager import context
        from tfsession._command import compile_profile
        from tfsession._eager import configure

        def applied(profile):
            context._reset_context()
            eager = context.context()
            gpus = [tf.config.PhysicalDevice(f"/physical_device:GPU:{{n}}", "GPU") for n in (0, 1)]
            eager._visible_device_list = eager._physical_devices = (
                tf.config.list_physical_devices() + gpus
            )
            eager._memory_growth_map = dict.fromkeys(gpus)
            compiled = compile_profile(profile, None, None, {str(TWO_GPUS)!r})
            left_out = configure(tf.compat.v1.ConfigProto.FromString(compiled.config), compiled)
            return left_out, eager.config.gpu_options

        left_out, options = applied("growth")
        assert (left_out, options.visible_device_list, options.allow_growth) == ([], "1", True)

        left_out, options = applied("limits")
        limits = [list(gpu.memory_limit_mb) for gpu in options.experimental.virtual_devices]
        assert (options.visible_device_list, limits) == ("0,1", [[512], [1024, 2048]])
        assert left_out == [
            "gpu_options.allow_growth", "the order of gpu_options.visible_device_list"
        ]
        """,
    )
