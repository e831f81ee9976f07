"""Write a file so that it is either whole or not there."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from textcat.errors import OutputError

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield an empty draft beside `path`, which becomes `path` if the block succeeds."""
    with _draft(path) as draft:
        mode = (path if path.exists() else draft).stat().st_mode
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        draft.chmod(mode)
        draft.replace(os.path.realpath(path))


def check_writable(path: Path) -> None:
    """Fail now, not after the work, if `replacing(path)` would."""
    with _draft(path):
        pass


def check_replaceable(path: Path, kind: str, signature: bytes, offset: int = 0) -> None:
    """As `check_writable`; and a file that is there must be empty, or bear this kind's mark."""
    with _draft(path):
        if path.exists() and path.stat().st_size and not bears(path, signature, offset):
            raise OutputError(f"{path} is not {kind}, so it stays; choose another name")


def bears(path: Path, signature: bytes, offset: int = 0) -> bool:
    with path.open("rb") as file:
        return file.read(offset + len(signature))[offset:] == signature


@contextmanager
def writing(path: Path, if_full: str = "make room, or choose another place") -> Iterator[None]:
    """Tell the system's errors as the user's own file's, with the fix."""
    try:
        yield
    except OSError as error:
        fix = if_full if error.errno in NO_ROOM else "choose another place"
        raise OutputError(f"cannot write {path}: {error.strerror or error}; {fix}") from error


@contextmanager
def _draft(path: Path) -> Iterator[Path]:
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".textcat-{os.urandom(6).hex()}.tmp")
    with writing(path):
        if target.exists() and not target.is_file():
            raise OutputError(f"cannot write {path}: it is not a regular file; name a file")
        draft.touch(exist_ok=False)
        try:
            if target.exists() and not os.access(target, os.W_OK):
                raise OutputError(f"cannot write {path}: it is read-only; choose another name")
            yield draft
        finally:
            draft.unlink(missing_ok=True)
