"""Training the ReLU BP-MLL network: a logarithmic pairwise error, and row-wise AdaGrad."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from textcat.features.rows import Rows
from textcat.learners.stacking.base_models import ReluNetwork, WeightTable
from textcat.learners.stacking.hyperparameters import NetworkSettings
from textcat.loops import inlined, training_loop
from textcat.parallel import slices

# A call of the loop is this short so that Ctrl-C and the progress bar get their turn.
STEPS_A_CALL = 10_000


class Weights(NamedTuple):
    inputs: np.ndarray
    hidden_biases: np.ndarray
    outputs: np.ndarray  # labels by hidden units
    biases: np.ndarray
    label_counts: np.ndarray  # among the documents trained on


def train_network(
    rows: Rows,
    targets: Rows,
    members: np.ndarray,
    settings: NetworkSettings,
    random: np.random.Generator,
    rivals: np.ndarray | None = None,
    advance: Callable[[int], None] = lambda steps: None,
) -> Weights:
    """Train on the rows numbered in `members`, telling `advance` of the steps as they are taken.

    `rivals` has some labels for each row, which are scored whenever the others are sampled.
    """
    counts = targets.take(members).column_counts()
    seen, width = np.maximum(counts, 1), settings.hidden
    margins = (settings.margin * np.log(seen.max() / seen)).astype(np.float32)
    inputs = np.zeros((rows.width + 1, width), np.float32)
    # The random output layer and hidden bias are enough to tell the units apart.
    inputs[-1] = random.uniform(0, 0.2, width)
    outputs = random.normal(0, 1.5 / width**0.5, (targets.width, width)).astype(np.float32)
    biases = (np.log(seen / len(members)) / 2 + margins).astype(np.float32)
    input_sums = np.full(len(inputs), 20 / width, np.float32)
    output_sums = np.full(targets.width, 0.1, np.float32)
    by_frequency = np.argsort(-counts, kind="stable").astype(np.int32)

    order = np.concatenate(
        [random.permutation(members) for _ in range(settings.epochs(len(members), targets.width))]
    )
    paces = np.linspace(1, 0, len(order), endpoint=False, dtype=np.float32)
    room = Room.of(inputs, outputs)
    for part in slices(len(order), STEPS_A_CALL):
        train_steps(
            rows.starts,
            rows.columns,
            rows.values,
            targets.starts,
            targets.columns,
            order[part],
            paces[part],
            np.zeros((len(rows), 0), np.int32) if rivals is None else rivals,
            by_frequency,
            margins,
            inputs,
            outputs,
            biases,
            input_sums,
            output_sums,
            float(settings.input_rate),
            float(settings.output_rate),
            float(settings.input_dropout),
            settings.negatives,
            random.integers(2**63, dtype=np.uint64),
            room,
        )
        advance(len(order[part]))
    return Weights(inputs[:-1], BIAS_INPUT * inputs[-1], outputs, biases, counts)


def side_by_side(networks: Sequence[Weights]) -> ReluNetwork:
    """One wide network that scores the mean of these."""
    shares = fold_shares([network.label_counts for network in networks])
    outputs = [network.outputs.T * share for network, share in zip(networks, shares, strict=True)]
    return ReluNetwork(
        WeightTable.of(*(network.inputs for network in networks)),
        np.concatenate([network.hidden_biases for network in networks]),
        np.ascontiguousarray(np.vstack(outputs)),
        (shares * [network.biases for network in networks]).sum(axis=0),
    )


def fold_shares(label_counts: Sequence[np.ndarray]) -> np.ndarray:
    """Each fold model's weight on each label. One that never saw a label must not vote it down."""
    counts = np.array(label_counts, np.float32) + 1e-3
    return counts / counts.sum(axis=0)


# Below this score a false label's share of the error is nil, and not worth an exponential.
NEGLIGIBLE = np.float32(-12)
# An output row with a smaller gradient than this is not updated.
LEAST_GRADIENT = np.float32(1e-3)
# This many steps in a row sample the same false labels, whose weights then stay in the cache.
SAME_SAMPLE = 8
# The hidden bias is one more input, always of this size.
BIAS_INPUT = np.float32(0.1)


@inlined
def pairwise_error(scores: np.ndarray, true_count: int, gradient: np.ndarray) -> np.float32:
    """`log(1 + A) + log(1 + B)` for scores with the true labels first. Fills in its gradient.

    A sums `exp(-score)` over the true labels, and B sums `exp(score)` over the others.
    """
    error = np.float32(0)
    for side in range(2):
        first, last = (0, true_count) if side == 0 else (true_count, len(scores))
        sign = np.float32(2 * side - 1)
        peak = np.float32(0)
        for k in range(first, last):
            peak = max(peak, sign * scores[k])
        total = np.exp(-peak)
        for k in range(first, last):
            power = sign * scores[k] - peak
            gradient[k] = np.exp(power) if power > NEGLIGIBLE else np.float32(0)
            total += gradient[k]
        scale = sign / total
        for k in range(first, last):
            gradient[k] *= scale
        error += peak + np.log(total)
    return error


