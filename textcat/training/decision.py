"""Fitting the decision stage on out-of-fold signs."""

from typing import NamedTuple

import numpy as np

from textcat.evaluation.folds import assign_folds
from textcat.features.rows import Rows
from textcat.learners.fitted.decision_stage import DecisionStage, Judge
from textcat.learners.fitted.signs import Witnesses, sigmoid
from textcat.model.assignment import Limits, assign
from textcat.training.cuts import choose_cuts, choose_limits, choose_offsets
from textcat.training.held_out import HeldOut, is_true
from textcat.training.judge import fit_judge, mean_judge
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

    def offsets_and_cuts(some: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        their = truth.take(some)
        offsets = choose_offsets(labels[some], odds[some], true[some] & learned[some], their.width)
        offsets = np.where(witnesses.label_counts > 0, offsets * stage.offsets, np.float32(NEVER))
        chances = sigmoid(odds[some] + offsets[labels[some]])
        weight = MACRO_FIRST if settings.optimize == "macro" else stage.macro_weight
        return offsets, choose_cuts(labels[some], chances, their, weight)

    chances, their_cuts = np.empty_like(odds), np.empty_like(odds)
    for half, other in (halves, halves[::-1]):
        offsets, cuts = offsets_and_cuts(half)
        chances[other] = sigmoid(odds[other] + offsets[labels[other]])
        their_cuts[other] = cuts[labels[other]]
    limits = choose_limits(labels, chances, their_cuts, truth, all_truth.lengths())
    held_out = HeldOut(documents, labels, chances, assign(chances, their_cuts, limits)[0])
    scorer = DecisionStage(witnesses, mean_judge(judges), *offsets_and_cuts(np.arange(len(labels))))
    return Staged(scorer, limits, held_out)
