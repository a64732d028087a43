"""Times a model under a profile with the plain C program, in a fresh process."""

import json
import os
import random
import statistics
import subprocess
import tempfile
from pathlib import Path

TFSESSION = os.environ["TFSESSION"]
TIME_MODEL = os.environ["TIME_MODEL"]
HEADER = "[profile.tuned]\n"


def tfsession(*arguments: str | Path) -> bytes:
    return subprocess.run([TFSESSION, *arguments], check=True, capture_output=True).stdout


class Model:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        described = json.loads(tfsession("model", folder, "--format", "json"))
        signature = described["meta_graphs"][0]["signatures"]["serving_default"]
        [feed], [fetch] = signature["inputs"].values(), signature["outputs"].values()
        nodes = [tensor["name"].removesuffix(":0") for tensor in (feed, fetch)]
        self.call = [*nodes, feed["dtype"], *(str(length or 1) for length in feed["shape"])]

    def speed(self, source: str, seconds: float) -> float:
        """Runs per second under a source's one profile, or 0 if it is refused or fails."""
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "p.tfsession")
            file.write_text(source)
            messages = [Path(folder, f"p.out/tuned.{name}.pb") for name in ("config", "run")]
            timed = [TIME_MODEL, str(self.folder), *map(str, messages), str(seconds), *self.call]
            try:
                tfsession("build", file, "--deny-warnings", "--tensorflow=2.22")
                return float(tfsession("exec", file, "--", "timeout", "15", *timed))
            except subprocess.CalledProcessError:
                return 0.0

    def in_turn(self, sources: set[str], rounds: int, seconds: float) -> dict[str, float]:
        """Each source's median, over rounds in a random order."""
        speeds: dict[str, list[float]] = {source: [] for source in sources}
        for _ in range(rounds):
            for source in random.sample(sorted(sources), len(sources)):
                speeds[source].append(self.speed(source, seconds))
        return {source: statistics.median(found) for source, found in speeds.items()}
