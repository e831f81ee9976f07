"""Fuzz one parser with atheris: python tests/fuzz/run.py TARGET [libFuzzer options]

A target is a file in targets/ with `SEEDS`, a list of bytes, and `check(data)`, which may write
files in the current folder. A finding is anything but a return or a one-line TextcatError: another
exception, a warning, or an input that takes too much time or memory. The run goes on after one,
and keeps the shortest input of each kind in build/fuzz/TARGET/findings. Each run starts by
replaying those and the inputs that earlier runs kept; with -runs=0 it does only that.
"""

import os
import resource
import signal
import sys
import tempfile
import traceback
import warnings
from importlib import import_module
from pathlib import Path

import atheris

HERE = Path(__file__).resolve().parent
CPU_SECONDS = 5
MEMORY = 4 * 2**30


class Hang(BaseException):
    """Not an Exception, so that the code under test cannot catch it."""


def hang(*_):
    raise Hang


def kind_of(error):
    """The exception's type, and the last place in textcat or the target that it passed."""
    frames = traceback.extract_tb(error.__traceback__)
    ours = [f for f in frames if {"textcat", "fuzz"} & set(Path(f.filename).parts)]
    last = [frame for frame in ours if frame.filename != __file__][-1:] or frames
    return f"{type(error).__name__}-{Path(last[-1].filename).stem}-{last[-1].lineno}"


def fuzz(name, options):
    from textcat.errors import TextcatError

    sys.path.append(str(HERE.parents[1]))  # for the tests' sample files
    target = import_module(f"targets.{name}")
    kept = HERE.parents[1] / "build" / "fuzz" / name
    inputs, findings = kept / "inputs", kept / "findings"
    for folder in (inputs, findings):
        folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(target.SEEDS):
        (inputs / f"seed-{number}").write_bytes(seed)
    for old in findings.iterdir():
        old.replace(inputs / f"{old.name}-{old.stat().st_mtime_ns}")
    shortest = {}

    def record(error, data):
        kind = kind_of(error)
        if kind not in shortest:
            print(f"FINDING {kind}: {str(error)[:300]!r}", file=sys.stderr)
        if len(data) < shortest.get(kind, sys.maxsize):
            shortest[kind] = len(data)
            (findings / kind).write_bytes(data)

    def run(data):
        signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
        try:
            with warnings.catch_warnings(action="error"):
                target.check(data)
        except TextcatError as error:
            if len(str(error).splitlines()) != 1:
                record(error, data)
        except (Exception, Hang) as error:
            record(error, data)
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)

    signal.signal(signal.SIGPROF, hang)
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    # libFuzzer ends the process itself, so the scratch folder is left to the system.
    os.chdir(tempfile.mkdtemp(prefix=f"fuzz-{name}-"))
    defaults = ["-print_final_stats=1", "-rss_limit_mb=0", f"-artifact_prefix={findings}/"]
    atheris.Setup([sys.argv[0], *defaults, *options, str(inputs)], run)
    atheris.Fuzz()


if __name__ == "__main__":
    targets = sorted(path.stem for path in HERE.glob("targets/*.py"))
    if len(sys.argv) < 2 or sys.argv[1] not in targets:
        sys.exit(f"{__doc__}\nTargets: {', '.join(targets)}")
    # Left open for the whole run, since textcat imports lazily.
    with atheris.instrument_imports(include=["textcat", "email"]):
        fuzz(sys.argv[1], sys.argv[2:])
