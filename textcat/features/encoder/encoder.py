"""A pretrained sentence encoder: what a model records of it, and texts to vectors."""

import os
import re
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import PureWindowsPath

import numpy as np

from textcat.features.encoder import layout, sources
from textcat.features.encoder.graph import IN_GRAPH, POOLINGS, Graph, unit_rows
from textcat.features.encoder.windows import Splitter
from textcat.installation import require_extra
from textcat.parallel import slices, thread_map
from textcat.progress import Progress, counting, no_progress

# A longer text is sampled: this many windows, spread over it.
MOST_WINDOWS = 8
TEXTS_AT_ONCE = 4096
TOKENS_PER_BATCH = 256  # more is no faster on one core

_loading = threading.Lock()


@dataclass(frozen=True)
class Encoder:
    name: str  # on the Hugging Face Hub, or a folder's absolute path
    revision: str  # the Hub's commit; empty for a folder
    files: tuple[str, ...]  # the tokenizer, the graph, then any weights kept beside the graph
    digest: str  # SHA-256 over those files
    width: int
    pooling: str
    prefix: str
    pools_prefix: bool
    lowercase: bool
    max_length: int  # tokens in a window, the prefix and the special tokens included
    batches: bool  # False if the graph lets one window sway another, as quantized ones do
    most_windows: int = MOST_WINDOWS

    def __post_init__(self) -> None:
        paths = [PureWindowsPath(file) for file in self.files]  # it knows both separators
        if len(paths) < 2 or any(path.anchor or ".." in path.parts for path in paths):
            raise ValueError("the encoder's files are not inside its folder")
        if self.revision and not (
            re.fullmatch("[0-9a-f]{40}", self.revision) and sources.is_hub_name(self.name)
        ):
            raise ValueError("the encoder's name or revision is malformed")
        if self.pooling not in (*POOLINGS, IN_GRAPH) or self.most_windows < 1:
            raise ValueError("the encoder's settings are unknown")

    @classmethod
    def named(cls, name_or_folder: str) -> Encoder:
        """Read an encoder's settings from its files, downloading them if it is not a folder."""
        _require_libraries()
        name, revision, folder, files = sources.resolve(name_or_folder)
        graph = Graph(folder / files[1])
        pooling, pools_prefix = layout.pooling(folder, graph, name)
        prefix, max_length = layout.prefix(folder, name), layout.max_length(folder, files[0])
        lowercase = layout.lowercases(folder)
        splitter = Splitter(folder / files[0], prefix, lowercase, max_length)
        width, batches = graph.try_out(splitter.samples(), pooling)
        return cls(
            name=name,
            revision=revision,
            files=files,
            digest=sources.digest_of(folder, files),
            width=width,
            pooling=pooling,
            prefix=prefix,
            pools_prefix=pools_prefix,
            lowercase=lowercase,
            max_length=max_length,
            batches=batches,
        )

    def check(self) -> None:
        """Find, verify and load the files now, not at the first text."""
        self._parts()

    def encode(
        self, texts: Sequence[str], jobs: int | None = None, progress: Progress = no_progress
    ) -> np.ndarray:
        """A float32 row of unit length for each text; zeros if it has no token."""
        places: dict[str, int] = {}
        rows = [places.setdefault(text, len(places)) for text in texts]
        distinct = list(places)
        vectors = np.zeros((len(distinct), self.width), np.float32)
        advance = counting(progress, "Encoding", len(distinct))
        for part in slices(len(distinct), TEXTS_AT_ONCE):
            vectors[part] = self._encode_distinct(distinct[part], jobs, advance)
        return vectors if len(distinct) == len(rows) else vectors[rows]

    def _encode_distinct(
        self, texts: list[str], jobs: int | None, advance: Callable[[int], None]
    ) -> np.ndarray:
        """The mean of each text's window vectors, weighted by their tokens."""
        splitter, graph = self._parts()
        split = [splitter.windows(text, self.most_windows) for text in texts]
        windows = [window for own in split for window in own]
        counts = np.array([len(own) for own in split])
        firsts = (counts.cumsum() - counts)[counts > 0]
        is_first = np.zeros(len(windows), bool)
        is_first[firsts] = True
        advance(len(texts) - len(firsts))
        pooled = np.empty((len(windows), self.width), np.float32)
        skipped = 0 if self.pools_prefix else splitter.prefix_end

        def run(batch: list[int]) -> None:
            pooled[batch] = graph.vectors([windows[i] for i in batch], self.pooling, skipped)
            advance(int(is_first[batch].sum()))

        thread_map(run, _batches(windows, TOKENS_PER_BATCH if self.batches else 0), jobs)
        pooled *= np.array([len(window) - splitter.overhead for window in windows])[:, None]
        vectors = np.zeros((len(texts), self.width), np.float32)
        vectors[counts > 0] = np.add.reduceat(pooled, firsts)
        return unit_rows(vectors)

    def _parts(self) -> tuple[Splitter, Graph]:
        with _loading:
            return _load(self)


@lru_cache(maxsize=2)
def _load(encoder: Encoder) -> tuple[Splitter, Graph]:
    """Kept by the process, so that an Encoder unpickled for each task loads only once."""
    _require_libraries()
    folder = sources.locate(encoder.name, encoder.revision, encoder.files, encoder.digest)
    tokenizer, graph = (folder / file for file in encoder.files[:2])
    return Splitter(tokenizer, encoder.prefix, encoder.lowercase, encoder.max_length), Graph(graph)


def _batches(windows: list[list[int]], tokens: int) -> list[list[int]]:
    """Windows of one length go together, so nothing is padded. The longest go first."""
    by_length: dict[int, list[int]] = {}
    for place, window in enumerate(windows):
        by_length.setdefault(len(window), []).append(place)
    return [
        places[part]
        for length, places in sorted(by_length.items(), reverse=True)
        for part in slices(len(places), max(1, tokens // length))
    ]


def _require_libraries() -> None:
    require_extra("encoder", "onnxruntime", "tokenizers", "huggingface_hub")
    # Both report on their use to their makers unless told otherwise before they are imported.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
