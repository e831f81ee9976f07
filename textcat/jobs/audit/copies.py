"""Copies of a document that disagree on its labels, or lie on both sides of the split."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from textcat.corpus.corpus import Corpus
from textcat.corpus.review_table import text_hash
from textcat.evaluation.copies import duplicate_groups
from textcat.features.inputs import inputs_of
from textcat.features.tokens import tokenize
from textcat.jobs.audit.findings import Finding

# A group maps each of its documents to a wording, which exact copies share.
Group = dict[int, str]


def find_copies(corpus: Corpus) -> list[Group]:
    """Documents with the same words, whatever their case, order, punctuation and numbers."""
    numbers = duplicate_groups(inputs_of(corpus))
    groups: dict[int, Group] = defaultdict(dict)
    for document in np.flatnonzero(np.bincount(numbers)[numbers] > 1).tolist():
        wording = text_hash(corpus.texts[document].casefold()) if corpus.texts else ""
        groups[numbers[document]][document] = wording
    if not corpus.texts:
        return list(groups.values())
    # Texts with no word at all are not copies of each other.
    return [group for group in groups.values() if tokenize([corpus.texts[min(group)]]).counts[0]]


def find_conflicts(corpus: Corpus, groups: Sequence[Group]) -> list[Finding]:
    """Exact copies first, and then the largest groups."""
    found = []
    for group in sorted(groups, key=lambda group: (not _exact(group), -len(group))):
        if (ways := len({frozenset(corpus.labels[document]) for document in group})) > 1:
            reason = f"{len(group):,} documents with {_likeness(_exact(group))}"
            found.append(Finding("conflict", list(group), f"{reason} are labelled {ways:,} ways"))
    return found


def find_leaks(corpus: Corpus, groups: Sequence[Group]) -> list[Finding]:
    """One for each test document that has a copy in the training part; exact copies first."""
    leaks = [leak for group in groups for leak in _leaks(corpus, group)] if corpus.in_test else []
    return [
        Finding("leak", [test, twin], f"a training document has {_likeness(not inexact)}")
        for inexact, test, twin in sorted(leaks)
    ]


def _leaks(corpus: Corpus, group: Group) -> Iterator[tuple[bool, int, int]]:
    twins = {group[document]: document for document in group if not corpus.in_test[document]}
    for document, wording in group.items():
        if twins and corpus.in_test[document]:
            yield wording not in twins, document, twins.get(wording, next(iter(twins.values())))


def _exact(group: Group) -> bool:
    return len(set(group.values())) == 1


def _likeness(exact: bool) -> str:
    return "the same content" if exact else "the same words"
