"""Answering requests. Nothing slow runs on the event loop, or for a client that has gone."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from threading import Event
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import Receive

from textcat.categorizer import Categorizer, Policy, Result, Topic
from textcat.corpus.extract.documents import documents_from_bytes
from textcat.corpus.extract.extracted import Extracted
from textcat.corpus.extract.limits import MAX_TEXT, MB
from textcat.jobs.describe import describe_model
from textcat.jobs.documents import Documents
from textcat.parallel import core_count, slices
from textcat.web.limits import MAX_HIGHLIGHTED, MAX_TEXTS, check_work
from textcat.web.metrics import ServerMetrics
from textcat.web.schema import Options

# Above either of these, a request would hold up the others.
QUICK_TEXTS, QUICK_CHARACTERS = 64, 100_000
STEP = 200  # texts to classify before looking whether the client is still there

Check = Callable[[], None]
Answers = list[dict[str, Any]]
Waiting = list[tuple[Sequence[str], asyncio.Future[list[Result]]]]


class ServedModel:
    """A model that is ready to answer. A request keeps to the one that it began with."""

    def __init__(self, categorizer: Categorizer) -> None:
        categorizer.warm_up()
        self.categorizer, self.identity = categorizer, categorizer.model.identity
        self.facts = describe_model(categorizer)
        # An encoder takes milliseconds for a text: too long to hold the event loop.
        self.batcher = None if categorizer.model.embedding else Batcher(categorizer)


class Service:
    """Small requests, large ones and parsers do not queue behind one another."""

    def __init__(self, served: ServedModel, metrics: ServerMetrics, ocr: str | None = None) -> None:
        self.served, self._metrics, self._ocr = served, metrics, ocr
        self._small, self._large, self._parsers = (Workers() for _ in range(3))

    async def classify(
        self, ids: Iterable[object], documents: Documents, options: Options, client: Receive
    ) -> Answers:
        served, texts, policy = self.served, documents.inputs, options.policy
        categorizer, explains = served.categorizer, options.explains
        assert isinstance(texts, Sequence)
        check_work(len(texts), len(categorizer.labels), options)
        small = len(texts) <= QUICK_TEXTS and sum(map(len, texts)) <= QUICK_CHARACTERS
        if small and served.batcher and not explains:
            results = documents.results(await served.batcher.classify(texts, policy))
            answers = list(map(Result.as_json, results, ids, strict=True))
        else:
            workers = self._small if small and not explains else self._large
            work = partial(_answer, categorizer, ids, documents, options)
            results, answers = await workers.run(work, client)
        for answer in answers:
            answer["model"] = served.identity
        self._metrics.count_results(categorizer, results, policy)
        return answers

    async def extract(self, data: bytes, name: str, client: Receive) -> list[Extracted]:
        return await self._parsers.run(partial(_read_upload, data, name, self._ocr), client)


def _answer(
    categorizer: Categorizer,
    ids: Iterable[object],
    documents: Documents,
    options: Options,
    check: Check,
) -> tuple[list[Result], Answers]:
    texts, explain, why = documents.inputs, options.explains, options.why
    assert isinstance(texts, Sequence)
    found, marks = [], []
    for part in slices(len(texts), 1 if explain else STEP):
        check()
        found += categorizer.answer(texts[part], options.policy, explain=explain, why=why, jobs=1)
        if options.highlight:
            marks.append(_marks(categorizer, texts[part.start], found[-1]))
    results = documents.results(found)
    answers = list(map(Result.as_json, results, ids, strict=True))
    read = (one for place, one in enumerate(answers) if place not in documents.unread)
    for answer, marked in zip(read, marks, strict=options.highlight):
        answer |= marked
    return results, answers


def _marks(categorizer: Categorizer, text: str, result: Result) -> dict[str, Any]:
    """The start of the text, and each passage that a topic's evidence is from."""

    # Topics that share a source spell a word alike, so only they can be marked together.
    sources: dict[tuple[int, int] | None, list[Topic]] = defaultdict(list)
    for topic in result.topics:
        sources[topic.passage[:2] if topic.passage else None].append(topic)

    def pieces(start: int, end: int, topics: list[Topic]) -> list[dict[str, Any]]:
        cut = text[start : min(end, start + MAX_HIGHLIGHTED)]
        found = categorizer.highlight(cut, result._replace(topics=topics))
        return [piece._asdict() for piece in found]

    whole = pieces(0, len(text), sources.pop(None, []) or next(iter(sources.values()), []))
    passages = [{"start": s[0], "pieces": pieces(*s, own)} for s, own in sources.items() if s]
    return {"pieces": whole} | ({"passages": passages} if passages else {})


def _read_upload(data: bytes, name: str, ocr: str | None, check: Check) -> list[Extracted]:
    """A small archive can hold far more than one request may."""
    found, length = [], 0
    for document in documents_from_bytes(data, name, ocr):
        check()
        found.append(document)
        length += len(document.text)
        if len(found) > MAX_TEXTS or length > MAX_TEXT:
            most = f"{MAX_TEXTS:,} documents or {MAX_TEXT // MB} MB of text"
            raise HTTPException(413, f"the file holds over {most}; use `textcat label`")
    return found


class Workers:
    """A thread for each core."""

    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(core_count())

    async def run[Outcome](self, work: Callable[[Check], Outcome], client: Receive) -> Outcome:
        """If the client leaves, `work` never begins, or ends when it next calls its argument."""
        unwanted = Event()

        def check() -> None:
            if unwanted.is_set():
                raise ClientDisconnect

        done = asyncio.wrap_future(self._threads.submit(work, check))
        left: asyncio.Future[Any] = asyncio.ensure_future(_departure(client))
        try:
            await asyncio.wait([done, left], return_when=asyncio.FIRST_COMPLETED)
            if not done.done():
                raise ClientDisconnect
            return done.result()
        finally:
            unwanted.set()
            done.cancel()
            left.cancel()


async def _departure(client: Receive) -> None:
    """Only for a request whose body has been read."""
    while (await client())["type"] != "http.disconnect":
        pass


class Batcher:
    """Scores the small requests of one turn of the event loop together, on the loop itself: handing
    them to a thread would cost more than scoring them. No request waits for a batch to fill.
    """

    def __init__(self, categorizer: Categorizer) -> None:
        self._categorizer = categorizer
        self._waiting: dict[Policy, Waiting] = {}

    def classify(self, texts: Sequence[str], policy: Policy) -> asyncio.Future[list[Result]]:
        loop = asyncio.get_running_loop()
        if not self._waiting:
            loop.call_soon(self._score)
        future = loop.create_future()
        self._waiting.setdefault(policy, []).append((texts, future))
        return future

    def _score(self) -> None:
        waiting, self._waiting = self._waiting, {}
        for policy, requests in waiting.items():
            wanted = [request for request in requests if not request[1].cancelled()]
            merged = [text for texts, _ in wanted for text in texts]
            try:
                results = iter(self._categorizer.answer(merged, policy, jobs=1))
            except Exception as error:
                for _, future in wanted:
                    future.set_exception(error)
            else:
                for texts, future in wanted:
                    future.set_result(list(islice(results, len(texts))))
