"""Finding copies and near-copies, which must not lie on both sides of a fold or a split.

Near-copies are found by shingles, runs of about three words. Two documents are joined if most of
the shorter one's shingles are in the longer one too. A shingle counts for less the more documents
have it, so a signature or a stock phrase joins nothing. Each document is compared with at most
two others, which keeps the work linear.
"""

from collections.abc import Sequence
from typing import cast

import numpy as np

from textcat.corpus.corpus import Corpus, chained
from textcat.features.inputs import Inputs, inputs_of
from textcat.features.keys import SPREAD, KeyIndex, mixed, run_starts
from textcat.features.rows import Rows
from textcat.features.tokens import UNSPACED, Tokens, text_batches, tokenize
from textcat.parallel import slices, thread_map

# These were set on Reddit comments and question titles with made-up replies, and checked against
# the repeated stories of Reuters-21578. A word is as long as three characters of unspaced scripts.
WORD, SHINGLE = 3, 9
# The longer document must hold this share of the shorter and this much more, or all of it.
CONTAINED, MARGIN = 0.6, 1.5
QUOTED = 0.1  # and the share of the longer document that this must be
# The shared shingles, each divided by the number of documents that have it, must add up to this.
EVIDENCE = 0.3
# A shingle in more documents than both of these, or in most of them, is boilerplate.
COMMON_COUNT, COMMON_SHARE = 12, 0.02
# A larger corpus keeps only the shingles with low hashes, to bound the memory.
MOST_SHINGLES = 8_000_000


def copy_groups(inputs: Inputs, jobs: int | None = None) -> np.ndarray:
    """A number for each document, which its copies and near-copies share."""
    if isinstance(inputs, Rows):
        return duplicate_groups(inputs)
    sums, lengths, spans, documents, shingles = _shingles(inputs, jobs)
    same = np.unique(sums, return_inverse=True)[1]
    # Of documents with the same words one stands for all, lest their shingles look common.
    chosen = np.unique(same, return_index=True)[1]
    chosen = chosen[np.argsort(lengths[chosen], kind="stable")]
    ranks = np.full(len(same), -1)
    ranks[chosen] = np.arange(len(chosen))
    kept = ranks[documents] >= 0
    owners, shingles = ranks[documents[kept]], shingles[kept]
    kept = ~_boilerplate(owners, shingles, len(chosen), int(np.median(spans)))
    longer, shorter = _contained(owners[kept], shingles[kept], len(chosen))
    return _components(same[chosen[longer]], same[chosen[shorter]], len(chosen))[same]


