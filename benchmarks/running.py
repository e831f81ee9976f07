"""Run programs in turn, and measure them."""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).parent.parent


class RunError(Exception):
    pass


@dataclass
class Run:
    seconds: float
    cpu: float
    memory: int
    f1: float | None = None
    first_seconds: float | None = None  # of a warm-up call
    messages: str = ""


@dataclass
class Program:
    """If its output ends in a JSON object, those figures replace the whole process's."""

    command: Sequence[object]
    score: Callable[[], float] | None = None  # micro-F1, from what it wrote; not timed
    before: Callable[[], None] = lambda: None
    environment: dict[str, str] = field(default_factory=dict)

    def run(self) -> Run:
        self.before()
        # An installed package has its bytecode.
        environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | self.environment
        command = list(map(str, module("watch", *self.command)))
        done = subprocess.run(command, capture_output=True, text=True, cwd=ROOT, env=environment)
        if done.returncode:
            print(*self.command, f"\n{done.stderr}", file=sys.stderr)
            raise RunError((done.stderr.strip() or f"exit {done.returncode}").splitlines()[-1])
        *_, last, watched = ["", *done.stdout.splitlines()]
        figures = json.loads(watched) | (json.loads(last) if last.startswith("{") else {})
        if self.score:
            figures["f1"] = self.score()
        return Run(**figures, messages=done.stderr)


def textcat(*arguments: object) -> list[object]:
    return [Path(sys.executable).with_name("textcat"), *arguments]


def module(name: str, *arguments: object) -> list[object]:
    return [sys.executable, "-m", f"benchmarks.{name}", *arguments]


def interleave(programs: Sequence[Program], rounds: int) -> list[list[Run]]:
    """Each program's runs. The order turns each round, so that drift falls on all alike."""
    runs: list[list[Run]] = [[] for _ in programs]
    for number in range(rounds):
        for program, own in list(zip(programs, runs, strict=True))[:: -1 if number % 2 else 1]:
            own.append(program.run())
    return runs
