"""Builds the fake driver of `tests/cli/hardware/` under the names that its users load."""

import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DRIVER = ["libcuda.so.1", "libnvidia-ml.so.1"]
TOOLKIT = [
    "libcudart.so.12",
    "libcublas.so.12",
    "libcublasLt.so.12",
    "libcufft.so.11",
    "libcusolver.so.11",
    "libcusparse.so.12",
    "libcudnn.so.9",
]


def build(folder: Path) -> dict[str, str]:
    """Returns the variables under which a process finds it. `FAKE_CARDS` is still to be set."""
    library = folder / "fake.so"
    options = ["--edition=2024", "--crate-type=cdylib", "-Copt-level=1", "--cfg=contexts"]
    source = ROOT / "tests/cli/hardware/fake_driver.rs"
    subprocess.run(["rustc", *options, "-o", library, source], check=True)
    for part, names in [("driver", DRIVER), ("toolkit", TOOLKIT)]:
        (folder / part).mkdir()
        for name in names:
            (folder / part / name).symlink_to(library)
    return {"LD_LIBRARY_PATH": f"{folder / 'driver'}{os.pathsep}{folder / 'toolkit'}"}