class Room(NamedTuple):
    """What a step works in."""

    hidden: np.ndarray  # by hidden units, as is the next
    back: np.ndarray
    scores: np.ndarray  # by labels, as are the next three
    gradient: np.ndarray
    active: np.ndarray
    is_true: np.ndarray
    rows: np.ndarray  # by inputs, as is the next
    amounts: np.ndarray

    @classmethod
    def of(cls, inputs: np.ndarray, outputs: np.ndarray) -> Room:
        # With space around each. For arrays that lie close, compiled loops take another path, which
        # rounds differently; then the seed would not fix the model.
        labels, units = outputs.shape
        sizes = units, units, labels, labels
        hidden, back, scores, gradient = (np.empty(n + 512, np.float32)[256:-256] for n in sizes)
        active, is_true = np.empty(labels, np.uint32), np.zeros(labels, np.uint8)
        rows, amounts = np.empty(len(inputs), np.uint32), np.empty(len(inputs), np.float32)
        return cls(hidden, back, scores, gradient, active, is_true, rows, amounts)


@training_loop
def train_steps(
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    label_starts: np.ndarray,
    labels: np.ndarray,
    order: np.ndarray,
    paces: np.ndarray,
    rivals: np.ndarray,
    by_frequency: np.ndarray,
    margins: np.ndarray,
    inputs: np.ndarray,
    outputs: np.ndarray,
    biases: np.ndarray,
    input_sums: np.ndarray,
    output_sums: np.ndarray,
    input_rate: float,
    output_rate: float,
    dropout: float,
    negatives: int,
    state: np.uint64,
    room: Room,
) -> None:
    """One row-wise AdaGrad step for each document of `order`, at its share of the full rates.

    The last row of `inputs` is the hidden bias. With more labels than `negatives`, half that many
    of the commonest are always scored, and the rest of B is estimated from every n-th other one.
    """
    width, label_count, bias_row = inputs.shape[1], len(outputs), len(inputs) - 1
    head = label_count if label_count <= negatives else negatives // 2
    stride = max((label_count - head + head - 1) // head, 1)
    correction = np.float32(np.log(stride))
    hidden, back, scores, gradient, active, is_true, rows, amounts = room
    cut, boost = np.uint64(dropout * 2**24), np.float32(1 / (1 - dropout))

    offset = 0
    for step in range(len(order)):
        document = order[step]
        if step % SAME_SAMPLE == 0:
            offset = int(np.int64(state >> np.uint64(40)))
        rows[0], amounts[0], used = bias_row, BIAS_INPUT, 1
        for place in range(starts[document], starts[document + 1]):
            state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            rows[used], amounts[used] = columns[place], values[place] * boost
            used += int((state >> np.uint64(40)) >= cut)

        for h in range(width):
            hidden[h] = back[h] = 0
        for i in range(used):
            row, amount = rows[i], amounts[i]
            for h in range(width):
                hidden[h] += amount * inputs[row, h]
        hidden_size = np.float32(0)
        for h in range(width):
            hidden[h] = max(hidden[h], np.float32(0))
            hidden_size += hidden[h] * hidden[h]

        count = 0
        for place in range(label_starts[document], label_starts[document + 1]):
            active[count], is_true[labels[place]] = labels[place], 1
            count += 1
        true_count = count
        for label in rivals[document]:
            if not is_true[label]:
                active[count], is_true[label] = label, 1
                count += 1
        exact_count = count
        rank = 0
        while rank < label_count:
            label = by_frequency[rank]
            if not is_true[label]:
                active[count] = label
                count += 1
            if rank < head:
                exact_count = count
            rank += 1 if rank < head else stride
            if rank == head:
                rank += offset % stride
        for k in range(count):
            label = active[k]
            score = biases[label] - margins[label]
            for h in range(width):
                score += hidden[h] * outputs[label, h]
            scores[k] = score + correction if k >= exact_count else score
            is_true[label] = 0
        pairwise_error(scores[:count], true_count, gradient)

        moved = False
        for k in range(count):
            label, slope = active[k], gradient[k]
            if abs(slope) < LEAST_GRADIENT:
                continue
            moved = True
            output_sums[label] += slope * slope * (hidden_size + np.float32(1)) / np.float32(width)
            change = np.float32(output_rate * paces[step] * slope / np.sqrt(output_sums[label]))
            biases[label] -= change
            for h in range(width):
                back[h] += slope * outputs[label, h]
            for h in range(width):
                outputs[label, h] -= change * hidden[h]
        if not moved:
            continue

        back_size = np.float32(0)
        for h in range(width):
            back[h] = back[h] if hidden[h] > 0 else np.float32(0)
            back_size += back[h] * back[h]
        back_size /= np.float32(width)
        rate = np.float32(input_rate * paces[step])
        for i in range(used):
            row, amount = rows[i], amounts[i]
            input_sums[row] += amount * amount * back_size
            change = rate * amount / np.sqrt(input_sums[row])
            for h in range(width):
                inputs[row, h] -= change * back[h]
