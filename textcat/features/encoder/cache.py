"""Training texts' vectors, kept on disk so that training again need not encode them."""

import hashlib
import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import astuple, replace
from pathlib import Path

import numpy as np

from textcat.features.encoder.encoder import Encoder
from textcat.progress import Progress

CACHE_VARIABLE = "TEXTCAT_VECTORS"
MOST_VECTORS = 300_000  # half a gigabyte of MiniLM's; the oldest go first


class CachedEncoder:
    """A cache that cannot be read or written only costs time."""

    def __init__(self, name: str, jobs: int | None, progress: Progress) -> None:
        self.encoder, self._jobs, self._progress = Encoder.named(name), jobs, progress
        self._salt = repr(astuple(replace(self.encoder, name="encoder", revision=""))).encode()
        self._vectors: dict[bytes, bytes] = {}

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """As `Encoder.encode`."""
        written = (text.encode(errors="surrogatepass") for text in texts)
        keys = [hashlib.sha256(self._salt + text).digest() for text in written]
        with suppress(OSError, sqlite3.Error), _opened() as cache:
            for key in set(keys) - self._vectors.keys():
                self._vectors.update(cache.execute("SELECT * FROM vectors WHERE key = ?", [key]))
        if new := {key: texts[place] for place, key in enumerate(keys) if key not in self._vectors}:
            vectors = self.encoder.encode(list(new.values()), self._jobs, self._progress)
            rows = list(zip(new, map(np.ndarray.tobytes, vectors), strict=True))
            self._vectors.update(rows)
            with suppress(OSError, sqlite3.Error), _opened() as cache:
                cache.executemany(
                    "INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows[:MOST_VECTORS]
                )
                newest = cache.execute("SELECT max(rowid) FROM vectors").fetchone()[0]
                cache.execute("DELETE FROM vectors WHERE rowid <= ?", [newest - MOST_VECTORS])
        joined = bytearray().join(map(self._vectors.__getitem__, keys))
        return np.frombuffer(joined, np.float32).reshape(len(keys), self.encoder.width)


@contextmanager
def _opened() -> Iterator[sqlite3.Connection]:
    """One transaction. A vector says much about its text, so the file is its owner's alone."""
    from huggingface_hub.constants import HF_ASSETS_CACHE

    folder = os.environ.get(CACHE_VARIABLE) or Path(HF_ASSETS_CACHE, "textcat")
    path = Path(folder, "vectors.sqlite")
    if folder != "none":
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o600)
    with closing(sqlite3.connect(":memory:" if folder == "none" else path)) as cache, cache:
        cache.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB UNIQUE, vector BLOB)")
        yield cache
