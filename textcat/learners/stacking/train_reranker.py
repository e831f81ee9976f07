"""Fitting the reranker, each label's correction to it, and the thresholds, on held-out scores."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from textcat.features.rows import Rows
from textcat.learners.folds import assign_folds
from textcat.learners.interface import OutOfFold, Trained, TrainingSet
from textcat.learners.ranking import Limits, Ranking, is_true, sigmoid
from textcat.learners.stacking.hyperparameters import RerankerSettings
from textcat.learners.stacking.meta_features import BaseModels
from textcat.learners.stacking.model import LabelCorrections, Reranker, StackedModel, context_of
from textcat.parallel import slices, thread_map

# The constants were set on the same training folds as the hyperparameters.
NEVER = -20  # the log-odds of a label with no example
# Where held-out scores are mostly noise, they even run against the truth: a fold model has seen
# fewer examples of a held-out document's own label. A reranker would learn to prefer low scores,
# and swap the labels of all that the model does know. So it also learns from this many documents
# as the whole model scores them.
ANCHORS = 30
# A label with one document has none in that document's fold. This many such labels teach the
# reranker what a label with no document is worth.
LEAST_SINGLES = 30

# With fewer true or false candidates than this, hidden units learn only noise.
LEAST_FOR_HIDDEN = 250
# And with fewer than this, the base models' score has to serve as the log-odds as it is.
LEAST_FOR_FITTING = 5
BATCH, L2_PENALTY = 512, 20
RATES, FIRST_RATE_SHARE, MOST_EPOCHS = (0.015, 0.002), 0.7, 200
BIAS_PENALTY, CONTEXT_PENALTY = 5.0, 10.0  # L2, on a label's correction

# A label's own F1 counts for half, against that of rare labels as a whole, at this many cases.
SHRINKAGE = 4
# A label with few documents gains more from a hit than its F1 so far suggests.
OWN_SHARE = 0.8
LOWEST_THRESHOLD, HIGHEST_THRESHOLD = 0.05, 0.5


class HeldOutCandidates(NamedTuple):
    documents: np.ndarray
    labels: np.ndarray  # documents by candidates, as is the next
    learned: np.ndarray  # whether the document's fold model had any example of the candidate
    meta_features: np.ndarray  # documents by meta-features by candidates
    support: np.ndarray


def stack(
    base: BaseModels,
    held: HeldOutCandidates,
    data: TrainingSet,
    groups: np.ndarray,
    settings: RerankerSettings,
    seed: int,
    random: np.random.Generator,
    jobs: int | None,
) -> Trained:
    """Cross-fit on two halves, so that each is scored and thresholded by what the other taught."""
    documents, labels, learned = held[:3]
    meta_features, targets = held.meta_features.swapaxes(0, 1), data.targets.take(documents)
    true = is_true(targets, labels)
    sides = assign_folds(len(documents), 2, seed + 1, groups[documents])
    halves = [np.flatnonzero(sides == side) for side in (0, 1)]

    def taught_by(task: tuple[np.ndarray, np.random.Generator]) -> Reranker:
        half, random = task
        # Copies are one piece of evidence, however many there are.
        some = random.permutation(half)
        some = some[np.sort(np.unique(groups[documents[some]], return_index=True)[1])]
        some = some[: settings.examples // labels.shape[1]]
        # A label with one example is true only where it was not learned. That teaches nothing.
        fair, seed = learned[some], int(random.integers(2**31))
        anchors = documents[some[:ANCHORS]]
        seen = base.candidates(data.rows.take(anchors))
        found = [
            meta_features[:, some][:, fair],
            seen.meta_features.reshape(len(meta_features), -1),
        ]
        right = np.append(true[some][fair], is_true(data.targets.take(anchors), seen.labels))
        return fit_reranker(np.hstack(found), right, settings, seed)

    tasks = zip(halves * settings.ensemble, random.spawn(2 * settings.ensemble), strict=True)
    fitted = thread_map(taught_by, tasks, jobs)
    rerankers = [_mean(fitted[side::2]) for side in (0, 1)]
    odds = np.empty(labels.shape, np.float32)
    for reranker, other in zip(rerankers, halves[::-1], strict=True):
        odds[other] = reranker.log_odds(meta_features[:, other])
    odds[~learned] = NEVER

    common = np.argsort(-base.label_counts, kind="stable")[: settings.context_labels]

    def calibrate(some: np.ndarray) -> tuple[LabelCorrections, np.ndarray]:
        taught = some if settings.corrections else some[:0]
        fair = true[taught] & learned[taught]
        corrections = fit_corrections(labels[taught], odds[taught], fair, targets.width, common)
        scores = corrections.probabilities(labels[some], odds[some])
        weight = settings.macro_weight
        return corrections, choose_thresholds(labels[some], scores, targets.take(some), weight)

    ranking = Ranking(labels, np.empty_like(odds), np.empty_like(odds))
    for half, other in (halves, halves[::-1]):
        corrections, thresholds = calibrate(half)
        ranking.scores[other] = corrections.probabilities(labels[other], odds[other])
        ranking.thresholds[other] = thresholds[labels[other]]
    limits = choose_limits(ranking, targets, data.targets.lengths())
    corrections, thresholds = calibrate(np.arange(len(labels)))
    unseen, by_name = base.label_counts == 0, None
    if base.mentions is None and data.extra is None:
        corrections.biases[unseen] = NEVER
    elif base.mentions and unseen.any() and (base.label_counts == 1).sum() < LEAST_SINGLES:
        by_name, thresholds[unseen] = unseen, HIGHEST_THRESHOLD
    model = StackedModel(base, _mean(rerankers), corrections, thresholds, by_name)
    answers = OutOfFold(documents, labels, ranking.scores, ranking.assign(limits)[0], held.support)
    return Trained(model, limits, answers)


def fit_reranker(
    meta_features: np.ndarray, true: np.ndarray, settings: RerankerSettings, seed: int
) -> Reranker:
    """`meta_features` has a column for each candidate."""
    cases = min(true.sum(), (~true).sum())
    if cases < LEAST_FOR_FITTING:
        return _linear(np.eye(1, len(meta_features) + 1)[0])
    centres = meta_features.mean(axis=1, dtype=np.float64).astype(np.float32)
    spreads = np.maximum(meta_features.std(axis=1), 0.05)
    standard = np.ascontiguousarray((meta_features.T - centres) / spreads)
    if settings.hidden and cases >= LEAST_FOR_HIDDEN:
        fitted = _network(standard, true, settings, seed)
    else:
        fitted = _logistic(standard, true, spreads[0], centres[0])
    direct, weights = fitted.direct / spreads, fitted.hidden / spreads[:, None]
    return Reranker(
        direct,
        np.ascontiguousarray(weights),
        fitted.hidden_biases - centres @ weights,
        fitted.outputs,
        float(fitted.bias - centres @ direct),
    )


def _network(
    design: np.ndarray, true: np.ndarray, settings: RerankerSettings, seed: int
) -> Reranker:
    """By Adam. Importing scikit-learn's network would take longer than all of this."""
    random, (count, width), units = np.random.default_rng(seed), design.shape, settings.hidden
    bound, batch = (6 / (width + units)) ** 0.5, min(BATCH, count)
    weights = random.uniform(-bound, bound, (width + 2) * units + 1).astype(np.float32)
    gradient, mean, square = np.zeros((3, len(weights)), np.float32)
    model, slopes = (_layers(flat, units) for flat in (weights, gradient))
    model.outputs[:] = random.uniform(-1, 1, units) * (6 / (units + 1)) ** 0.5
    steps = min(settings.updates, MOST_EPOCHS * count // batch)
    order = np.concatenate([random.permutation(count) for _ in range(steps * batch // count + 1)])
    for step, part in enumerate(slices(steps * batch, batch), 1):
        rows, targets = design.take(order[part], axis=0), true.take(order[part])
        reranker_gradient(
            model, weights[-1], rows, targets, L2_PENALTY / count, slopes, gradient[-1:]
        )
        mean += 0.1 * (gradient - mean)
        square += 0.001 * (gradient**2 - square)
        rate = RATES[step > FIRST_RATE_SHARE * steps] * (1 - 0.999**step) ** 0.5 / (1 - 0.9**step)
        weights -= rate * mean / (np.sqrt(square) + 1e-8)
    return replace(model, bias=float(weights[-1]))


def _layers(flat: np.ndarray, units: int) -> Reranker:
    """Views of one array. Its last item, the bias, is left to the caller."""
    rows = flat[:-1].reshape(-1, units)
    return Reranker(np.zeros(len(rows) - 2, np.float32), rows[:-2], rows[-2], rows[-1], 0)


def reranker_gradient(
    model: Reranker,
    bias: float,
    rows: np.ndarray,
    true: np.ndarray,
    penalty: float,
    slopes: Reranker,
    bias_slope: np.ndarray,
) -> None:
    """Of the mean log loss, plus `penalty` times half the squared weights."""
    hidden = np.maximum(rows @ model.hidden + model.hidden_biases, 0)
    errors = (sigmoid(hidden @ model.outputs + bias) - true) / len(rows)
    back = np.outer(errors, model.outputs) * (hidden > 0)
    slopes.hidden[:] = rows.T @ back + penalty * model.hidden
    slopes.outputs[:] = errors @ hidden + penalty * model.outputs
    slopes.hidden_biases[:], bias_slope[:] = back.sum(axis=0), errors.sum()


def _logistic(design: np.ndarray, true: np.ndarray, spread: float, centre: float) -> Reranker:
    """Starts from the first meta-feature, the base models' score, as the log-odds."""
    design = np.hstack([design, np.ones((len(design), 1), np.float32)])
    start, penalties = np.zeros(design.shape[1], np.float32), np.full(design.shape[1], 10.0)
    start[[0, -1]], penalties[[0, -1]] = (spread, centre), 1
    return _linear(start + fit_logistic(design, true, design @ start, penalties))


def _linear(weights: np.ndarray) -> Reranker:
    """From a weight for each meta-feature, and last the bias."""
    none, hidden = np.zeros(0, np.float32), np.zeros((len(weights) - 1, 0), np.float32)
    return Reranker(weights[:-1].astype(np.float32), hidden, none, none, weights[-1])


def _mean(rerankers: Sequence[Reranker]) -> Reranker:
    return Reranker(
        np.mean([one.direct for one in rerankers], axis=0),
        np.hstack([one.hidden for one in rerankers]),
        np.concatenate([one.hidden_biases for one in rerankers]),
        np.concatenate([one.outputs for one in rerankers]) / len(rerankers),
        float(np.mean([one.bias for one in rerankers])),
    )


def fit_corrections(
    labels: np.ndarray, odds: np.ndarray, true: np.ndarray, width: int, common: np.ndarray
) -> LabelCorrections:
    """A logistic regression for each label, on top of the log-odds of its candidates."""
    context = context_of(labels, odds, common, width)
    context = np.hstack([context, np.ones((len(context), 1), np.float32)])
    penalties = np.append(np.full(len(common), CONTEXT_PENALTY), BIAS_PENALTY)
    # A candidate with next to no probability teaches nothing unless it is true.
    cells = np.flatnonzero(((odds > -8) | true).ravel())
    cells = cells[labels.ravel()[cells].argsort(kind="stable")]
    ends = np.bincount(labels.ravel()[cells], minlength=width).cumsum()
    weights = np.zeros((width, len(penalties)), np.float32)
    if not len(common):
        return LabelCorrections.of_biases(
            _fit_biases(labels.take(cells), odds.take(cells), true.take(cells), width)
        )
    for label, own in enumerate(np.split(cells, ends[:-1])):
        if len(own):
            design = context[own // labels.shape[1]]
            weights[label] = fit_logistic(design, true.take(own), odds.take(own), penalties)
    return LabelCorrections(weights[:, -1].copy(), common, weights[:, :-1].T.copy())


def _fit_biases(labels: np.ndarray, odds: np.ndarray, true: np.ndarray, width: int) -> np.ndarray:
    """`fit_logistic` with only a bias, for all labels at once."""
    biases = np.zeros(width, np.float32)
    for _ in range(25):
        likely = sigmoid(odds + biases[labels])
        gradient = np.bincount(labels, likely - true, width) + BIAS_PENALTY * biases
        steps = gradient / (np.bincount(labels, likely * (1 - likely), width) + BIAS_PENALTY)
        biases -= steps.clip(-1, 1)
        if np.abs(steps).max() < 0.05:
            break
    return biases


def fit_logistic(
    design: np.ndarray, true: np.ndarray, offsets: np.ndarray, penalties: np.ndarray
) -> np.ndarray:
    """Logistic regression on top of given log-odds, by Newton's method, with an L2 penalty for
    each weight. scikit-learn's takes no such offsets.
    """
    weights = np.zeros(design.shape[1], np.float32)
    for _ in range(25):
        likely = sigmoid(offsets + design @ weights)
        gradient = design.T @ (likely - true) + penalties * weights
        hessian = design.T @ (design * (likely * (1 - likely))[:, None]) + np.diag(penalties)
        step = np.linalg.solve(hessian, gradient)
        weights -= step / max(size := np.abs(step).max(), 1)
        if size < 0.05:
            break
    return weights


def choose_thresholds(
    labels: np.ndarray, scores: np.ndarray, targets: Rows, macro_weight: float
) -> np.ndarray:
    """For each label, the one that maximises micro-F1 plus `macro_weight` times macro-F1.

    With calibrated probabilities, the best threshold for an F1 is half of that F1. So each label's
    is a mean of half the micro-F1 and half its own, weighted by how far one answer moves each.
    """
    true, support = is_true(targets, labels), targets.column_counts()
    order = np.argsort(-scores.ravel())
    hits = np.cumsum(true.ravel()[order])
    micro = (2 * hits / (np.arange(1, len(order) + 1) + support.sum())).max(initial=0)

    assigned = scores > micro / 2
    own_hits = np.bincount(labels[assigned & true], minlength=targets.width)
    cases = np.bincount(labels[assigned], minlength=targets.width) + support
    rarity = 1 / (cases + 1) ** 2
    rare = 2 * (own_hits @ rarity) / max(cases @ rarity, 1e-9)
    own = (2 * own_hits + SHRINKAGE * rare) / (cases + SHRINKAGE)
    weight = macro_weight * support.mean() / np.maximum(support, 1)
    thresholds = (micro + OWN_SHARE * weight * own) / (1 + weight) / 2
    return thresholds.clip(LOWEST_THRESHOLD, HIGHEST_THRESHOLD).astype(np.float32)


def choose_limits(ranking: Ranking, targets: Rows, sizes: np.ndarray) -> Limits:
    """Where every training document has a label, so does every answer if that raises F1.

    `sizes` counts the labels of every training document.
    """
    if sizes.min() == 0:
        return Limits()
    if sizes.max() == 1:
        return Limits(1, 1)
    true = is_true(targets, ranking.labels)

    def f1(limits: Limits) -> float:
        assigned = ranking.assign(limits)[0]
        return 2 * (assigned & true).sum() / (assigned.sum() + len(targets.columns))

    return Limits(1) if f1(Limits(1)) > f1(Limits()) + 0.002 else Limits()
