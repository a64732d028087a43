"""Random configs get the same verdict from tfsession and from a real local session."""

import os
import random

import pytest
import random_profiles
from verdicts import OLDER, RULES, diagnostics, run_in_tensorflow

SEED = int(os.environ.get("DIFFERENTIAL_SEED", "1"))
ACCEPTED = int(os.environ.get("DIFFERENTIAL_SIZE", 150 if OLDER else 500))

# These warn of a failure that a custom build, a listener or another graph would avoid.
FAILS_UNLESS_HELPED = {
    "unknown-executor",
    "no-tfrt",
    "single-threaded-deadlock",
    "mixed-precision-crash",
    "unknown-debug-op",
    "debug-url-needs-listener",
    "relative-debug-folder",
    "single-threaded-loops",
    "timeout-overflow",
}


def our_verdict(lines, found):
    """None where one graph on a CPU cannot show whether we are right."""
    errors = {RULES[each["code"]]["topic"] for each in found if each["severity"] == "error"}
    # GPU options are refused on behalf of machines that have a GPU, and XLA swallows the
    # watched node, which leaves its watch unchecked.
    unseen = {"GPUs", "Debug watches"} if "cpu_global_jit = true" in lines else {"GPUs"}
    if errors - unseen:
        return "refused"
    if errors or any(each["code"] in FAILS_UNLESS_HELPED for each in found):
        return None
    return "accepted"


@pytest.fixture(scope="module")
def verdicts(tmp_path_factory):
    """Each profile with our verdict, and with TensorFlow's outcome."""
    folder = tmp_path_factory.mktemp("differential")
    generator = random.Random(SEED)
    profiles, ours = {}, {}
    while list(ours.values()).count("accepted") < ACCEPTED:
        lines = random_profiles.profile(generator)
        if verdict := our_verdict(lines, diagnostics(folder, lines, "laptop")):
            name = f"random-{len(profiles)}"
            profiles[name], ours[name] = lines, verdict
    theirs = run_in_tensorflow(folder, profiles, "laptop")
    return [(lines, ours[name], theirs[name]["outcome"]) for name, lines in profiles.items()]


def test_whatever_we_accept_runs(verdicts):
    misses = [
        f"{lines}\n-> {outcome[-1500:]}"
        for lines, ours, outcome in verdicts
        if ours == "accepted" and outcome != "ran"
    ]
    assert not misses, "\n\n".join(misses)


def test_whatever_we_refuse_fails(verdicts):
    refused = [(lines, outcome) for lines, ours, outcome in verdicts if ours == "refused"]
    assert len(refused) > ACCEPTED / 10
    false_alarms = [lines for lines, outcome in refused if outcome == "ran"]
    assert not false_alarms, "\n\n".join(false_alarms)


def test_whatever_fails_is_flagged_with_no_release_named(verdicts, tmp_path):
    for lines, _, outcome in verdicts:
        if outcome != "ran":
            named = diagnostics(tmp_path, lines, "laptop")
            at_fault = {each["line"] for each in named if each["severity"] == "error"}
            unnamed = diagnostics(tmp_path, lines, "laptop", release=None)
            assert at_fault <= {each["line"] for each in unnamed}, lines
