"""New stories, spliced from the sentences of real ones.

Each takes the labels and sentence count of a real story, and draws its sentences from all stories
that share that one's rarest topic. Numbers are drawn anew, and words too rare for a model to know
become coined names. So the share of known words stays real, while the vocabulary grows.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from benchmarks.inputs.words import CHUNK, Document, coin_all, zipf_ranks

SENTENCE_END = re.compile(r"(?<=[.?!])\s+(?=[A-Z\"])")
WORD = re.compile(r"[^\W\d_]+|\d+")
NAME, NUMBER = "\ue000", "\ue001"  # private-use characters, which mark a sentence's slots
SLOT = re.compile(f"[{NAME}{NUMBER}]")


def known_words(training: Sequence[Document]) -> set[str]:
    counts = Counter(word for text, _ in training for word in set(WORD.findall(text.lower())))
    return {word for word, count in counts.items() if count > 1}


def splice(real: Sequence[Document], known: set[str], count: int) -> Iterator[Document]:
    """`count` stories that differ from each other and from the real ones."""
    seen = {hash(text) for text, _ in real}
    wanted = len(seen) + count
    for story in _endless(real, known, seed=count, size=min(count, CHUNK)):
        if (key := hash(story.text)) not in seen:
            seen.add(key)
            yield story
        if len(seen) == wanted:
            return


def _endless(real: Sequence[Document], known: set[str], seed: int, size: int) -> Iterator[Document]:
    def mark(word: re.Match[str]) -> str:
        return NUMBER if word[0].isdigit() else word[0] if word[0].lower() in known else NAME

    frequency = Counter(label for _, labels in real for label in labels)
    pools: dict[str, list[tuple[str, list[bool]]]] = defaultdict(list)
    patterns = []
    for text, labels in real:
        pool = pools[min(labels, key=frequency.__getitem__)]
        sentences = [WORD.sub(mark, part).replace("%", "%%") for part in SENTENCE_END.split(text)]
        pool += [(SLOT.sub("%s", s), [slot == NAME for slot in SLOT.findall(s)]) for s in sentences]
        patterns.append((labels, pool, len(sentences)))

    random = np.random.default_rng(seed)
    while True:
        chosen = [patterns[index] for index in random.integers(len(patterns), size=size)]
        draws = iter(random.integers(2**31, size=sum(length for *_, length in chosen)).tolist())
        drafts = [
            [pool[draw % len(pool)] for draw in islice(draws, length)] for _, pool, length in chosen
        ]
        is_name = np.array([slot for draft in drafts for _, some in draft for slot in some], bool)
        fillers = (10 ** random.uniform(0, 3, len(is_name))).astype(int).astype(object)
        fillers[is_name] = coin_all(zipf_ranks(random, is_name.sum(), 1.5, 2000))
        unused = iter(fillers.tolist())
        for (labels, *_), draft in zip(chosen, drafts, strict=True):
            filled = [form % tuple(islice(unused, len(slots))) for form, slots in draft]
            yield Document(" ".join(filled), labels)
