"""One epoch of back-propagation through two tanh layers, a document at a time."""

import numpy as np

from textcat.compiling import inner_kernel, kernel

ONE = np.float32(1)
# Lambert's continued fraction for tanh, cut after 12 terms: x P(x²) / Q(x²), highest power first.
NUMERATOR = np.array(
    [2.46652683e-10, 2.37403208e-7, 5.81163053e-5, 4.9689441e-3, 0.144927536, 1], "f4"
)
DENOMINATOR = np.array(
    [3.16221389e-12, 9.49612831e-9, 4.27325774e-6, 6.10221205e-4, 0.0310559006, 0.47826087, 1], "f4"
)
SATURATION = np.float32(8)


@inner_kernel
def tanh_in_place(values: np.ndarray) -> None:
    """Within 1e-6 of the library's tanh, which cannot use vector instructions."""
    for index in range(len(values)):
        x = min(max(values[index], -SATURATION), SATURATION)
        above = below = np.float32(0)
        for coefficient in NUMERATOR:
            above = above * (x * x) + coefficient
        for coefficient in DENOMINATOR:
            below = below * (x * x) + coefficient
        values[index] = min(max(x * above / below, -ONE), ONE)


@inner_kernel
def pairwise_error(outputs: np.ndarray, signs: np.ndarray, slopes: np.ndarray) -> float:
    """BP-MLL's error, with its derivative by each output left in `slopes`.

    `signs` is 1 for a true label and -1 for a false one. The sum of exp(false - true) over all
    pairs is a product of two sums, and so costs one pass over the labels.
    """
    true_sum = false_sum = 0.0
    true_count = 0
    for label in range(len(outputs)):
        slopes[label] = np.exp(-signs[label] * outputs[label])
        if signs[label] > 0:
            true_sum += slopes[label]
            true_count += 1
        else:
            false_sum += slopes[label]
    pairs = true_count * (len(outputs) - true_count)
    for label in range(len(outputs)):
        slopes[label] *= -false_sum / pairs if signs[label] > 0 else true_sum / pairs
    return true_sum * false_sum / pairs


@inner_kernel
def squared_error(outputs: np.ndarray, signs: np.ndarray, slopes: np.ndarray) -> float:
    """BasicBP's error, likewise: halved, so that a step is the usual delta rule."""
    error = 0.0
    for label in range(len(outputs)):
        slopes[label] = outputs[label] - signs[label]
        error += slopes[label] ** 2 / 2
    return error


@kernel
def train_epoch(
    order: np.ndarray,
    rows: tuple[np.ndarray, np.ndarray, np.ndarray],
    labels: tuple[np.ndarray, np.ndarray],
    network: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray],
    rate: np.float32,
    pairwise: bool,
) -> float:
    """Take a gradient step for each document in `order`, and return the sum of their errors."""
    starts, columns, values = rows
    label_starts, label_columns = labels
    input_weights, hidden_bias, output_weights, output_bias = network
    label_count, units = output_weights.shape
    hidden, hidden_steps = np.empty(units, np.float32), np.empty(units, np.float32)
    outputs, signs = np.empty(label_count, np.float32), np.empty(label_count, np.float32)
    slopes = np.empty(label_count, np.float32)
    error = 0.0

    for document in order:
        for unit in range(units):
            hidden[unit] = hidden_bias[unit]
            hidden_steps[unit] = 0
        for place in range(starts[document], starts[document + 1]):
            column, value = columns[place], values[place]
            for unit in range(units):
                hidden[unit] += value * input_weights[column, unit]
        tanh_in_place(hidden)
        for label in range(label_count):
            total = output_bias[label]
            for unit in range(units):
                total += hidden[unit] * output_weights[label, unit]
            outputs[label] = total
            signs[label] = -1
        tanh_in_place(outputs)

        for place in range(label_starts[document], label_starts[document + 1]):
            signs[label_columns[place]] = 1
        if pairwise:
            error += pairwise_error(outputs, signs, slopes)
        else:
            error += squared_error(outputs, signs, slopes)

        for label in range(label_count):
            step = -rate * slopes[label] * (ONE - outputs[label] * outputs[label])
            output_bias[label] += step
            for unit in range(units):
                hidden_steps[unit] += step * output_weights[label, unit]
            # Joined, these loops would round differently when their arrays happen to lie close.
            for unit in range(units):
                output_weights[label, unit] += step * hidden[unit]
        for unit in range(units):
            hidden_steps[unit] *= ONE - hidden[unit] * hidden[unit]
            hidden_bias[unit] += hidden_steps[unit]
        for place in range(starts[document], starts[document + 1]):
            column, value = columns[place], values[place]
            for unit in range(units):
                input_weights[column, unit] += value * hidden_steps[unit]
    return error
