"""Real Open MPI and MPICH, on loopback, give each rank its place, cores and GPUs."""

import json
import os
import subprocess

import pytest

LAUNCHERS = {
    "Open MPI": (
        "mpirun.openmpi --allow-run-as-root --oversubscribe --host localhost"
        " --mca oob_tcp_if_include lo --mca btl self --bind-to"
    ),
    "MPICH": "mpiexec.mpich -launcher fork -iface lo -hosts 127.0.0.1 -bind-to",
}
PROFILE = """
[profile.p]
devices = rank.gpus
intra_op_parallelism_threads = rank.cores
environment.PLACE = str(rank.index) + "/" + str(rank.count)
"""
# Each rank stays until both have compiled, as those of a real job do.
RANK = """
export WHY="$("$TFSESSION" explain intra_op_parallelism_threads)"
"$TFSESSION" exec -- sh -c '
  echo "$WHY" >"why-${PLACE%/*}"
  echo "$PLACE $TF_NUM_INTRAOP_THREADS $CUDA_VISIBLE_DEVICES" >"rank-${PLACE%/*}"
' || exit
until [ -s rank-0 ] && [ -s rank-1 ]; do sleep 0.05; done
"""


@pytest.mark.parametrize("launcher", LAUNCHERS)
@pytest.mark.parametrize("binding", ["none", "core", "one core for both"])
def test_two_ranks_divide_the_host(driver, tmp_path, launcher, binding):
    (tmp_path / "s.tfsession").write_text(PROFILE)
    environment = driver | {
        "FAKE_CARDS": "\n".join(["T4;15360;7;5;40;"] * 4),
        "TFSESSION_CLAIMS": str(tmp_path),
    }
    options = {"cwd": tmp_path, "env": environment, "timeout": 60}
    tfsession = environment["TFSESSION"]
    host = json.loads(subprocess.check_output([tfsession, "devices", "--format=json"], **options))
    cores = host["cpu"]["cores"]
    assert cores >= 2, "binding two ranks apart takes two cores"

    command = [*LAUNCHERS[launcher].split(), "core" if binding == "core" else "none", "-np", "2"]
    if binding == "one core for both":
        command += ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
    subprocess.run([*command, "sh", "-c", RANK], check=True, **options)

    for rank in range(2):
        place, threads, mask = (tmp_path / f"rank-{rank}").read_text().split()
        assert (place, int(threads)) == (f"{rank}/2", cores // 2 if binding == "none" else 1)
        assert [uuid[:6] for uuid in mask.split(",")] == [f"GPU-a{2 * rank + it}" for it in (0, 1)]
        why = (tmp_path / f"why-{rank}").read_text()
        assert launcher in why
        assert "a quota" in why or ("of its own" in why) == (binding == "core"), why
