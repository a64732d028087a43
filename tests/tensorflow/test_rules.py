"""Each rule's examples do in real TensorFlow what the rule says they do."""

import re
import tempfile
from pathlib import Path

import pytest
from verdicts import RULES, diagnostics, exists, is_before, run_in_tensorflow

# How the bad example ends.
FAILS = {
    "run-handler-negative-threads": "abort",
    "negative-threads": "abort: .*num_threads >= 1"
    if is_before("2.22")
    else "error: .*must be >= 0",
    "too-many-threads": "abort",
    "pool-name-clash": "error: .*cannot re-configure",
    "no-such-pool": "error: .*Invalid inter_op_thread_pool",
    "no-cpu-device": "error: No CPU devices",
    "too-many-cpu-devices": "abort: .*MemoryError|error: .*bad_alloc|abort: .*bad_alloc",
    "invalid-device-filter": "error: Invalid device filter",
    "unknown-executor": "error: .*No executor factory",
    "single-threaded-deadlock": "error: .*does not support" if is_before("2.8") else "hang",
    "no-tfrt": "error: No session factory",
    "negative-version": "error: .*shouldn't be negative",
    "partition-graphs-disabled": "error: .*output_partition_graphs.* is not supported",
    "name-breaks-xla": "error: .*Node name contains invalid characters",
    "mixed-precision-crash": "abort: .*auto_mixed_precision_cpu",
    "single-threaded-xla": "error: .*does not support switch op",
    "too-few-replicas": "abort: .*num_replicas_? >= 2",
    "invalid-watch-slot": "error: .*negative output_slot",
    "malformed-debug-op": "error: .*Malformed attributes",
    "invalid-debug-attribute": "error: .*Invalid value string",
    "unknown-debug-op": "error: .*Failed to create debug node",
    "invalid-debug-url": "error: .*__dbg_logits",
    "debug-url-needs-listener": "abort: .*No callback registered",
    "relative-debug-folder": "abort",
    "gpu-list-breaks-xla": "error" if is_before("2.8") else "abort: .*device_ordinal >= 0",
    "debug-op-too-new": "error: .*Failed to create debug node DebugIdentityV3",
    "timeout-overflow": "error: .*Timed out",
    "single-threaded-loops": "error: .*does not support",
}

# The flagged line changes nothing. Where an aspect is named, the good example does change it,
# which shows that the test could have seen an effect.
IGNORED = {
    "inter-op-threads-ignored": "threads",
    "per-session-threads-ignored": None,
    "run-handler-ignored": "threads",
    "unknown-device-type": "devices",
    "filter-ignored": "devices",
    "off-needs-l0": "ops",
    "constants-still-folded": "ops",
    "jit-without-gpu": "ops",
    "jit-off-overridden": "ops",
    "loops-still-lowered": "ops",
    "grappler-disabled": "ops",
    "unknown-pass": "ops",
    "list-overrides-toggle": "ops",
    "toggle-means-off": "ops",
    "subgraphs-need-arithmetic": None,
    "ignored-by-consumer": None,
    "no-effect": None,
    "depends-on-caller": None,
    "needs-another-setting": "costs",
}

# Each has a test of its own below.
TIMED = ["negative-timeout", "timeout-not-enforced"]
OTHERS = [
    "computed-zero",
    "more-threads-than-cpus",
    "cpu-devices-are-not-cores",
    "grappler-timeout-overflow",
    "watch-ignored",
]

# A local session on a CPU shows little of these. test_environment.py runs some of the last.
TOPICS_OUT_OF_SIGHT = ["GPUs", "Clusters", "SavedModels", "Environment variables"]
# test_beside.py runs these.
TOPICS_OUT_OF_SIGHT += ["Sessions in one process"]
OUT_OF_SIGHT = {
    "fell-back-to-cpu": "needs a GPU",
    "default-pool-ignores-quota": "needs a quota; test_beside.py sees the size of a default pool",
    "negative-gpu-count": "needs a GPU",
    "filter-hides-gpus": "needs a GPU",
    "too-new": "test_releases.py holds the schema against each release",
    "removed": "as for too-new",
    "off-means-on": "the pass changes only graphs with collective ops",
    "pass-needs-onednn": "needs a CPU with bfloat16",
    "unused-variable": "never reaches TensorFlow",
    "variable-changes-kind": "never reaches TensorFlow",
    "not-carried": "is about `exec`",
    "serving-overwrites": "needs TF Serving",
    "serving-forbids-xla": "needs TF Serving",
    "serving-too-old": "needs TF Serving",
    "lost-in-formats": "is about `build`",
    "mask-renumbers": "is about `build`",
    "mlir-bridge-conflict": "the bridge leaves a CPU graph as it is",
    "optimizer-errors-never-fail": "needs a pass that fails",
}

