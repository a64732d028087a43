"""Times whole processes with hyperfine, and prints tables."""

import json
import os
import statistics
import subprocess
from dataclasses import dataclass
from pathlib import Path

PEERS = Path(os.environ["PEERS"]) / "bin"
ROUNDS = 5


@dataclass
class Command:
    line: str
    stdin: str = os.devnull
    prepare: str = ""
    status: int = 0

    def milliseconds(self) -> float:
        """The median of a few runs."""
        options = ["--shell=none", "--warmup=1", "--min-runs=3", "--ignore-failure"]
        options += ["--max-runs", "3" if self.prepare else "10", "--input", self.stdin]
        options += ["--prepare", self.prepare] if self.prepare else []
        hyperfine = [str(PEERS / "hyperfine"), *options, "--export-json=times.json", self.line]
        subprocess.run(hyperfine, check=True, capture_output=True)
        return float(json.loads(Path("times.json").read_text())["results"][0]["median"]) * 1000

    def mebibytes(self) -> float:
        shell(self.prepare)
        shell(f"/usr/bin/time -qf %M -o memory {self.line} <{self.stdin}; [ $? = {self.status} ]")
        return int(Path("memory").read_text()) / 1024


@dataclass
class Cost:
    milliseconds: float
    mebibytes: float


def shell(line: str) -> bytes:
    return subprocess.run(line, shell=True, check=True, capture_output=True).stdout


def in_turn(commands: list[Command]) -> list[Cost]:
    """The commands take turns, so that a slow spell of the machine falls on all of them."""
    memory = [command.mebibytes() for command in commands]
    rounds = [[command.milliseconds() for command in commands] for _ in range(ROUNDS)]
    return [Cost(statistics.median(times), peak) for times, peak in zip(zip(*rounds), memory)]


def table(title: str, rows: dict[str, Command]) -> None:
    """The first row is what the others are compared with."""
    costs = in_turn(list(rows.values()))
    print(f"\n| {title} | ms | Ratio | MiB |\n|---|--:|--:|--:|")
    for name, cost in zip(rows, costs):
        ratio = cost.milliseconds / costs[0].milliseconds
        print(f"| {name} | {cost.milliseconds:.2f} | {ratio:.2f} | {cost.mebibytes:.1f} |")
