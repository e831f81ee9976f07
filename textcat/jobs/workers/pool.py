"""What `map_tasks` needs from a set of workers."""

from collections.abc import Callable
from typing import Any, NamedTuple

Work = Callable[[Any], Any]  # a task to its outcome


class Pool(NamedTuple):
    submit: Callable[[Any], Any]  # a task to a future
    size: Callable[[], int]  # tasks that can run at once, just now
