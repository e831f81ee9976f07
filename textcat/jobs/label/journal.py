"""An output in the making: a draft, and a journal of the batches that are in it.

Each line of the journal is a checksum and JSON. The first describes the run, and each other a
batch. All give the draft's length and CRC-32 at that point, so after a kill or a power cut both
files can be cut back to the last line that still fits.
"""

import json
import os
import shutil
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from io import BytesIO
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

from filelock import FileLock, Timeout
from zlib_ng.zlib_ng import crc32

from textcat.atomic import draft_mode, real_path, writing
from textcat.errors import OutputError
from textcat.jobs.destination import checksum
from textcat.jobs.label.work import AnyBatch, LabelledBatch, RowCounts

SYNC_BYTES = 8 * 2**20  # of the draft, after which it is worth a sync


class Journal:
    def __init__(self, target: Path) -> None:
        self.target = target
        # Fixed names, so that the next run finds whatever a kill left.
        self.path, self.draft, self.lock, self.scratch = (
            Path(f"{real_path(target)}.textcat-{name}")
            for name in ("journal", "draft", "lock", "scratch")
        )
        self.counts = RowCounts()
        self.crc = 0  # of the draft so far
        self._syncing: Future[None] | None = None
        self._synced = 0  # the draft's length when the last sync began

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keep other runs out. The files stay only if the block fails with work worth resuming."""
        with self._locked():
            keep = True
            try:
                with ExitStack() as files:
                    with self._writing():
                        self._log = files.enter_context(self._open(self.path))
                        self._data = files.enter_context(self._open(self.draft))
                    self._syncer = files.enter_context(ThreadPoolExecutor(1))
                    shutil.rmtree(self.scratch, ignore_errors=True)
                    yield
                keep = False
            finally:
                shutil.rmtree(self.scratch, ignore_errors=True)
                with suppress(OSError):
                    if not keep or self.path.read_bytes().count(b"\n") < 2:
                        self.path.unlink()
                        self.draft.unlink()

    def start(self, run: dict[str, Any], header: bytes) -> None:
        self._cut(0, {"end": 0, "crc": 0})
        self._add(header, {"run": run})

    def resume(
        self, run: dict[str, Any], header: bytes, batches: Iterator[AnyBatch]
    ) -> Iterator[AnyBatch]:
        """Keep the batches up to the first that is changed or damaged, and return those left."""
        entries = self._sound_entries()
        length, entry = kept = next(entries, (0, {}))
        if "run" not in entry:
            self.start(run, header)
            return batches
        for what, value in run.items():
            if entry["run"].get(what) != value:
                raise OutputError(
                    f"cannot resume {self.target}: the {what} changed since it was begun; "
                    "run without --resume to start again"
                )
        for batch in batches:
            length, entry = next(entries, (0, {}))
            if entry.get("batch") != batch.fingerprint():
                batches = chain([batch], batches)
                break
            self.counts.add(RowCounts(**entry["counts"]))
            kept = length, entry
        self._cut(*kept)
        return batches

    def append(self, batch: LabelledBatch) -> None:
        self._add(batch.data, {"batch": batch.fingerprint, "counts": vars(batch.counts)})
        self.counts.add(batch.counts)

    def close_draft(self) -> None:
        """Windows cannot rename a file that is open."""
        with self._writing():
            if self._syncing:
                self._syncing.result()
            self._data.close()

    def _add(self, data: bytes, entry: dict[str, Any]) -> None:
        self.crc = crc32(data, self.crc)
        with self._writing():
            _write(self._data, data)
            self._keep_syncing()
            line = json.dumps(entry | {"end": self._data.tell(), "crc": self.crc})
            _write(self._log, _signed(line.encode() + b"\n"))

    def _keep_syncing(self) -> None:
        """On another thread, so that the sync at the end has little left to wait for."""
        if self._data.tell() < self._synced + SYNC_BYTES:
            return
        if self._syncing:
            if not self._syncing.done():
                return
            self._syncing.result()  # the system reports a failed write only once
        self._synced = self._data.tell()
        self._syncing = self._syncer.submit(_sync, self._data.fileno(), self._synced)

    def _sound_entries(self) -> Iterator[tuple[int, dict[str, Any]]]:
        """Each entry up to which both files are as written, and the journal's length after it."""
        length = crc = 0
        for line in BytesIO(self._log.read()):
            text = line.partition(b" ")[2]
            if line != _signed(text):
                return
            entry = json.loads(text)
            crc = checksum(self._data, entry["end"] - self._data.tell(), crc)
            if crc != entry.get("crc"):
                return
            length += len(line)
            yield length, entry

    def _cut(self, journal_length: int, last_entry: dict[str, Any]) -> None:
        self.crc = last_entry["crc"]
        with self._writing():
            for file, length in ((self._log, journal_length), (self._data, last_entry["end"])):
                file.truncate(length)
                file.seek(length)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """The system holds the lock, so it ends with this process, however that ends."""
        lock = FileLock(self.lock, timeout=0, mode=0o600)
        with self._writing():
            try:
                lock.acquire()
            except Timeout:
                raise OutputError(
                    f"another run is writing {self.target}; wait, or choose another name"
                ) from None
        try:
            yield
        finally:
            with suppress(OSError):  # on Windows, releasing it removes it
                self.lock.unlink()
            lock.release()

    def _open(self, path: Path) -> BinaryIO:
        mode, flags = draft_mode(self.target), os.O_CREAT | getattr(os, "O_NOFOLLOW", 0)
        file = open(path, "r+b", 0, opener=lambda name, usual: os.open(name, usual | flags, mode))  # noqa: SIM115
        if self.target.exists():  # it may have been made private since a stopped run began
            with suppress(PermissionError):
                path.chmod(mode)
        return file

    def _writing(self) -> AbstractContextManager[None]:
        return writing(self.target, if_full="make room, then add --resume")


def _sync(descriptor: int, length: int) -> None:
    os.fsync(descriptor)
    if hasattr(os, "posix_fadvise"):  # pages that are used again cost less than new ones
        os.posix_fadvise(descriptor, 0, length, os.POSIX_FADV_DONTNEED)


def _write(file: BinaryIO, data: bytes) -> None:
    left = memoryview(data)
    while left:
        left = left[file.write(left) :]


def _signed(line: bytes) -> bytes:
    return b"%08x %s" % (crc32(line), line)
