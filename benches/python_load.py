"""Times `tfsession.load` in fresh processes. benches/python.sh runs it."""

import json
import statistics
import subprocess
import sys
from pathlib import Path

SOURCE = Path(__file__).parents[1] / "examples" / "c" / "session.tfsession"
PROCESSES = 7
STEPS = [
    "from tensorflow.core.protobuf import config_pb2",
    "import tfsession",
    "tfsession.load(file=source)  # the first",
    "tfsession.load(file=source)  # a later one",
]
TIMER = """
import json, sys, timeit
names = {"source": sys.argv[1]}
codes = [compile(step, "step", "exec") for step in sys.argv[2:]]
print(json.dumps([timeit.timeit(lambda: exec(code, names), number=1) for code in codes]))
"""

command = [sys.executable, "-c", TIMER, SOURCE, *STEPS]
runs = [json.loads(subprocess.check_output(command)) for _ in range(PROCESSES)]
medians = [statistics.median(seconds) * 1000 for seconds in zip(*runs)]
for step, median in zip(STEPS, medians):
    print(f"{median:8.1f} ms  {step}")
ours = medians[1] + medians[2]
print(f"The import and the first load take {ours:.1f} ms, or {ours / medians[0]:.2%} as long.")
