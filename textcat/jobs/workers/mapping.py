"""Map tasks in order, in this process, on local processes or on a Dask cluster."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import AbstractContextManager
from itertools import chain, islice
from typing import Any, TypeVar

from textcat.jobs.workers.pool import Pool
from textcat.parallel import core_count

Shared = TypeVar("Shared")
Task = TypeVar("Task")
Outcome = TypeVar("Outcome")


def map_tasks(
    function: Callable[[Shared, Task], Outcome],
    shared: Shared,
    tasks: Iterable[Task],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    ahead: int = 3,
) -> Generator[Outcome, None, None]:
    """Yield `function(shared, task)` for each task, in the order of the tasks.

    `function` is a module-level function that uses one core. It, `shared`, the tasks and the
    outcomes must pickle. `shared` goes to each worker once, and must not be changed there.
    Tasks are drawn lazily, at most `ahead` for each worker beyond the outcome awaited, so memory
    stays flat; raise `ahead` if tasks are few and of very unequal length.

    With `scheduler`, an address, tasks run on that Dask cluster, and those of a lost worker run
    again elsewhere. Otherwise they run on `jobs` processes (default: every core), which end with
    this one; one job or one task starts no process at all.

    A task's exception is raised here, and lost workers raise TextcatError. To stop the workers
    at once when leaving early, wrap the call in `contextlib.closing`.
    """
    tasks = iter(tasks)
    opening: AbstractContextManager[Pool]
    if scheduler:
        from textcat.jobs.workers.cluster import cluster_pool

        opening = cluster_pool(function, shared, scheduler)
    else:
        first = list(islice(tasks, core_count(jobs)))
        workers, tasks = len(first), chain(first, tasks)
        if workers <= 1:
            yield from (function(shared, task) for task in tasks)
            return
        from textcat.jobs.workers.local import local_pool

        opening = local_pool(function, shared, workers)
    with opening as pool:
        running: deque[Any] = deque()
        for task in tasks:
            running.append(pool.submit(task))
            most = ahead * pool.size()
            while len(running) > most:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
