"""How often `bench` tells two equal profiles apart, beside a program that is busy at intervals."""

import json
import multiprocessing
import random
import sys
import tempfile
import time
from pathlib import Path

from plain import tfsession

RUNS = 12


def busy_at_intervals() -> None:
    while True:
        until = time.monotonic() + random.uniform(0.2, 1.5)
        while time.monotonic() < until:
            pass
        time.sleep(random.uniform(0.2, 1.5))


def claims_a_difference(source: Path, model: str, budget: str) -> bool:
    report = tfsession("bench", source, "--model", model, "--budget", budget, "--format", "json")
    results = json.loads(report)["results"]
    return any(not row["speedup_low"] <= 1 <= row["speedup_high"] for row in results)


if __name__ == "__main__":
    multiprocessing.Process(target=busy_at_intervals, daemon=True).start()
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "same.tfsession")
        source.write_text("[profile.same]\n")
        claims = sum(claims_a_difference(source, sys.argv[1], "8s") for _ in range(RUNS))
    print(f"`bench` claimed a difference in {claims} of {RUNS} runs.")
