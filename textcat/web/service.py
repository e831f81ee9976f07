"""Answering requests, with the work kept off the event loop."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import Any

from starlette.exceptions import HTTPException

from textcat.categorizer import Categorizer, Policy, Result
from textcat.corpus.extract.documents import documents_from_bytes
from textcat.corpus.extract.extracted import Extracted
from textcat.corpus.extract.limits import MAX_TEXT, MB
from textcat.jobs.documents import Documents
from textcat.parallel import core_count
from textcat.web.limits import MAX_HIGHLIGHTED, MAX_TEXTS, check_work
from textcat.web.schema import Options

# Above either of these, a request would hold up the others in its batch.
QUICK_TEXTS, QUICK_CHARACTERS = 64, 100_000

Answers = list[dict[str, Any]]
Waiting = list[tuple[Sequence[str], asyncio.Future[list[Result]]]]


class Service:
    """Quick requests, slow ones and parsers each have their own threads, and their own queue."""

    def __init__(self, categorizer: Categorizer, ocr: str | None = None) -> None:
        self._categorizer, self._ocr = categorizer, ocr
        self._quick = Batcher(categorizer)
        self._slow = ThreadPoolExecutor(core_count())
        self._parsers = ThreadPoolExecutor(core_count())

    async def classify(
        self, ids: Sequence[object], documents: Documents, options: Options
    ) -> Answers:
        texts = documents.inputs
        assert isinstance(texts, Sequence)
        check_work(len(texts), len(self._categorizer.labels), options)
        if options.explains or len(texts) > QUICK_TEXTS or sum(map(len, texts)) > QUICK_CHARACTERS:
            slow = self._slow.submit(self._answer, ids, texts, documents, options)
            return await asyncio.wrap_future(slow)
        results = await self._quick.classify(texts, options.policy)
        return list(map(Result.as_json, documents.results(results), ids))

    async def extract(self, data: bytes, name: str) -> list[Extracted]:
        return await asyncio.wrap_future(self._parsers.submit(_read_upload, data, name, self._ocr))

    async def classify_file(self, data: bytes, name: str, options: Options) -> Answers:
        found = await self.extract(data, name)
        return await self.classify([one.id_in(name) for one in found], Documents.of(found), options)

    def _answer(
        self, ids: Sequence[object], texts: Sequence[str], documents: Documents, options: Options
    ) -> Answers:
        results = self._categorizer.answer(
            texts, options.policy, explain=options.explains, why=options.why, jobs=1
        )
        answers = list(map(Result.as_json, documents.results(results), ids))
        if options.highlight:
            read = (one for place, one in enumerate(answers) if place not in documents.unread)
            for answer, text, result in zip(read, texts, results, strict=True):
                pieces = self._categorizer.highlight(text[:MAX_HIGHLIGHTED], result)
                answer["pieces"] = [piece._asdict() for piece in pieces]
        return answers


def _read_upload(data: bytes, name: str, ocr: str | None) -> list[Extracted]:
    """A small archive can hold far more than one request may."""
    found, length = [], 0
    for document in documents_from_bytes(data, name, ocr):
        found.append(document)
        length += len(document.text)
        if len(found) > MAX_TEXTS or length > MAX_TEXT:
            most = f"{MAX_TEXTS:,} documents or {MAX_TEXT // MB} MB of text"
            raise HTTPException(413, f"the file holds over {most}; use `textcat label`")
    return found


class Batcher:
    """Scores waiting requests together, since thirty texts cost about as much as one.

    No request waits for a batch to fill: a batch is whatever came while the last one was scored.
    """

    def __init__(self, categorizer: Categorizer) -> None:
        self._categorizer = categorizer
        self._thread = ThreadPoolExecutor(1)
        self._waiting: dict[Policy, Waiting] = {}
        self._task: asyncio.Task[None] | None = None

    async def classify(self, texts: Sequence[str], policy: Policy) -> list[Result]:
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
            scoring = self._thread.submit(self._categorizer.answer, merged, policy, jobs=1)
            try:
                results = iter(await asyncio.wrap_future(scoring))
            except Exception as error:
                for _, future in requests:
                    future.set_exception(error)
            else:
                for texts, future in requests:
                    future.set_result(list(islice(results, len(texts))))
