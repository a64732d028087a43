"""Makes two sessions in one process, for each order of each pair of profiles.

It takes a folder with `orders.json`, a list of pairs of what `--format loader` prints. It writes
what became of each as NUMBER.json.
"""

import json
import os
import sys
from pathlib import Path

from capped_sessions import load_saved_model, save_graphs, settled_threads, start, step, v1


def observe(number, profiles):
    os.mkdir(str(number))
    os.chdir(str(number))
    configs = [v1.ConfigProto.FromString(bytes.fromhex(it["config"])) for it in profiles]
    for profile in profiles:
        os.environ.update(profile["environment"])
    before = settled_threads()
    for config in configs:
        step(config, v1.RunOptions(), rounds=2)
    # Both are closed, so what is left is the process's.
    seen = {"threads": settled_threads() - before, "refusal": None}
    try:
        load_saved_model(configs[1])
    except ValueError as error:
        seen["refusal"] = str(error)
    Path(f"../{number}.json").write_text(json.dumps(seen))


if __name__ == "__main__":
    os.chdir(sys.argv[1])
    start(save_graphs).join()
    for number, profiles in enumerate(json.loads(Path("orders.json").read_text())):
        start(observe, number, profiles).join()
