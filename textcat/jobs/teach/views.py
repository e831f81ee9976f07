"""Documents, lists and topics as the page shows them."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import numpy as np

from textcat.corpus.answers import RANDOM, SEARCHED, Answer
from textcat.features.tokens import fold
from textcat.jobs.teach.pile import matcher, search_terms
from textcat.jobs.teach.session import Question, Session
from textcat.jobs.teach.suggestions import JUDGED, suggest
from textcat.jobs.teach.trainer import Trainer

PAGE, SNIPPET = 25, 280
# A topic's examples are sought among this many documents, by this many that it has already.
COMPARED, EXAMPLES = 5000, 20


def question_view(trainer: Trainer, question: Question) -> dict[str, Any]:
    """A random question gets no suggestion, which would sway its answer toward the model's."""
    session, model = trainer.session, trainer.quick
    one = session.document(question.hash)
    asked = question.asked if one.labels is None else one.asked or SEARCHED
    view: dict[str, Any] = _about(question.hash, one)
    view |= {"asked": asked, "suggestions": [], "pieces": []}
    if model and asked != RANDOM:
        view |= suggest(model, one.text, session.topics)
    marked = sum(len(text) for text, _ in view["pieces"])
    view["pieces"].append([one.text[marked:JUDGED], None])
    return view | {"cut": len(one.text) > JUDGED}


def topics_view(session: Session) -> list[dict[str, Any]]:
    topics = session.topics
    assignable = set(topics.assignable(set(session.examples())))
    return [
        {
            "id": id,
            "name": topics.shown(id),
            "description": topics.descriptions.get(id, ""),
            "synonyms": topics.synonyms.get(id, []),
            "parent": ", ".join(map(topics.shown, topics.parents_of(id))),
            "heading": id not in assignable,
        }
        for id in topics.names
        if id not in topics.replaced_by
    ]


def search(trainer: Trainer, query: str, topic: str | None, skip: int) -> dict[str, Any]:
    """The documents with these words; with none, the open ones that are most like the topic."""
    session, pile = trainer.session, trainer.session.pile
    if query.strip() or not topic:
        return _page(session, (pile.hashes[place] for place in pile.search(query)), skip, query)
    places = session.open_places()
    places = places[places < trainer.learning.usable][:COMPARED]
    return _page(session, _most_like(trainer, [pile.hashes[at] for at in places], topic), skip)


def past_answers(session: Session, query: str, topic: str | None, skip: int) -> dict[str, Any]:
    """The newest first."""
    matches, shown = matcher(query), session.topics.shown
    found = (
        digest
        for digest, one in reversed(session.answers().items())
        if (topic in (one.labels or ()) if topic else one.labels is not None or one.skipped)
        and matches(one.text, one.by, *map(shown, one.labels or ()), "skipped" * one.skipped)
    )
    return _page(session, found, skip, query)


def may_need(trainer: Trainer, topic: str, skip: int) -> dict[str, Any]:
    """The answers without this topic whose documents are most like it."""
    answers = trainer.session.answers().items()
    without = [key for key, one in answers if one.labels is not None and topic not in one.labels]
    return _page(trainer.session, _most_like(trainer, without[-COMPARED:], topic), skip)


def _most_like(trainer: Trainer, hashes: list[str], topic: str) -> Iterator[str]:
    session, topics = trainer.session, trainer.session.topics
    known = [one.text for one in session.snapshot().answers if topic in (one.labels or ())]
    examples = [topics.words(topic), topics.meaning(topic), *topics.synonyms.get(topic, ())]
    if hashes:
        texts = [session.document(digest).text for digest in hashes]
        likeness = trainer.learning.likeness(texts, [*examples, *known[-EXAMPLES:]])
        yield from (hashes[at] for at in np.argsort(-likeness, kind="stable"))


def _page(session: Session, hashes: Iterable[str], skip: int, query: str = "") -> dict[str, Any]:
    found, terms = list(islice(hashes, skip, skip + PAGE + 1)), search_terms(query)
    rows = []
    for digest in found[:PAGE]:
        one = session.document(digest)
        text = " ".join(one.text.split())
        start = max(fold(text).find(terms[0]) - SNIPPET // 3, 0) if terms else 0
        start *= len(text) > SNIPPET
        snippet = "…" * bool(start) + text[start : start + SNIPPET]
        rows.append(_about(digest, one) | {"text": snippet + "…" * bool(text[start + SNIPPET :])})
    return {"rows": rows, "more": len(found) > PAGE}


def _about(digest: str, one: Answer) -> dict[str, Any]:
    fields = one._asdict()
    return {"hash": digest} | {name: fields[name] for name in fields if name != "text"}
