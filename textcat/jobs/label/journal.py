"""An output in the making: a draft, and a journal of the pieces that are safely in it.

Each line of the journal is a checksum and JSON. The first describes the run. Each other follows
its piece into the draft, so after a kill both are cut back to the last whole line.
"""

import fcntl
import json
import os
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from io import BytesIO
from itertools import chain
from pathlib import Path
from typing import IO, Any

from textcat.atomic import writing
from textcat.errors import OutputError
from textcat.jobs.label.batches import Batch
from textcat.jobs.label.tally import Tally
from textcat.jobs.label.work import Piece


class Journal:
    def __init__(self, target: Path) -> None:
        self.target = target
        real = os.path.realpath(target)
        self.path, self.draft = Path(f"{real}.textcat-journal"), Path(f"{real}.textcat-draft")
        self.tally = Tally()

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keep other runs out. The files stay only if the block fails with work worth resuming."""
        with self._writing():
            self._log = _open(self.path)
        with self._log:
            self._lock()
            keep = False
            try:
                with self._writing():
                    self._data = _open(self.draft)
                with self._data:
                    yield
            except BaseException:
                self._log.seek(0)
                keep = self._log.read().count(b"\n") > 1
                raise
            finally:
                if not keep:
                    self.draft.unlink(missing_ok=True)
                    self.path.unlink(missing_ok=True)

    def start(self, run: dict[str, Any], header: bytes) -> None:
        with self._writing():
            self._cut(0, 0)
            _write(self._data, header)
            _write(self._log, _line({"run": run, "end": len(header)}))

    def resume(
        self, run: dict[str, Any], header: bytes, batches: Iterator[Batch]
    ) -> Iterator[Batch]:
        """Keep the pieces up to the first batch that has changed, and return the batches left."""
        size = os.fstat(self._data.fileno()).st_size
        lines = self._whole_lines()
        length, entry = next(lines, (0, {}))
        if "run" not in entry or entry["end"] > size:
            self.start(run, header)
            return batches
        for what, value in run.items():
            if entry["run"].get(what) != value:
                raise OutputError(
                    f"cannot resume {self.target}: the {what} changed since it was begun; "
                    "run without --resume to start again"
                )
        kept = length, entry["end"]
        for batch in batches:
            length, entry = next(lines, (0, {}))
            if entry.get("batch") != batch.fingerprint() or entry["end"] > size:
                batches = chain([batch], batches)
                break
            self.tally.add(Tally(**entry["tally"]))
            kept = length, entry["end"]
        with self._writing():
            self._cut(*kept)
        return batches

    def append(self, piece: Piece) -> None:
        with self._writing():
            _write(self._data, piece.data)
            end = self._data.tell()
            _write(
                self._log,
                _line({"batch": piece.fingerprint, "end": end, "tally": vars(piece.tally)}),
            )
        self.tally.add(piece.tally)

    def _writing(self) -> AbstractContextManager[None]:
        return writing(self.target, if_full="make room, then add --resume")

    def _lock(self) -> None:
        # A record lock is not inherited by workers, so it ends with this process, however it ends.
        try:
            fcntl.lockf(self._log, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if os.path.samestat(os.fstat(self._log.fileno()), self.path.stat()):
                return
        except (BlockingIOError, PermissionError, FileNotFoundError):
            pass
        raise OutputError(f"another run is writing {self.target}; wait, or choose another name")

    def _whole_lines(self) -> Iterator[tuple[int, dict[str, Any]]]:
        """Each entry, with the journal's length up to its end."""
        self._log.seek(0)
        length = 0
        for line in BytesIO(self._log.read()):
            entry = line.partition(b" ")[2]
            if line != _signed(entry):
                return
            length += len(line)
            yield length, json.loads(entry)

    def _cut(self, journal_length: int, draft_length: int) -> None:
        for file, length in ((self._log, journal_length), (self._data, draft_length)):
            file.truncate(length)
            file.seek(length)


def _open(path: Path) -> IO[bytes]:
    return os.fdopen(os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o666), "r+b", 0)


def _write(file: IO[bytes], data: bytes) -> None:
    left = memoryview(data)
    while left:
        left = left[file.write(left) :]


def _line(entry: dict[str, Any]) -> bytes:
    return _signed(json.dumps(entry).encode() + b"\n")


def _signed(line: bytes) -> bytes:
    return b"%08x %s" % (zlib.crc32(line), line)
