"""Fitting the decision stage on out-of-fold signs."""

from typing import NamedTuple

import numpy as np

from textcat.evaluation.folds import assign_folds
from textcat.features.rows import Rows
from textcat.learners.fitted.decision_stage import DecisionStage, Judge, LabelCorrections
from textcat.learners.fitted.ranking import sigmoid
from textcat.learners.fitted.signs import Witnesses
from textcat.model.assignment import Limits, assign
from textcat.training.cuts import choose_cuts, choose_limits
from textcat.training.held_out import HeldOut, is_true
from textcat.training.judge import fit_judge, mean_judge
from textcat.training.label_corrections import fit_corrections
from textcat.training.settings import Settings

JUDGED_CANDIDATES = 80_000
# The weight of macro-F1 beside micro-F1 under `--optimize macro`.
MACRO_FIRST = 3.0
# The log-odds of a label with no example.
NEVER = -20


class HeldOutSigns(NamedTuple):
    """Documents, their candidates and the signs, each from the fold that held it out."""

    documents: np.ndarray
    labels: np.ndarray
    learned: np.ndarray  # whether that fold had any example of the candidate
    signs: np.ndarray


class Staged(NamedTuple):
    scorer: DecisionStage
    limits: Limits
    held_out: HeldOut


def decide(
    witnesses: Witnesses,
    held: HeldOutSigns,
    all_truth: Rows,
    groups: np.ndarray,
    settings: Settings,
    random: np.random.Generator,
) -> Staged:
    """Cross-fit on two halves: each is scored, and cut, by what the other taught."""
    assert settings.stage
    stage, (documents, labels, learned, signs) = settings.stage, held
    truth = all_truth.take(documents)
    true = is_true(truth, labels)
    sides = assign_folds(len(documents), 2, settings.seed + 1, groups[documents])
    halves = [np.flatnonzero(sides == side) for side in (0, 1)]

    def taught_by(half: np.ndarray) -> Judge:
        some = random.permutation(half)[: JUDGED_CANDIDATES // labels.shape[1]]
        # A label with one example is true only where it was not learned. That teaches nothing.
        fair, seed = learned[some], int(random.integers(2**31))
        return fit_judge(signs[:, some][:, fair], true[some][fair], stage, seed)

    judges = [mean_judge([taught_by(half) for _ in range(stage.judges)]) for half in halves]
    odds = np.empty(labels.shape, np.float32)
    for judge, other in zip(judges, halves[::-1], strict=True):
        odds[other] = judge.log_odds(signs[:, other])
    odds[~learned] = NEVER

    watched = np.argsort(-witnesses.label_counts, kind="stable")[: stage.watched_labels]

    def corrections_and_cuts(some: np.ndarray) -> tuple[LabelCorrections, np.ndarray]:
        taught = some if stage.corrections else some[:0]
        fair = true[taught] & learned[taught]
        corrections = fit_corrections(labels[taught], odds[taught], fair, truth.width, watched)
        corrections.biases[witnesses.label_counts == 0] = NEVER
        chances = sigmoid(corrections.applied(labels[some], odds[some]))
        weight = MACRO_FIRST if settings.optimize == "macro" else stage.macro_weight
        return corrections, choose_cuts(labels[some], chances, truth.take(some), weight)

    chances, their_cuts = np.empty_like(odds), np.empty_like(odds)
    for half, other in (halves, halves[::-1]):
        corrections, cuts = corrections_and_cuts(half)
        chances[other] = sigmoid(corrections.applied(labels[other], odds[other]))
        their_cuts[other] = cuts[labels[other]]
    limits = choose_limits(labels, chances, their_cuts, truth, all_truth.lengths())
    held_out = HeldOut(documents, labels, chances, assign(chances, their_cuts, limits)[0])
    corrections, cuts = corrections_and_cuts(np.arange(len(labels)))
    return Staged(DecisionStage(witnesses, mean_judge(judges), corrections, cuts), limits, held_out)