def joined(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The groups in which documents share a number if they do in either of these."""
    size = int(first.max()) + 1
    return _components(first, size + second, size + int(second.max()) + 1)[first]


def copy_weights(groups: np.ndarray, targets: Rows) -> np.ndarray:
    """Copies with the same labels are one piece of evidence: their weights add up to 1."""
    kinds = groups.astype(np.int64) * len(groups) + duplicate_groups(targets)
    _, kinds, sizes = np.unique(kinds, return_inverse=True, return_counts=True)
    return (1 / sizes[kinds]).astype(np.float32)


def fair_test_part(corpus: Corpus, jobs: int | None = None) -> tuple[Corpus | None, int]:
    """The test documents that have no copy in the training part, if any; and how many have one."""
    if (test := corpus.test_part()) is None:
        return None, 0
    fresh = without_copies(inputs_of(corpus.training_part()), inputs_of(test), jobs)
    return test.take(fresh) if len(fresh) else None, len(test) - len(fresh)


def without_copies(training: Inputs, test: Inputs, jobs: int | None = None) -> np.ndarray:
    """The numbers of the test documents that have no copy among the training ones."""
    if isinstance(training, Rows):
        groups = copy_groups(Rows.stack([training, cast(Rows, test)]), jobs)
    else:
        groups = copy_groups(chained(training, cast(Sequence[str], test)), jobs)
    return np.flatnonzero(~np.isin(groups[len(training) :], groups[: len(training)]))


def duplicate_groups(inputs: Inputs) -> np.ndarray:
    """A number for each document: equal for equal rows, and for texts with the same tokens."""
    sums = np.zeros(len(inputs), np.uint64)
    if isinstance(inputs, Rows):
        for part in slices(len(inputs), 10_000):
            rows = inputs.part(part)
            cells = rows.columns.astype(np.uint64) << np.uint64(32) | rows.values.view(np.uint32)
            sums[part] = np.diff(_running_sums(cells * SPREAD)[rows.starts])
    else:
        sums = _shingles(inputs, None)[0]
    return np.unique(sums, return_inverse=True)[1]


def _shingles(texts: Sequence[str], jobs: int | None) -> list[np.ndarray]:
    """Each text's hash and its length in tokens; a sample of the shingles' lengths; then each
    shingle's text and its hash, in order.
    """
    probe = [len(texts[index]) for index in range(0, len(texts), len(texts) // 500 + 1)]
    share = min(MOST_SHINGLES / (np.mean(probe) / 5 * len(texts) + 1), 1)
    highest = np.uint64(int(share * (2**32 - 1)) << 32)

    def read(part: slice) -> tuple[np.ndarray, ...]:
        sums, lengths = (
            np.zeros(part.stop - part.start, np.uint64),
            np.zeros(part.stop - part.start),
        )
        documents, shingles = [], []
        for batch in text_batches(texts[part]):
            tokens = tokenize(batch.texts)
            running = _running_sums(tokens.keys)
            np.add.at(sums, batch.documents, np.diff(running[tokens.firsts]))
            np.add.at(lengths, batch.documents, tokens.counts)
            owners, ends = tokens.owners(), _shingle_ends(tokens)
            hashes = running.take(ends, mode="clip") - running[:-1]
            kept = (ends <= tokens.firsts[1:][owners]) & (hashes <= highest)
            documents.append((part.start + batch.documents[owners[kept]]).astype(np.int32))
            shingles.append(mixed(hashes[kept]))
        spans = np.append((ends - np.arange(len(ends)))[:100], SHINGLE // WORD)
        return sums, lengths, spans, np.concatenate(documents), np.concatenate(shingles)

    parts = thread_map(read, slices(len(texts), 1000), jobs)
    return [np.concatenate(arrays) for arrays in zip(*parts, strict=True)]


def _shingle_ends(tokens: Tokens) -> np.ndarray:
    """For the shingle that starts at each token, the token after its last."""
    unspaced = tokens.kinds == UNSPACED
    if not unspaced.any():
        return np.arange(len(unspaced)) + SHINGLE // WORD
    edges = np.append(0, np.cumsum(np.where(unspaced, 1, WORD)))
    return edges.searchsorted(edges[:-1] + SHINGLE)


def _boilerplate(owners: np.ndarray, shingles: np.ndarray, count: int, span: int) -> np.ndarray:
    """Which shingles are common, or reach into a run of common ones. Each is `span` tokens long."""
    most = int(min(max(COMMON_COUNT, COMMON_SHARE * count), max(count / 2, 3)))
    ordered = np.sort(shingles)
    common = (
        KeyIndex.of(np.unique(ordered[most:][ordered[most:] == ordered[:-most]])).find(shingles)
        >= 0
    )
    inside = common & np.roll(common, 1) & np.roll(common, -1)
    for shift in range(-span, span + 1) if inside.any() else ():
        common |= np.roll(inside, shift) & (np.roll(owners, shift) == owners)
    return common


def _contained(
    ranks: np.ndarray, shingles: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of a document and a shorter one that it largely contains. Ranks are by length."""
    bits = np.uint64(count.bit_length())
    cells = np.sort(shingles << bits | ranks.astype(np.uint64))
    cells = cells[run_starts(cells)]
    firsts = run_starts(cells >> bits)
    sizes = np.diff(firsts, append=len(cells))
    frequencies, firsts = sizes.repeat(sizes), firsts.repeat(sizes)
    ranks = (cells & (np.uint64(1) << bits) - np.uint64(1)).astype(np.int64)
    weights = frequencies**-0.5
    totals, counts = np.bincount(ranks, weights, count), np.bincount(ranks, minlength=count)

    places = np.flatnonzero(firsts < np.arange(len(cells)))
    own, weights, found = ranks[places], weights[places], []
    # Replies share a shingle with what they all quote, and a thread's messages with the last one.
    for others in (ranks[firsts[places]], ranks[places - 1]):
        pairs, votes = np.unique(own * count + others, return_inverse=True)
        partner = np.zeros(count, np.int64)
        best = pairs[np.argsort(np.bincount(votes, weights), kind="stable")]
        partner[best // count] = best % count  # the last, with the most votes, stays
        wanted = cells[places] - (own - partner[own]).astype(np.uint64)
        shared = cells[cells.searchsorted(wanted)] == wanted
        weight, number, evidence = (
            np.bincount(own, shared * each, count) for each in (weights, 1, weights**2)
        )
        whole = np.minimum(totals, totals[partner])
        close = weight >= np.minimum(CONTAINED * whole + MARGIN, 0.99 * whole)
        longer = np.flatnonzero(close & (number >= QUOTED * counts) & (evidence >= EVIDENCE))
        found.append((longer, partner[longer]))
    longer, shorter = np.hstack(found)
    return longer, shorter


def _components(firsts: np.ndarray, seconds: np.ndarray, count: int) -> np.ndarray:
    from scipy import sparse
    from scipy.sparse.csgraph import connected_components

    graph = sparse.coo_array((np.ones(len(firsts), bool), (firsts, seconds)), (count, count))
    return connected_components(graph.tocsr(), directed=False)[1]


def _running_sums(keys: np.ndarray) -> np.ndarray:
    running = np.zeros(len(keys) + 1, np.uint64)
    np.cumsum(mixed(keys), out=running[1:])
    return running
