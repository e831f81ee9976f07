import operator
import os
import signal
from contextlib import closing
from functools import partial
from itertools import count

import numpy as np
import psutil
import pytest

from textcat import processes
from textcat.errors import TextcatError
from textcat.jobs.workers import map_tasks


@pytest.fixture(autouse=True, params=["fork", "spawn"] if processes.CAN_FORK else ["spawn"])
def start_method(request, monkeypatch):
    """Windows and macOS spawn their workers."""
    monkeypatch.setattr(processes, "CAN_FORK", request.param == "fork")


@pytest.mark.parametrize("jobs", [1, 2])
def test_outcomes_keep_their_order(jobs):
    assert list(map_tasks(pow, 2, range(50), jobs=jobs)) == [2**n for n in range(50)]


def test_tasks_are_drawn_only_a_little_ahead():
    endless = count()
    with closing(map_tasks(operator.add, 0, endless, jobs=2, ahead=3)) as outcomes:
        assert next(outcomes) == 0
    assert next(endless) == 7


@pytest.mark.parametrize(("jobs", "tasks", "here"), [(1, 9, True), (2, 1, True), (2, 9, False)])
def test_processes_start_only_when_they_can_help(jobs, tasks, here):
    pids = set(map_tasks(eval, "__import__('os').getpid()", [{}] * tasks, jobs=jobs))
    assert (pids == {os.getpid()}) is here
    assert len(pids) <= jobs


def test_a_task_error_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        list(map_tasks(operator.truediv, 1, [1, 0, 2], jobs=2))


def test_a_dead_worker_is_a_clear_error():
    with pytest.raises(TextcatError, match="worker process was killed"):
        list(map_tasks(operator.call, os._exit, [1, 1], jobs=2))


DIE_WHILE_ANSWERING = """
import os, textcat.processes
def send_half(pipe, parts):
    message = b"".join(parts)
    pipe.write(len(message).to_bytes(8) + message[: len(message) // 2])
    pipe.flush()
    os._exit(9)
if dies:
    textcat.processes._send = send_half
"""


def test_a_worker_killed_in_the_middle_of_an_answer_is_a_clear_error():
    tasks = [{"dies": dies} for dies in (False, True, False)]
    with pytest.raises(TextcatError, match="worker process was killed"):
        list(map_tasks(exec, DIE_WHILE_ANSWERING, tasks, jobs=2))


@pytest.mark.parametrize("moment", range(4))
def test_a_worker_killed_amid_long_messages_never_hangs_the_rest(moment):
    tasks = ({"data": bytes(300_000)} for _ in range(200))
    echo = "__import__('os').getpid(), data"
    done = 0
    try:
        for done, (pid, data) in enumerate(map_tasks(eval, echo, tasks, jobs=2), 1):
            assert len(data) == 300_000
            if done == 10 + moment:
                psutil.Process(pid).kill()
    except TextcatError as error:
        assert "worker process was killed" in str(error)
    else:  # it was killed between two tasks, and replaced
        assert done == 200


@pytest.mark.posix("SIGCHLD")
def test_a_caller_may_ignore_its_childrens_ends():
    before = signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    try:
        assert list(map_tasks(pow, 2, range(3), jobs=2)) == [1, 2, 4]
    finally:
        signal.signal(signal.SIGCHLD, before)


def test_leaving_early_ends_busy_workers():
    code = "__import__('time').sleep(seconds) or __import__('os').getpid()"
    with closing(map_tasks(eval, code, [{"seconds": s} for s in (0, 999, 999)], jobs=2)) as pids:
        worker = psutil.Process(next(pids))
    assert not psutil.wait_procs([worker], timeout=20)[1]


def test_arrays_reach_the_workers_whole():
    arrays = [np.arange(7, dtype=np.int8), np.empty(0), np.asfortranarray(np.eye(300, 200))]
    copies = map_tasks(operator.getitem, arrays, range(3), jobs=2)
    for copy, array in zip(copies, arrays, strict=True):
        np.testing.assert_array_equal(copy, array, strict=True)


def test_a_spawned_worker_maps_arrays_and_copies_none():
    weights = {"weights": np.ones(2**25)}  # 256 MB
    size = "__import__('psutil').Process().memory_info().rss, weights[-1]"
    with closing(processes.Pool(partial(eval, size, weights), 1)) as pool:
        resident, last = pool.submit()()
    assert resident < 2**27 and last == 1
