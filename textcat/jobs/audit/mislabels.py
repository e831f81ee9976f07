"""Labels that a model disputes, when it has not been trained on the document that has them."""

from collections.abc import Sequence

import numpy as np

from textcat.features.rows import Rows
from textcat.jobs.audit.findings import Finding
from textcat.training.held_out import HeldOut, is_true

# Probabilities nearer than this to 0 or 1 differ by chance, and must not decide the ranking.
SMOOTHING = 0.005
LEAST_SUSPICION = 2.0
# A label that a document lacks is suggested above the first; one it has is doubted below the next.
PLAUSIBLE, DOUBTFUL = 0.3, 0.15
# With nothing to suggest, a label is doubted only below GROUNDLESS, and only if the model finds
# it in this share of its documents: missing a hard or rare label says nothing about the document.
GROUNDLESS, USUALLY_FOUND = 0.02, 0.75


def find_mislabels(held_out: HeldOut, truth: Rows, names: Sequence[str]) -> list[Finding]:
    """Ranked by the log-odds of the likeliest absent label less those of the least likely given."""
    truth = truth.take(held_out.documents)
    rows = np.arange(len(truth))
    absent = np.where(is_true(truth, held_out.labels), 0, held_out.scores)
    rivals, rival_chances = held_out.labels[rows, absent.argmax(axis=1)], absent.max(axis=1)

    given = _given_chances(held_out, truth)
    weakest, weakest_chances = _weakest(truth, given)
    found = np.bincount(truth.columns, given > PLAUSIBLE, truth.width)
    usually_found = found >= USUALLY_FOUND * (truth.column_counts() + 1)

    # However sure the given labels are, they are no reason against one more.
    suspicion = _log_odds(rival_chances) - _log_odds(np.minimum(weakest_chances, 0.5))
    disputed = (rival_chances > PLAUSIBLE) & (suspicion > LEAST_SUSPICION)
    groundless = (weakest_chances < GROUNDLESS) & usually_found[weakest]

    def finding(row: int) -> Finding:
        chance, rival_chance = weakest_chances[row], rival_chances[row]
        label = names[weakest[row]] if chance < DOUBTFUL else None
        rival = names[rivals[row]] if rival_chance > PLAUSIBLE else None
        reasons = [f"'{label}' is unlikely ({chance:.2f})"] if label else []
        reasons += [f"'{rival}' may apply ({rival_chance:.2f})"] if rival else []
        return Finding(
            "wrong" if label else "missing",
            [int(held_out.documents[row])],
            "; ".join(reasons),
            label,
            rival,
            round(float(suspicion[row]), 3),
        )

    listed = np.flatnonzero(disputed | groundless)
    return [finding(row) for row in listed[np.argsort(-suspicion[listed], kind="stable")]]


def _given_chances(held_out: HeldOut, truth: Rows) -> np.ndarray:
    """For each label in `truth`. One outside the candidates is less likely than any of them."""
    owners = truth.owners()
    chances = np.minimum(held_out.scores.min(axis=1), DOUBTFUL)[owners] / 2
    entries, places = np.nonzero(held_out.labels[owners] == truth.columns[:, None])
    chances[entries] = held_out.scores[owners[entries], places]
    return chances


def _weakest(truth: Rows, given: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each document's least likely label, and its chance: 1 if it has no label."""
    labels, chances = np.zeros(len(truth), int), np.ones(len(truth))
    labelled = truth.lengths() > 0
    entries = np.lexsort((given, truth.owners()))[truth.starts[:-1][labelled]]
    labels[labelled], chances[labelled] = truth.columns[entries], given[entries]
    return labels, chances


def _log_odds(chances: np.ndarray) -> np.ndarray:
    return np.log((chances + SMOOTHING) / (1 - chances + SMOOTHING))