ACCOUNTED_FOR = [*FAILS, *IGNORED, *TIMED, *OTHERS]


def codes(lines):
    with tempfile.TemporaryDirectory() as folder:
        return {each["code"] for each in diagnostics(Path(folder), lines, "workstation")}


# The rules that speak of this release, with examples that it has the fields for.
HELD = [
    name
    for name in ACCOUNTED_FOR
    if exists(RULES[name]) and "too-new" not in codes(RULES[name]["bad"])
]
# What a rule leaves to other releases must run on this one.
SPARED = [
    name for name in FAILS if not exists(RULES[name]) and "too-new" not in codes(RULES[name]["bad"])
]
# A good example may be good only for a newer release.
CLEAN = [name for name in HELD if not codes(RULES[name]["good"])]
if is_before("2.11"):
    IGNORED["invalid-device-filter"] = None
    del FAILS["invalid-device-filter"]
if is_before("2.0"):
    # There the good examples leave our graph with the same ops too.
    IGNORED |= {"off-needs-l0": None, "unknown-pass": None}


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    """What TensorFlow does with each example, and with the bad one less its flagged line."""
    folder = tmp_path_factory.mktemp("rules")
    profiles = {}
    for name in HELD + SPARED:
        bad, good = (re.sub("(?m)^allow = .*", "", RULES[name][key]) for key in ("bad", "good"))
        profiles[name, "bad"], profiles[name, "good"] = bad, good
        if name in IGNORED or name == "cpu-devices-are-not-cores":
            lines = bad.splitlines()
            del lines[diagnostics(folder, bad, "workstation")[0]["line"]]
            profiles[name, "without"] = "\n".join(lines)
    names = {key: "slow-" * (key[0] in TIMED) + "-".join(key) for key in profiles}
    results = run_in_tensorflow(
        folder, {names[key]: lines for key, lines in profiles.items()}, "workstation"
    )
    return {key: results[name] for key, name in names.items()}


def test_every_rule_is_accounted_for():
    visible = [name for name, rule in RULES.items() if rule["topic"] not in TOPICS_OUT_OF_SIGHT]
    assert sorted([*ACCOUNTED_FOR, *OUT_OF_SIGHT]) == sorted([*visible, "gpu-list-breaks-xla"])


@pytest.mark.parametrize("name", [name for name in CLEAN if name != "timeout-not-enforced"])
def test_the_good_example_runs(seen, name):
    assert seen[name, "good"]["outcome"] == "ran"


@pytest.mark.parametrize("name", [name for name in HELD if name in FAILS])
def test_the_bad_example_fails(seen, name):
    assert re.match(FAILS[name], seen[name, "bad"]["outcome"], re.DOTALL)


def test_what_a_rule_leaves_to_other_releases_runs(seen):
    assert {name: seen[name, "bad"]["outcome"] for name in SPARED} == dict.fromkeys(SPARED, "ran")


@pytest.mark.parametrize("name", [name for name in HELD if name in IGNORED])
def test_the_flagged_line_has_no_effect(seen, name):
    assert seen[name, "bad"]["outcome"] == "ran"
    assert seen[name, "bad"] == seen[name, "without"]
    if (aspect := IGNORED[name]) and name in CLEAN:
        assert seen[name, "good"][aspect] != seen[name, "bad"][aspect]


def test_a_negative_timeout_leaves_the_sessions_in_force(seen):
    assert "Timed out" in seen["negative-timeout", "bad"]["outcome"]


def test_a_step_times_out_only_on_a_pool(seen):
    assert seen["timeout-not-enforced", "bad"]["outcome"] == "ran"
    assert "Timed out" in seen["timeout-not-enforced", "good"]["outcome"]


def test_a_count_of_zero_takes_every_cpu(seen):
    # One thread for each CPU in each of the two pools, as when nothing is set.
    unset = seen["cpu-devices-are-not-cores", "without"]
    assert seen["computed-zero", "bad"]["threads"] == unset["threads"]


def test_a_thread_count_is_never_lowered(seen):
    assert seen["more-threads-than-cpus", "bad"]["threads"] > 64


def test_cpu_devices_bring_no_threads(seen):
    bad, without, good = (
        seen["cpu-devices-are-not-cores", kind] for kind in ("bad", "without", "good")
    )
    assert sum("/device:CPU:" in name for name in bad["devices"]) == 8
    assert bad["threads"] == without["threads"] < good["threads"]


def test_a_huge_timeout_stops_grappler(seen):
    bad, good = (seen["grappler-timeout-overflow", kind]["ops"] for kind in ("bad", "good"))
    assert sum(bad.values()) > sum(good.values())


def test_a_watch_on_a_tensors_name_dumps_nothing(seen):
    assert (seen["watch-ignored", "bad"]["dumps"], seen["watch-ignored", "good"]["dumps"]) == (0, 1)
