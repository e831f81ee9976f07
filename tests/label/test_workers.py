import operator
import os
import signal
from contextlib import closing
from itertools import count
from multiprocessing.connection import Connection

import pytest

from textcat.errors import TextcatError
from textcat.jobs.workers.mapping import map_tasks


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


def die_while_answering(_, dies):
    def send_half(self, data):
        os.write(self.fileno(), data[: len(data) // 2])
        os.kill(os.getpid(), signal.SIGKILL)

    if dies:
        Connection._send = send_half
    return bytes(1000)


def test_a_worker_killed_in_the_middle_of_an_answer_is_a_clear_error():
    with pytest.raises(TextcatError, match="worker process was killed"):
        list(map_tasks(die_while_answering, None, [False, True, False], jobs=2))
