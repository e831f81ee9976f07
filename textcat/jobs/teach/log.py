"""Writing the answers file. What `append` has returned from is on the disk."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from textcat.atomic import check_writable, real_path, writing
from textcat.corpus.answers import Answer, is_torn, read_answers
from textcat.errors import OutputError

APPENDING = os.O_RDWR | os.O_APPEND | os.O_CREAT | getattr(os, "O_BINARY", 0)


class AnswerLog:
    """Making one keeps every other `teach` from the file, until `close` or the process ends."""

    def __init__(self, path: Path) -> None:
        self.path, self.lock_path = path, Path(f"{real_path(path)}.textcat-lock")
        self._lock = FileLock(self.lock_path, timeout=0, mode=0o600, thread_local=False)
        with writing(path):
            if path.exists() and not path.is_file():
                raise OutputError(f"{path} is not a regular file; name a file with --answers")
            if not real_path(path).parent.is_dir():
                raise OutputError(f"cannot write {path}: its folder does not exist; make it")
            try:
                self._lock.acquire()
            except Timeout:
                raise OutputError(
                    f"another `textcat teach` is writing {path}; use its link, which several "
                    "people can share, or name another file with --answers"
                ) from None
        try:
            self.answers = read_answers(path) if path.exists() else {}
            if path.exists():
                self.append([])  # mends a line that a crash cut short
            else:
                check_writable(path)
        except BaseException:
            self.close()
            raise

    def append(self, answers: Iterable[Answer]) -> None:
        """All or none. The file is opened each time, so an editor may replace it meanwhile."""
        with writing(self.path, "make room, and try again"):
            is_new = not self.path.exists()
            # It holds the documents' texts, so only its owner may read it.
            with os.fdopen(os.open(self.path, APPENDING, 0o600), "r+b", 0) as file:
                if file.read(2) in (b"\x1f\x8b", b"\xff\xfe", b"\xfe\xff"):
                    raise OutputError(f"cannot add to {self.path}; save it as plain UTF-8")
                end = file.seek(0, os.SEEK_END)
                file.seek(max(end - 1, 0))
                data = b"".join(answer.line() for answer in answers)
                if file.read(1) not in (b"", b"\n"):
                    last = self.path.read_bytes().rpartition(b"\n")[2]
                    if is_torn(last.decode(errors="replace")):
                        end = file.truncate(end - len(last))
                    else:
                        data = b"\n" + data
                try:
                    while data:
                        data = data[file.write(data) :]
                    os.fsync(file.fileno())
                except OSError:
                    with suppress(OSError):
                        file.truncate(end)
                    raise
            if is_new:
                _sync_folder(real_path(self.path).parent)

    def close(self) -> None:
        with suppress(OSError):  # on Windows, releasing it removes it
            self.lock_path.unlink()
        self._lock.release()


def _sync_folder(folder: Path) -> None:
    """So that a new file's name outlasts a power cut. Windows can neither do nor needs this."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
