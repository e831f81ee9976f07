"""`label --pick`: the rows most worth a person's time, chosen as `teach` chooses its questions."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from textcat.categorizer import Categorizer
from textcat.jobs.label.decisions import Decision
from textcat.jobs.label.held_rows import Row
from textcat.jobs.teach.choosing import Chooser, Doubts
from textcat.jobs.teach.pile import sample_by_hash
from textcat.progress import Progress

# They are chosen from a random sample of this many rows, or of this many for each one wanted.
SAMPLE, SAMPLE_FOR_EACH = 50_000, 5


def pick_rows(
    rows: Iterable[Row],
    count: int,
    categorizer: Categorizer,
    decided: dict[str, Decision],
    progress: Progress,
) -> list[Row]:
    """Best first. None is a text that people have decided on, or a near-copy of one."""
    sizes = SAMPLE_FOR_EACH * count, SAMPLE
    sample = sample_by_hash(rows, lambda row: row.document.text, decided, sizes, progress)
    if not sample:
        return []
    progress("Choosing", 0, None)
    pile = list(sample.values())
    texts = [row.document.text for row in pile]
    chooser, answered = Chooser(texts), np.array([digest in decided for digest in sample])
    chooser.find_copies()
    examples = Counter(label for one in decided.values() for label in one.labels)
    examples.update(categorizer.about.get("corpus", {}).get("labels", {}))
    doubts = Doubts.of(categorizer.model, texts, np.arange(len(texts)), examples)
    questions = chooser.questions(doubts, answered, count, np.random.default_rng(len(decided)))
    return [pile[place]._replace(asked=asked) for place, asked in questions]
