"""The Markdown table."""

import os
import platform
import re
from collections.abc import Sequence
from importlib.metadata import distributions
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil

from benchmarks.running import Run

LIBRARIES = ("textcat-bpmll", "numpy", "scipy", "numba", "scikit-learn")
PEERS = ("fasttext-wheel", "napkinxc", "omikuji")
COLUMNS = ("Job", "Program", "Seconds", "CPU", "Measured", "Target", "Micro-F1", "Peak MB", "Cores")


class Row(NamedTuple):
    program: str
    runs: Sequence[Run]  # none if it failed
    measured: str = ""
    target: str = ""


def middle(runs: Sequence[Run], figure: str = "seconds") -> float:
    return median(getattr(run, figure) for run in runs)


def ratio(runs: Sequence[Run], others: Sequence[Run], figure: str = "seconds") -> float:
    """The median, over the rounds, of each round's own ratio."""
    pairs = zip(runs, others, strict=True)
    return median(getattr(run, figure) / getattr(other, figure) for run, other in pairs)


def heading(repeats: int, scale: float) -> str:
    named = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    installed = {package.name.lower(): package.version for package in distributions()}
    versions = [f"{name} {installed.get(name, 'missing')}" for name in LIBRARIES + PEERS]
    return (
        f"{named[1] if named else platform.machine()}, {len(os.sched_getaffinity(0))} cores, "
        f"{psutil.virtual_memory().total / 1e9:.0f} GB, {platform.system()}; "
        f"load {os.getloadavg()[0]:.1f} at the start.\n"
        f"Python {platform.python_version()}, {', '.join(versions)}.\n"
        f"Rounds: {repeats}. Scale: {scale:g}.\n\n"
        f"{_cells(COLUMNS)}\n|---|---|--:|--:|---|---|--:|--:|--:|"
    )


def line(job: str, row: Row) -> str:
    if not (runs := row.runs):
        return _cells([job, row.program, *[""] * (len(COLUMNS) - 2)])
    times = [format(it, ".3g" if it < 100 else ".0f") for it in (middle(runs), middle(runs, "cpu"))]
    f1 = "" if runs[0].f1 is None else f"{100 * middle(runs, 'f1'):.1f}"
    memory, cores = f"{middle(runs, 'memory') / 1e6:,.0f}", middle(runs, "cpu") / middle(runs)
    return _cells([job, row.program, *times, row.measured, row.target, f1, memory, f"{cores:.1f}"])


def _cells(cells: Sequence[str]) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"
