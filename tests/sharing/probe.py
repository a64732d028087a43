"""Reports the GPU devices that TensorFlow's CUDA build creates.

TensorFlow takes seconds to import and sets its GPUs up once. So this imports it once, and forks
for each request: a line of JSON with a folder, an environment and a way to load the profile.
"""

import base64
import json
import os
import re
import subprocess
import sys
import traceback
import warnings
from pathlib import Path

import tensorflow as tf
import tfsession
from tensorflow.python.eager import context
from tfsession import _command

FIRST_BUS = 0x1A

# The package is used from the checkout, so it has no command of its own.
_command._program = lambda: os.environ["TFSESSION"]


def session(config):
    tf.compat.v1.Session(config=config, graph=tf.Graph())


def create(way):
    if way == "session":
        session(tfsession.load().config)
    elif way == "variables":
        config = base64.b64decode(os.environ["TFSESSION_CONFIG"])
        session(tf.compat.v1.ConfigProto.FromString(config))
    elif way == "claim":
        is_same = tfsession.load() == tfsession.load()
        machine = subprocess.check_output([os.environ["TFSESSION"], "devices", "--format=json"])
        return [is_same, [gpu["free"] for gpu in json.loads(machine)["gpu"]]]
    elif way == "two sessions":
        for name in "ab":
            session(tfsession.load(name, alone=True).config)
    elif way == "two loads":
        return [bool(tfsession.load(name)) for name in "ab"]
    elif way == "plain":
        session(tf.compat.v1.ConfigProto())
    else:
        if way == "late apply":
            tf.config.list_physical_devices()
        if way == "two applies":
            tfsession.apply("earlier")
        tfsession.apply("p")
        tf.config.list_logical_devices()
        return context.context().config.gpu_options.allow_growth
    return None


def answer(request):
    os.chdir(request["folder"])
    os.environ.clear()
    os.environ.update(request["environment"])
    with open("tensorflow.log", "w+") as log:
        os.dup2(log.fileno(), 2)
        try:
            result, error = create(request["way"]), None
        except Exception:
            result, error = None, traceback.format_exc()
        log.seek(0)
        text = log.read()
    made = re.findall(
        r"device:GPU:(\d+) with (\d+) MB memory.*? pci bus id: fa4e:(\w+)", text, re.I
    )
    made.sort(key=lambda device: int(device[0]))
    devices = [[int(bus, 16) - FIRST_BUS, int(size)] for _, size, bus in made]
    return {"devices": devices, "result": result, "error": error, "log": text}


warnings.simplefilter("ignore")
for line in sys.stdin:
    request = json.loads(line)
    reply = Path(request["folder"], "reply.json")
    if (child := os.fork()) == 0:
        reply.write_text(json.dumps(answer(request)))
        os._exit(0)
    # The reply waits for the child's end, which is also the end of its claim.
    status = os.waitpid(child, 0)[1]
    crash = json.dumps({"devices": [], "error": f"crashed with status {status}"})
    print(crash if status else reply.read_text(), flush=True)
