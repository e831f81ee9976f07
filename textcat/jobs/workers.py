"""Run tasks and keep their order: in this process, on local processes or on a Dask cluster."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from functools import partial
from itertools import chain, islice
from typing import Any

from textcat.errors import TextcatError
from textcat.parallel import core_count
from textcat.progress import Progress, counting

Submit = Callable[[Any], Callable[[], Any]]  # queues a task; what it returns waits for the outcome
Workers = tuple[Submit, Callable[[], int]]  # the second counts the tasks that can now run at once


def map_tasks[Shared, Task, Outcome](
    function: Callable[[Shared, Task], Outcome],
    shared: Shared,
    tasks: Iterable[Task],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    ahead: int = 3,
) -> Generator[Outcome]:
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
    opening: AbstractContextManager[Workers]
    if scheduler:
        from textcat.jobs.cluster import cluster_workers

        opening = cluster_workers(work, scheduler)
    else:
        first = list(islice(tasks, core_count(jobs)))
        workers, tasks = len(first), chain(first, tasks)
        if workers <= 1:
            yield from map(work, tasks)
            return
        opening = _local_workers(work, workers)
    with opening as (submit, count):
        running: deque[Callable[[], Outcome]] = deque()
        for task in tasks:
            running.append(submit(task))
            most = ahead * count()
            while len(running) > most:
                yield running.popleft()()
        while running:
            yield running.popleft()()


def run_tasks[Shared, Task, Outcome](
    function: Callable[[Shared, Task], Outcome],
    shared: Shared,
    tasks: Sequence[Task],
    activity: str,
    jobs: int | None,
    progress: Progress,
    scheduler: str | None = None,
) -> list[Outcome]:
    """As `map_tasks`, for a few long tasks: all are queued at once, and progress is reported."""
    advance, outcomes = counting(progress, activity, len(tasks)), []
    running = map_tasks(function, shared, tasks, jobs=jobs, scheduler=scheduler, ahead=len(tasks))
    with closing(running):
        for outcome in running:
            outcomes.append(outcome)
            advance(1)
    return outcomes


@contextmanager
def _local_workers(work: Callable[[Any], Any], count: int) -> Iterator[Workers]:
    from textcat.processes import Pool, WorkerLostError

    with closing(Pool(work, count, fork=True)) as pool:
        try:
            yield pool.submit, lambda: count
        except WorkerLostError:
            raise TextcatError(
                "a worker process was killed, perhaps for lack of memory; try fewer --jobs"
            ) from None
