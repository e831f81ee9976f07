"""Map tasks in order, in this process, on local processes or on a Dask cluster."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import AbstractContextManager, closing
from functools import partial
from itertools import chain, islice
from typing import Any, TypeVar

from textcat.jobs.workers.pool import Pool
from textcat.parallel import core_count
from textcat.progress import Progress, counting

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
    work, tasks = partial(function, shared), iter(tasks)
    opening: AbstractContextManager[Pool]
    if scheduler:
        from textcat.jobs.workers.cluster import cluster_pool

        opening = cluster_pool(work, scheduler)
    else:
        first = list(islice(tasks, core_count(jobs)))
        workers, tasks = len(first), chain(first, tasks)
        if workers <= 1:
            yield from map(work, tasks)
            return
        from textcat.jobs.workers.local import local_pool

        opening = local_pool(work, workers)
    with opening as pool:
        running: deque[Any] = deque()
        for task in tasks:
            running.append(pool.submit(task))
            most = ahead * pool.size()
            while len(running) > most:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def run_tasks(
    function: Callable[[Shared, Task], Outcome],
    shared: Shared,
    tasks: Sequence[Task],
    activity: str,
    jobs: int | None,
    progress: Progress,
    scheduler: str | None = None,
) -> list[Outcome]:
    """All of a few tasks of unequal length, so no worker waits for another's to be collected."""
    advance, outcomes = counting(progress, activity, len(tasks)), []
    running = map_tasks(function, shared, tasks, jobs=jobs, scheduler=scheduler, ahead=len(tasks))
    with closing(running):
        for outcome in running:
            outcomes.append(outcome)
            advance(1)
    return outcomes
