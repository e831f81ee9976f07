"""Doubtful labels: those that a model disputes out of fold, and those too rare to learn."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from itertools import chain

import numpy as np

from textcat.corpus.corpus import Corpus
from textcat.corpus.wording import counted
from textcat.features.rows import Rows
from textcat.jobs.audit.findings import Finding
from textcat.learners.interface import OutOfFold
from textcat.learners.ranking import is_true

# Probabilities nearer than this to 0 or 1 differ by chance, and must not decide the ranking.
SMOOTHING = 0.005
LEAST_SUSPICION = 2.0
# A label that a document lacks is suggested above the first; one it has is doubted below the next.
PLAUSIBLE, DOUBTFUL = 0.3, 0.15
# With nothing to suggest, a label is doubted only below GROUNDLESS, and only if the model finds
# it in this share of its documents: missing a hard or rare label says nothing about the document.
GROUNDLESS, USUALLY_FOUND = 0.02, 0.75


def find_mislabels(
    answers: OutOfFold, targets: Rows, names: Sequence[str], shown: Callable[[str], str]
) -> list[Finding]:
    """Ranked by the log-odds of the likeliest absent label less those of the least likely given."""
    targets = targets.take(answers.documents)
    rows = np.arange(len(targets))
    absent = np.where(is_true(targets, answers.labels), 0, answers.scores)
    rivals, rival_scores = answers.labels[rows, absent.argmax(axis=1)], absent.max(axis=1)

    given = _given_scores(answers, targets)
    weakest, weakest_scores = _weakest(targets, given)
    found = np.bincount(targets.columns, given > PLAUSIBLE, targets.width)
    usually_found = found >= USUALLY_FOUND * (targets.column_counts() + 1)

    # However sure the given labels are, they are no reason against one more.
    suspicion = _log_odds(rival_scores) - _log_odds(np.minimum(weakest_scores, 0.5))
    disputed = (rival_scores > PLAUSIBLE) & (suspicion > LEAST_SUSPICION)
    groundless = (weakest_scores < GROUNDLESS) & usually_found[weakest]

    def finding(row: int) -> Finding:
        chance, rival_score = weakest_scores[row], rival_scores[row]
        label = names[weakest[row]] if chance < DOUBTFUL else None
        rival = names[rivals[row]] if rival_score > PLAUSIBLE else None
        reasons = [f"'{shown(label)}' is unlikely ({chance:.2f})"] if label else []
        reasons += [f"'{shown(rival)}' may apply ({rival_score:.2f})"] if rival else []
        return Finding(
            "wrong" if label else "missing",
            [int(answers.documents[row])],
            "; ".join(reasons),
            label,
            rival,
            round(float(suspicion[row]), 3),
        )

    listed = np.flatnonzero(disputed | groundless)
    return [finding(row) for row in listed[np.argsort(-suspicion[listed], kind="stable")]]


def _given_scores(answers: OutOfFold, targets: Rows) -> np.ndarray:
    """For each label in `targets`. One outside the candidates is less likely than any of them."""
    owners = targets.owners()
    scores = np.minimum(answers.scores.min(axis=1), DOUBTFUL)[owners] / 2
    entries, places = np.nonzero(answers.labels[owners] == targets.columns[:, None])
    scores[entries] = answers.scores[owners[entries], places]
    return scores


def _weakest(targets: Rows, given: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each document's least likely label, and its chance: 1 if it has no label."""
    labels, scores = np.zeros(len(targets), int), np.ones(len(targets))
    labelled = targets.lengths() > 0
    entries = np.lexsort((given, targets.owners()))[targets.starts[:-1][labelled]]
    labels[labelled], scores[labelled] = targets.columns[entries], given[entries]
    return labels, scores


def _log_odds(scores: np.ndarray) -> np.ndarray:
    return np.log((scores + SMOOTHING) / (1 - scores + SMOOTHING))


LEAST_EXAMPLES = 5
# A rare label may be a misspelling of one of this many common ones.
SPELLINGS, LIKENESS = 300, 0.8


def find_rare_labels(corpus: Corpus) -> list[Finding]:
    """Probable misspellings first, and then the rarest."""
    counts = Counter(chain.from_iterable(corpus.training_part().labels))
    carriers = defaultdict(list)
    for document, labels in enumerate(corpus.labels):
        for label in labels:
            if counts[label] < LEAST_EXAMPLES:
                carriers[label].append(document)
    # Codes differ by one digit on purpose.
    common = [
        label
        for label, count in counts.most_common(SPELLINGS)
        if count >= LEAST_EXAMPLES and not any(map(str.isdigit, label))
    ]
    found = []
    for label in sorted(carriers, key=lambda label: (counts[label], label)):
        reason = f"'{corpus.topics.shown(label)}' has {counted(counts[label], 'training document')}"
        meant = next(iter(get_close_matches(label, common, 1, LIKENESS)), None)
        reason += f", and is spelled like '{corpus.topics.shown(meant)}'" if meant else ""
        found.append(Finding("rare", carriers[label], reason, label, meant))
    return sorted(found, key=lambda finding: finding.suggestion is None)
