"""protoc, whose parser the server shares, reads our platform file. The server itself is not run."""

import ast
import os
import re
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent


def protoc(action, message, given):
    folders = [f"-I{folder}" for folder in (HERE, HERE.parents[1] / "proto", "/usr/include")]
    command = ["protoc", *folders, f"--{action}=tensorflow.{message}", "serving.proto"]
    return subprocess.run(command, input=given, stdout=subprocess.PIPE, check=True).stdout


def words(text):
    return text.decode().split()


@pytest.mark.parametrize("profile", ["import", "8-gpu_test", "strings"])
def test_the_platform_file_holds_the_config_with_warm_up_on(build, profile):
    folder = build("--format=serving-platform", "--format=text")
    text = (folder / f"{profile}.platform.pbtxt").read_bytes()
    platforms = protoc("encode", "serving.PlatformConfigMap", text)

    # protoc prints an `Any` as a type URL and bytes.
    packed = protoc("decode", "serving.PlatformConfigMap", platforms)
    assert words(packed)[:4] == ["platform_configs", "{", "key:", '"tensorflow"']
    adapter = ast.literal_eval("b" + re.search(r'value: (".*")', packed.decode())[1])
    assert words(protoc("decode", "serving.SavedModelBundleSourceAdapterConfig", adapter)) == words(
        b"legacy_config { session_config { "
        + protoc("decode", "ConfigProto", (folder / f"{profile}.config.pb").read_bytes())
        + b"} enable_model_warmup: true remove_unused_fields_from_bundle_metagraph: true }"
    )

    def imported(given):
        command = [os.environ["TFSESSION"], "import"]
        return subprocess.run(command, input=given, capture_output=True, check=True).stdout

    assert imported(packed) == imported(text)
