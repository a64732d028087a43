"""`beside` objects to two profiles exactly where real sessions in one process show a loss.

tests/sharing/test_cuda_build.py does the same for GPUs.
"""

import itertools
import json
import subprocess

import pytest
from verdicts import HERE, PYTHON, RELEASE, is_before, listing, tfsession, unsteered


def pool(name, size):
    return f'session_inter_op_thread_pool = [{{ global_name = "{name}", num_threads = {size} }}]'


INTRA, INTER = "intra_op_parallelism_threads", "inter_op_parallelism_threads"
# Counts that no small machine has as its default.
GROUPS = [
    ["", f"{INTRA} = 5", f"{INTRA} = 7", f"{INTRA} = cpu.visible"],
    [f"{INTRA} = 5", f"{INTRA} = 7\nenvironment.TF_OVERRIDE_GLOBAL_THREADPOOL = 1"],
    ["", f"{INTER} = 1", f"{INTER} = -1", f"{INTER} = 5"],
    [f"{INTER} = 5", f"{INTER} = 7\nuse_per_session_threads = true", pool("a", 3)],
    [pool("a", 5), pool("b", 7), pool("a", 0), f"{pool('a', 0)}\n{INTER} = 5"],
]
PAIRS = [pair for group in GROUPS for pair in itertools.combinations(group, 2)]
PAIRS += [(pool("a", 5), pool("a", 5))]
XLA_POOL = "1.15 gives its XLA_CPU device more intra-op threads, which a count cannot tell apart"


def write(folder, first, second):
    source = folder / "pair.tfsession"
    source.write_text(f'tensorflow = "{RELEASE}"\n[profile.a]\n{first}\n[profile.b]\n{second}\n')
    return source


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    """For each pair, what became of its two orders."""
    folder, orders = tmp_path_factory.mktemp("beside"), []
    for pair in PAIRS:
        show = ["show", write(folder, *pair), "--format", "loader", "-p"]
        loaded = [json.loads(tfsession(*show, name).stdout) for name in "ab"]
        orders += [loaded, loaded[::-1]]
    (folder / "orders.json").write_text(json.dumps(orders))
    subprocess.run([PYTHON, "-B", HERE / "paired_sessions.py", folder], env=unsteered(), check=True)
    results = [json.loads((folder / f"{at}.json").read_text()) for at in range(len(orders))]
    return dict(zip(PAIRS, zip(results[::2], results[1::2])))


@pytest.mark.parametrize("pair", PAIRS)
def test_the_verdict_is_what_happens(seen, tmp_path, pair):
    if is_before("2.0") and "TF_OVERRIDE_GLOBAL_THREADPOOL" in pair[1]:
        pytest.skip(XLA_POOL)
    source = write(tmp_path, pair[0], f'beside = "a"\n{pair[1]}')
    report = tfsession("check", source, "--message-format", "json", check=False).stderr
    codes = {json.loads(line)["code"] for line in report.splitlines()}
    forward, backward = seen[pair]
    is_refused = "cannot re-configure" in (forward["refusal"] or "")
    assert ("shared-pool-clash" in codes) == is_refused
    if not is_refused:
        assert forward["refusal"] is backward["refusal"] is None
        order_matters = forward["threads"] != backward["threads"]
        assert ("first-session-sets-threads" in codes) == order_matters


@pytest.mark.skipif(is_before("2.0"), reason=XLA_POOL)
def test_a_default_pool_has_a_thread_for_each_visible_cpu(seen):
    default, five = (order["threads"] for order in seen["", f"{INTRA} = 5"])
    assert default - five == listing("devices")["cpu"]["visible"] - 5
