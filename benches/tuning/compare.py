"""How much faster each model runs under what `tune` and its peers find, as a Markdown table.

What each search found is kept beside the model, so a run that was cut short goes on from there.
"""

import statistics
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import peers
from plain import HEADER, Model, tfsession

WITH_PEERS = ["dense", "ranker", "lstm", "transformer", "mobilenet", "resnet"]
OTHERS = ["text_cnn", "unet", "autoencoder"]


def tune(model: Model, budget: str) -> str:
    try:
        return tfsession("tune", "--model", model.folder, "--budget", budget).decode()
    except subprocess.CalledProcessError as refusal:
        if b"budget-too-short" not in refusal.stderr:
            raise
        # Its user would stay with the default.
        return HEADER


SEARCHES: dict[str, Callable[[Model], str]] = {
    "tune": lambda model: tune(model, "60s"),
    "tune-30s": lambda model: tune(model, "30s"),
    "optuna": lambda model: peers.with_optuna(model, 60),
    "exhaustive": peers.exhaustive,
}


def found(model: Model, search: str) -> str:
    kept = model.folder.with_suffix(f".{search}.tfsession")
    if not kept.exists():
        kept.write_text(SEARCHES[search](model))
    return kept.read_text()


def row(folder: Path, searches: list[str]) -> list[float]:
    model = Model(folder)
    sources = [found(model, search) for search in searches]
    by_source = model.gains(sources, 9, 8)
    gains = [by_source[source] for source in sources]
    show(f"{folder.name} | {model.speeds([HEADER], 25)[HEADER]:,.0f}", gains)
    return gains


def show(title: str, gains: list[float]) -> None:
    print(f"| {title} | {' | '.join(f'{gain:.2f}' for gain in gains)} |", flush=True)


if __name__ == "__main__":
    print(f"| Model | Default, runs/s | {' | '.join(SEARCHES)} |\n|---|--:|--:|--:|--:|--:|")
    rows = [row(Path(sys.argv[1], name), list(SEARCHES)) for name in WITH_PEERS]
    show("Geometric mean | ", [statistics.geometric_mean(gains) for gains in zip(*rows)])
    for name in OTHERS:
        row(Path(sys.argv[1], name), ["tune"])
