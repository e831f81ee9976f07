"""Worker processes on this machine."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from multiprocessing.connection import Connection
from typing import Any

from textcat.errors import TextcatError
from textcat.jobs.workers.pool import Pool

_work: Callable[[Any], Any]  # set in each worker
_between_tasks = threading.Lock()


@contextmanager
def local_pool(function: Callable[[Any, Any], Any], shared: Any, workers: int) -> Iterator[Pool]:
    # Forked workers start at once and share the parent's memory. Only Linux forks safely.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    lifeline, held = context.Pipe(duplex=False)
    work = partial(function, shared)
    with ProcessPoolExecutor(workers, context, _start, (work, lifeline, held)) as executor:
        try:
            yield Pool(lambda task: executor.submit(_run, task), lambda: workers)
            executor.shutdown()
        except BrokenProcessPool:
            raise TextcatError(
                "a worker process was killed, perhaps for lack of memory; try fewer --jobs"
            ) from None
        finally:
            held.close()
            lifeline.close()


def _start(work: Callable[[Any], Any], lifeline: Connection, held: Connection) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    # A task makes many short-lived objects, and a full collection would copy the parent's pages.
    gc.freeze()
    gc.set_threshold(100_000)
    held.close()
    _between_tasks.acquire()
    threading.Thread(target=_exit_when_cut, args=[lifeline], daemon=True).start()


def _exit_when_cut(lifeline: Connection) -> None:
    """The parent's end closes when it gives up, and when it is killed."""
    lifeline.poll(None)
    # A parent that is alive would wait for ever for the rest of an outcome sent by half.
    _between_tasks.acquire(timeout=1)
    os._exit(1)


def _run(task: Any) -> Any:
    _between_tasks.release()
    try:
        return _work(task)
    finally:
        _between_tasks.acquire()
