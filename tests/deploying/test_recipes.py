"""The programs in examples/ and the manual's recipes get the config that `exec` compiled.

The profile asks for three CPU devices, which no environment variable can do.
"""

import os
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

TFSESSION = os.environ["TFSESSION"]
ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"
PROFILE = EXAMPLES / "c" / "session.tfsession"

[WHEEL] = map(Path, find_spec("tensorflow").submodule_search_locations)
LIBRARIES = ["libtensorflow_cc.so.2", "libtensorflow_framework.so.2"]

SAVE_RANKER = """
import tensorflow as tf
model = tf.Module()
model.weight = tf.Variable(2.0)
model.rank = tf.function(lambda x: x * model.weight, [tf.TensorSpec([None])])
tf.saved_model.save(model, "ranker", model.rank)
"""
CPP = """
#include <iostream>
#include "absl/strings/escaping.h"
#include "tensorflow/cc/saved_model/loader.h"

int main() {
    %s
    tensorflow::SavedModelBundleLite model;
    std::vector<tensorflow::DeviceAttributes> devices;
    if (!tensorflow::LoadSavedModel(options, {}, "ranker", {"serve"}, &model).ok()) return 1;
    if (!model.GetSession()->ListDevices(&devices).ok()) return 1;
    for (const auto &device : devices) std::cout << device.name() << "\\n";
}
"""
# These three print the bytes that reach a stand-in for the binding.
GO = """package main
import ("encoding/base64"; "fmt"; "log"; "os"; "a/tf")
func main() {
    %s
    fmt.Printf("%%x\\n", model)
}
"""
GO_BINDING = """package tf
type SessionOptions struct { Config []byte }
func LoadSavedModel(_ string, _ []string, it *SessionOptions) ([]byte, error) {
    return it.Config, nil
}
"""
JAVA = """
import java.util.*;

public class Main { public static void main(String[] arguments) { %s } }
record ConfigProto(byte[] bytes) {
    static ConfigProto parseFrom(byte[] bytes) { return new ConfigProto(bytes); }
}
record SavedModelBundle(ConfigProto config) {
    static SavedModelBundle loader(String folder) { return new SavedModelBundle(null); }
    SavedModelBundle withConfigProto(ConfigProto config) { return new SavedModelBundle(config); }
    SavedModelBundle load() {
        System.out.println(HexFormat.of().formatHex(config.bytes()));
        return this;
    }
}
"""
CSHARP = """
using System;

class ConfigProto { public class Parser { public static byte[] ParseFrom(byte[] it) => it; } }
class tf {
    static string Session(object graph, byte[] config) => BitConverter.ToString(config);
    static void Main() {
        object graph = null;
        %s
        Console.WriteLine(session.Replace("-", "").ToLower());
    }
}
"""


def run(folder, *command, **variables):
    environment = os.environ | variables
    return subprocess.check_output(command, cwd=folder, env=environment, text=True)


def recipe(language):
    """A language's lines for start-up come before those for a generated file."""
    page = (ROOT / "docs" / "using.md").read_text(encoding="utf-8")
    return re.search(rf"^```{language}\n(.*?)^```", page, re.MULTILINE | re.DOTALL)[1]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recipes")
    run(folder, sys.executable, "-c", SAVE_RANKER)
    (folder / "empty.tfsession").write_text("[profile.empty]")
    return folder


def under_exec(folder, command, **variables):
    """What it prints under the example's profile, and under an empty one. Alone, it must fail."""
    alone = subprocess.run(command, cwd=folder, env=os.environ | variables, capture_output=True)
    assert alone.returncode != 0 and b"start this with `tfsession exec`" in alone.stderr
    return [
        run(folder, TFSESSION, "exec", "--deny-warnings", source, "--", *command, **variables)
        for source in (PROFILE, "empty.tfsession")
    ]


def assert_has_the_profiles_devices(folder, *command, **variables):
    devices = [re.findall(r"device:(\S+)", it) for it in under_exec(folder, command, **variables)]
    assert devices == [["CPU:0", "CPU:1", "CPU:2"], ["CPU:0"]]


def assert_has_the_profiles_bytes(folder, *command):
    expected = run(folder, TFSESSION, "show", PROFILE, "--format=hex")
    assert under_exec(folder, command) == [expected, "\n"]


def test_c(folder):
    copy = shutil.copytree(EXAMPLES / "c", folder / "c", ignore=shutil.ignore_patterns("*.out"))
    assert recipe("c") in (copy / "load_model.c").read_text()
    run(copy, "make", "session.out/load_model", f"PYTHON={sys.executable}")
    assert_has_the_profiles_devices(folder, "c/session.out/load_model", "ranker")


def test_rust(folder):
    # Naming the wheel's libraries takes the place of the build script, which would download one.
    links = f"target.{run(folder, 'rustc', '--print=host-tuple').strip()}.tensorflow"
    target = ROOT / "target" / "rust-example"
    run(
        EXAMPLES / "rust",
        *["cargo", "build", "--quiet", "--locked", "--examples", f"--target-dir={target}"],
        f"--config={links}.rustc-link-search={[str(WHEEL)]}",
        f"--config={links}.rustc-link-lib={[f'dylib:+verbatim={it}' for it in LIBRARIES]}",
    )
    program = target / "debug" / "examples" / "load_model"
    assert_has_the_profiles_devices(folder, program, "ranker", LD_LIBRARY_PATH=str(WHEEL))


def test_cpp(folder):
    (folder / "main.cc").write_text(CPP % recipe("cpp"))
    headers = ["-isystem", WHEEL / "include"]
    # One library only registers the session and its kernels, so no symbol of it is needed.
    link = ["-fuse-ld=gold", f"-Wl,--no-as-needed,-rpath,{WHEEL}"]
    libraries = [WHEEL / library for library in LIBRARIES]
    run(folder, "g++", "-std=c++17", "-DNDEBUG", *headers, "main.cc", *link, *libraries, "-ocpp")
    assert_has_the_profiles_devices(folder, "./cpp")


def test_go(folder):
    (folder / "go" / "tf").mkdir(parents=True)
    (folder / "go" / "tf" / "tf.go").write_text(GO_BINDING)
    (folder / "go" / "main.go").write_text(GO % recipe("go"))
    (folder / "go" / "go.mod").write_text("module a\n")
    run(folder / "go", "go", "build", "-o", "main")
    assert_has_the_profiles_bytes(folder, "go/main")


def test_java(folder):
    (folder / "Main.java").write_text(JAVA % recipe("java"))
    run(folder, "javac", "Main.java")
    assert_has_the_profiles_bytes(folder, "java", "Main")


def test_csharp(folder):
    (folder / "main.cs").write_text(CSHARP % recipe("csharp"))
    run(folder, "mcs", "main.cs")
    assert_has_the_profiles_bytes(folder, "mono", "main.exe")
