"""What every timed script shares. It imports nothing heavy, since the scripts pay for it."""

import json
import time
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import orjson

Labels = Sequence[Sequence[str]]


def read_rows(path: str | Path, limit: int | None = None) -> tuple[list[str], list[list[str]]]:
    """The texts and labels of a JSON Lines file."""
    with Path(path).open("rb") as file:
        rows = [orjson.loads(line) for line in islice(file, limit)]
    return [row.get("text") for row in rows], [row.get("labels") for row in rows]


def micro_f1(truth: Labels, assigned: Labels) -> float:
    right = sum(len(set(true) & set(given)) for true, given in zip(truth, assigned, strict=True))
    return 2 * right / (sum(map(len, truth)) + sum(map(len, assigned)))


def best_cut(truth: Labels, scored: Iterable[Iterable[tuple[str, float]]]) -> tuple[float, float]:
    """The highest micro-F1 that one cut on (label, score) pairs can give, and that cut."""
    rows = zip(truth, scored, strict=True)
    cells = sorted((score, label in true) for true, pairs in rows for label, score in pairs)
    wanted, right, f1_at = sum(map(len, truth)), 0, {}
    for given, (score, is_true) in enumerate(reversed(cells), 1):
        right += is_true
        f1_at[score] = 2 * right / (wanted + given)  # of equal scores, the last stands
    return max(((f1, cut) for cut, f1 in f1_at.items()), default=(0.0, 0.5))


def time_call(call: Callable[[], Any], warm_up: Callable[[], Any]) -> tuple[Any, dict[str, float]]:
    """What `call` returns, and its figures."""
    first = time.perf_counter()
    warm_up()
    started, cpu = time.perf_counter(), time.process_time()
    result = call()
    seconds, cpu = time.perf_counter() - started, time.process_time() - cpu
    return result, {"seconds": seconds, "cpu": cpu, "first_seconds": started - first}


def tell(**figures: float) -> None:
    print(json.dumps(figures))
