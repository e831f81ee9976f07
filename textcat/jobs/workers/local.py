"""Worker processes on this machine.

Each has a pipe of its own, which ends when it does. ProcessPoolExecutor's workers share one, and
it waits for ever for the rest of an outcome whose sender was killed.
"""

import gc
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import traceback
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any

from textcat.errors import TextcatError
from textcat.jobs.workers.pool import Pool, Work

# Forked workers start at once and share the parent's memory. Only Linux forks safely.
CONTEXT: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")


@contextmanager
def local_pool(work: Work, workers: int) -> Iterator[Pool]:
    idle: SimpleQueue[Connection] = SimpleQueue()
    callers = ThreadPoolExecutor(workers)
    with ExitStack() as pipes, ExitStack() as ending:
        ending.callback(callers.shutdown, cancel_futures=True)
        for _ in range(workers):
            ours, theirs = map(pipes.enter_context, CONTEXT.Pipe())
            process = CONTEXT.Process(target=_serve, args=(work, theirs), daemon=True)
            process.start()
            theirs.close()
            ending.callback(process.join)
            ending.callback(process.kill)
            idle.put(ours)
        yield Pool(lambda task: callers.submit(_call, idle, pickle.dumps(task)), lambda: workers)


def _call(idle: SimpleQueue[Connection], task: bytes) -> Any:
    worker = idle.get()
    try:
        worker.send_bytes(task)
        outcome, error = worker.recv()
    except (EOFError, OSError):
        raise TextcatError(
            "a worker process was killed, perhaps for lack of memory; try fewer --jobs"
        ) from None
    finally:
        idle.put(worker)
    if error:
        raise error
    return outcome


def _serve(work: Work, caller: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    # A task makes many short-lived objects, and a full collection would copy the parent's pages.
    gc.freeze()
    gc.set_threshold(100_000)
    # Whatever breaks the exchange, the parent reports this worker as lost.
    with suppress(Exception):
        threading.Thread(target=_exit_with_parent, daemon=True).start()
        while True:
            task = caller.recv()
            try:
                caller.send((work(task), None))
            except Exception as error:
                error.add_note(traceback.format_exc())
                caller.send((None, error))


def _exit_with_parent() -> None:
    CONTEXT.parent_process().join()
    os._exit(1)
