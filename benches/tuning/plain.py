"""Times a model under profiles with the plain C program, each in a fresh process."""

import json
import os
import random
import select
import statistics
import subprocess
import tempfile
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TFSESSION = os.environ["TFSESSION"]
TIME_MODEL = os.environ["TIME_MODEL"]
HEADER = "[profile.tuned]\n"
CPUS = len(os.sched_getaffinity(0))
# A process that takes longer than this to load the model and warm up counts as failed.
PATIENCE = 8
TURN = 0.04


def tfsession(*arguments: str | Path) -> bytes:
    return subprocess.run([TFSESSION, *arguments], check=True, capture_output=True).stdout


class Timer:
    """The C program, with a model loaded under a source's one profile."""

    def __init__(self, file: Path, model: "Model") -> None:
        messages = [file.with_suffix(".out") / f"tuned.{name}.pb" for name in ("config", "run")]
        command: list[str | Path] = [TIME_MODEL, model.folder, *messages, *model.call]
        self.process = subprocess.Popen(
            [TFSESSION, "exec", file, "--", *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            bufsize=0,
        )

    def speed(self, seconds: float, patience: float = PATIENCE) -> float:
        """Runs per second, or 0 if it fails."""
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write(f"{seconds}\n".encode())
        answered, _, _ = select.select([self.process.stdout], [], [], patience)
        return float(self.process.stdout.readline() or 0) if answered else 0.0

    def end(self) -> None:
        self.process.kill()
        self.process.wait()


class Model:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        described = json.loads(tfsession("model", folder, "--format", "json"))
        signature = described["meta_graphs"][0]["signatures"]["serving_default"]
        [feed], [fetch] = signature["inputs"].values(), signature["outputs"].values()
        nodes = [tensor["name"].removesuffix(":0") for tensor in (feed, fetch)]
        self.call = [*nodes, feed["dtype"], *(str(length or 1) for length in feed["shape"])]

    def load(self, source: str) -> Timer | None:
        """None if the source is refused or the model fails under it."""
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "p.tfsession")
            file.write_text(source)
            try:
                tfsession("check", file, "--deny-warnings", "--tensorflow=2.22")
            except subprocess.CalledProcessError:
                return None
            # It warns that these files lack `environment`, which `exec` gives the program.
            tfsession("build", file, "--tensorflow=2.22")
            timer = Timer(file, self)
            if timer.speed(0) and timer.speed(TURN, PATIENCE / 3):
                return timer
            timer.end()
            return None

    def speeds(self, sources: Collection[str], turns: int) -> dict[str, float]:
        """Runs per second, or 0. The processes take short turns, so all meet the same noise."""
        with ThreadPoolExecutor(CPUS) as pool:
            loaded = zip(sources, pool.map(self.load, sources))
            timers = {source: timer for source, timer in loaded if timer}
        found: dict[str, list[float]] = {source: [] for source in timers}
        for _ in range(turns):
            for source in random.sample(list(timers), len(timers)):
                found[source].append(timers[source].speed(TURN))
        for timer in timers.values():
            timer.end()
        return {source: statistics.mean(found.get(source, [0.0])) for source in sources}

    def gains(self, sources: Collection[str], rounds: int, turns: int) -> dict[str, float]:
        """Each source's speed over the default's: the median of rounds of fresh processes."""
        every = [self.speeds({HEADER, *sources}, turns) for _ in range(rounds)]
        return {it: statistics.median(one[it] / one[HEADER] for one in every) for it in sources}
