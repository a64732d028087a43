"""`capture` and `current()`: the profile that they print gives TensorFlow the script's config."""

import subprocess
import textwrap

import pytest
from verdicts import PYTHON, is_before, unsteered

SESSION = """
    import os, sys
    os.environ["TF_CPP_MIN_LOG_LEVEL"] = "2"
    os.environ["MY_TOKEN"] = "secret"
    import tensorflow.compat.v1 as tf
    from helper import THREADS
    print("a line of the script's own")
    layers = [16, 32]
    config = tf.ConfigProto(intra_op_parallelism_threads=THREADS, device_count={"GPU": 0})
    config.operation_timeout_in_ms = int(sys.argv[2])
    config.gpu_options.per_process_gpu_memory_fraction = 0.3
    config.graph_options.rewrite_options.remapping = 2
    try:
        session = tf.Session(config=config)
    finally:
        open("went-on", "w").close()
"""
EAGER = """
    import os
    os.environ["OMP_NUM_THREADS"] = "1"
    import tensorflow as tf
    tf.compat.v1.enable_eager_execution()
    devices = tf.config.experimental
    tf.config.threading.set_inter_op_parallelism_threads(2)
    tf.config.set_soft_device_placement(False)
    tf.config.optimizer.set_jit(True)
    tf.config.optimizer.set_experimental_options({"layout_optimizer": False, "min_graph_nodes": 7})
    [cpu] = devices.list_physical_devices("CPU")
    devices.set_virtual_device_configuration(cpu, [devices.VirtualDeviceConfiguration()] * 2)
    tf.add(1, 2)
    open("went-on", "w").close()
"""
EAGER_CONFIG = "from tensorflow.python.eager import context\nused = context.context().config\n"


@pytest.fixture
def python(tmp_path, site):
    environment = unsteered(PYTHONPATH=str(site), TF_ENABLE_ONEDNN_OPTS="0")
    (tmp_path / "code").mkdir()
    (tmp_path / "code" / "helper.py").write_text("THREADS = 2\n")

    def python(script, *before, status=0):
        (tmp_path / "code" / "train.py").write_text(script)
        command = [PYTHON, "-B", *before, "code/train.py", "--name", "9000"]
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == status, done.stderr
        return done

    return python


def capture(python, script, **expected):
    return python(script, "-m", "tfsession", "capture", **expected)


@pytest.mark.parametrize(
    ("script", "config", "restored", "variable"),
    [
        (
            SESSION,
            "used = session._config\n",
            "used = tfsession.load().config\n",
            "TF_CPP_MIN_LOG_LEVEL = 2",
        ),
        (
            EAGER,
            EAGER_CONFIG,
            "tfsession.apply()\nimport tensorflow as tf\ntf.compat.v1.enable_eager_execution()\n"
            + EAGER_CONFIG,
            "OMP_NUM_THREADS = 1",
        ),
    ],
    ids=["session", "eager"],
)
def test_the_profile_gives_the_scripts_config(python, tmp_path, script, config, restored, variable):
    script = textwrap.dedent(script)
    captured = capture(python, script)
    assert not (tmp_path / "went-on").exists()
    assert captured.stdout.startswith("[profile.captured]\n")
    assert captured.stdout.endswith(f".environment]\n{variable}\n")
    assert "also in effect" in captured.stderr and "TF_ENABLE_ONEDNN_OPTS" in captured.stderr

    save = "open({!r}, 'w').write(str({}))\n".format
    ask = "import tfsession\n" + save("current", "tfsession.current()")
    python(script + config + save("theirs", "used") + ask)
    assert (tmp_path / "current").read_text() == captured.stdout

    (tmp_path / "a.tfsession").write_text(captured.stdout)
    python("import tfsession\n" + restored + save("ours", "used"))
    assert (tmp_path / "ours").read_text() == (tmp_path / "theirs").read_text()


def test_what_describes_the_machine_is_left_out(python):
    """With two GPUs faked in TensorFlow's Python layer."""
    script = """
        import tensorflow as tf
        from tensorflow.python.eager import context
        eager = context.context()
        gpus = [context.PhysicalDevice(f"/physical_device:GPU:{at}", "GPU") for at in (0, 1)]
        eager._visible_device_list = eager._physical_devices = eager.list_physical_devices() + gpus
        eager._memory_growth_map = dict.fromkeys(gpus, True)
        %s
        tf.Graph().as_default().__enter__()
        tf.compat.v1.disable_eager_execution()
        tf.compat.v1.Session()
    """
    script = textwrap.dedent(script)
    assert (
        capture(python, script % "").stdout
        == "[profile.captured]\ngpu_options.allow_growth = true\n"
    )
    chosen = capture(
        python, script % "tf.config.experimental.set_visible_devices(gpus[1], 'GPU')"
    ).stdout
    assert 'visible_device_list = "1"' in chosen and "device_count" not in chosen


def test_hiding_the_gpus_shows_on_a_machine_with_none(python):
    script = "import tensorflow as tf\ntf.compat.v1.enable_eager_execution()\n"
    script += "tf.config.experimental.set_visible_devices([], 'GPU')\ntf.constant(1)\n"
    assert capture(python, script).stdout.endswith('consumer = "keras"\ndevice_count.GPU = 0\n')


def test_a_note_says_where_the_script_was_stopped(python):
    script = "import tensorflow as tf\ntf.compat.v1.enable_eager_execution()\ntf.constant(1)\n"
    done = capture(python, script + "tf.compat.v1.Session()\n")
    assert "code/train.py:3 starts eager execution" in done.stderr


@pytest.mark.skipif(is_before("2.9"), reason="it lacks these calls")
def test_calls_that_are_no_part_of_a_config_become_variables_or_notes(python):
    script = """
        import tensorflow as tf
        tf.config.experimental.enable_op_determinism()
        tf.config.experimental.enable_tensor_float_32_execution(False)
        tf.config.run_functions_eagerly(True)
        tf.constant(1)
    """
    done = capture(python, textwrap.dedent(script))
    assert done.stdout.endswith("TF_DETERMINISTIC_OPS = 1\nNVIDIA_TF32_OVERRIDE = 0\n")
    assert "cannot hold `run_functions_eagerly`" in done.stderr


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("print('done')", "ended before"),
        ("raise SystemExit(0)", "ended before"),
        ("1 / 0", "ZeroDivisionError"),
    ],
)
def test_a_script_that_never_starts_tensorflow_gives_no_profile(python, script, words):
    done = capture(python, script, status=1)
    assert done.stdout == "" and words in done.stderr
