"""Workers on a Dask cluster."""

import logging
import pickle
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from typing import Any, cast

from textcat.errors import TextcatError
from textcat.installation import require_extra
from textcat.jobs.workers import Workers

require_extra("cluster", "distributed")

import distributed  # noqa: E402

LOST = (distributed.KilledWorker, CancelledError, distributed.comm.CommClosedError)
CONNECT_SECONDS = 10
WORKER_SECONDS = 60


class Plugin(distributed.WorkerPlugin):
    """Sends the work once to each worker, even a late one. Dask would resend plain data."""

    def __init__(self, work: Callable[[Any], Any]) -> None:
        self.pickled = pickle.dumps(work)

    def setup(self, worker: distributed.Worker) -> None:
        self.run = pickle.loads(self.pickled)
        del self.pickled


@contextmanager
def cluster_workers(work: Callable[[Any], Any], address: str) -> Iterator[Workers]:
    for logger in ("distributed", "distributed.client"):  # failures are raised instead
        logging.getLogger(logger).setLevel(logging.CRITICAL)
    name = f"textcat-{uuid.uuid4().hex}"
    with _connect(address) as client:
        try:
            client.register_plugin(Plugin(work), name=name)
            yield (
                lambda task: client.submit(_run, name, pickle.dumps(task), pure=False).result,
                lambda: max(1, client.scheduler_info()["total_threads"]),
            )
        except Exception as error:
            if client.status == "running" and not isinstance(error, LOST):
                raise
            raise TextcatError(
                f"the cluster at {address} lost the work ({type(error).__name__}); see its logs"
            ) from None
        finally:
            if client.status == "running":
                with suppress(OSError, ValueError, KeyError):  # a new worker may not have it yet
                    client.unregister_worker_plugin(name)


def _connect(address: str) -> distributed.Client:
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise TextcatError(
            f"no Dask scheduler answers at {address} ({error}); check --scheduler"
        ) from None
    try:
        client.wait_for_workers(1, timeout=WORKER_SECONDS)
    except TimeoutError:
        client.close()
        raise TextcatError(
            f"the scheduler at {address} has no workers; start some: dask worker {address}"
        ) from None
    return client


def _run(name: str, task: bytes) -> Any:
    # Tasks come pickled, or Dask would search every list in them for futures.
    plugin = cast(Plugin, distributed.get_worker().plugins[name])
    return plugin.run(pickle.loads(task))
