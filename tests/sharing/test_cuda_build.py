"""TensorFlow's CUDA build, on the fake driver, creates the devices that tfsession promises."""

import base64
import itertools
import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
import standin

A100, T4 = "A100;40960;8;0;108;idle", "T4;15360;7;5;40;idle"
SMALL, TINY = "P620;4096;6;1;4;idle", "P400;4096;6;1;2;idle"
FAULTS = [" faster", " prohibited", " lost", " garbled", " v1"]
MODELS = [A100, A100, T4, T4, SMALL, TINY, "K10;8192;3;0;8;idle"]
SELECTORS = [
    "gpus",
    "gpus.take(1)",
    "gpus.sort(-free).take(2)",
    "gpus.sort(memory)",
    "gpus.sort(-index)",
    "gpus.where(memory > 20GiB) or 'cpu'",
    "rank.gpus",
    "0",
    "1",
    "[1, 0]",
]
LIMITS = {
    "1GiB": lambda gpu: [1024],
    "25%": lambda gpu: [gpu["memory"] // 4 >> 20],
    "free - 2GiB": lambda gpu: [(gpu["free"] >> 20) - 2048],
    "[512MiB, 1GiB]": lambda gpu: [512, 1024],
    "unset": lambda gpu: [None],
}


class Host:
    def __init__(self, folder, environment, tensorflow, cards, profile):
        (folder / "claims").mkdir(exist_ok=True)
        (folder / "s.tfsession").write_text(f"[profile.p]\n{profile}\n")
        own = {"FAKE_CARDS": "\n".join(cards), "TFSESSION_CLAIMS": str(folder / "claims")}
        self.folder, self.environment, self.tensorflow = folder, environment | own, tensorflow

    def run(self, *arguments):
        command = [self.environment["TFSESSION"], *arguments]
        options = {"cwd": self.folder, "env": self.environment}
        return subprocess.run(command, **options, capture_output=True, text=True)

    def ask(self, way, environment=None):
        return self.tensorflow(way, self.folder, environment or self.environment)

    def under_exec(self):
        given = self.run("exec", "--", "env", "-0").stdout.split("\0")[:-1]
        return dict(pair.split("=", 1) for pair in given)

    def doctor(self):
        return json.loads(self.run("doctor", "--format=json", "--python", sys.executable).stdout)


@pytest.fixture
def host(tmp_path, cuda_build, tensorflow):
    return lambda cards, profile, **more: Host(
        tmp_path, cuda_build | more, tensorflow, cards, profile
    )


def draw(seed):
    """Cards, the variables that order and hide them, a selector and a limit."""
    chance = random.Random(seed)
    cards = chance.choices(MODELS, k=chance.randint(1, 5))
    cards = [card + (chance.choice(FAULTS) if chance.random() < 0.25 else "") for card in cards]
    shown = chance.sample(range(len(cards)), chance.randint(1, len(cards)))
    variables = {
        "CUDA_DEVICE_ORDER": chance.choice([None, "PCI_BUS_ID", "FASTEST_FIRST"]),
        "CUDA_VISIBLE_DEVICES": chance.choice(
            [None, None, ",".join(map(str, shown)), ",".join(f"GPU-a{it}" for it in shown)]
        ),
        "TF_MIN_GPU_MULTIPROCESSOR_COUNT": chance.choice([None] * 8 + ["3", "50"]),
    }
    variables = {name: text for name, text in variables.items() if text}
    return cards, variables, chance.choice(SELECTORS), chance.choice(list(LIMITS))


def card_of(gpu):
    return int(gpu["uuid"][len("GPU-a")])


@pytest.mark.parametrize("seed", range(200))
def test_the_devices_are_those_promised(host, seed):
    cards, variables, selector, limit = draw(seed)
    here = host(cards, f"devices = {selector}\ngpu_memory = {limit}", **variables)
    chosen = here.run("devices", selector, "--format=json")
    if chosen.returncode:
        return refusal_is_right(here, selector, chosen.stderr)
    gpus = json.loads(chosen.stdout)["gpu"]
    promised = [[card_of(gpu), size] for gpu in gpus for size in LIMITS[limit](gpu)]

    def created(way, environment=None):
        answer = here.ask(way, environment)
        assert not answer["error"], answer
        return [[card, None if limit == "unset" else size] for card, size in answer["devices"]]

    assert created("session") == promised
    assert created("variables", here.under_exec()) == promised
    assert created("apply", here.under_exec()) == promised
    # `tf.config` cannot reorder GPUs.
    assert sorted(created("apply")) == sorted(promised)
    if gpus and not any("prohibited" in card for card in cards):
        assert here.doctor()["can_use_gpus"] == bool(here.ask("plain")["devices"])


def refusal_is_right(here, selector, report):
    """TensorFlow does not give what was refused: the GPUs named, or else any GPU at all."""
    assert any(code in report for code in ["no-matching-device", "unusable-gpu", "gpu-driver"])
    if selector[0] in "[01":
        listed = selector.strip("[]").replace(" ", "")
        # The two fields of `gpu_options { visible_device_list: ... }`.
        config = bytes([0x32, len(listed) + 2, 0x2A, len(listed)]) + listed.encode()
        given = {"TFSESSION_CONFIG": base64.b64encode(config).decode()}
        assert len(here.ask("variables", here.environment | given)["devices"]) <= listed.count(",")
    else:
        assert not here.ask("plain")["devices"]
        assert not here.doctor()["can_use_gpus"]


def test_apply_keeps_growth_beside_one_cpu(host):
    answer = host([T4], "device_count.CPU = 1\ngpu_options.allow_growth = true").ask("apply")
    assert (answer["error"], answer["result"]) == (None, True)


def test_apply_refuses_the_wrong_card_once_cuda_has_started(host):
    answer = host([SMALL, A100], "devices = gpus", CUDA_DEVICE_ORDER="PCI_BUS_ID").ask("late apply")
    assert "before anything lists the GPUs" in answer["error"]


def test_a_second_apply_takes_back_the_gpus_and_their_limits(host):
    earlier = "[profile.earlier]\ndevices = 0\ngpu_memory = [512MiB, 1GiB]"
    answer = host([T4, T4], f"devices = 1\ngpu_options.allow_growth = true\n{earlier}").ask(
        "two applies"
    )
    assert ([card for card, _ in answer["devices"]], answer["result"]) == ([1], True)


def test_a_second_apply_cannot_take_back_a_mask(host):
    def again(devices):
        profiles = f"devices = {devices}\n[profile.earlier]\ndevices = 1"
        return host([SMALL, A100, A100], profiles, CUDA_DEVICE_ORDER="PCI_BUS_ID").ask(
            "two applies"
        )

    assert [card for card, _ in again(1)["devices"]] == [1]
    assert "start a new process" in again(2)["error"]


CHOICES = [
    "",
    "devices = 'cpu'",
    "devices = 0",
    "devices = 1",
    "devices = [1, 0]",
    "devices = 0\ngpu_memory = 1GiB",
    "devices = 0\ngpu_memory = 2GiB",
    "devices = 0\ngpu_memory = [1GiB, 1GiB]",
]


@pytest.mark.parametrize(("a", "b"), list(itertools.combinations(CHOICES, 2)))
def test_beside_foretells_two_sessions(host, a, b):
    def run(first, second):
        here = host([T4, T4], f"[profile.a]\n{first}\n[profile.b]\n{second}")
        return here, here.ask("two sessions")

    (_, backward), (here, forward) = run(b, a), run(a, b)
    assert bool(here.ask("two loads")["error"]) == bool(forward["error"])
    with open(here.folder / "s.tfsession", "a") as source:
        source.write("beside = 'a'\n")
    report = here.run("check").stderr
    is_refused = "is being mapped to multiple" in (forward["error"] or "")
    assert ("gpu-mapping-clash" in report, bool(forward["error"])) == (is_refused, is_refused)
    if not is_refused:
        order_matters = sorted(forward["devices"]) != sorted(backward["devices"])
        assert ("first-session-sets-memory" in report) == order_matters


def test_load_claims_for_its_process_and_keeps_its_choice(host):
    here = host([T4, T4], "devices = gpus.where(free > 8GiB).sort(-free).take(1)")
    assert here.ask("claim")["result"] == [True, [0, 14880 << 20]]


def test_load_under_exec_takes_what_exec_compiled(host):
    here = host([T4, T4, T4], "devices = 2\ngpu_memory = 1GiB")
    assert here.ask("session", here.under_exec())["devices"] == [[2, 1024]]


@pytest.mark.parametrize("folder", ["nvidia/cusolver/lib", "nvidia/elsewhere/lib"])
def test_doctor_follows_the_wheels_search_path(host, cuda_build, tmp_path, folder):
    """With a copy of the wheel made of hard links, so that `$ORIGIN` is in this test's folder."""
    driver, toolkit = cuda_build["LD_LIBRARY_PATH"].split(os.pathsep)
    wheel = Path(os.environ["TENSORFLOW_CUDA"])
    with tempfile.TemporaryDirectory(dir=wheel.parent) as scratch:
        site = Path(scratch, "site")
        subprocess.run(["cp", "-al", wheel, site], check=True)
        for name in standin.TOOLKIT:
            home = site / folder if "cusolver" in name else tmp_path / "lib"
            home.mkdir(parents=True, exist_ok=True)
            (home / name).symlink_to(Path(toolkit, name))
        path = f"{driver}{os.pathsep}{tmp_path / 'lib'}"
        here = host([T4], "", LD_LIBRARY_PATH=path, PYTHONPATH=str(site))
        program = "import tensorflow as tf; print(len(tf.config.list_physical_devices('GPU')))"
        found = subprocess.check_output([sys.executable, "-c", program], env=here.environment)
        assert (
            here.doctor()["can_use_gpus"] == (found == b"1\n") == (folder == "nvidia/cusolver/lib")
        )
