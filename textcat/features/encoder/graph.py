"""An encoder's ONNX graph: windows of token ids to pooled vectors."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from textcat.errors import TextcatError

# Each takes states shaped (windows, tokens, width), and how many opening tokens to leave out.
# Scale does not matter, since the result is brought to unit length.
POOLINGS: dict[str, Callable[[np.ndarray, int], np.ndarray]] = {
    "mean": lambda states, skipped: states[:, skipped:].sum(axis=1),
    "max": lambda states, skipped: states[:, skipped:].max(axis=1),
    "cls": lambda states, skipped: states[:, 0],
    "lasttoken": lambda states, skipped: states[:, -1],
    "weightedmean": lambda states, skipped: (
        np.arange(skipped + 1, states.shape[1] + 1, dtype=np.float32) @ states[:, skipped:]
    ),
}
IN_GRAPH = "graph"
POOLED_OUTPUT = "sentence_embedding"
TOKEN_OUTPUTS = ("last_hidden_state", "token_embeddings", "output_0")

INPUTS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "input_ids": lambda ids: ids,
    "attention_mask": np.ones_like,
    "token_type_ids": np.zeros_like,
    "position_ids": lambda ids: np.indices(ids.shape)[1],
}
INPUT_TYPES = {"tensor(int64)": np.int64, "tensor(int32)": np.int32}
ROUNDING = 1e-6


class Graph:
    """Each run takes one thread, and any number of threads may run it at once."""

    def __init__(self, path: Path) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # a plan per shape, and the shapes seldom repeat
        options.log_severity_level = 4  # failures are raised; do not print them as well
        self.path = path
        try:
            self._session = onnxruntime.InferenceSession(
                path, options, providers=["CPUExecutionProvider"], enable_fallback=0
            )
        except Exception as error:  # onnxruntime's errors share no other base
            raise self._refusal(f"it cannot be loaded: {error}") from error
        self._inputs = {entry.name: entry.type for entry in self._session.get_inputs()}
        for name, kind in self._inputs.items():
            if name not in INPUTS or kind not in INPUT_TYPES:
                raise self._refusal(f"it needs the input {name}, a {kind}")
        outputs = [entry.name for entry in self._session.get_outputs()]
        self.pools = POOLED_OUTPUT in outputs
        self.token_output = next((name for name in TOKEN_OUTPUTS if name in outputs), None)
        if not (self.pools or self.token_output):
            raise self._refusal(f"it gives {', '.join(outputs)}, not {TOKEN_OUTPUTS[0]}")

    def vectors(self, windows: list[list[int]], pooling: str, skipped: int = 0) -> np.ndarray:
        """A unit vector for each window. The windows are of one length."""
        ids = np.array(windows)
        feed = {
            name: INPUTS[name](ids).astype(INPUT_TYPES[kind]) for name, kind in self._inputs.items()
        }
        output, rank = (POOLED_OUTPUT, 2) if pooling == IN_GRAPH else (self.token_output, 3)
        try:
            states = self._session.run([output], feed)[0].astype(np.float32, copy=False)
        except Exception as error:
            raise self._refusal(f"it fails on {ids.shape[1]} tokens: {error}") from error
        if states.ndim != rank or len(states) != len(ids):
            raise self._refusal(f"its {output} has the shape {states.shape}")
        pooled = states if pooling == IN_GRAPH else POOLINGS[pooling](states, skipped)
        if not np.isfinite(pooled).all():
            raise self._refusal("it gives numbers that are not finite")
        return unit_rows(pooled)

    def try_out(self, samples: list[list[int]], pooling: str) -> tuple[int, bool]:
        """The vectors' width, and whether a window gets the same vector in a batch as alone."""
        alone = np.concatenate([self.vectors([sample], pooling) for sample in samples])
        alike = [i for i, sample in enumerate(samples) if len(sample) == len(samples[0])]
        try:
            together = self.vectors([samples[i] for i in alike], pooling)
        except TextcatError:  # exported for one text at a time
            return alone.shape[1], False
        return alone.shape[1], bool(np.abs(together - alone[alike]).max() <= ROUNDING)

    def _refusal(self, reason: str) -> TextcatError:
        return TextcatError(
            f"{self.path} does not work as a sentence encoder ({' '.join(reason.split())}); "
            "use an ONNX export for feature extraction"
        )


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors / np.where(lengths > 0, lengths, 1)
