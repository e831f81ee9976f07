"""Score waiting requests together: the model costs about as much for thirty texts as for one."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

from textcat.model.model import Model
from textcat.model.policy import Policy
from textcat.model.results import Result

Waiting = list[tuple[list[str], asyncio.Future[list[Result]]]]


class Batcher:
    """Nothing waits for company: a batch is whatever came while the last one was scored."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._thread = ThreadPoolExecutor(1)
        self._waiting: dict[Policy, Waiting] = {}
        self._task: asyncio.Task[None] | None = None

    async def classify(self, texts: list[str], policy: Policy) -> list[Result]:
        future = asyncio.get_running_loop().create_future()
        self._waiting.setdefault(policy, []).append((texts, future))
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._drain())
        # A request that is cancelled must not spoil its batch.
        return await asyncio.shield(future)

    async def _drain(self) -> None:
        while self._waiting:
            policy = next(iter(self._waiting))
            requests = self._waiting.pop(policy)
            merged = [text for texts, _ in requests for text in texts]
            scoring = self._thread.submit(self._model.classify, merged, policy, 1)
            try:
                results = iter(await asyncio.wrap_future(scoring))
            except Exception as error:
                for _, future in requests:
                    future.set_exception(error)
            else:
                for texts, future in requests:
                    future.set_result(list(islice(results, len(texts))))
