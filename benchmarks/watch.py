"""Run a command, then print the time and memory of its whole process tree as a line of JSON.

This is a small process of its own because Linux starts a child's peak memory at its parent's.
"""

import ctypes
import json
import os
import resource
import subprocess
import sys
import threading
import time
from contextlib import suppress

import psutil

PR_SET_CHILD_SUBREAPER = 36
REST = 50  # times as long as a sample took, so that sampling uses at most 2% of one core


def sample_memory(totals: list[int]) -> None:
    while True:
        started = time.thread_time()
        with suppress(psutil.Error):
            # The kernel knows one process's peak exactly.
            if len(tree := psutil.Process().children(recursive=True)) > 1:
                totals.append(sum(process.memory_full_info().pss for process in tree))
        time.sleep(max(0.05, REST * (time.thread_time() - started)))


def main() -> None:
    # Adopt orphaned workers, or their CPU time would go uncounted.
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    totals: list[int] = []
    sampler = threading.Timer(0.2, sample_memory, [totals])
    sampler.daemon = True
    sampler.start()
    started = time.perf_counter()
    status = subprocess.call(sys.argv[1:])
    seconds = time.perf_counter() - started
    with suppress(ChildProcessError):
        while True:
            os.wait()
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    memory = max([usage.ru_maxrss * 1024, *totals])
    cpu = usage.ru_utime + usage.ru_stime
    print(json.dumps({"seconds": seconds, "cpu": cpu, "memory": memory}))
    sys.exit(status)


if __name__ == "__main__":
    main()
