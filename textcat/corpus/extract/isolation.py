"""Run parsers in a helper process, so that a crash or a hang costs one file.

The helper is a plain subprocess because the callers include pool and Dask workers, which may not
start multiprocessing pools of their own. It starts on first use and serves until it dies.
"""

import atexit
import contextlib
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar

from textcat.corpus.extract import limits
from textcat.errors import CorpusError

Outcome = TypeVar("Outcome")

# The caller's import path comes first, and keeps the current folder's files from being imported.
START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"

_idle: list[subprocess.Popen[bytes]] = []
os.register_at_fork(after_in_child=_idle.clear)


def call_isolated(function: Callable[..., Outcome], *arguments: Any) -> Outcome:
    """`function(*arguments)`, which must pickle. Raises CorpusError if it ends the helper."""
    helper = _helper()
    assert helper.stdin and helper.stdout
    try:
        pickle.dump((limits.PARSER_SECONDS, function, arguments), helper.stdin)
        helper.stdin.flush()
        outcome = pickle.load(helper.stdout)
    except BaseException as error:
        _stop(helper)
        if not isinstance(error, EOFError | OSError | pickle.UnpicklingError):
            raise
        if helper.returncode == -signal.SIGALRM:
            raise CorpusError(f"reading it took over {limits.PARSER_SECONDS:g} seconds") from None
        raise CorpusError("its parser crashed; the file is probably damaged") from None
    _idle.append(helper)
    return outcome


def _helper() -> subprocess.Popen[bytes]:
    with contextlib.suppress(IndexError):
        while (helper := _idle.pop()).poll() is not None:
            _stop(helper)
        return helper
    return subprocess.Popen(
        [sys.executable, "-c", START, *sys.path],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    )


def _stop(helper: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(OSError), helper:
        helper.kill()
    helper.wait()


@atexit.register
def _stop_idle() -> None:
    while _idle:
        _stop(_idle.pop())


def serve() -> None:
    """The helper's side: answer calls until the caller is gone."""
    import resource

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with, args=[os.getppid()], daemon=True).start()
    with contextlib.suppress(ValueError, OSError):  # the system's own limit is lower
        resource.setrlimit(resource.RLIMIT_AS, (limits.PARSER_MEMORY, limits.PARSER_MEMORY))
    # Whatever a parser prints must stay out of the answers.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    while True:
        seconds, function, arguments = pickle.load(sys.stdin.buffer)
        # An unhandled alarm ends the process even inside compiled code.
        signal.setitimer(signal.ITIMER_REAL, seconds)
        outcome = function(*arguments)
        signal.setitimer(signal.ITIMER_REAL, 0)
        pickle.dump(outcome, answers)
        answers.flush()


def _exit_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)
