"""Answering requests, with the work kept off the event loop."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from textcat.corpus.extract.documents import documents_from_bytes
from textcat.corpus.extract.formats import Extracted
from textcat.jobs.report.highlight import cut_at_words
from textcat.model.explanation import explain
from textcat.model.model import Model
from textcat.model.results import Result
from textcat.parallel import core_count
from textcat.web.batcher import Batcher
from textcat.web.limits import MAX_HIGHLIGHTED, check_work
from textcat.web.schema import Options

# Above either of these, a request would hold up the others in its batch.
QUICK_TEXTS, QUICK_CHARACTERS = 64, 100_000

Answers = list[dict[str, Any]]


class Service:
    """Quick requests, slow ones and parsers each have their own threads, and their own queue."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._quick = Batcher(model)
        self._slow = ThreadPoolExecutor(core_count())
        self._parsers = ThreadPoolExecutor(core_count())

    async def classify(self, ids: Sequence[object], texts: list[str], options: Options) -> Answers:
        check_work(len(texts), len(self._model.labels), options)
        if options.explains or len(texts) > QUICK_TEXTS or sum(map(len, texts)) > QUICK_CHARACTERS:
            return await asyncio.wrap_future(self._slow.submit(self._answer, ids, texts, options))
        return list(map(Result.as_json, await self._quick.classify(texts, options.policy), ids))

    async def extract(self, data: bytes, name: str) -> list[Extracted]:
        return await asyncio.wrap_future(self._parsers.submit(documents_from_bytes, data, name))

    async def classify_file(self, data: bytes, name: str, options: Options) -> Answers:
        documents = await self.extract(data, name)
        read = [document for document in documents if document.status == "ok"]
        ids, texts = [one.id_in(name) for one in read], [one.text for one in read]
        answers = iter(await self.classify(ids, texts, options))
        return [
            next(answers)
            if document.status == "ok"
            else Result(document.status, [], [], document.reason).as_json(document.id_in(name))
            for document in documents
        ]

    def _answer(self, ids: Sequence[object], texts: list[str], options: Options) -> Answers:
        if not options.explains:
            return list(map(Result.as_json, self._model.classify(texts, options.policy, 1), ids))
        results = [explain(self._model, text, options.policy, options.why) for text in texts]
        answers = list(map(Result.as_json, results, ids))
        if options.highlight:
            for answer, text, result in zip(answers, texts, results, strict=True):
                pieces = cut_at_words(self._model, text[:MAX_HIGHLIGHTED], result.topics)
                answer["pieces"] = [piece._asdict() for piece in pieces]
        return answers
