"""`label --pick`: the rows most worth a person's time, chosen as `teach` chooses its questions."""

import heapq
from collections import Counter
from collections.abc import Iterable

import numpy as np

from textcat.categorizer import Categorizer
from textcat.corpus.review_table import text_hash
from textcat.jobs.label.decisions import Decision
from textcat.jobs.label.held_rows import Row
from textcat.jobs.teach.choosing import Chooser, Doubts
from textcat.progress import Progress

# They are chosen from a random sample of this many rows, or of this many for each one wanted.
SAMPLE, SAMPLE_FOR_EACH = 50_000, 5
MOST_CHARACTERS = 200_000_000  # long documents make the sample smaller


def pick_rows(
    rows: Iterable[Row],
    count: int,
    categorizer: Categorizer,
    decided: dict[str, Decision],
    progress: Progress,
) -> list[Row]:
    """Best first. None is a text that people have decided on, or a near-copy of one."""
    sample, done = _sample(rows, count, decided, progress)
    if not sample:
        return []
    progress("Choosing", 0, None)
    ordered = sorted(sample | done)
    pile = [sample.get(digest) or done[digest] for digest in ordered]
    texts = [row.document.text for row in pile]
    chooser, answered = Chooser(texts), np.array([digest in done for digest in ordered])
    chooser.find_copies()
    examples = Counter(label for one in decided.values() for label in one.labels)
    examples.update(categorizer.about.get("corpus", {}).get("labels", {}))
    doubts = Doubts.of(categorizer.model, texts, np.arange(len(texts)), examples)
    questions = chooser.questions(doubts, answered, count, np.random.default_rng(len(decided)))
    return [pile[place]._replace(asked=asked) for place, asked in questions]


def _sample(
    rows: Iterable[Row], count: int, decided: dict[str, Decision], progress: Progress
) -> tuple[dict[str, Row], dict[str, Row]]:
    """The open rows with the lowest hashes, and the decided ones; each text once."""
    sample: dict[str, Row] = {}
    done: dict[str, Row] = {}
    characters, size = 0, SAMPLE
    for number, row in enumerate(rows, 1):
        digest, characters = text_hash(row.document.text), characters + len(row.document.text)
        size = max(min(SAMPLE, MOST_CHARACTERS * number // characters), SAMPLE_FOR_EACH * count)
        (done if digest in decided else sample).setdefault(digest, row)
        if len(sample) > 1.5 * size:
            sample = {digest: sample[digest] for digest in heapq.nsmallest(size, sample)}
        if not number % 1000:
            progress("Reading", number, None)
    return {digest: sample[digest] for digest in heapq.nsmallest(size, sample)}, done
