"""The schema's releases and the Python module, under the Python that has each release."""

from verdicts import MACHINES, RELEASE, exists, is_before, listing


def test_the_release_has_the_fields_and_values_that_we_say(python):
    theirs = python(
        "",
        """
        import json
        from tensorflow.core.protobuf.config_pb2 import ConfigProto, RunOptions

        def paths(message, prefix):
            for field in message.fields:
                path, inner = prefix + field.name, field.message_type
                yield path
                if field.enum_type:
                    yield from (f"{path}={value.name}" for value in field.enum_type.values)
                if inner and not inner.GetOptions().map_entry:
                    yield from paths(inner, path + ".")

        config, run = paths(ConfigProto.DESCRIPTOR, ""), paths(RunOptions.DESCRIPTOR, "run.")
        print(json.dumps([*config, "run", *run]))
        """,
    )
    fields = listing("defaults", "--tensorflow", RELEASE)
    fields = [field for field in fields if "parameter_map." not in field["path"]]
    ours = [field["path"] for field in fields]
    ours += [f"{it['path']}={one['name']}" for it in fields for one in it["choices"] if exists(one)]
    assert sorted(ours) == sorted(theirs)


def test_load_and_apply_suit_the_installed_release(python):
    seen = python(
        """
        tensorflow = "2.22"
        [profile.new]
        experimental.online_cost_analysis = true
        [profile.eager]
        allow = ["cpu-devices-are-not-cores"]
        device_count.CPU = 2
        intra_op_parallelism_threads = vars.threads
        graph_options.rewrite_options.remapping = OFF
        vars.threads = 2
        """,
        """
        import json, sys, tfsession
        from tfsession._release import installed_release
        seen = {"release": installed_release(), "imported": "tensorflow" in sys.modules}
        try:
            tfsession.load("new")
        except tfsession.CompileError as error:
            seen["refused"] = "too-new" in str(error)
        tfsession.apply("eager", vars={"threads": 1})
        import tensorflow as tf
        seen["threads"] = tf.config.threading.get_intra_op_parallelism_threads()
        seen["remapping"] = tf.config.optimizer.get_experimental_options()["remapping"]
        seen["cpus"] = len(tf.config.experimental.list_logical_devices("CPU"))
        print(json.dumps(seen))
        """,
    )
    expected = {"release": RELEASE, "imported": False, "threads": 1, "remapping": False, "cpus": 2}
    assert seen == expected | ({"refused": True} if is_before("2.21") else {})


def test_apply_limits_a_gpu_and_each_toggle_is_carried_or_named(python):
    """With a GPU faked in TensorFlow's Python layer, as far as the config that it would use."""
    fields = listing("defaults", "--tensorflow", RELEASE)
    toggles = [field["path"] for field in fields if field["enum"] == "RewriterConfig.Toggle"]
    limits, lost = python(
        "[profile.p]\ndevices = 0\ngpu_memory = [256MiB, 512MiB]\n"
        + "".join(f"{path} = ON\n" for path in toggles),
        f"""
        import json
        import tensorflow as tf
        from tensorflow.python.eager import context
        from tfsession._command import compile_profile
        from tfsession._eager import configure

        eager = context.context()
        gpu = context.PhysicalDevice("/physical_device:GPU:0", "GPU")
        eager._visible_device_list = eager._physical_devices = eager.list_physical_devices() + [gpu]
        eager._memory_growth_map = {{gpu: None}}
        compiled = compile_profile("p", None, None, {str(MACHINES / "workstation.toml")!r})
        left_out = configure(tf.compat.v1.ConfigProto.FromString(compiled.config), compiled)
        [parts] = eager.config.gpu_options.experimental.virtual_devices
        rewriter = eager.config.graph_options.rewrite_options
        is_on = lambda path: getattr(rewriter, path.rpartition(".")[2]) == rewriter.ON
        lost = [path for path in {toggles!r} if is_on(path) == (path in left_out)]
        print(json.dumps([list(parts.memory_limit_mb), lost]))
        """,
    )
    assert (limits, lost) == ([256, 512], [])
